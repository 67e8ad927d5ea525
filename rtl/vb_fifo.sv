// A queue between two stages. ready_o and valid_o come from registers alone, so no path runs
// through it: what is pushed in one cycle can be popped in the next.
`include "vb_assert.svh"

module vb_fifo #(
    parameter type item_t = logic,
    parameter int unsigned DEPTH = vb_spec_pkg::LINK_DEPTH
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
  localparam int unsigned INDEX_BITS = $clog2(DEPTH);

  logic [$bits(item_t)-1:0] items_q[DEPTH];
  // One bit wider than an index, so that full differs from empty.
  logic [INDEX_BITS:0] head_q, tail_q;

  assign ready_o = (head_q ^ tail_q) != (INDEX_BITS + 1)'(DEPTH);
  assign valid_o = head_q != tail_q;
  assign item_o  = items_q[head_q[INDEX_BITS-1:0]];

  always_ff @(posedge clk_i) begin
    if (push_i) items_q[tail_q[INDEX_BITS-1:0]] <= item_i;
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

  `VB_ASSERT(no_overflow, push_i, ready_o)
  `VB_ASSERT(no_underflow, pop_i, valid_o)
endmodule
