// Cover points, bound into every instance of a block. `when` is written in the block's own names.
// They are Boolean: Verilator 5.006 would count an implication's vacuous passes as hits.
`ifndef VB_COVER

// Hit on a clock edge, out of reset, at which `when` is true.
`define VB_COVER(block, name, when) \
  module block``_cover_``name (input logic clk_i, rst_n_i, when_i); \
    name : cover property (@(posedge clk_i) rst_n_i && when_i); \
  endmodule \
  bind block block``_cover_``name u_cover_``name (.clk_i, .rst_n_i, .when_i(when));

// Hit when `state` is `from` in one cycle and `to` in the next, both out of reset.
`define VB_COVER_ARC(block, name, state, from, to) \
  module block``_cover_``name (input logic clk_i, rst_n_i, from_i, to_i); \
    logic was_from; \
    always_ff @(posedge clk_i) was_from <= rst_n_i && from_i; \
    name : cover property (@(posedge clk_i) rst_n_i && was_from && to_i); \
  endmodule \
  bind block block``_cover_``name u_cover_``name ( \
      .clk_i, .rst_n_i, .from_i(state == from), .to_i(state == to));

`endif
