// Completing. The chip keeps no record of the WQEs in flight: a retire turn fetches them again from
// the retire cursor, and each is judged against the context as it then stands. The same turns run
// local WQEs, raise a QP's events and flush it.
package vb_retire_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_format_pkg::*;
  import vb_qp_rules_pkg::*;
  import vb_qp_state_pkg::*;
  import vb_completer_pkg::*;
  import vb_flush_pkg::*;

  // For a QP of which retire_has_work holds. Notices go first, since a busy QP always has something
  // to retire.
  function automatic with_fetch_t retire_begin_turn(qp_context_t qp, qpn_t qpn);
    fetch_t fetch;
    int unsigned wqes, beats;
    logic runs_local;
    wqes = larger(32'(psn_distance(qp.retire_psn, qp.landed_psn)), 1);
    beats = smaller(smaller(wqes, MAX_FETCH_BEATS) << qp.largest_wqe_log, MAX_FETCH_BEATS);
    runs_local = local_is_due(qp);

    if (qp.notices_owed == '0 && (can_retire(qp) || runs_local)) begin
      // Only padding can lie between the two.
      if (runs_local) qp.retire_cursor = qp.send_cursor;
      fetch = send_queue_fetch(send_queue(qp, qpn), qpn, qp.retire_cursor, qp.sq_producer, beats);
      fetch.purpose = PURPOSE_RETIRE;
    end else if (qp.notices_owed != '0 || event_is_due(qp)) begin
      fetch = empty_fetch(qpn, '0);
      fetch.purpose = PURPOSE_EVENT;
    end else begin
      return flush_begin_turn(qp, qpn);
    end
    return '{'0, fetch, qp};
  endfunction

  function automatic with_completion_t retire_finish(qp_context_t qp, retirement_t wqe);
    completion_t completion;
    logic had_data;
    had_data = awaits_data(wqe.operation);

    qp.key_work_open = 1'b0;
    if (qp.state == QP_STATE_RESET) return no_completion(qp);
    if (wqe.failed) begin
      qp.landed_psn = qp.retire_psn;
      qp.acked_psn  = qp.retire_psn;
      return no_completion(fail_request(qp, STATUS_WINDOW_BIND));
    end

    qp.retire_psn += qp.retire_packets;
    qp.retire_packets = '0;
    qp.retire_cursor  = wqe.next_cursor;
    qp.reads_out -= 5'(had_data);
    qp.retired_since_turn = 1'b1;
    qp.posts -= 16'(opens_post(qp.format, wqe.cursor));
    if (is_local(wqe.operation)) begin
      qp.send_cursor   = wqe.next_cursor;
      qp.send_at_local = 1'b0;
    end

    completion = completion_at(qp, wqe.qpn, 1'b1, wqe.cursor);
    completion.operation = wqe.operation;
    completion.code = wqe.code;
    completion.length = had_data ? wqe.length : '0;
    return '{wqe.signalled || qp.signal_all, completion, qp};
  endfunction

  function automatic logic changes_key(descriptor_t wqe);
    return wqe.operation > OPERATION_NOP || (wqe.operation == OPERATION_READ && wqe.invalidates);
  endfunction

  function automatic key_work_t key_work_of(descriptor_t wqe, key_user_t user);
    key_work_t work;
    work = '0;
    work.retirement = '{
        length: wqe.length,
        qpn: wqe.qpn,
        cursor: wqe.cursor,
        next_cursor: wqe.next_cursor,
        code: wqe.code,
        operation: wqe.operation,
        signalled: wqe.signalled,
        failed: 1'b0
    };
    work.change.operands = wqe.operands;
    work.change.start = wqe.remote_address;
    work.change.key = wqe.invalidates ? wqe.immediate : wqe.remote_key;
    work.change.user = user;
    work.change.step = KEY_STEP_INVALIDATE;
    if (wqe.operation == OPERATION_BIND) begin
      work.change.parent_key = wqe.immediate;
      work.change.step = work.change.operands.length != '0 ? KEY_STEP_PIN : KEY_STEP_BIND;
    end else if (wqe.operation == OPERATION_REGISTER) begin
      work.change.offset = 64'(low_bits(wqe.immediate, work.change.operands.page_log));
      work.change.step = KEY_STEP_REGISTER;
    end
    return work;
  endfunction

  // A doorbell has come since the WQE was read, so it must be read again for its link.
  function automatic logic has_new_link(qp_context_t qp, descriptor_t wqe);
    return lacks_link(qp.format, wqe.next_cursor) &&
        posted_beats(send_queue(qp, wqe.qpn), wqe.next_cursor, qp.sq_producer) != 0;
  endfunction

  // Judges what a retire turn has found. It passes if it is a WQE that can now be finished.
  // Software that rewrites a live WQE can turn a local one into another, or the reverse.
  function automatic with_verdict_t judge_found(qp_context_t qp, descriptor_t descriptor);
    logic runs_local, passes, gives_up;
    runs_local = local_is_due(qp);
    passes = 1'b0;
    gives_up = 1'b0;

    // The turn has run past a WQE that is not finished.
    if (descriptor.cursor != qp.retire_cursor) return '{1'b0, qp};
    if (descriptor.found == FOUND_WQE && is_local(descriptor.operation)) begin
      qp.retire_packets = '0;
      gives_up = can_retire(qp);
      passes = runs_local && !gives_up;
    end else if (descriptor.found == FOUND_WQE) begin
      qp.send_at_local &= !runs_local;
      qp.retire_packets = packets_of(descriptor.length, qp.mtu_log);
      passes = can_retire(qp) && !has_new_link(qp, descriptor);
    end else if (descriptor.found == FOUND_PADDING) begin
      qp.retire_cursor = descriptor.next_cursor;
      qp.send_at_local &= !runs_local || !descriptor.first_of_fetch;
    end else begin
      gives_up = descriptor.found != FOUND_MORE && descriptor.first_of_fetch;
    end

    // A WQE that was sent and acknowledged cannot be read again, so it can only be flushed.
    if (gives_up) begin
      qp.landed_psn = qp.retire_psn;
      qp = enter_error(qp, EVENT_TYPE_QP_FATAL);
      qp.acked_psn = qp.retire_psn;
      qp.sq_status = STATUS_SUCCESS;
    end
    return '{passes, qp};
  endfunction

  // A command may have withdrawn the notice since the turn began.
  function automatic with_completion_t take_event(qp_context_t qp, qpn_t qpn);
    completion_t completion;
    completion = '0;
    completion.qpn = qpn;
    if (event_is_due(qp)) begin
      completion.event_type = qp.event_owed;
      qp.event_owed = EVENT_TYPE_NONE;
    end else begin
      for (int notice = $bits(qp.notices_owed) - 1; notice >= 0; notice--) begin
        if (qp.notices_owed[notice])
          completion.event_type = event_type_e'(EVENT_TYPE_ESTABLISHED + 8'(notice));
      end
      qp.notices_owed &= qp.notices_owed - 8'd1;
    end
    return '{completion.event_type != EVENT_TYPE_NONE, completion, qp};
  endfunction

  typedef struct packed {
    logic changes_key;
    key_work_t key_work;
    with_completion_t finished;
  } retired_t;

  function automatic retired_t retire_descriptor(qp_context_t qp, descriptor_t descriptor);
    with_verdict_t judged;
    key_work_t work;
    work = key_work_of(descriptor, '{qpn: descriptor.qpn, pd: qp.pd, privileged: qp.privileged});

    if (qp.state == QP_STATE_RESET) return '{1'b0, work, no_completion(qp)};
    if (descriptor.purpose == PURPOSE_EVENT) return '{1'b0, work, take_event(qp, descriptor.qpn)};
    if (descriptor.found == FOUND_MORE)
      qp.largest_wqe_log = larger_log(qp.largest_wqe_log, descriptor.beats_log);
    if (descriptor.purpose != PURPOSE_RETIRE)
      return '{1'b0, work, flush_descriptor(qp, descriptor)};

    judged = judge_found(qp, descriptor);
    qp = judged.qp;
    if (judged.passes && !changes_key(descriptor))
      return '{1'b0, work, retire_finish(qp, work.retirement)};
    qp.key_work_open |= judged.passes;
    return '{judged.passes, work, no_completion(qp)};
  endfunction
endpackage
