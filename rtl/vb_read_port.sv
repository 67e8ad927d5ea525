// One client's reads. A burst is offered to the bus only once there is room for all of its data.
`include "vb_assert.svh"

module vb_read_port
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
#(
    parameter read_client_e CLIENT = READ_CLIENT_COMMAND
) (
    input logic clk_i,
    input logic rst_n_i,

    input  read_req_t client_i,
    output read_rsp_t client_o,

    output logic          burst_valid_o,
    input  logic          burst_pop_i,
    output read_request_t burst_o,

    input logic       beat_push_i,
    input read_beat_t beat_i
);
  localparam bit READS_WQES = CLIENT inside {
      READ_CLIENT_SEND_WQE, READ_CLIENT_RETIRE_WQE, READ_CLIENT_SCATTER_WQE
  };
  localparam bit READS_EXTENSION = CLIENT inside {
      READ_CLIENT_SEND_EXTENSION, READ_CLIENT_SCATTER_EXTENSION
  };

  // The beats that the client may have in flight or waiting.
  localparam int unsigned LIMIT =
      READS_WQES ? WQE_READ_BEATS :
      READS_EXTENSION ? EXTENSION_READ_BEATS :
      CLIENT == READ_CLIENT_COMMAND ? COMMAND_READ_BEATS :
      CLIENT == READ_CLIENT_QP_CONTEXT ? QP_CONTEXT_READ_BEATS :
      CLIENT == READ_CLIENT_RING_PAGE ? RING_USERS :
      CLIENT == READ_CLIENT_PAYLOAD ? PAYLOAD_READ_BEATS :
      CLIENT == READ_CLIENT_CLAIM ? 1 :
      CLIENT == READ_CLIENT_ATOMIC ? MAX_READS : WORD_READ_BEATS;

  // The other clients cannot ask for more than that, since their own queues fill first.
  localparam bit IS_RATIONED = READS_WQES || CLIENT inside {
      READ_CLIENT_COMMAND, READ_CLIENT_QP_CONTEXT, READ_CLIENT_PAYLOAD, READ_CLIENT_CQ_RECORD
  };
  localparam bit READS_ONE_AT_A_TIME = READS_EXTENSION || CLIENT inside {
      READ_CLIENT_CLAIM, READ_CLIENT_ATOMIC
  };

  typedef logic [$clog2(LIMIT+1)-1:0] count_t;

  count_t claimed_q;  // beats issued and not yet taken
  count_t level_q;
  read_request_t request;
  read_beat_t beat;
  logic can_request, has_request, has_beat, unused_ready;

  // Most ports are empty most of the time, and then cost a simulator little.
  always_comb begin
    client_o = '0;
    if (has_beat)
      client_o = '{ready: 1'b0, valid: 1'b1, level: 4'(smaller(32'(level_q), 15)), beat: beat};
    client_o.ready = can_request;
  end

  always_comb begin
    burst_o = '0;
    burst_valid_o = 1'b0;
    if (has_request) begin
      burst_o = request;
      burst_valid_o = !IS_RATIONED || 32'(claimed_q) + 32'(burst_o.beats) <= LIMIT;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) begin
      claimed_q <= '0;
      level_q   <= '0;
    end else if (burst_pop_i || beat_push_i || client_i.take) begin
      claimed_q <= claimed_q + (burst_pop_i ? count_t'(burst_o.beats) : '0) -
          count_t'(client_i.take);
      level_q <= level_q + count_t'(beat_push_i) - count_t'(client_i.take);
    end
  end

  vb_fifo #(.item_t(read_request_t), .PUSHES_BACK(!READS_ONE_AT_A_TIME)) u_requests (
      .clk_i, .rst_n_i,
      .ready_o(can_request), .push_i(client_i.start), .item_i(client_i.request),
      .valid_o(has_request), .pop_i(burst_pop_i), .item_o(request)
  );

  vb_fifo #(.item_t(read_beat_t), .DEPTH(2 ** $clog2(LIMIT)), .PUSHES_BACK(1'b0)) u_beats (
      .clk_i, .rst_n_i,
      .ready_o(unused_ready), .push_i(beat_push_i), .item_i(beat_i),
      .valid_o(has_beat), .pop_i(client_i.take), .item_o(beat)
  );

  `VB_ASSERT(burst_has_room, burst_pop_i, 32'(claimed_q) + 32'(burst_o.beats) <= LIMIT)
  `VB_ASSERT(beat_was_asked_for, beat_push_i, level_q < claimed_q)
endmodule
