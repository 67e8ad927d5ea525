// Completing and flushing. The chip keeps no record of the WQEs in flight: a retire turn fetches
// them again from the retire cursor, and each is judged against the context as it then stands.
package vb_retire_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_pkg::*;
  import vb_qp_rules_pkg::*;
  import vb_qp_state_pkg::*;

  function automatic fetch_t empty_fetch(logic [23:0] qpn, cursor_t cursor);
    fetch_t fetch;
    fetch = '0;
    fetch.qpn = qpn;
    fetch.cursor = cursor;
    fetch.bounded = 1'b1;
    return fetch;
  endfunction

  function automatic fetch_t receive_probe(qp_context_t qp, logic [23:0] qpn);
    fetch_t fetch;
    fetch = '0;
    fetch.ring = receive_queue(qp);
    fetch.ring.address = probe_address_of(fetch.ring, qp.rq_committed, qp.record_address);
    fetch.qpn = qpn;
    fetch.cursor = qp.rq_committed;
    fetch.beats = 8'd1;
    fetch.probe = 1'b1;
    return fetch;
  endfunction

  function automatic with_fetch_t flush_fetch(qp_context_t qp, logic [23:0] qpn);
    fetch_t fetch;
    logic in_software, is_send;
    in_software = flushes_in_software(qp.format);
    is_send = qp.sq_flush != FLUSH_NONE;

    // Software that expands a flush CQE moves on without us, so the cursor is good only once.
    if (in_software && (is_send ? qp.sq_flush : qp.rq_flush) == FLUSH_FORCED) begin
      fetch = empty_fetch(qpn, is_send ? qp.retire_cursor : qp.rq_committed);
      fetch.forced = 1'b1;
    end else if (is_send) begin
      fetch = send_queue_fetch(qp, qpn, qp.retire_cursor,
                               larger(MIN_WINDOW_BEATS, 32'd1 << qp.largest_wqe_log));
    end else begin
      fetch = receive_probe(qp, qpn);
    end
    fetch.purpose = is_send ? PURPOSE_FLUSH_SQ : PURPOSE_FLUSH_RQ;
    fetch.single  = in_software;
    if (is_send) qp.sq_flush = FLUSH_NONE;
    else qp.rq_flush = FLUSH_NONE;
    return '{'0, fetch, qp};
  endfunction

  // For a QP of which retire_has_work holds.
  function automatic with_fetch_t retire_begin_turn(qp_context_t qp, logic [23:0] qpn);
    fetch_t fetch;
    int unsigned landed, beats;
    landed = 32'(psn_distance(qp.retire_psn, qp.landed_psn));
    beats  = smaller(smaller(landed, MAX_FETCH_BEATS) << qp.largest_wqe_log, MAX_FETCH_BEATS);
    if (can_retire(qp)) begin
      fetch = send_queue_fetch(qp, qpn, qp.retire_cursor, beats);
    end else if (event_is_due(qp)) begin
      fetch = empty_fetch(qpn, '0);
      fetch.purpose = PURPOSE_EVENT;
    end else begin
      return flush_fetch(qp, qpn);
    end
    return '{'0, fetch, qp};
  endfunction

  function automatic with_completion_t retire_wqe(qp_context_t qp, descriptor_t descriptor);
    completion_t completion;
    logic is_read;
    is_read = descriptor.operation == OPERATION_READ;

    qp.retire_packets = packets_of(descriptor.length, qp.mtu_log);
    if (!can_retire(qp)) return no_completion(qp);
    qp.retire_psn += qp.retire_packets;
    qp.retire_packets = '0;
    qp.retire_cursor  = descriptor.next_cursor;
    qp.reads_out -= 5'(is_read);
    qp.retired_since_turn = 1'b1;

    completion = completion_at(qp, descriptor.qpn, 1'b1, descriptor.cursor);
    completion.operation = descriptor.operation;
    completion.code = descriptor.code;
    completion.length = is_read ? descriptor.length : '0;
    return '{descriptor.signalled, completion, qp};
  endfunction

  function automatic with_completion_t retire_found(qp_context_t qp, descriptor_t descriptor);
    // The turn has run past a WQE that is not finished.
    if (descriptor.cursor != qp.retire_cursor) return no_completion(qp);
    if (descriptor.found == FOUND_WQE) return retire_wqe(qp, descriptor);

    if (descriptor.found == FOUND_PADDING) begin
      qp.retire_cursor = descriptor.next_cursor;
    end else if (descriptor.found != FOUND_MORE && descriptor.first_of_fetch) begin
      // A WQE that was sent and acknowledged cannot be read again, so it can only be flushed.
      qp.landed_psn = qp.retire_psn;
      qp = enter_error(qp, EVENT_TYPE_QP_FATAL);
      qp.acked_psn = qp.retire_psn;
      qp.sq_status = STATUS_SUCCESS;
    end
    return no_completion(qp);
  endfunction

  function automatic with_completion_t flush_found(qp_context_t qp, descriptor_t descriptor);
    completion_t completion;
    logic is_send, is_request, completes, reports_status;
    status_e status;
    is_send = descriptor.purpose == PURPOSE_FLUSH_SQ;
    is_request = descriptor.found inside {FOUND_WQE, FOUND_MALFORMED};
    completes = is_request || descriptor.forced;
    status = is_send ? qp.sq_status : qp.rq_status;
    reports_status = completes || (descriptor.found == FOUND_NOTHING && status != STATUS_SUCCESS);

    if (is_request || descriptor.found == FOUND_PADDING) begin
      if (is_send) qp.retire_cursor = descriptor.next_cursor;
      else qp.rq_committed = descriptor.next_cursor;
    end
    if (reports_status) begin
      if (is_send) qp.sq_status = STATUS_SUCCESS;
      else qp.rq_status = STATUS_SUCCESS;
    end

    if (completes) begin
      completion = completion_at(qp, descriptor.qpn, is_send, descriptor.cursor);
      completion.code = descriptor.code;
      completion.status = status != STATUS_SUCCESS ? status : STATUS_FLUSHED;
      return '{1'b1, completion, qp};
    end
    if (descriptor.found == FOUND_MORE) begin
      if (qp.sq_flush == FLUSH_NONE) qp.sq_flush = FLUSH_POSTED;
    end else if (descriptor.found == FOUND_BUS_ERROR || reports_status) begin
      // There is no request to carry the cause.
      qp.event_owed = EVENT_TYPE_QP_FATAL;
    end
    return no_completion(qp);
  endfunction

  function automatic with_completion_t retire_descriptor(qp_context_t qp, descriptor_t descriptor);
    completion_t completion;
    if (qp.state == QP_STATE_RESET) return no_completion(qp);
    if (descriptor.purpose == PURPOSE_EVENT) begin
      completion = '0;
      completion.qpn = descriptor.qpn;
      completion.event_type = qp.event_owed;
      qp.event_owed = EVENT_TYPE_NONE;
      return '{1'b1, completion, qp};
    end
    if (descriptor.found == FOUND_MORE)
      qp.largest_wqe_log = larger_log(qp.largest_wqe_log, descriptor.beats_log);
    if (descriptor.purpose == PURPOSE_RETIRE) return retire_found(qp, descriptor);
    return flush_found(qp, descriptor);
  endfunction
endpackage
