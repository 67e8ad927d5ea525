// Cover points, bound into every instance of a block. `when` is written in the block's own names.
// They are Boolean: Verilator 5.006 would count an implication's vacuous passes as hits.
`ifndef VB_COVER

`define VB_COVER_POINT(name, when) \
  if (APPLIES) begin : g_applies \
    name : cover property (@(posedge clk_i) rst_n_i && (when)); \
  end else begin : g_does_not_apply \
    logic unused_inputs; \
    assign unused_inputs = clk_i && rst_n_i && (when); \
  end

// Hit on a clock edge, out of reset, at which `when` is true. Only the instances whose parameters
// make `applies` true have the point.
`define VB_COVER_IF(block, applies, name, when) \
  module block``_cover_``name #(parameter bit APPLIES = 1'b1) ( \
      input logic clk_i, rst_n_i, when_i); \
    `VB_COVER_POINT(name, when_i) \
  endmodule \
  bind block block``_cover_``name #(.APPLIES(applies)) u_cover_``name ( \
      .clk_i, .rst_n_i, .when_i(when));

`define VB_COVER(block, name, when) `VB_COVER_IF(block, 1'b1, name, when)

// Hit when `state` is `from` in one cycle and `to` in the next, both out of reset.
`define VB_COVER_ARC_IF(block, applies, name, state, from, to) \
  module block``_arc_``name #(parameter bit APPLIES = 1'b1) ( \
      input logic clk_i, rst_n_i, from_i, to_i); \
    logic was_from; \
    always_ff @(posedge clk_i) was_from <= rst_n_i && from_i; \
    `VB_COVER_POINT(name, was_from && to_i) \
  endmodule \
  bind block block``_arc_``name #(.APPLIES(applies)) u_cover_``name ( \
      .clk_i, .rst_n_i, .from_i(state == from), .to_i(state == to));

`define VB_COVER_ARC(block, name, state, from, to) \
  `VB_COVER_ARC_IF(block, 1'b1, name, state, from, to)

`endif
