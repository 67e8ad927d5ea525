// Hands an operation of the QP unit to its rules. Combinational: from a context to the next one,
// the answer, and the lists that the QP must join.
module vb_qp_ops
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_format_pkg::*;
  import vb_qp_rules_pkg::*;
  import vb_qp_state_pkg::*;
  import vb_qp_commands_pkg::*;
  import vb_screen_pkg::*;
  import vb_doorbells_pkg::*;
  import vb_requester_pkg::*;
  import vb_completer_pkg::*;
  import vb_flush_pkg::*;
  import vb_retire_pkg::*;
  import vb_admission_pkg::*;
  import vb_receives_pkg::*;
  import vb_responder_pkg::*;
  import vb_replies_pkg::*;
(
    input settings_t        settings_i,
    input logic      [31:0] ticks_i,
    input command_t         command_i,

    input  logic          valid_i,
    input  qp_operation_t operation_i,
    input  qp_context_t   qp_i,
    output qp_outcome_t   outcome_o
);
  function automatic with_fetch_t begin_send_turn(qp_context_t qp, qpn_t qpn);
    qp.send_turn_open = 1'b1;
    qp.responded_last = responses_are_owed(qp) && !(requester_has_work(qp) && qp.responded_last);
    if (qp.responded_last) return replies_begin_turn(qp, qpn, settings_i);
    return requester_begin_turn(qp, qpn);
  endfunction

  function automatic qp_context_t end_send_turn(qp_context_t qp, turn_report_t report);
    qp.on_send_list   = 1'b0;
    qp.send_turn_open = 1'b0;
    qp.packets_out += 16'(report.packets);
    if (report.responds) return replies_end_turn(qp, report);
    return requester_end_turn(qp, report);
  endfunction

  function automatic with_verdict_t gate_packet(qp_context_t qp, tx_packet_t packet);
    qp.packets_out -= 16'd1;
    if (packet.responds) return replies_gate(qp, packet);
    return requester_gate(qp, packet, ticks_i);
  endfunction

  function automatic frame_t gated_frame(qp_context_t qp, tx_packet_t packet, logic passes);
    frame_t frame;
    frame = frame_to_peer(qp, packet.qpn, settings_i.pkey_table, packet.transport);
    frame.rows = packet.rows;
    frame.reported = passes && qp.qp_type != QP_TYPE_RC && ends_message(packet.transport.opcode);
    frame.discard = !passes;
    return qp.qp_type == QP_TYPE_UD ? requester_address(frame, qp.qkey) : frame;
  endfunction

  function automatic retired_t retire(qp_context_t qp, descriptor_t descriptor);
    if (descriptor.last_of_fetch) qp.on_retire_list = 1'b0;
    return retire_descriptor(qp, descriptor);
  endfunction

  function automatic with_admission_t admit(screened_t screened, rx_packet_t packet);
    admission_t admission;
    qp_context_t qp;
    qp = screened.qp;
    admission = '0;
    admission.job.immediate = packet.immediate;
    admission.job.qpn = packet.qpn;
    admission.job.pd = qp.pd;
    admission.job.psn = packet.psn;
    admission.job.row = packet.row;
    admission.job.length = packet.length;
    admission.job.rows = packet.rows;
    admission.job.opcode = packet.opcode;
    admission.job.pkey_index = screened.pkey_index;
    admission.job.privileged = qp.privileged;
    admission.job.solicited = packet.solicited;
    admission.job.ack_request = packet.ack_request;

    if (screened.screening != SCREEN_PASSED) return '{admission, qp};
    if (packet.opcode inside {[BTH_OPCODE_READ_RESPONSE_FIRST : BTH_OPCODE_ATOMIC_ACKNOWLEDGE]})
      return completer_admit(qp, packet, ticks_i, admission);
    return responder_admit(qp, packet, admission);
  endfunction

  function automatic logic is_completers(job_kind_e kind);
    return kind inside {JOB_KIND_RESPONSE, JOB_KIND_PROGRESS};
  endfunction

  function automatic with_placement_t gate_job(qp_context_t qp, placement_t placement);
    if (placement.job.kind == JOB_KIND_DROP) return '{placement, qp};
    if (is_completers(placement.job.kind)) return completer_gate(qp, placement);
    return responder_gate(qp, placement);
  endfunction

  // What passed the gate is in memory by now, so it commits even if the QP has since entered ERR.
  function automatic with_completion_t commit(qp_context_t qp, job_t job, logic [23:0] msn);
    with_completion_t committed;
    qp.packets_in -= 16'(job.counted);
    if (qp.state == QP_STATE_RESET) return no_completion(qp);
    if (is_completers(job.kind)) return no_completion(completer_commit(qp, job));

    committed = no_completion(qp);
    if (job.kind != JOB_KIND_DROP) committed = responder_commit(qp, job, msn);
    // The QP has failed, and only this job knows of the receive.
    if (!committed.completes && job.owns_receive && qp.on_srq)
      return flush_request(committed.qp, qpn_t'(job.qpn), 1'b0, job.cursor, '0);
    return committed;
  endfunction

  function automatic qp_outcome_t run(qp_context_t qp, qp_op_e op, qpn_t qpn,
                                      qp_arguments_t arguments);
    qp_outcome_t outcome;
    with_result_t commanded;
    with_fetch_t begun;
    with_verdict_t judged;
    with_admission_t admitted;
    with_placement_t gated;
    with_completion_t finished;
    with_claim_t claimed;
    screened_t screened;
    retired_t retired;
    tx_packet_t packet;
    rx_packet_t inbound;
    placement_t placement;
    cursor_t send_cursor;
    logic [7:0] epoch;
    packet = arguments[$bits(packet)-1:0];
    inbound = arguments[$bits(inbound)-1:0];
    placement = arguments[$bits(placement)-1:0];
    epoch = qp.send_epoch;
    outcome = '0;
    outcome.answers = 1'b1;

    case (op)
      QP_OP_COMMAND: begin
        commanded = run_qp_command(qp, command_i, settings_i.qp_log, settings_i.cq_log);
        {outcome.result, qp} = commanded;
      end
      QP_OP_DOORBELL: begin
        judged = ring_doorbell(qp, arguments[$bits(doorbell_t)-1:0]);
        outcome.counts[COUNTER_DOORBELLS_DROPPED] = !judged.passes;
        qp = judged.qp;
      end
      QP_OP_SEND_TURN: begin
        outcome.answers = requester_has_work(qp) || responses_are_owed(qp);
        begun = begin_send_turn(qp, qpn);
        if (outcome.answers) {outcome.turn, outcome.fetch, qp} = begun;
        qp.on_send_list = outcome.answers;
      end
      QP_OP_SEND_END: qp = end_send_turn(qp, arguments[$bits(turn_report_t)-1:0]);
      QP_OP_TX_GATE: begin
        judged = gate_packet(qp, packet);
        outcome.frame = gated_frame(qp, packet, judged.passes);
        qp = judged.qp;
      end
      QP_OP_ACK_TURN: begin
        outcome.answers = reply_is_due(qp);
        outcome.frame = frame_to_peer(qp, qpn, settings_i.pkey_table, acknowledgement(qp));
        outcome.counts[COUNTER_NAKS_SENT] = outcome.answers && qp.reply_owed != REPLY_ACK;
        if (outcome.answers) qp = reply_sent(qp);
        qp.on_ack_list = 1'b0;
      end
      QP_OP_TIMER: begin
        qp = completer_check_timer(qp, ticks_i);
        qp.on_timer_list = 1'b0;
      end
      QP_OP_RETIRE_TURN: begin
        outcome.answers = retire_has_work(qp);
        begun = retire_begin_turn(qp, qpn);
        if (outcome.answers) {outcome.turn, outcome.fetch, qp} = begun;
        qp.on_retire_list = outcome.answers;
      end
      QP_OP_RETIRE: begin
        retired = retire(qp, arguments[$bits(descriptor_t)-1:0]);
        {outcome.changes_key, outcome.key_work, outcome.answers, outcome.completion, qp} = retired;
      end
      QP_OP_ADMIT: begin
        screened = screen_packet(qp, inbound, settings_i.pkey_table);
        outcome.counts[COUNTER_PKEY_VIOLATIONS] = screened.screening == SCREEN_BAD_PKEY;
        outcome.counts[COUNTER_QKEY_VIOLATIONS] = screened.screening == SCREEN_BAD_QKEY;
        admitted = admit(screened, inbound);
        {outcome.admission, qp} = admitted;
        outcome.admission.job.counted = outcome.admission.job.kind != JOB_KIND_DROP;
        qp.packets_in += 16'(outcome.admission.job.counted);
      end
      QP_OP_RX_GATE: begin
        outcome.counts[COUNTER_RECEIVES_MISSING] = placement.job.reply == REPLY_RNR &&
            opens_receive(info_of(placement.job.opcode)) &&
            admission_stands(qp, placement.job.epoch);
        gated = gate_job(qp, placement);
        {outcome.placement, qp} = gated;
      end
      QP_OP_COMMIT: begin
        finished = commit(qp, placement.job, placement.msn);
        {outcome.answers, outcome.completion, qp} = finished;
      end
      QP_OP_DEPARTED: qp = completer_note_departure(qp, arguments[$bits(departure_t)-1:0]);
      QP_OP_CLAIM: begin
        claimed = serve_claim(qp, arguments[$bits(claim_t)-1:0]);
        {outcome.claim, qp} = claimed;
      end
      QP_OP_KEY_DONE: begin
        finished = retire_finish(qp, arguments[$bits(retirement_t)-1:0]);
        {outcome.answers, outcome.completion, qp} = finished;
      end
      default: qp = enter_error(qp, EVENT_TYPE_QP_FATAL);
    endcase

    outcome.counts[COUNTER_RETRIES] = op inside {QP_OP_ADMIT, QP_OP_TIMER} &&
        qp.send_epoch != epoch && qp.halt != HALT_FAILED;
    if ((qp.halt != HALT_NONE || qp.draining) && is_sending(qp.state)) qp = completer_resume(qp);

    // On formats with links. Once a WQE has completed its link may be gone, so what that said is
    // kept in the retire cursor, and the send cursor takes it from there.
    send_cursor = follow(qp.format, qp.send_cursor, qp.retire_cursor);
    qp.send_wanted |= send_cursor != qp.send_cursor;
    qp.send_cursor = send_cursor;

    // The QP joins every list for which it now has work.
    outcome.enlists[SEND_LIST] = !qp.on_send_list &&
        (requester_has_work(qp) || responses_are_owed(qp));
    outcome.enlists[RETIRE_LIST] = !qp.on_retire_list && retire_has_work(qp);
    outcome.enlists[ACK_LIST] = !qp.on_ack_list && reply_is_due(qp);
    outcome.enlists[TIMER_LIST] = !qp.on_timer_list && timer_runs(qp);
    qp.on_send_list |= outcome.enlists[SEND_LIST];
    qp.on_retire_list |= outcome.enlists[RETIRE_LIST];
    qp.on_ack_list |= outcome.enlists[ACK_LIST];
    qp.on_timer_list |= outcome.enlists[TIMER_LIST];
    outcome.qp = qp;
    return outcome;
  endfunction

  always_comb begin
    outcome_o = '0;
    if (valid_i) outcome_o = run(qp_i, operation_i.op, operation_i.qpn, operation_i.arguments);
  end
endmodule
