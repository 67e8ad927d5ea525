// What the WQE reader shares with the decoders, and with the stages that use its segments.
package vb_wqe_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;

  // A decoder takes a WQE one unit a cycle.
  localparam int unsigned UNIT_BYTES = 16;
  localparam int unsigned UNIT_BITS = 8 * UNIT_BYTES;
  localparam int unsigned UNITS_PER_BEAT = BEAT_BYTES / UNIT_BYTES;

  // The WQE that is being decoded.
  typedef struct packed {
    logic [30:0] inline_left;
    logic [6:0] unit;  // the next one
    logic [6:0] units;  // to the start of the next WQE
    logic [6:0] used_units;  // those that hold anything
    descriptor_t descriptor;
  } wqe_t;

  // A place in the segments of the descriptor at the head of a reader.
  typedef struct packed {
    logic [6:0]  segments_left;
    logic [30:0] offset;         // from the start of the first segment still queued
  } walk_t;

  // The packetizer and the scatter stage both take a descriptor through these phases.
  typedef enum logic [1:0] {
    CUT_STARTING,
    CUT_CUTTING,
    CUT_CLOSING
  } cut_phase_e;

  // Makes a segment of up to `room` of the inline bytes that are left.
  function automatic void take_inline(inout wqe_t wqe, input beat_t bytes, input int unsigned room,
                                      inout segment_t segment);
    segment.is_inline = 1'b1;
    segment.length = 31'(smaller(room, 32'(wqe.inline_left)));
    segment.data = UNIT_BITS'(first_bytes(bytes, 6'(segment.length)));
    wqe.inline_left -= segment.length;
  endfunction

  // One cycle of a walk: cuts a piece of at most `wanted` bytes, or steps over a segment that lies
  // before the offset.
  function automatic void cut_piece(input segment_t segment, input logic [12:0] wanted,
                                    inout walk_t walk, inout piece_t piece, output logic cuts,
                                    output logic pops);
    beat_t inline_bytes;
    inline_bytes = beat_t'(segment.data) >> {walk.offset[3:0], 3'b0};
    cuts = walk.offset < segment.length;
    if (cuts) begin
      piece.length = 13'(smaller(32'(wanted), 32'(segment.length) - 32'(walk.offset)));
      piece.reach = 31'(piece.length);
      piece.kind = segment.is_inline ? PIECE_KIND_INLINE : PIECE_KIND_MEMORY;
      piece.address = segment.address + 64'(walk.offset);
      piece.key = segment.key;
      if (segment.is_inline) piece.data = UNIT_BITS'(first_bytes(inline_bytes, 6'(piece.length)));
      walk.offset += 31'(piece.length);
    end
    pops = walk.offset >= segment.length;
    if (pops) begin
      walk.offset -= segment.length;
      walk.segments_left -= 7'd1;
    end
  endfunction

  // One cycle of dropping the segments left; the descriptor goes with the last.
  function automatic void close_walk(inout walk_t walk, output logic pops_segment,
                                     output logic pops_descriptor);
    pops_segment = walk.segments_left != '0;
    walk.segments_left -= 7'(pops_segment);
    pops_descriptor = walk.segments_left == '0;
  endfunction
endpackage
