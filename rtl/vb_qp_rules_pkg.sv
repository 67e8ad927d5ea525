// What the rules of the transport share. Each rule is a function on one QP's context; vb_qp_ctx
// runs them one at a time, so each is atomic. None waits, and each gives at most one answer.
package vb_qp_rules_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_format_pkg::*;

  localparam int unsigned QP_ARGUMENT_BITS = larger(
      larger($bits(tx_packet_t), $bits(placement_t)),
      larger($bits(descriptor_t), $bits(rx_packet_t))
  );

  typedef logic [QP_ARGUMENT_BITS-1:0] qp_arguments_t;

  typedef struct packed {
    qp_op_e op;
    qpn_t qpn;  // cut short if it lies outside the table, and then its context is absent
    qp_arguments_t arguments;  // the record that the operation's source gave
  } qp_operation_t;

  // If an operation answers, it is in the one of these records that belongs to its kind.
  typedef struct packed {
    logic answers;
    logic changes_key;
    logic [WORK_LISTS-1:0] enlists;
    counts_t counts;
    command_result_t result;
    send_turn_t turn;
    fetch_t fetch;
    frame_t frame;
    completion_t completion;
    admission_t admission;
    placement_t placement;
    key_work_t key_work;
    claim_t claim;
    qp_context_t qp;
  } qp_outcome_t;

  // What the rules return: the context after them, and their answer.

  typedef struct packed {
    command_result_t result;
    qp_context_t qp;
  } with_result_t;

  typedef struct packed {
    send_turn_t turn;
    fetch_t fetch;
    qp_context_t qp;
  } with_fetch_t;

  typedef struct packed {
    logic passes;
    qp_context_t qp;
  } with_verdict_t;

  typedef struct packed {
    admission_t  admission;
    qp_context_t qp;
  } with_admission_t;

  typedef struct packed {
    placement_t  placement;
    qp_context_t qp;
  } with_placement_t;

  typedef struct packed {
    claim_t claim;
    qp_context_t qp;
  } with_claim_t;

  typedef struct packed {
    logic completes;
    completion_t completion;
    qp_context_t qp;
  } with_completion_t;

  function automatic with_completion_t no_completion(qp_context_t qp);
    return '{completes: 1'b0, completion: '0, qp: qp};
  endfunction

  function automatic logic is_receiving(qp_state_e state);
    return state inside {[QP_STATE_RTR : QP_STATE_SQE]};
  endfunction

  function automatic logic is_sending(qp_state_e state);
    return state inside {QP_STATE_RTS, QP_STATE_SQD};
  endfunction

  function automatic logic is_replying(qp_state_e state, responder_phase_e phase);
    return is_receiving(state) || phase == RESPONDER_PHASE_CLOSED;
  endfunction

  // For the events from ESTABLISHED on.
  function automatic logic [7:0] notice_bit(event_type_e event_type);
    return 8'd1 << (event_type - EVENT_TYPE_ESTABLISHED);
  endfunction

  function automatic logic [15:0] pkey_at(logic [63:0] pkey_table, logic [1:0] index);
    return pkey_table[16*index+:16];
  endfunction

  function automatic qp_role_e role_of(logic [31:0] qpn);
    return qpn == SMI_QPN ? QP_ROLE_SMI : qpn == GSI_QPN ? QP_ROLE_GSI : QP_ROLE_PLAIN;
  endfunction

  function automatic ring_t send_queue(qp_context_t qp, qpn_t qpn);
    return '{
        address: qp.sq_address,
        first_beat: qp.sq_first_beat,
        slots: qp.sq_slots,
        size_log: qp.sq_log,
        stride_log: qp.sq_stride_log,
        extension_log: qp.extension_log,
        format: qp.format,
        kind: RING_KIND_SEND,
        role: role_of(32'(qpn)),
        paged: qp.sq_paged,
        datagrams: qp.qp_type == QP_TYPE_UD
    };
  endfunction

  function automatic ring_t receive_queue(qp_context_t qp);
    return '{
        address: qp.rq_address,
        first_beat: qp.rq_first_beat,
        slots: qp.rq_slots,
        size_log: qp.rq_log,
        stride_log: qp.rq_stride_log,
        extension_log: '0,
        format: qp.format,
        kind: qp.on_srq || qp.qp_type == QP_TYPE_SRQ ? RING_KIND_SHARED : RING_KIND_RECEIVE,
        role: QP_ROLE_PLAIN,
        paged: qp.rq_paged,
        datagrams: 1'b0
    };
  endfunction

  function automatic fetch_t empty_fetch(qpn_t qpn, cursor_t cursor);
    fetch_t fetch;
    fetch = '0;
    fetch.qpn = qpn;
    fetch.cursor = cursor;
    fetch.bounded = 1'b1;
    return fetch;
  endfunction

  // A fetch of up to `beats` of the SQ, which stops at the producer if the format has one.
  function automatic fetch_t send_queue_fetch(ring_t sq, qpn_t qpn, cursor_t cursor,
                                              cursor_t producer, int unsigned beats);
    fetch_t fetch;
    int unsigned posted;
    fetch = '0;
    fetch.ring = sq;
    posted = posted_beats(fetch.ring, cursor, producer);
    fetch.qpn = qpn;
    fetch.cursor = cursor;
    fetch.producer = producer;
    fetch.beats = 8'(smaller(beats, posted));
    fetch.bounded = posted <= beats;
    return fetch;
  endfunction

  // A completion for the WQE at a cursor, less what came of it.
  function automatic completion_t completion_at(qp_context_t qp, qpn_t qpn, logic is_send,
                                                cursor_t cursor);
    completion_t completion;
    completion = '0;
    completion.user_tag = qp.user_tag;
    completion.qpn = qpn;
    completion.cqn = is_send ? 24'(qp.send_cq) : 24'(qp.receive_cq);
    completion.wqe_index = wqe_index_of(is_send ? send_queue(qp, qpn) : receive_queue(qp), cursor);
    completion.format = qp.format;
    completion.is_send = is_send;
    return completion;
  endfunction

  function automatic frame_t frame_to_peer(qp_context_t qp, qpn_t qpn,
                                           logic [63:0] pkey_table, transport_t transport);
    frame_t frame;
    frame = '0;
    frame.transport = transport;
    frame.peer_mac = qp.peer_mac;
    frame.peer_ipv4 = qp.peer_ipv4;
    frame.peer_qpn = qp.peer_qpn;
    frame.qpn = qpn;
    frame.traffic_class = qp.traffic_class;
    frame.hop_limit = qp.hop_limit;
    frame.pkey = pkey_at(pkey_table, qp.pkey_index);
    frame.migrated = qp.migration == MIGRATION_MIGRATED;
    return frame;
  endfunction

  function automatic logic [31:0] ack_deadline(logic [31:0] ticks, logic [4:0] timeout);
    return ticks + (32'd1 << timeout);
  endfunction

  function automatic logic [2:0] larger_log(logic [2:0] a, logic [2:0] b);
    return a > b ? a : b;
  endfunction

  // Whether SQD keeps the WQE that starts at a PSN from beginning.
  function automatic logic is_held_back(qp_state_e state, psn_t highest_psn, psn_t wqe_psn);
    return state == QP_STATE_SQD && wqe_psn == highest_psn;
  endfunction

  function automatic logic requester_has_work(qp_context_t qp);
    return qp.send_wanted && is_sending(qp.state) && qp.halt == HALT_NONE &&
        (!qp.send_blocked || qp.retired_since_turn) && !qp.send_at_local &&
        !is_held_back(qp.state, qp.highest_psn, qp.send_wqe_psn);
  endfunction

  function automatic logic awaits_answers(qp_state_e state, halt_e halt);
    return is_sending(state) && halt inside {HALT_NONE, HALT_LOCAL_ERROR, HALT_PAUSED};
  endfunction

  function automatic logic timer_runs(qp_context_t qp);
    if (awaits_answers(qp.state, qp.halt)) return qp.timeout != '0 && qp.sent_psn != qp.acked_psn;
    return is_sending(qp.state) && qp.halt == HALT_RNR_WAIT;
  endfunction

  // Whether the oldest WQE may be finished.
  function automatic logic can_retire(qp_context_t qp);
    psn_t landed;
    landed = psn_distance(qp.retire_psn, qp.landed_psn);
    return landed != '0 && landed >= qp.retire_packets;
  endfunction

  // A local WQE cannot be taken back or done twice, so it runs alone.
  function automatic logic local_is_due(qp_context_t qp);
    return qp.send_at_local && qp.state == QP_STATE_RTS && qp.halt == HALT_NONE &&
        qp.retire_psn == qp.send_psn;
  endfunction

  // A flush gives buffers back, so it waits until nothing in the pipeline can touch them.
  function automatic logic can_flush(qp_context_t qp);
    return (qp.sq_flush != FLUSH_NONE || qp.rq_flush != FLUSH_NONE) && !qp.send_turn_open &&
        qp.packets_out == '0 && (qp.packets_in == '0 || qp.state != QP_STATE_ERR) &&
        qp.responder_phase != RESPONDER_PHASE_CLOSED;
  endfunction

  // The event says whether a CQE carries the cause, which only the flush finds out.
  function automatic logic event_is_due(qp_context_t qp);
    return qp.event_owed != EVENT_TYPE_NONE &&
        (qp.sq_status == STATUS_SUCCESS || qp.sq_flush == FLUSH_NONE) &&
        (qp.rq_status == STATUS_SUCCESS || qp.rq_flush == FLUSH_NONE) &&
        qp.responder_phase != RESPONDER_PHASE_CLOSED;
  endfunction

  function automatic logic retire_has_work(qp_context_t qp);
    return (can_retire(qp) || qp.notices_owed != '0 || local_is_due(qp) || event_is_due(qp) ||
            can_flush(qp)) && !qp.key_work_open;
  endfunction

  function automatic logic takes_receive(opcode_info_t info);
    return info.operation == OPERATION_SEND || info.has_immediate;
  endfunction

  // Of a packet that takes a receive: whether no earlier packet of its message did.
  function automatic logic opens_receive(opcode_info_t info);
    return info.first || info.operation != OPERATION_SEND;
  endfunction

  function automatic logic is_behind(psn_t psn, psn_t reference);
    return 32'(psn_distance(reference, psn)) >= PSN_WINDOW;
  endfunction

  // Whether a job that was admitted in an epoch can still take effect.
  function automatic logic admission_stands(qp_context_t qp, logic epoch);
    return is_receiving(qp.state) && qp.responder_phase == RESPONDER_PHASE_OPEN &&
        qp.receive_epoch == epoch;
  endfunction

  function automatic qp_context_t drop_inbound_reads(qp_context_t qp);
    qp.inbound_head = qp.inbound_tail;
    qp.inbound_cursor = qp.inbound_tail;
    qp.inbound_packets = '0;
    qp.reads_in = '0;
    return qp;
  endfunction

  function automatic logic responses_are_owed(qp_context_t qp);
    logic [15:0] requests;
    requests = qp.inbound_written - qp.inbound_cursor;
    return $signed(requests) > 0 && is_replying(qp.state, qp.responder_phase);
  endfunction

  // An acknowledgement that overtook a read's data would tell the requester that it was lost.
  function automatic logic reply_is_due(qp_context_t qp);
    return qp.reply_owed != REPLY_NONE && is_replying(qp.state, qp.responder_phase) &&
        qp.inbound_head == qp.inbound_tail;
  endfunction
endpackage
