// vb_fifo holds DEPTH items and gives them back in order, for any user that heeds its flags.
`include "vb_claim.svh"

module fifo_proof #(
    parameter int unsigned DEPTH = 2,
    localparam type item_t = logic [1:0]
) (
    input logic  clk_i,
    input logic  rst_n_i,
    input logic  offer_i,
    input logic  accept_i,
    input logic  follow_i,  // picks the item to follow through the queue, which may be any
    input item_t item_i
);
  typedef logic [$clog2(DEPTH):0] count_t;

  logic was_reset_q = 1'b0;
  logic ready, valid, push, pop, following_q;
  count_t held_q, ahead_q;
  item_t item, followed_q;

  assign push = offer_i && ready;
  assign pop  = accept_i && valid;

  vb_fifo #(.item_t(item_t), .DEPTH(DEPTH)) u_fifo (
      .clk_i, .rst_n_i,
      .ready_o(ready), .push_i(push), .item_i,
      .valid_o(valid), .pop_i(pop), .item_o(item)
  );

  always_ff @(posedge clk_i) begin
    held_q <= held_q + count_t'(push) - count_t'(pop);
    if (!following_q) begin
      following_q <= push && follow_i;
      followed_q <= item_i;
      ahead_q <= held_q - count_t'(pop);
    end else if (pop) begin
      following_q <= ahead_q != '0;
      ahead_q <= ahead_q - 1'b1;
    end
    if (!rst_n_i) {was_reset_q, following_q, held_q} <= {1'b1, 1'b0, count_t'(0)};
  end

  `VB_CLAIM(ready_unless_full, was_reset_q, ready == (32'(held_q) < DEPTH))
  `VB_CLAIM(valid_unless_empty, was_reset_q, valid == (held_q != '0))
  `VB_CLAIM(keeps_order_and_data, was_reset_q && following_q && ahead_q == '0, item == followed_q)

  // These make the claims inductive.
  `VB_CLAIM(pointers_tell_count, was_reset_q,
            count_t'(u_fifo.tail_q - u_fifo.head_q) == held_q && 32'(held_q) <= DEPTH)
  `VB_CLAIM(item_is_in_its_slot, was_reset_q && following_q,
            ahead_q < held_q &&
            u_fifo.items_q[(32'(u_fifo.head_q) + 32'(ahead_q)) % DEPTH] == followed_q)
endmodule
