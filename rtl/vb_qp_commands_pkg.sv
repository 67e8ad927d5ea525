// The commands on QPs and SRQs, but for MODIFY_QP.
package vb_qp_commands_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_pkg::*;
  import vb_qp_rules_pkg::*;
  import vb_qp_state_pkg::*;
  import vb_qp_modify_pkg::*;

  function automatic with_result_t answer(qp_context_t qp, command_status_e status);
    return '{command_result_t'(result_of(status, 1'b0)), qp};
  endfunction

  function automatic logic ring_is_aligned(logic [63:0] address, logic paged);
    return address[2:0] == '0 && (paged || address[4:3] == '0);
  endfunction

  function automatic logic can_create(create_qp_command_t command, logic [4:0] qp_log,
                                      logic [4:0] cq_log);
    return accepts_qp(command) &&
        (role_of(command.number) == QP_ROLE_PLAIN || command.qp_type == QP_TYPE_UD) &&
        ring_is_aligned(command.sq_address, command.sq_paged) &&
        ring_is_aligned(command.rq_address, command.rq_paged) &&
        (command.send_cq | command.receive_cq) >> cq_log == '0 &&
        (!command.on_srq || command.srq >> qp_log == '0);
  endfunction

  function automatic qp_context_t created(qp_context_t qp, create_qp_command_t command);
    logic is_srq;
    is_srq = command.qp_type == QP_TYPE_SRQ;
    qp.exists = 1'b1;
    qp.format = command.format;
    qp.owner = command.owner;
    qp.qp_type = command.qp_type;
    qp.privileged = command.privileged;
    qp.signal_all = command.signal_all;
    qp.on_srq = command.on_srq;
    qp.sq_address = command.sq_address;
    qp.rq_address = command.rq_address;
    qp.sq_paged = command.sq_paged;
    qp.rq_paged = command.rq_paged;
    qp.sq_first_beat = command.sq_paged ? command.sq_first_beat : '0;
    qp.rq_first_beat = command.rq_paged ? command.rq_first_beat : '0;
    qp.record_address = command.record_address;
    qp.user_tag = command.user_tag;
    qp.pd = command.pd;
    qp.receive_pd = command.on_srq ? command.srq_pd : command.pd;
    qp.srq = command.on_srq ? MAX_QP_LOG'(command.srq) : '0;
    qp.send_cq = MAX_CQ_LOG'(command.send_cq);
    qp.receive_cq = MAX_CQ_LOG'(command.receive_cq);
    qp.sq_log = is_srq ? '0 : command.sq_log;
    qp.rq_log = command.rq_log;
    qp.sq_slots = command.sq_slots;
    qp.rq_slots = command.rq_slots;
    qp.extension_log = command.extension_log;
    qp.sq_stride_log = command.sq_stride_log;
    qp.rq_stride_log = command.rq_stride_log;
    // In INIT an SRQ raises events, and takes no packet.
    qp.state = is_srq ? QP_STATE_INIT : QP_STATE_RESET;
    return qp;
  endfunction

  function automatic qp_report_t attributes_report(qp_context_t qp);
    qp_report_t report;
    report = '0;
    report.send_psn = qp.qp_type == QP_TYPE_RC ? qp.sent_psn : qp.highest_psn;
    report.state = qp.state;
    report.draining = qp.draining && qp.state == QP_STATE_SQD;
    report.access = qp.access;
    report.receive_psn = qp.expected_psn;
    report.mtu_log = qp.mtu_log;
    report.migration = qp.migration;
    report.notify_drained = qp.notify_drained;
    report.peer_qpn = qp.peer_qpn;
    report.min_rnr_timer = qp.min_rnr_timer;
    report.retry_count = qp.retry_count;
    report.max_reads_out = qp.max_reads_out;
    report.rnr_retry = qp.rnr_retry;
    report.max_reads_in = qp.max_reads_in;
    return report;
  endfunction

  function automatic logic [127:0] query_qp(qp_context_t qp, query_part_e part);
    path_report_t path;
    srq_report_t srq;
    logic is_primary;
    is_primary = part == QUERY_PART_PATH;
    path = '0;
    path.peer_mac = is_primary ? qp.peer_mac : qp.alternate_mac;
    path.traffic_class = is_primary ? qp.traffic_class : qp.alternate_traffic_class;
    path.hop_limit = is_primary ? qp.hop_limit : qp.alternate_hop_limit;
    path.peer_ipv4_or_qkey = is_primary ? qp.peer_ipv4 : qp.alternate_ipv4;
    if (is_primary && qp.qp_type == QP_TYPE_UD) path.peer_ipv4_or_qkey = qp.qkey;
    path.timeout = is_primary ? qp.timeout : qp.alternate_timeout;
    path.pkey_index = is_primary ? qp.pkey_index : qp.alternate_pkey_index;
    srq = '0;
    srq.limit = qp.srq_limit;
    srq.taken = qp.srq_taken;

    if (part == QUERY_PART_ATTRIBUTES) return attributes_report(qp);
    if (part == QUERY_PART_SRQ) return srq;
    return path;
  endfunction

  function automatic with_result_t flush_qp(qp_context_t qp, flush_qp_command_t command);
    if (qp.state != QP_STATE_ERR) return answer(qp, COMMAND_STATUS_BAD_TRANSITION);
    if (command.sq && qp.sq_log != '0) qp.sq_flush = FLUSH_FORCED;
    if (command.rq && qp.rq_log != '0 && !qp.on_srq) qp.rq_flush = FLUSH_FORCED;
    return answer(qp, COMMAND_STATUS_OK);
  endfunction

  function automatic with_result_t set_limit(qp_context_t srq, modify_srq_command_t command);
    if (srq.state == QP_STATE_ERR) return answer(srq, COMMAND_STATUS_FAILED);
    if (command.limit >= ring_slots(receive_queue(srq)))
      return answer(srq, COMMAND_STATUS_BAD_VALUE);
    srq.srq_limit = command.limit;
    srq.limit_is_new = 1'b1;
    return answer(srq, COMMAND_STATUS_OK);
  endfunction

  function automatic with_result_t run_qp_command(qp_context_t qp, command_t command,
                                                  logic [4:0] qp_log, logic [4:0] cq_log);
    query_qp_command_t header;
    command_result_t result;
    logic wants_srq;
    header = command;
    result = '0;
    wants_srq = header.opcode == COMMAND_OPCODE_MODIFY_SRQ ||
        (header.opcode == COMMAND_OPCODE_QUERY_QP && header.part == QUERY_PART_SRQ);

    if (header.opcode == COMMAND_OPCODE_CREATE_QP) begin
      if (qp.exists) result.status = COMMAND_STATUS_IN_USE;
      else if (!can_create(command, qp_log, cq_log)) result.status = COMMAND_STATUS_BAD_VALUE;
      else qp = created(qp, command);
    end else if (qp.exists && header.opcode == COMMAND_OPCODE_DESTROY_QP) begin
      qp = in_reset(qp);
      qp.exists = 1'b0;
      result.drains = 1'b1;
    end else if (!qp.exists || wants_srq != (qp.qp_type == QP_TYPE_SRQ)) begin
      result.status = COMMAND_STATUS_NO_OBJECT;
    end else if (header.opcode == COMMAND_OPCODE_QUERY_QP) begin
      result.report = query_qp(qp, header.part);
    end else if (header.opcode == COMMAND_OPCODE_MODIFY_QP) begin
      return modify_qp(qp, command);
    end else begin
      return wants_srq ? set_limit(qp, command) : flush_qp(qp, command);
    end
    return '{result, qp};
  endfunction
endpackage
