// The retire turns that give back the requests of a QP in ERR, or the sends of one in SQE.
package vb_flush_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_pkg::*;
  import vb_qp_rules_pkg::*;
  import vb_qp_state_pkg::*;

  function automatic fetch_t receive_probe(qp_context_t qp, logic [23:0] qpn);
    fetch_t fetch;
    fetch = '0;
    fetch.ring = receive_queue(qp);
    if (counts_receives(qp.format)) begin
      fetch.ring.address = qp.record_address;
      fetch.ring.first_beat = '0;
      fetch.ring.paged = 1'b0;
    end
    fetch.qpn = qpn;
    fetch.cursor = qp.rq_committed;
    fetch.beats = 8'd1;
    fetch.probe = 1'b1;
    return fetch;
  endfunction

  function automatic with_fetch_t flush_begin_turn(qp_context_t qp, logic [23:0] qpn);
    fetch_t fetch;
    logic in_software, is_send;
    in_software = flushes_in_software(qp.format);
    is_send = qp.sq_flush != FLUSH_NONE;

    if (!is_send && qp.on_srq) begin
      fetch = empty_fetch(qpn, qp.rq_claimed);
      fetch.forced = qp.holds_receive;
    end else if (in_software && (is_send ? qp.sq_flush : qp.rq_flush) == FLUSH_FORCED) begin
      // Software that expands a flush CQE moves on without us: the cursor is good only once.
      fetch = empty_fetch(qpn, is_send ? qp.retire_cursor : qp.rq_committed);
      fetch.forced = 1'b1;
    end else if (is_send) begin
      fetch = send_queue_fetch(send_queue(qp), qpn, qp.retire_cursor, qp.sq_flush_end,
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

  // The first request that is flushed carries the cause.
  function automatic with_completion_t flush_request(qp_context_t qp, logic [23:0] qpn,
                                                     logic is_send, cursor_t cursor,
                                                     logic [7:0] code);
    completion_t completion;
    completion = completion_at(qp, qpn, is_send, cursor);
    completion.code = code;
    completion.status = is_send ? qp.sq_status : qp.rq_status;
    if (completion.status == STATUS_SUCCESS) completion.status = STATUS_FLUSHED;
    if (is_send) qp.sq_status = STATUS_SUCCESS;
    else qp.rq_status = STATUS_SUCCESS;
    return '{1'b1, completion, qp};
  endfunction

  function automatic with_completion_t flush_descriptor(qp_context_t qp, descriptor_t descriptor);
    logic is_send, is_request, lacks_request;
    is_send = descriptor.purpose == PURPOSE_FLUSH_SQ;
    is_request = descriptor.found inside {FOUND_WQE, FOUND_MALFORMED};
    // There is no request to carry the cause.
    lacks_request = descriptor.found == FOUND_NOTHING &&
        (is_send ? qp.sq_status : qp.rq_status) != STATUS_SUCCESS;

    if (!is_send && qp.on_srq) qp.notices_owed |= notice_bit(EVENT_TYPE_LAST_WQE);
    if (is_request || descriptor.found == FOUND_PADDING) begin
      if (is_send) qp.retire_cursor = descriptor.next_cursor;
      else qp.rq_committed = descriptor.next_cursor;
    end
    if (is_request || descriptor.forced)
      return flush_request(qp, descriptor.qpn, is_send, descriptor.cursor, descriptor.code);

    if (descriptor.found == FOUND_MORE && qp.sq_flush == FLUSH_NONE) qp.sq_flush = FLUSH_POSTED;
    if (lacks_request && is_send) qp.sq_status = STATUS_SUCCESS;
    if (lacks_request && !is_send) qp.rq_status = STATUS_SUCCESS;
    if (lacks_request || descriptor.found == FOUND_BUS_ERROR) begin
      qp = enter_error(qp, EVENT_TYPE_QP_FATAL);
      qp.event_owed = EVENT_TYPE_QP_FATAL;
    end
    return no_completion(qp);
  endfunction
endpackage
