// Hands an operation of the QP unit to its rules. Combinational: from a context to the next one,
// the answer, and the lists that the QP must join.
module vb_qp_ops
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_qp_rules_pkg::*;
  import vb_qp_state_pkg::*;
  import vb_requester_pkg::*;
  import vb_completer_pkg::*;
  import vb_retire_pkg::*;
  import vb_responder_pkg::*;
  import vb_replies_pkg::*;
(
    input settings_t        settings_i,
    input logic      [31:0] ticks_i,
    input command_t         command_i,

    input  logic          valid_i,
    input  qp_operation_t operation_i,
    input  qp_context_t   qp_i,
    output qp_context_t   qp_o,

    // If the operation answers, it is in the one of these that belongs to its kind.
    output logic            answers_o,
    output command_result_t result_o,
    output send_turn_t      turn_o,
    output fetch_t          fetch_o,
    output frame_t          frame_o,
    output completion_t     completion_o,
    output admission_t      admission_o,
    output placement_t      placement_o,

    output logic [WORK_LISTS-1:0] enlists_o
);
  function automatic logic begin_send_turn(inout qp_context_t qp, input logic [23:0] qpn,
                                           inout send_turn_t turn, inout fetch_t fetch);
    logic requests, responds;
    requests = requester_has_work(qp);
    responds = responses_are_owed(qp) && !(requests && qp.responded_last);

    qp.on_send_list = requests || responds;
    if (!qp.on_send_list) return 1'b0;
    if (responds) replies_begin_turn(qp, qpn, settings_i, turn, fetch);
    else requester_begin_turn(qp, qpn, turn, fetch);
    qp.responded_last = responds;
    qp.send_turn_open = 1'b1;
    return 1'b1;
  endfunction

  function automatic void end_send_turn(inout qp_context_t qp, input turn_report_t report);
    if (report.responds) replies_end_turn(qp, report);
    else requester_end_turn(qp, report);
    qp.on_send_list   = 1'b0;
    qp.send_turn_open = 1'b0;
    qp.packets_out += report.packets;
  endfunction

  function automatic frame_t gate_packet(inout qp_context_t qp, input tx_packet_t packet);
    frame_t frame;
    logic passes;
    passes = 1'b0;
    if (packet.responds) replies_gate(qp, packet, passes);
    else requester_gate(qp, packet, ticks_i, passes);
    qp.packets_out -= 16'd1;

    frame = frame_to_peer(qp, packet.qpn);
    frame.transport = packet.transport;
    frame.rows = packet.rows;
    frame.discard = !passes;
    return frame;
  endfunction

  function automatic logic retire(inout qp_context_t qp, input descriptor_t descriptor,
                                  inout completion_t completion);
    if (descriptor.last_of_fetch) qp.on_retire_list = 1'b0;
    return retire_descriptor(qp, descriptor, completion);
  endfunction

  function automatic admission_t admit(inout qp_context_t qp, input rx_packet_t packet);
    admission_t admission;
    admission = '0;
    admission.job.immediate = packet.immediate;
    admission.job.qpn = packet.qpn;
    admission.job.pd = qp.pd;
    admission.job.psn = packet.psn;
    admission.job.row = packet.row;
    admission.job.length = packet.length;
    admission.job.rows = packet.rows;
    admission.job.opcode = packet.opcode;
    admission.job.solicited = packet.solicited;
    admission.job.ack_request = packet.ack_request;

    if (is_receiving(qp.state) && packet.source_ipv4 == qp.peer_ipv4) begin
      if (packet.opcode inside {[BTH_OPCODE_READ_RESPONSE_FIRST : BTH_OPCODE_ACKNOWLEDGE]})
        completer_admit(qp, packet, ticks_i, admission);
      else if (packet.opcode != BTH_OPCODE_ATOMIC_ACKNOWLEDGE)
        responder_admit(qp, packet, admission);
    end
    admission.job.counted = admission.job.kind != JOB_KIND_DROP;
    qp.packets_in += 16'(admission.job.counted);
    return admission;
  endfunction

  function automatic logic is_completers(job_kind_e kind);
    return kind inside {JOB_KIND_RESPONSE, JOB_KIND_PROGRESS};
  endfunction

  function automatic placement_t gate_job(inout qp_context_t qp, input placement_t placement);
    if (is_completers(placement.job.kind)) placement.job = completer_gate(qp, placement.job);
    else if (placement.job.kind != JOB_KIND_DROP) placement = responder_gate(qp, placement);
    return placement;
  endfunction

  // What passed the gate is in memory by now, so it commits even if the QP has since entered ERR.
  function automatic logic commit(inout qp_context_t qp, input placement_t placement,
                                  inout completion_t completion);
    qp.packets_in -= 16'(placement.job.counted);
    if (placement.job.kind == JOB_KIND_DROP || qp.state == QP_STATE_RESET) return 1'b0;
    if (!is_completers(placement.job.kind)) return responder_commit(qp, placement.job, completion);
    completer_commit(qp, placement.job);
    return 1'b0;
  endfunction

  // Marks the QP as standing on every list for which it now has work.
  function automatic logic [WORK_LISTS-1:0] schedule(inout qp_context_t qp);
    logic [WORK_LISTS-1:0] joins;
    joins[SEND_LIST] = !qp.on_send_list && (requester_has_work(qp) || responses_are_owed(qp));
    joins[RETIRE_LIST] = !qp.on_retire_list && retire_has_work(qp);
    joins[ACK_LIST] = !qp.on_ack_list && reply_is_due(qp);
    joins[TIMER_LIST] = !qp.on_timer_list && timer_runs(qp);
    qp.on_send_list |= joins[SEND_LIST];
    qp.on_retire_list |= joins[RETIRE_LIST];
    qp.on_ack_list |= joins[ACK_LIST];
    qp.on_timer_list |= joins[TIMER_LIST];
    return joins;
  endfunction

  qp_arguments_t arguments;

  assign arguments = operation_i.arguments;

  always_comb begin
    qp_o = qp_i;
    answers_o = 1'b0;
    result_o = '0;
    turn_o = '0;
    fetch_o = '0;
    frame_o = '0;
    completion_o = '0;
    admission_o = '0;
    placement_o = '0;
    enlists_o = '0;

    if (valid_i) begin
      answers_o = operation_i.op inside {QP_OP_COMMAND, QP_OP_TX_GATE, QP_OP_ADMIT, QP_OP_RX_GATE};
      case (operation_i.op)
        QP_OP_COMMAND: result_o = run_qp_command(qp_o, command_i, settings_i.cq_log);
        QP_OP_DOORBELL: requester_doorbell(qp_o, arguments[$bits(doorbell_t)-1:0]);
        QP_OP_SEND_TURN: answers_o = begin_send_turn(qp_o, operation_i.qpn, turn_o, fetch_o);
        QP_OP_SEND_END: end_send_turn(qp_o, arguments[$bits(turn_report_t)-1:0]);
        QP_OP_TX_GATE: frame_o = gate_packet(qp_o, arguments[$bits(tx_packet_t)-1:0]);
        QP_OP_ACK_TURN: begin
          qp_o.on_ack_list = 1'b0;
          answers_o = reply_is_due(qp_o);
          if (answers_o) frame_o = replies_acknowledge(qp_o, operation_i.qpn);
        end
        QP_OP_TIMER: begin
          qp_o.on_timer_list = 1'b0;
          completer_check_timer(qp_o, ticks_i);
        end
        QP_OP_RETIRE_TURN: begin
          answers_o = retire_has_work(qp_o);
          qp_o.on_retire_list = answers_o;
          if (answers_o) fetch_o = retire_begin_turn(qp_o, operation_i.qpn);
        end
        QP_OP_RETIRE: answers_o = retire(qp_o, arguments[$bits(descriptor_t)-1:0], completion_o);
        QP_OP_ADMIT: admission_o = admit(qp_o, arguments[$bits(rx_packet_t)-1:0]);
        QP_OP_RX_GATE: placement_o = gate_job(qp_o, arguments[$bits(placement_t)-1:0]);
        QP_OP_COMMIT: answers_o = commit(qp_o, arguments[$bits(placement_t)-1:0], completion_o);
        default: enter_error(qp_o, EVENT_TYPE_QP_FATAL);
      endcase
      if (qp_o.halt != HALT_NONE && qp_o.state == QP_STATE_RTS) completer_resume(qp_o);
      enlists_o = schedule(qp_o);
    end
  end
endmodule
