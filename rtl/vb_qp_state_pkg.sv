// QP commands and the QP state machine.
package vb_qp_state_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_pkg::*;
  import vb_qp_rules_pkg::*;

  typedef logic [15:0] attributes_t;

  typedef struct packed {
    logic legal;
    attributes_t required;
    attributes_t optional;
  } move_t;

  localparam attributes_t FOR_RTR = QP_ATTRIBUTE_PATH | QP_ATTRIBUTE_RECEIVE_PSN |
      QP_ATTRIBUTE_MAX_READS_IN | QP_ATTRIBUTE_MIN_RNR_TIMER;
  localparam attributes_t FOR_RTS = QP_ATTRIBUTE_SEND_PSN | QP_ATTRIBUTE_TIMEOUT |
      QP_ATTRIBUTE_RETRY_COUNT | QP_ATTRIBUTE_RNR_RETRY | QP_ATTRIBUTE_MAX_READS_OUT;
  localparam attributes_t IN_RTS = QP_ATTRIBUTE_ACCESS | QP_ATTRIBUTE_MIN_RNR_TIMER;

  function automatic move_t move_between(qp_state_e from, qp_state_e to);
    if (to == QP_STATE_RESET) return '{1'b1, '0, '0};
    if (to == QP_STATE_ERR) return '{from != QP_STATE_RESET, '0, '0};
    case ({from, to})
      {QP_STATE_RESET, QP_STATE_INIT}: return '{1'b1, QP_ATTRIBUTE_ACCESS, '0};
      {QP_STATE_INIT, QP_STATE_INIT}: return '{1'b1, '0, QP_ATTRIBUTE_ACCESS};
      {QP_STATE_INIT, QP_STATE_RTR}: return '{1'b1, FOR_RTR, QP_ATTRIBUTE_ACCESS};
      {QP_STATE_RTR, QP_STATE_RTS}: return '{1'b1, FOR_RTS, IN_RTS};
      {QP_STATE_RTS, QP_STATE_RTS}: return '{1'b1, '0, IN_RTS};
      default: return '0;
    endcase
  endfunction

  // Forgets the connection. The queues stay, and so does the account of the work in flight.
  function automatic qp_context_t in_reset(qp_context_t qp);
    qp_context_t kept;
    kept = '0;
    kept.sq_address = qp.sq_address;
    kept.rq_address = qp.rq_address;
    kept.record_address = qp.record_address;
    kept.user_tag = qp.user_tag;
    kept.owner = qp.owner;
    kept.pd = qp.pd;
    kept.send_cq = qp.send_cq;
    kept.receive_cq = qp.receive_cq;
    kept.exists = qp.exists;
    kept.format = qp.format;
    kept.sq_log = qp.sq_log;
    kept.rq_log = qp.rq_log;
    kept.rq_stride_log = qp.rq_stride_log;
    kept.on_send_list = qp.on_send_list;
    kept.on_retire_list = qp.on_retire_list;
    kept.on_ack_list = qp.on_ack_list;
    kept.on_timer_list = qp.on_timer_list;
    kept.send_turn_open = qp.send_turn_open;
    kept.packets_out = qp.packets_out;
    kept.packets_in = qp.packets_in;
    return kept;
  endfunction

  function automatic qp_context_t enter_error(qp_context_t qp, event_type_e event_type);
    if (qp.state inside {QP_STATE_RESET, QP_STATE_ERR}) return qp;
    // A status that was waiting for earlier WQEs to finish must not fall on one of them.
    if (qp.halt != HALT_FAILED || qp.landed_psn != qp.acked_psn) qp.sq_status = STATUS_SUCCESS;
    qp.state = QP_STATE_ERR;
    qp.event_owed = event_type;
    qp.sq_flush = qp.sq_log != '0 ? FLUSH_POSTED : FLUSH_NONE;
    qp.rq_flush = qp.rq_log != '0 ? FLUSH_POSTED : FLUSH_NONE;
    return qp;
  endfunction

  function automatic with_result_t answer(qp_context_t qp, command_status_e status);
    return '{result_of(status, 1'b0), qp};
  endfunction

  function automatic with_result_t create_qp(qp_context_t qp, create_qp_command_t command,
                                             logic [4:0] cq_log);
    if (qp.exists) return answer(qp, COMMAND_STATUS_IN_USE);
    if (!accepts_qp(command) || (command.sq_address[4:0] | command.rq_address[4:0]) != '0 ||
        (command.send_cq | command.receive_cq) >> cq_log != '0)
      return answer(qp, COMMAND_STATUS_BAD_VALUE);

    qp.exists = 1'b1;
    qp.format = command.format;
    qp.owner = command.owner;
    qp.sq_address = command.sq_address;
    qp.rq_address = command.rq_address;
    qp.record_address = command.record_address;
    qp.user_tag = command.user_tag;
    qp.pd = command.pd;
    qp.send_cq = MAX_CQ_LOG'(command.send_cq);
    qp.receive_cq = MAX_CQ_LOG'(command.receive_cq);
    qp.sq_log = command.sq_log;
    qp.rq_log = command.rq_log;
    qp.rq_stride_log = command.rq_stride_log;
    return answer(qp, COMMAND_STATUS_OK);
  endfunction

  function automatic logic gives(modify_qp_command_t command, qp_attribute_e attribute);
    return (command.attributes & attribute) != '0;
  endfunction

  function automatic logic values_fit(modify_qp_command_t command);
    return !(gives(command, QP_ATTRIBUTE_PATH) && !(command.mtu_log inside {[4'd8 : 4'd12]})) &&
        !(gives(command, QP_ATTRIBUTE_MAX_READS_IN) && 32'(command.max_reads_in) > MAX_READS) &&
        !(gives(command, QP_ATTRIBUTE_MAX_READS_OUT) && 32'(command.max_reads_out) > MAX_READS);
  endfunction

  function automatic qp_context_t set_attributes(qp_context_t qp, modify_qp_command_t command);
    if (gives(command, QP_ATTRIBUTE_ACCESS))
      qp.access = command.access & (RIGHT_REMOTE_WRITE | RIGHT_REMOTE_READ);
    if (gives(command, QP_ATTRIBUTE_MIN_RNR_TIMER)) qp.min_rnr_timer = command.min_rnr_timer;
    if (gives(command, QP_ATTRIBUTE_PATH)) begin
      qp.peer_mac = command.peer_mac;
      qp.peer_ipv4 = command.peer_ipv4;
      qp.peer_qpn = command.peer_qpn;
      qp.mtu_log = command.mtu_log;
      qp.traffic_class = command.traffic_class;
      qp.hop_limit = command.hop_limit;
      qp.max_reads_in = command.max_reads_in;
      qp.expected_psn = command.receive_psn;
      qp.committed_psn = command.receive_psn;
      qp.inbound_end_psn = command.receive_psn;
    end
    if (gives(command, QP_ATTRIBUTE_SEND_PSN)) begin
      qp.timeout = command.timeout;
      qp.retry_count = command.retry_count;
      qp.rnr_retry = command.rnr_retry;
      qp.max_reads_out = command.max_reads_out;
      qp.send_wqe_psn = command.send_psn;
      qp.send_psn = command.send_psn;
      qp.sent_psn = command.send_psn;
      qp.highest_psn = command.send_psn;
      qp.acked_psn = command.send_psn;
      qp.landed_psn = command.send_psn;
      qp.retire_psn = command.send_psn;
    end
    return qp;
  endfunction

  function automatic with_result_t modify_qp(qp_context_t qp, modify_qp_command_t command);
    qp_state_e state;
    move_t move;
    state = gives(command, QP_ATTRIBUTE_STATE) ? command.state : qp.state;
    move  = move_between(qp.state, state);

    if (!move.legal) return answer(qp, COMMAND_STATUS_BAD_TRANSITION);
    if ((command.attributes & ~(move.optional | QP_ATTRIBUTE_STATE)) != move.required)
      return answer(qp, COMMAND_STATUS_BAD_ATTRIBUTES);
    if (!values_fit(command)) return answer(qp, COMMAND_STATUS_BAD_VALUE);

    qp = set_attributes(qp, command);
    if (state == QP_STATE_RESET) qp = in_reset(qp);
    else if (state == QP_STATE_ERR) qp = enter_error(qp, EVENT_TYPE_NONE);
    else qp.state = state;
    return '{result_of(COMMAND_STATUS_OK, state inside {QP_STATE_RESET, QP_STATE_ERR}), qp};
  endfunction

  function automatic qp_report_t query_qp(qp_context_t qp);
    qp_report_t report;
    report = '0;
    report.send_psn = qp.sent_psn;
    report.state = qp.state;
    report.access = qp.access;
    report.receive_psn = qp.expected_psn;
    report.mtu_log = qp.mtu_log;
    report.peer_qpn = qp.peer_qpn;
    report.min_rnr_timer = qp.min_rnr_timer;
    report.timeout = qp.timeout;
    report.retry_count = qp.retry_count;
    report.max_reads_out = qp.max_reads_out;
    report.rnr_retry = qp.rnr_retry;
    report.max_reads_in = qp.max_reads_in;
    return report;
  endfunction

  function automatic with_result_t flush_qp(qp_context_t qp, flush_qp_command_t command);
    if (qp.state != QP_STATE_ERR) return answer(qp, COMMAND_STATUS_BAD_TRANSITION);
    if (command.sq && qp.sq_log != '0) qp.sq_flush = FLUSH_FORCED;
    if (command.rq && qp.rq_log != '0) qp.rq_flush = FLUSH_FORCED;
    return answer(qp, COMMAND_STATUS_OK);
  endfunction

  function automatic with_result_t run_qp_command(qp_context_t qp, command_t command,
                                                  logic [4:0] cq_log);
    command_opcode_e opcode;
    command_result_t result;
    opcode = opcode_of(command);
    result = '0;

    if (opcode == COMMAND_OPCODE_CREATE_QP) return create_qp(qp, command, cq_log);
    if (!qp.exists) return answer(qp, COMMAND_STATUS_NO_OBJECT);
    if (opcode == COMMAND_OPCODE_MODIFY_QP) return modify_qp(qp, command);
    if (opcode == COMMAND_OPCODE_FLUSH_QP) return flush_qp(qp, command);
    if (opcode == COMMAND_OPCODE_QUERY_QP) begin
      result.report = query_qp(qp);
    end else begin
      qp = in_reset(qp);
      qp.exists = 1'b0;
      result.drains = 1'b1;
    end
    return '{result, qp};
  endfunction
endpackage
