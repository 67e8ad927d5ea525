// The cursors of every RQ and SRQ that the engine agrees to create.
`include "vb_claim.svh"

module receive_ring_proof
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_pkg::*;
  import vb_qp_rules_pkg::*;
  import vb_qp_commands_pkg::*;
  import ring_rules_pkg::*;
#(
    parameter format_e FORMAT = FORMAT_IRDMA
) (
    input create_qp_command_t command_i,
    input linked_cursor_t     cursor_i,
    input beat_t              bytes_i,
    input logic        [63:0] address_i,
    input logic        [15:0] posted_i
);
  create_qp_command_t command;
  ring_t rq;
  linked_cursor_t next;
  int unsigned slot, next_slot;
  logic [15:0] link, producer;
  logic exists, at_cursor, in_turn;

  function automatic logic is_posted(cursor_t cursor);
    read_beat_t beat;
    beat = '0;
    beat.data = bytes_i;
    return sighting_in(beat, rq, cursor, address_i) == SIGHTING_POSTED;
  endfunction

  always_comb begin
    command = command_i;
    command.format = FORMAT;
  end

  assign rq = receive_queue(created('0, command));
  assign link = read_link(rq, address_i, bytes_i);
  assign next = next_receive(rq, cursor_i, link);
  assign slot = ring_offset(rq, cursor_i) >> slot_log_of(rq);
  assign next_slot = ring_offset(rq, next) >> slot_log_of(rq);
  assign producer = position_after(rq, cursor_i.position, posted_i);

  assign exists = accepts_qp(command) && rq.size_log != '0;
  // Only a doorbell or a link makes an arbel cursor UNLINKED, and its RQ has neither.
  assign at_cursor = exists && is_position(rq, cursor_i.position) &&
      (FORMAT != FORMAT_ARBEL || cursor_i.state != LINK_STATE_UNLINKED);
  assign in_turn = at_cursor && rq.kind == RING_KIND_RECEIVE;

  `VB_CLAIM(starts_at_slot_0, exists, ring_offset(rq, '0) == 0)
  `VB_CLAIM(stays_in_the_ring, at_cursor, starts_a_slot(rq, ring_offset(rq, cursor_i)))
  `VB_CLAIM(no_link_leaves_the_ring, at_cursor,
            is_position(rq, next.position) &&
            (FORMAT != FORMAT_ARBEL || next.state != LINK_STATE_UNLINKED))
  `VB_CLAIM(position_moves_by_one, in_turn,
            next.position == position_after(rq, cursor_i.position, 16'd1))
  `VB_CLAIM(next_receive_follows, in_turn, next_slot == slot_after(rq, slot, 1))

  if (FORMAT == FORMAT_IRDMA) begin : g_laps
    `VB_CLAIM(ownership_flips_at_the_wrap, in_turn,
              (is_posted(cursor_i) != is_posted(next)) == (slot + 1 == slots_of(rq)))
  end else if (FORMAT == FORMAT_TAVOR) begin : g_doorbells
    tavor_receive_doorbell_t rung;
    posting_t posting;
    logic fits;

    assign rung = tavor_receive_doorbell_swap(bytes_i[63:0]);
    assign posting = take_doorbell(rq, command.user_tag, cursor_i, bytes_i[63:0]);
    assign fits = in_turn && 32'(posted_i) <= slots_of(rq);
    `VB_CLAIM(counts_what_is_posted, fits,
              receives_between(rq, cursor_i.position, producer) == posted_i)
    `VB_CLAIM(distrusts_more_than_a_lap, fits && posted_i != '0 && 32'(posted_i) < slots_of(rq),
              receives_between(rq, cursor_i.position, producer ^ 16'h8000) == '0)
    // A count of 0 stands for 256.
    `VB_CLAIM(doorbell_moves_by_its_count,
              fits && posted_i == (rung.count == '0 ? 16'd256 : 16'(rung.count)),
              posting.producer == 32'(producer))
  end else begin : g_records
    `VB_CLAIM(sees_up_to_a_lap,
              in_turn && 16'(record_count(FORMAT, address_i, bytes_i)) == producer,
              is_posted(cursor_i) == (posted_i != '0 && 32'(posted_i) <= slots_of(rq)))
  end
endmodule
