// The command ring: fetches commands, hands each to its context unit, and answers it.
`include "vb_assert.svh"

module vb_control
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
(
    input logic      clk_i,
    input logic      rst_n_i,
    input settings_t settings_i,

    output read_req_t read_o,
    input  read_rsp_t read_i,

    // The command stands still while a context unit works on it.
    output command_t        command_o,
    output logic     [23:0] number_o,
    output logic            for_qp_o,
    output logic            for_cq_o,
    output logic            resizes_o,
    output logic            for_key_o,
    input  logic            taken_i,
    output logic            ends_o,

    input logic            result_push_i,
    input command_result_t result_i,

    // An item enters or leaves each stream; and how many have.
    input  logic     [STREAMS-1:0] entered_i,
    input  logic     [STREAMS-1:0] left_i,
    output tallies_t               entered_o,
    output tallies_t               left_o,

    output logic            answer_valid_o,
    input  logic            answer_pop_i,
    output command_answer_t answer_o
);
  typedef enum logic [2:0] {
    LOADING,
    DISPATCHING,
    WAITING,
    MARKING,
    DRAINING,
    ANSWERING
  } phase_e;

  phase_e phase_q;
  command_t command_q;
  command_header_t header;
  command_result_t result_q;
  command_answer_t answer;
  logic [31:0] requested_q;
  tallies_t entered_q, left_q;
  logic [15:0] mark_q;
  logic [$bits(stream_e)-1:0] stream_q;
  logic second_beat_q, has_result_q, for_qp_q, for_cq_q, for_key_q;
  logic is_qp, is_cq, is_key, in_table, can_answer;

  assign header = command_q[$bits(header)-1:0];
  assign is_qp = header.opcode inside {[COMMAND_OPCODE_CREATE_QP : COMMAND_OPCODE_MODIFY_SRQ]};
  assign is_cq = header.opcode inside {[COMMAND_OPCODE_CREATE_CQ : COMMAND_OPCODE_DESTROY_CQ]};
  assign is_key = header.opcode inside {[COMMAND_OPCODE_CREATE_KEY : COMMAND_OPCODE_DESTROY_KEY]};
  assign in_table = header.number >>
      (is_qp ? settings_i.qp_log : is_cq ? settings_i.cq_log : settings_i.key_log) == '0;

  assign command_o = command_q;
  assign number_o = header.number[23:0];
  assign for_qp_o = for_qp_q;
  assign for_cq_o = for_cq_q && header.opcode != COMMAND_OPCODE_RESIZE_CQ;
  assign resizes_o = for_cq_q && header.opcode == COMMAND_OPCODE_RESIZE_CQ;
  assign for_key_o = for_key_q;
  assign ends_o = phase_q == ANSWERING && can_answer;
  assign entered_o = entered_q;
  assign left_o = left_q;

  assign read_o.start = requested_q != settings_i.command_producer && settings_i.enabled &&
      read_i.ready;
  assign read_o.request = burst_at(
      page_start(settings_i.command_ring) +
          64'(low_bits(requested_q, settings_i.command_log)) * COMMAND_BYTES,
      8'(COMMAND_BYTES / BEAT_BYTES)
  );
  assign read_o.take = phase_q == LOADING && read_i.valid;

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) begin
      requested_q <= '0;
      entered_q <= {STREAMS{16'(COUNT_AT_RESET)}};
      left_q <= {STREAMS{16'(COUNT_AT_RESET)}};
    end else begin
      if (read_o.start) requested_q <= requested_q + 32'd1;
      if ({entered_i, left_i} != '0) begin
        for (int unsigned stream = 0; stream < STREAMS; stream++) begin
          if (entered_i[stream]) entered_q[stream] <= entered_q[stream] + 16'd1;
          if (left_i[stream]) left_q[stream] <= left_q[stream] + 16'd1;
        end
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_n_i) begin
      phase_q <= LOADING;
      second_beat_q <= 1'b0;
      has_result_q <= 1'b0;
      stream_q <= '0;
      {for_qp_q, for_cq_q, for_key_q} <= '0;
    end else begin
      has_result_q <= result_push_i;
      if (result_push_i) result_q <= result_i;
      if (taken_i) {for_qp_q, for_cq_q, for_key_q} <= '0;

      case (phase_q)
        LOADING:
        if (read_i.valid) begin
          command_q <= {read_i.beat.data, command_q[BEAT_BITS+:BEAT_BITS]};
          second_beat_q <= !second_beat_q;
          if (second_beat_q) phase_q <= DISPATCHING;
        end
        DISPATCHING:
        if ((is_qp || is_cq || is_key) && in_table) begin
          {for_qp_q, for_cq_q, for_key_q} <= {is_qp, is_cq, is_key};
          phase_q <= WAITING;
        end else begin
          result_q <= '0;
          if (is_qp || is_cq || is_key) result_q.status <= COMMAND_STATUS_BAD_NUMBER;
          else if (header.opcode != COMMAND_OPCODE_NOP)
            result_q.status <= COMMAND_STATUS_BAD_OPCODE;
          phase_q <= ANSWERING;
        end
        WAITING: if (has_result_q) phase_q <= result_q.drains ? MARKING : ANSWERING;
        MARKING: begin
          mark_q  <= entered_q[stream_q];
          phase_q <= DRAINING;
        end
        // Each stream keeps its order, so what it held at the mark is out once the count passes.
        DRAINING:
        if (has_reached(left_q[stream_q], mark_q)) begin
          stream_q <= 32'(stream_q) == STREAMS - 1 ? '0 : stream_q + 1'b1;
          phase_q  <= 32'(stream_q) == STREAMS - 1 ? ANSWERING : MARKING;
        end
        default: if (can_answer) phase_q <= LOADING;
      endcase
    end
  end

  assign answer = '{report: result_q.report, number: header.number, status: result_q.status};

  vb_fifo #(.item_t(command_answer_t)) u_answers (
      .clk_i, .rst_n_i,
      .ready_o(can_answer), .push_i(ends_o), .item_i(answer),
      .valid_o(answer_valid_o), .pop_i(answer_pop_i), .item_o(answer_o)
  );

  `VB_ASSERT(result_is_awaited, result_push_i, phase_q == WAITING)
endmodule
