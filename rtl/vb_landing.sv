// Takes the write responses of one item, one a cycle, and says when the item has landed.
module vb_landing
  import vb_common_pkg::*;
(
    input logic clk_i,
    input logic rst_n_i,

    input logic       enable_i,
    input logic [7:0] bursts_i,

    input  write_rsp_t write_i,
    output logic       take_o,

    output logic lands_o,
    output logic failed_o  // one of its bursts met a bus error
);
  logic [7:0] taken_q;
  logic failed_q;

  assign take_o   = enable_i && bursts_i != '0 && write_i.valid;
  assign lands_o  = enable_i && taken_q + 8'(take_o) == bursts_i;
  assign failed_o = failed_q || (take_o && write_i.error);

  always_ff @(posedge clk_i) begin
    if (!rst_n_i || lands_o) begin
      taken_q  <= '0;
      failed_q <= 1'b0;
    end else if (take_o) begin
      taken_q  <= taken_q + 8'd1;
      failed_q <= failed_o;
    end
  end
endmodule
