// The pin adapter: Verbatim's ports outside, another team's engine inside. That one has a reset that
// is active high, other names for its frame output, and no register on it that we would rely on.
module vb_engine (
    input logic clk_i,
    input logic rst_n_i,

    input  logic        reg_awvalid_i,
    output logic        reg_awready_o,
    input  logic [23:0] reg_awaddr_i,
    input  logic        reg_wvalid_i,
    output logic        reg_wready_o,
    input  logic [63:0] reg_wdata_i,
    input  logic [ 7:0] reg_wstrb_i,
    output logic        reg_bvalid_o,
    input  logic        reg_bready_i,
    output logic [ 1:0] reg_bresp_o,
    input  logic        reg_arvalid_i,
    output logic        reg_arready_o,
    input  logic [23:0] reg_araddr_i,
    output logic        reg_rvalid_o,
    input  logic        reg_rready_i,
    output logic [63:0] reg_rdata_o,
    output logic [ 1:0] reg_rresp_o,

    output logic         mem_arvalid_o,
    input  logic         mem_arready_i,
    output logic [  4:0] mem_arid_o,
    output logic [ 63:0] mem_araddr_o,
    output logic [  7:0] mem_arlen_o,
    output logic [  2:0] mem_arsize_o,
    output logic [  1:0] mem_arburst_o,
    input  logic         mem_rvalid_i,
    output logic         mem_rready_o,
    input  logic [  4:0] mem_rid_i,
    input  logic [255:0] mem_rdata_i,
    input  logic [  1:0] mem_rresp_i,
    input  logic         mem_rlast_i,
    output logic         mem_awvalid_o,
    input  logic         mem_awready_i,
    output logic [  4:0] mem_awid_o,
    output logic [ 63:0] mem_awaddr_o,
    output logic [  7:0] mem_awlen_o,
    output logic [  2:0] mem_awsize_o,
    output logic [  1:0] mem_awburst_o,
    output logic         mem_wvalid_o,
    input  logic         mem_wready_i,
    output logic [255:0] mem_wdata_o,
    output logic [ 31:0] mem_wstrb_o,
    output logic         mem_wlast_o,
    input  logic         mem_bvalid_i,
    output logic         mem_bready_o,
    input  logic [  4:0] mem_bid_i,
    input  logic [  1:0] mem_bresp_i,

    output logic         tx_tvalid_o,
    input  logic         tx_tready_i,
    output logic [255:0] tx_tdata_o,
    output logic [ 31:0] tx_tkeep_o,
    output logic         tx_tlast_o,

    input  logic         rx_tvalid_i,
    output logic         rx_tready_o,
    input  logic [255:0] rx_tdata_i,
    input  logic [ 31:0] rx_tkeep_i,
    input  logic         rx_tlast_i,

    output logic [3:0] irq_event_o,
    output logic       irq_fatal_o
);
  logic frame_valid, frame_ready, frame_last;
  logic [255:0] frame_data;
  logic [31:0] frame_keep;

  acme_engine u_engine (
      .aclk(clk_i), .areset(!rst_n_i),
      .m_axis_tvalid(frame_valid), .m_axis_tready(frame_ready), .m_axis_tdata(frame_data),
      .m_axis_tkeep(frame_keep), .m_axis_tlast(frame_last),
      .*
  );

  // Verbatim wants every output to come from a register.
  vb_fifo #(.item_t(logic [288:0])) u_frames (
      .clk_i, .rst_n_i,
      .ready_o(frame_ready), .push_i(frame_valid && frame_ready),
      .item_i({frame_last, frame_keep, frame_data}),
      .valid_o(tx_tvalid_o), .pop_i(tx_tvalid_o && tx_tready_i),
      .item_o({tx_tlast_o, tx_tkeep_o, tx_tdata_o})
  );
endmodule
