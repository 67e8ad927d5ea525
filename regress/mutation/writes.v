// What of a RAM's write port has an effect: no bit that is not enabled, and no address without one.
(* techmap_celltype = "$memwr_v2" *)
module write_port (CLK, EN, ADDR, DATA);
  parameter MEMID = "", ABITS = 1, WIDTH = 1, CLK_ENABLE = 1, CLK_POLARITY = 1, PORTID = 0;
  parameter PRIORITY_MASK = 0;

  input CLK;
  input [WIDTH-1:0] EN, DATA;
  input [ABITS-1:0] ADDR;

  (* keep *) wire [2*WIDTH+ABITS-1:0] effect_of_write = {EN, EN & DATA, |EN ? ADDR : {ABITS{1'b0}}};
endmodule
