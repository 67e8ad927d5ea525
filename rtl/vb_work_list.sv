// A queue of QPs or CQs that wait for something. What does not fit on the chip goes through a ring
// in host memory; each stands in a list at most once, so a list is never full.
`include "vb_assert.svh"

module vb_work_list
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
(
    input logic clk_i,
    input logic rst_n_i,

    output logic        ready_o,
    input  logic        push_i,
    input  list_entry_t entry_i,

    output logic        valid_o,
    input  logic        pop_i,
    output list_entry_t entry_o,

    // The way through memory: an entry is spilled, stored, requested, and returns.
    output list_needs_t needs_o,
    input  logic        spills_i,
    input  logic        stored_i,
    input  logic        requests_i,
    input  logic        returns_i,
    input  list_entry_t returned_i
);
  typedef logic [$clog2(LIST_DEPTH):0] claim_count_t;

  list_count_t spilled_q, stored_q, requested_q, returned_q;
  claim_count_t claimed_q;  // entries on the chip or on their way back to it
  list_entry_t arrival;
  logic has_arrival, has_room, goes_straight, unused_ready;

  assign has_room = claimed_q != claim_count_t'(LIST_DEPTH);
  assign goes_straight = has_arrival && has_room && spilled_q == returned_q;
  assign needs_o = '{
          to_spill: has_arrival && !goes_straight,
          to_request: has_room && requested_q != stored_q,
          arrival: arrival,
          spilled: spilled_q,
          requested: requested_q
      };

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) begin
      {spilled_q, stored_q, requested_q, returned_q} <= {4{list_count_t'(COUNT_AT_RESET)}};
      claimed_q <= '0;
    end else begin
      if (spills_i) spilled_q <= spilled_q + 1'b1;
      if (stored_i) stored_q <= stored_q + 1'b1;
      if (requests_i) requested_q <= requested_q + 1'b1;
      if (returns_i) returned_q <= returned_q + 1'b1;
      claimed_q <= claimed_q + claim_count_t'(goes_straight || requests_i) - claim_count_t'(pop_i);
    end
  end

  vb_fifo #(.item_t(list_entry_t)) u_arrivals (
      .clk_i, .rst_n_i,
      .ready_o, .push_i, .item_i(entry_i),
      .valid_o(has_arrival), .pop_i(goes_straight || spills_i), .item_o(arrival)
  );

  vb_fifo #(.item_t(list_entry_t), .DEPTH(LIST_DEPTH), .PUSHES_BACK(1'b0)) u_entries (
      .clk_i, .rst_n_i,
      .ready_o(unused_ready), .push_i(goes_straight || returns_i),
      .item_i(returns_i ? returned_i : arrival),
      .valid_o, .pop_i, .item_o(entry_o)
  );

  `VB_ASSERT(keeps_order, goes_straight, !returns_i && !requests_i)
endmodule
