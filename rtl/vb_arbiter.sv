// Round robin: grants the first request after the one that was granted last.
`include "vb_assert.svh"

module vb_arbiter #(
    parameter  int unsigned CLIENTS    = 2,
    localparam int unsigned INDEX_BITS = $clog2(CLIENTS)
) (
    input logic clk_i,
    input logic rst_n_i,

    input  logic                  enable_i,
    input  logic [   CLIENTS-1:0] requests_i,
    output logic [   CLIENTS-1:0] grants_o,
    output logic [INDEX_BITS-1:0] winner_o
);
  // For each bit of an index, the clients in whose index it is set.
  localparam logic [31:0] CLIENTS_WITH_BIT[5] = '{
      32'haaaa_aaaa, 32'hcccc_cccc, 32'hf0f0_f0f0, 32'hff00_ff00, 32'hffff_0000
  };

  logic [CLIENTS-1:0] later_q;  // the clients after the last winner
  logic [CLIENTS-1:0] candidates;

  assign candidates = (requests_i & later_q) != '0 ? requests_i & later_q : requests_i;
  assign grants_o = enable_i ? candidates & -candidates : '0;

  for (genvar place = 0; place < INDEX_BITS; place++) begin : g_winner
    assign winner_o[place] = (grants_o & CLIENTS_WITH_BIT[place][CLIENTS-1:0]) != '0;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) later_q <= '0;
    else if (grants_o != '0) later_q <= -grants_o ^ grants_o;
  end

  `VB_ASSERT(grants_one_request, grants_o != '0, $onehot(grants_o) && requests_i[winner_o])
endmodule
