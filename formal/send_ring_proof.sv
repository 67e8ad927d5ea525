// The cursors of every SQ that the engine agrees to create, whatever its WQEs hold.
`include "vb_claim.svh"

module send_ring_proof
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
    input linked_cursor_t     producer_i,
    input beat_t              bytes_i,
    input logic        [15:0] posted_i
);
  localparam bit HAS_LINKS = FORMAT inside {FORMAT_TAVOR, FORMAT_ARBEL};

  create_qp_command_t command;
  ring_t sq;
  wqe_t wqe;
  linked_cursor_t next;
  int unsigned slot, next_slot, wqe_slots;
  logic exists, at_cursor, advances;

  function automatic wqe_t opened_at(cursor_t cursor);
    wqe_t fresh;
    fetch_t fetch;
    fresh = '0;
    fresh.descriptor.cursor = cursor;
    fetch = '0;
    fetch.ring = sq;
    fetch.producer = producer_i;
    return open_wqe(fresh, fetch, bytes_i);
  endfunction

  always_comb begin
    command = command_i;
    command.format = FORMAT;
  end

  assign sq = send_queue(created('0, command), 24'(command.number));
  assign wqe = opened_at(cursor_i);
  assign next = wqe.descriptor.next_cursor;
  assign slot = ring_offset(sq, cursor_i) >> slot_log_of(sq);
  assign next_slot = ring_offset(sq, next) >> slot_log_of(sq);
  assign wqe_slots = 32'(wqe.units) * UNIT_BYTES >> slot_log_of(sq);

  assign exists = accepts_qp(command) && sq.size_log != '0;
  assign at_cursor = exists && is_position(sq, cursor_i.position);
  // The reader refuses a WQE that is longer than the ring. No producer is ever UNLINKED.
  assign advances = at_cursor && wqe.descriptor.found != FOUND_NOTHING &&
      wqe_slots <= slots_of(sq) && producer_i.state != LINK_STATE_UNLINKED;

  `VB_CLAIM(starts_at_slot_0, exists, ring_offset(sq, '0) == 0)
  `VB_CLAIM(stays_in_the_ring, at_cursor, starts_a_slot(sq, ring_offset(sq, cursor_i)))
  `VB_CLAIM(takes_whole_slots, advances,
            wqe_slots != 0 && wqe_slots << slot_log_of(sq) == 32'(wqe.units) * UNIT_BYTES)
  `VB_CLAIM(position_moves_past_the_wqe, advances,
            next.position == position_after(sq, cursor_i.position, 16'(wqe_slots)))
  `VB_CLAIM(next_wqe_follows, advances && !(HAS_LINKS && next.state == LINK_STATE_UNLINKED),
            next_slot == slot_after(sq, slot, wqe_slots))

  if (HAS_LINKS) begin : g_links
    `VB_CLAIM(waits_at_the_link, advances && next.state == LINK_STATE_UNLINKED, next_slot == slot)
  end

  // The bit that made this WQE valid does so for the next, unless that is on the next lap.
  if (FORMAT inside {FORMAT_IRDMA, FORMAT_MLX4}) begin : g_laps
    wqe_t twin;

    assign twin = opened_at(next);
    `VB_CLAIM(ownership_flips_at_the_wrap, advances,
              (twin.descriptor.found == FOUND_NOTHING) == (slot + wqe_slots >= slots_of(sq)))
  end

  if (FORMAT inside {FORMAT_MLX5, FORMAT_ARBEL, FORMAT_HNS}) begin : g_counts
    int unsigned beats;
    logic counts;

    assign beats = posted_beats(sq, cursor_i, 32'(position_after(sq, cursor_i.position, posted_i)));
    assign counts = at_cursor && (!HAS_LINKS || cursor_i.state == LINK_STATE_LINKED);
    `VB_CLAIM(counts_what_is_posted, counts && 32'(posted_i) <= slots_of(sq),
              beats == (32'(posted_i) << slot_log_of(sq)) / BEAT_BYTES)
    `VB_CLAIM(distrusts_more_than_a_lap, counts && 32'(posted_i) > slots_of(sq), beats == 0)
  end

  // A tavor doorbell names the first WQE of its post, which is up to a lap past the last post's.
  if (FORMAT == FORMAT_TAVOR) begin : g_doorbells
    tavor_send_doorbell_t rung;
    mthca_ring_names_t names;
    posting_t posting;
    linked_cursor_t taken;
    logic [15:0] first;
    logic posts;

    assign rung = tavor_send_doorbell_swap(bytes_i[63:0]);
    assign names = command.user_tag;
    assign posting = take_doorbell(sq, command.user_tag, producer_i, bytes_i[63:0]);
    assign taken = posting.producer;
    assign first = position_after(sq, producer_i.position, posted_i);
    assign posts = exists && producer_i.state == LINK_STATE_LINKED &&
        is_position(sq, producer_i.position);
    `VB_CLAIM(doorbell_finds_the_lap,
              posts && posted_i != '0 && 32'(posted_i) <= slots_of(sq) &&
              {rung.address, 6'b0} - names.sq == 32'(first[14:0]) << slot_log_of(sq),
              taken.position == first)
    `VB_CLAIM(doorbell_stays_in_the_ring, posts, is_position(sq, taken.position))
  end
endmodule
