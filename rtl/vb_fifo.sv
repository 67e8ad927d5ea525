// A queue between two stages. ready_o and valid_o come from registers alone, so no path runs
// through it: what is pushed in one cycle can be popped in the next.
`include "vb_assert.svh"

module vb_fifo #(
    parameter type item_t = logic,
    parameter int unsigned DEPTH = vb_spec_pkg::LINK_DEPTH,
    parameter bit PUSHES_BACK = 1'b1  // else its user makes sure of the room
) (
    input logic clk_i,
    input logic rst_n_i,

    output logic  ready_o,
    input  logic  push_i,
    input  item_t item_i,

    output logic  valid_o,
    input  logic  pop_i,
    output item_t item_o
);
  typedef logic [(DEPTH > 1 ? $clog2(DEPTH) : 1)-1:0] index_t;
  // One bit wider than it takes to name an item, so that full differs from empty.
  typedef logic [$clog2(DEPTH):0] pointer_t;

  localparam pointer_t INDEX_MASK = pointer_t'(DEPTH - 1);

  logic [$bits(item_t)-1:0] items_q[DEPTH];
  pointer_t head_q, tail_q;
  logic has_room;

  assign has_room = (head_q ^ tail_q) != pointer_t'(DEPTH);
  assign ready_o  = PUSHES_BACK ? has_room : 1'b1;
  assign valid_o  = head_q != tail_q;
  assign item_o   = items_q[index_t'(head_q&INDEX_MASK)];

  always_ff @(posedge clk_i) begin
    if (push_i) items_q[index_t'(tail_q&INDEX_MASK)] <= item_i;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) begin
      head_q <= '0;
      tail_q <= '0;
    end else begin
      if (push_i) tail_q <= tail_q + 1'b1;
      if (pop_i) head_q <= head_q + 1'b1;
    end
  end

  `VB_ASSERT(no_overflow, push_i, has_room)
  `VB_ASSERT(no_underflow, pop_i, valid_o)
endmodule
