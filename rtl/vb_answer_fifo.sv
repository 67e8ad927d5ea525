// A queue for the answers of a unit that must never stall. A place is promised when an operation
// enters the unit, and settled when it runs, with or without an answer.
`include "vb_assert.svh"

module vb_answer_fifo #(
    parameter type item_t = logic,
    parameter int unsigned DEPTH = vb_spec_pkg::ANSWER_DEPTH
) (
    input logic clk_i,
    input logic rst_n_i,

    output logic can_promise_o,
    input  logic promise_i,

    input logic  settle_i,
    input logic  push_i,
    input item_t item_i,

    output logic  valid_o,
    input  logic  pop_i,
    output item_t item_o
);
  typedef logic [$clog2(DEPTH):0] count_t;

  count_t claimed_q;
  logic cancels, unused_ready;

  assign cancels = settle_i && !push_i;
  assign can_promise_o = claimed_q != count_t'(DEPTH);

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) claimed_q <= '0;
    else claimed_q <= claimed_q + count_t'(promise_i) - count_t'(cancels) - count_t'(pop_i);
  end

  vb_fifo #(.item_t(item_t), .DEPTH(DEPTH), .PUSHES_BACK(1'b0)) u_items (
      .clk_i, .rst_n_i,
      .ready_o(unused_ready), .push_i, .item_i,
      .valid_o, .pop_i, .item_o
  );

  `VB_ASSERT(promise_has_room, promise_i, can_promise_o)
  `VB_ASSERT(answer_was_promised, push_i, settle_i && claimed_q != '0)
endmodule
