// vb_answer_fifo has room for every answer that it promised to take, and wastes none. Its items
// are in a vb_fifo, which keeps them in order as long as it is never pushed when full.
`include "vb_claim.svh"

module answer_fifo_proof #(
    parameter int unsigned DEPTH = 2
) (
    input logic clk_i,
    input logic rst_n_i,
    input logic enter_i,
    input logic run_i,
    input logic answer_i,
    input logic accept_i,
    input logic item_i
);
  typedef logic [$clog2(DEPTH):0] count_t;

  logic was_reset_q = 1'b0;
  logic can_promise, promise, settle, push, valid, pop, item;
  count_t open_q, held_q;  // promises that are not settled, and answers that are not taken
  int unsigned taken;

  assign promise = enter_i && can_promise;
  assign settle = run_i && open_q != '0;
  assign push = settle && answer_i;
  assign pop = accept_i && valid;
  assign taken = 32'(open_q) + 32'(held_q);

  vb_answer_fifo #(.item_t(logic), .DEPTH(DEPTH)) u_fifo (
      .clk_i, .rst_n_i, .can_promise_o(can_promise), .promise_i(promise),
      .settle_i(settle), .push_i(push), .item_i,
      .valid_o(valid), .pop_i(pop), .item_o(item)
  );

  always_ff @(posedge clk_i) begin
    open_q <= open_q + count_t'(promise) - count_t'(settle);
    held_q <= held_q + count_t'(push) - count_t'(pop);
    if (!rst_n_i) {was_reset_q, open_q, held_q} <= {1'b1, count_t'(0), count_t'(0)};
  end

  `VB_CLAIM(promises_all_its_room, was_reset_q, can_promise == (taken < DEPTH))
  `VB_CLAIM(answer_finds_room, was_reset_q && push, u_fifo.u_items.has_room)
  `VB_CLAIM(valid_unless_empty, was_reset_q, valid == (held_q != '0))
  `VB_CLAIM(passes_items_through, was_reset_q,
            u_fifo.u_items.item_i == item_i && u_fifo.u_items.item_o == item)

  // This makes the claims inductive.
  `VB_CLAIM(counts_agree, was_reset_q,
            32'(u_fifo.claimed_q) == taken && taken <= DEPTH &&
            count_t'(u_fifo.u_items.tail_q - u_fifo.u_items.head_q) == held_q)
endmodule
