// Named assertions on clk_i, off during reset, and compiled only with VB_ASSERTIONS defined:
// whenever `when` is true, `holds` is true in the same cycle, or in the next.
`ifndef VB_ASSERT
`ifdef VB_ASSERTIONS
// Immediate, since a property would sample a copy of every wide record in every cycle.
`define VB_ASSERT(name, when, holds) \
  always_ff @(posedge clk_i) if (rst_n_i && (when)) name : assert (holds);
`define VB_ASSERT_NEXT(name, when, holds) \
  name : assert property (@(posedge clk_i) disable iff (!rst_n_i) (when) |=> (holds));
`else
`define VB_ASSERT(name, when, holds)
`define VB_ASSERT_NEXT(name, when, holds)
`endif
`endif
