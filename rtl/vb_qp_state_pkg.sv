// The moves of a QP that commands and the transport both cause.
package vb_qp_state_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_pkg::*;
  import vb_qp_rules_pkg::*;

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
    kept.receive_pd = qp.receive_pd;
    kept.srq = qp.srq;
    kept.send_cq = qp.send_cq;
    kept.receive_cq = qp.receive_cq;
    kept.exists = qp.exists;
    kept.qp_type = qp.qp_type;
    kept.privileged = qp.privileged;
    kept.signal_all = qp.signal_all;
    kept.on_srq = qp.on_srq;
    kept.format = qp.format;
    kept.sq_paged = qp.sq_paged;
    kept.rq_paged = qp.rq_paged;
    kept.sq_first_beat = qp.sq_first_beat;
    kept.rq_first_beat = qp.rq_first_beat;
    kept.sq_slots = qp.sq_slots;
    kept.rq_slots = qp.rq_slots;
    kept.sq_log = qp.sq_log;
    kept.rq_log = qp.rq_log;
    kept.extension_log = qp.extension_log;
    kept.sq_stride_log = qp.sq_stride_log;
    kept.rq_stride_log = qp.rq_stride_log;
    kept.on_send_list = qp.on_send_list;
    kept.on_retire_list = qp.on_retire_list;
    kept.on_ack_list = qp.on_ack_list;
    kept.on_timer_list = qp.on_timer_list;
    kept.send_turn_open = qp.send_turn_open;
    kept.key_work_open = qp.key_work_open;
    kept.packets_out = qp.packets_out;
    kept.packets_in = qp.packets_in;
    return kept;
  endfunction

  function automatic flush_e flush_of(logic [4:0] ring_log);
    return ring_log != '0 ? FLUSH_POSTED : FLUSH_NONE;
  endfunction

  function automatic qp_context_t enter_error(qp_context_t qp, event_type_e event_type);
    if (qp.state inside {QP_STATE_RESET, QP_STATE_ERR}) return qp;
    // A status that was waiting for earlier WQEs to finish must not fall on one of them.
    if (qp.halt != HALT_FAILED || qp.landed_psn != qp.acked_psn)
      qp.sq_status = STATUS_SUCCESS;
    qp.state = QP_STATE_ERR;
    qp.event_owed = event_type;
    qp.rq_flush = flush_of(qp.rq_log);
    qp.sq_flush = flush_of(qp.sq_log);
    return qp;
  endfunction

  function automatic qp_context_t fail_sends(qp_context_t qp);
    if (qp.qp_type == QP_TYPE_RC || flush_style_of(qp.format) == FLUSH_WHOLE_QUEUE)
      return enter_error(qp, EVENT_TYPE_QP_FAILED);
    qp.state = QP_STATE_SQE;
    qp.notices_owed |= notice_bit(EVENT_TYPE_SQ_FAILED);
    qp.sq_flush = flush_of(qp.sq_log);
    return qp;
  endfunction

  function automatic qp_context_t close_responder(qp_context_t qp, reply_e reply);
    event_type_e failure;
    logic owes_nak;
    owes_nak = qp.qp_type == QP_TYPE_RC && is_replying(qp.state, qp.responder_phase);
    if (qp.rq_status != STATUS_SUCCESS) failure = EVENT_TYPE_QP_FAILED;
    else if (reply == REPLY_INVALID_REQUEST) failure = EVENT_TYPE_QP_REQUEST_ERROR;
    else if (reply == REPLY_REMOTE_ACCESS) failure = EVENT_TYPE_QP_ACCESS_ERROR;
    else failure = EVENT_TYPE_QP_FATAL;

    qp = enter_error(qp, failure);
    qp.responder_phase = owes_nak ? RESPONDER_PHASE_CLOSED : RESPONDER_PHASE_ENDED;
    qp.reply_owed = reply;
    return qp;
  endfunction

  function automatic qp_context_t migrate(qp_context_t qp);
    qp.peer_mac = qp.alternate_mac;
    qp.peer_ipv4 = qp.alternate_ipv4;
    qp.traffic_class = qp.alternate_traffic_class;
    qp.hop_limit = qp.alternate_hop_limit;
    qp.pkey_index = qp.alternate_pkey_index;
    qp.timeout = qp.qp_type == QP_TYPE_RC ? qp.alternate_timeout : '0;
    qp.has_alternate = 1'b0;
    qp.migration = MIGRATION_MIGRATED;
    qp.retries_used = '0;
    qp.notices_owed |= notice_bit(EVENT_TYPE_MIGRATED);
    return qp;
  endfunction

  function automatic qp_context_t start_psns(qp_context_t qp, psn_t psn);
    qp.send_wqe_psn = psn;
    qp.send_psn = psn;
    qp.sent_psn = psn;
    qp.highest_psn = psn;
    qp.acked_psn = psn;
    qp.landed_psn = psn;
    qp.retire_psn = psn;
    qp.retire_packets = '0;
    return qp;
  endfunction
endpackage
