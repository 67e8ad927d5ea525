// The AXI master's write channels. A client keeps the data channel from a burst's first beat to its
// last, so it must be able to make every beat without waiting for anything else.
`include "vb_assert.svh"

module vb_dma_write
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
(
    input logic clk_i,
    input logic rst_n_i,

    input  write_req_t clients_i[WRITE_CLIENTS],
    output write_rsp_t clients_o[WRITE_CLIENTS],

    input  logic stopped_i,  // after a fatal error no burst starts and no response is delivered
    output logic fatal_o,

    output logic        awvalid_o,
    input  logic        awready_i,
    output logic [ 4:0] awid_o,
    output logic [63:0] awaddr_o,
    output logic [ 7:0] awlen_o,

    output logic         wvalid_o,
    input  logic         wready_i,
    output beat_t        wdata_o,
    output logic  [31:0] wstrb_o,
    output logic         wlast_o,

    input logic       bvalid_i,
    input logic [4:0] bid_i,
    input logic [1:0] bresp_i
);
  typedef logic [$clog2(WRITE_CLIENTS)-1:0] client_t;
  typedef logic [$clog2(WRITE_RESPONSE_DEPTH):0] count_t;

  typedef struct packed {
    logic [4:0]  id;
    logic [7:0]  beats;
    logic [63:0] address;
  } burst_t;

  // An error on the engine's own state has no work request to blame, so it is fatal.
  localparam logic [31:0] HEARS_OF_ERRORS = 1 << WRITE_CLIENT_PAYLOAD | 1 << WRITE_CLIENT_CQE;

  logic [WRITE_CLIENTS-1:0] has_beat, requests, grants, pops, responses;
  write_beat_t beats[WRITE_CLIENTS];
  write_beat_t beat, offered_beat;
  burst_t issued, offered;
  client_t winner, writer, writer_q;
  logic in_burst_q, aw_ready, w_ready, starts, moves;

  assign fatal_o = bvalid_i && bresp_i != '0 && bid_i <= WRITE_CLIENT_EVENT &&
      !HEARS_OF_ERRORS[bid_i];
  assign responses = WRITE_CLIENTS'(bvalid_i && !stopped_i && !fatal_o) << bid_i;

  for (genvar client = 0; client < WRITE_CLIENTS; client++) begin : g_client
    count_t claimed_q;  // bursts issued whose response has not been taken
    write_beat_t oldest;

    always_comb begin
      beats[client] = '0;
      if (has_beat[client]) beats[client] = oldest;
    end

    assign requests[client] = has_beat[client] && claimed_q != count_t'(WRITE_RESPONSE_DEPTH);

    always_ff @(posedge clk_i) begin
      if (!rst_n_i) claimed_q <= '0;
      else if (grants[client] != clients_i[client].take)
        claimed_q <= grants[client] ? claimed_q + 1'b1 : claimed_q - 1'b1;
    end

    vb_fifo #(.item_t(write_beat_t)) u_beats (
        .clk_i, .rst_n_i,
        .ready_o(clients_o[client].ready), .push_i(clients_i[client].push),
        .item_i(clients_i[client].beat),
        .valid_o(has_beat[client]), .pop_i(pops[client]),
        .item_o(oldest)
    );

    if (HEARS_OF_ERRORS[client]) begin : g_errors
      logic unused_ready;

      vb_fifo #(.DEPTH(WRITE_RESPONSE_DEPTH), .PUSHES_BACK(1'b0)) u_errors (
          .clk_i, .rst_n_i,
          .ready_o(unused_ready), .push_i(responses[client]), .item_i(bresp_i != '0),
          .valid_o(clients_o[client].valid), .pop_i(clients_i[client].take),
          .item_o(clients_o[client].error)
      );
    end else begin : g_no_errors
      logic responded_q;

      always_ff @(posedge clk_i) responded_q <= rst_n_i && responses[client];

      assign clients_o[client].valid = responded_q;
      assign clients_o[client].error = 1'b0;

      `VB_ASSERT(response_is_taken_at_once, responded_q, clients_i[client].take)
    end
  end

  vb_arbiter #(.CLIENTS(WRITE_CLIENTS)) u_arbiter (
      .clk_i, .rst_n_i,
      .enable_i(!in_burst_q && aw_ready && w_ready && !stopped_i), .requests_i(requests),
      .grants_o(grants), .winner_o(winner)
  );

  assign starts = grants != '0;
  assign writer = in_burst_q ? writer_q : winner;
  assign moves  = starts || (in_burst_q && has_beat[writer] && w_ready);
  assign pops   = WRITE_CLIENTS'(moves) << writer;
  assign beat   = beats[writer];
  assign issued = '{id: 5'(winner), beats: beat.beats, address: beat.address};

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) begin
      in_burst_q <= 1'b0;
      writer_q   <= '0;
    end else if (moves) begin
      in_burst_q <= !beat.last;
      writer_q   <= writer;
    end
  end

  vb_fifo #(.item_t(burst_t)) u_aw (
      .clk_i, .rst_n_i,
      .ready_o(aw_ready), .push_i(starts), .item_i(issued),
      .valid_o(awvalid_o), .pop_i(awvalid_o && awready_i), .item_o(offered)
  );

  vb_fifo #(.item_t(write_beat_t)) u_w (
      .clk_i, .rst_n_i,
      .ready_o(w_ready), .push_i(moves), .item_i(beat),
      .valid_o(wvalid_o), .pop_i(wvalid_o && wready_i), .item_o(offered_beat)
  );

  assign awid_o   = offered.id;
  assign awaddr_o = offered.address;
  assign awlen_o  = offered.beats - 8'd1;
  assign wdata_o  = offered_beat.data;
  assign wstrb_o  = offered_beat.strobes;
  assign wlast_o  = offered_beat.last;

  `VB_ASSERT_NEXT(aw_holds, awvalid_o && !awready_i, awvalid_o && $stable(offered))
  `VB_ASSERT(aw_within_page, awvalid_o, 32'(awlen_o) * BEAT_BYTES < bytes_to_page_end(awaddr_o))
  `VB_ASSERT_NEXT(w_holds, wvalid_o && !wready_i, wvalid_o && $stable(wstrb_o) && $stable(wlast_o))
endmodule
