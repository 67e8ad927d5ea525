// The retire turns that give back the requests of a QP in ERR, or the sends of one in SQE.
package vb_flush_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_pkg::*;
  import vb_qp_rules_pkg::*;
  import vb_qp_state_pkg::*;

  function automatic fetch_t receive_probe(qp_context_t qp, qpn_t qpn);
    fetch_t fetch;
    fetch = '0;
    fetch.ring = receive_queue(qp);
    if (announcement_of(fetch.ring) == ANNOUNCED_BY_RECORD) begin
      fetch.ring.address = qp.record_address;
      fetch.ring.first_beat = '0;
      fetch.ring.paged = 1'b0;
    end
    fetch.qpn = qpn;
    fetch.cursor = 32'(qp.rq_committed);
    fetch.beats = 8'd1;
    fetch.probe = 1'b1;
    return fetch;
  endfunction

  function automatic with_fetch_t flush_begin_turn(qp_context_t qp, qpn_t qpn);
    fetch_t fetch;
    flush_style_e style;
    logic is_send;
    style = flush_style_of(qp.format);
    is_send = qp.sq_flush != FLUSH_NONE;

    if (!is_send && qp.on_srq) begin
      fetch = empty_fetch(qpn, qp.rq_claimed);
      fetch.forced = qp.holds_receive;
    end else if (style == FLUSH_COUNTED) begin
      fetch = empty_fetch(qpn, '0);
    end else if (style == FLUSH_WHOLE_QUEUE &&
                 (is_send ? qp.sq_flush : qp.rq_flush) == FLUSH_FORCED) begin
      // Software that expands a flush CQE moves on without us: the cursor is good only once.
      fetch = empty_fetch(qpn, is_send ? qp.retire_cursor : 32'(qp.rq_committed));
      fetch.forced = 1'b1;
    end else if (is_send) begin
      fetch = send_queue_fetch(send_queue(qp, qpn), qpn, qp.retire_cursor, qp.sq_producer,
                               larger(MIN_WINDOW_BEATS, 32'd1 << qp.largest_wqe_log));
    end else begin
      fetch = receive_probe(qp, qpn);
    end
    fetch.purpose = is_send ? PURPOSE_FLUSH_SQ : PURPOSE_FLUSH_RQ;
    fetch.single  = style == FLUSH_WHOLE_QUEUE;
    if (is_send) qp.sq_flush = FLUSH_NONE;
    else qp.rq_flush = FLUSH_NONE;
    return '{'0, fetch, qp};
  endfunction

  // The first request that is flushed carries the cause.
  function automatic with_completion_t flush_request(qp_context_t qp, qpn_t qpn,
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

  // What one counted CQE would stand for.
  typedef struct packed {
    logic is_owed;
    logic [15:0] followers;
    cursor_t cursor;
  } counted_flush_t;

  function automatic counted_flush_t counted_flush(qp_context_t qp, logic is_send);
    logic [15:0] receives;
    receives = receives_between(receive_queue(qp), qp.rq_committed, qp.rq_producer);
    if (flush_style_of(qp.format) != FLUSH_COUNTED || (!is_send && qp.on_srq)) return '0;
    if (!is_send) return '{receives != '0, receives - 16'd1, 32'(qp.rq_committed)};
    return '{
        !lacks_link(qp.format, qp.retire_cursor),
        qp.posts - 16'(opens_post(qp.format, qp.retire_cursor)),
        qp.retire_cursor
    };
  endfunction

  function automatic with_completion_t flush_descriptor(qp_context_t qp, descriptor_t descriptor);
    with_completion_t flushed;
    counted_flush_t counted;
    logic is_send, is_request, lacks_request;
    is_send = descriptor.purpose == PURPOSE_FLUSH_SQ;
    counted = counted_flush(qp, is_send);
    is_request = descriptor.found inside {FOUND_WQE, FOUND_MALFORMED};
    // There is no request to carry the cause.
    lacks_request = descriptor.found == FOUND_NOTHING &&
        (is_send ? qp.sq_status : qp.rq_status) != STATUS_SUCCESS;

    if (!is_send && qp.on_srq) qp.notices_owed |= notice_bit(EVENT_TYPE_LAST_WQE);
    if (counted.is_owed && is_send) begin
      // Software follows the links to the end of the last post, so where that ends is never known.
      qp.retire_cursor = '0;
      qp.posts = '0;
    end else if (counted.is_owed) begin
      qp.rq_committed = qp.rq_producer;
    end else if (is_send && (is_request || descriptor.found == FOUND_PADDING)) begin
      qp.retire_cursor = descriptor.next_cursor;
    end else if (is_request) begin
      qp.rq_committed = descriptor.next_cursor[15:0];
    end
    if (counted.is_owed || is_request || descriptor.forced) begin
      flushed = flush_request(qp, descriptor.qpn, is_send,
                              counted.is_owed ? counted.cursor : descriptor.cursor,
                              descriptor.code);
      if (counted.is_owed) flushed.completion.followers = counted.followers;
      return flushed;
    end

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
