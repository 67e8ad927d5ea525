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
    logic [31:0] stated_length;  // what its header says; a WQE with extension units must give it
    logic [30:0] inline_left;
    logic [23:0] first_entry;  // in the extension
    logic has_mac;
    logic has_gid;
    logic [6:0] unit;  // the next one
    logic [6:0] units;  // to the start of the next WQE
    logic [6:0] used_units;  // those that hold anything
    logic [6:0] header_units;  // those before the first that can hold data
    logic [6:0] extension_units;  // they follow `units`, and come from the ring's extension
    descriptor_t descriptor;
  } wqe_t;

  typedef logic [UNIT_BITS-1:0] unit_bytes_t;

  // What a doorbell does to a ring.
  typedef struct packed {
    cursor_t producer;
    cursor_t first;  // on formats with links, that of the first WQE posted
  } posting_t;

  // What reading a unit comes to. The segment's length is 0 if the unit holds none.
  typedef struct packed {
    segment_t segment;
    wqe_t wqe;
  } unit_t;

  // A place in the segments of the descriptor at the head of a reader.
  typedef struct packed {
    logic [6:0]  segments_left;
    logic [30:0] offset;         // from the start of the first segment still queued
  } walk_t;

  // What a cycle of a walk comes to.
  typedef struct packed {
    logic cuts;
    logic pops_segment;
    walk_t walk;
    piece_t piece;
  } cut_t;

  // The packetizer and the scatter stage both take a descriptor through these phases.
  typedef enum logic [2:0] {
    CUT_STARTING,
    CUT_CUTTING,
    CUT_CLOSING,
    CUT_ADDRESSING,
    CUT_ASKING_FOR_VECTOR,
    CUT_AWAITING_VECTOR
  } cut_phase_e;

  // Of a ring whose slots have its stride.
  function automatic logic [15:0] ring_slots(ring_t ring);
    return ring.slots != '0 ? ring.slots : 16'd1 << (ring.size_log - 5'(ring.stride_log));
  endfunction

  // A ring that is smaller than a beat is read as one.
  function automatic int unsigned ring_bytes(ring_t ring);
    if (ring.slots != '0) return 32'(ring.slots) << ring.stride_log;
    return larger(32'd1 << ring.size_log, BEAT_BYTES);
  endfunction

  function automatic unit_t empty_unit(wqe_t wqe);
    return '{segment: '0, wqe: wqe};
  endfunction

  function automatic unit_t buffer_unit(wqe_t wqe, logic [63:0] address, logic [31:0] key,
                                        logic [30:0] length);
    return '{
        segment: '{data: '0, address: address, key: key, length: length, is_inline: 1'b0},
        wqe: wqe
    };
  endfunction

  // Makes a segment of up to `room` of the inline bytes that are left.
  function automatic unit_t inline_unit(wqe_t wqe, beat_t bytes, int unsigned room);
    segment_t segment;
    segment = '0;
    segment.is_inline = 1'b1;
    segment.length = 31'(smaller(room, 32'(wqe.inline_left)));
    segment.data = UNIT_BITS'(first_bytes(bytes, 6'(segment.length)));
    wqe.inline_left -= segment.length;
    return '{segment: segment, wqe: wqe};
  endfunction

  // One cycle of a walk: cuts a piece of at most `wanted` bytes, or steps over a segment that lies
  // before the offset. A packet with no payload gets its one piece empty.
  function automatic cut_t cut_piece(segment_t segment, logic [12:0] wanted, walk_t walk,
                                     key_user_t user, logic [4:0] right);
    piece_t piece;
    beat_t inline_bytes;
    logic cuts, pops;
    inline_bytes = beat_t'(segment.data) >> {walk.offset[3:0], 3'b0};
    piece = '0;
    piece.user = user;
    piece.right = right;

    cuts = wanted != '0 && walk.offset < segment.length;
    if (cuts) begin
      piece.length = 13'(smaller(32'(wanted), 32'(segment.length) - 32'(walk.offset)));
      piece.reach = 31'(piece.length);
      piece.kind = segment.is_inline ? PIECE_KIND_INLINE : PIECE_KIND_MEMORY;
      piece.address = segment.address + 64'(walk.offset);
      piece.key = segment.key;
      if (segment.is_inline) piece.data = UNIT_BITS'(first_bytes(inline_bytes, 6'(piece.length)));
      walk.offset += 31'(piece.length);
    end
    piece.last = piece.length == wanted;

    pops = wanted != '0 && walk.offset >= segment.length;
    if (pops) begin
      walk.offset -= segment.length;
      walk.segments_left -= 7'd1;
    end
    return '{cuts: cuts || piece.last, pops_segment: pops, walk: walk, piece: piece};
  endfunction

  // One cycle of dropping the segments left; the descriptor goes with the last.
  function automatic cut_t close_walk(walk_t walk);
    logic pops;
    pops = walk.segments_left != '0;
    walk.segments_left -= 7'(pops);
    return '{cuts: 1'b0, pops_segment: pops, walk: walk, piece: '0};
  endfunction
endpackage
