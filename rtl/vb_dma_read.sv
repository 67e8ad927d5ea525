// The AXI master's read channels. Each client has an ID of its own, so its answers come in order,
// and no client can hold up another.
`include "vb_assert.svh"

module vb_dma_read
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
(
    input logic clk_i,
    input logic rst_n_i,

    input  read_req_t clients_i[READ_CLIENTS],
    output read_rsp_t clients_o[READ_CLIENTS],

    input  logic stopped_i,  // after a fatal error nothing is issued or delivered
    output logic fatal_o,

    output logic        arvalid_o,
    input  logic        arready_i,
    output logic [ 4:0] arid_o,
    output logic [63:0] araddr_o,
    output logic [ 7:0] arlen_o,

    input logic        rvalid_i,
    input logic  [4:0] rid_i,
    input beat_t       rdata_i,
    input logic  [1:0] rresp_i
);
  typedef struct packed {
    logic [4:0] id;
    read_request_t request;
  } burst_t;

  logic [READ_CLIENTS-1:0] requests, grants, arrivals;
  logic [$clog2(READ_CLIENTS)-1:0] winner;
  read_request_t bursts[READ_CLIENTS];
  read_beat_t beat;
  burst_t issued, offered;
  logic can_issue;

  assign beat = '{data: rdata_i, error: rresp_i != '0};
  // An error on the engine's own state has no work request to blame.
  assign fatal_o = rvalid_i && beat.error && rid_i <= READ_CLIENT_RING_PAGE;
  assign arrivals = READ_CLIENTS'(rvalid_i && !stopped_i && !fatal_o) << rid_i;

  for (genvar client = 0; client < READ_CLIENTS; client++) begin : g_client
    vb_read_port #(.CLIENT(read_client_e'(client))) u_port (
        .clk_i, .rst_n_i,
        .client_i(clients_i[client]), .client_o(clients_o[client]),
        .burst_valid_o(requests[client]), .burst_pop_i(grants[client]), .burst_o(bursts[client]),
        .beat_push_i(arrivals[client]), .beat_i(beat)
    );
  end

  vb_arbiter #(.CLIENTS(READ_CLIENTS)) u_arbiter (
      .clk_i, .rst_n_i,
      .enable_i(can_issue && !stopped_i), .requests_i(requests),
      .grants_o(grants), .winner_o(winner)
  );

  assign issued = '{id: 5'(winner), request: bursts[winner]};

  vb_fifo #(.item_t(burst_t)) u_ar (
      .clk_i, .rst_n_i,
      .ready_o(can_issue), .push_i(grants != '0), .item_i(issued),
      .valid_o(arvalid_o), .pop_i(arvalid_o && arready_i), .item_o(offered)
  );

  assign arid_o   = offered.id;
  assign araddr_o = offered.request.address;
  assign arlen_o  = offered.request.beats - 8'd1;

  `VB_ASSERT_NEXT(ar_holds, arvalid_o && !arready_i, arvalid_o && $stable(offered))
  `VB_ASSERT(ar_within_page, arvalid_o, 32'(arlen_o) * BEAT_BYTES < bytes_to_page_end(araddr_o))
endmodule
