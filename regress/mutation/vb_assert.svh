// Stands in for the RTL's header of this name. Yosys takes no assertion that spans two cycles.
`define VB_ASSERT(name, when, holds) \
  always_ff @(posedge clk_i) if (rst_n_i && (when)) name : assert (holds);
`define VB_ASSERT_NEXT(name, when, holds)
