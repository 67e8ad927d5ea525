// The completer: what answers do to a QP's context. Four PSNs follow each other:
// retire_psn <= landed_psn <= acked_psn <= sent_psn.
//
// An answer counts only as far as sent_psn, also after a retry has pulled that back. So a WQE never
// completes while the transmit pipeline is still reading its buffers.
package vb_completer_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_qp_rules_pkg::*;
  import vb_qp_state_pkg::*;

  localparam logic [2:0] RNR_RETRY_FOR_EVER = 3'd7;

  // Discards the packets in the transmit pipeline and stops waiting for those on the wire.
  function automatic qp_context_t stop_sending(qp_context_t qp, halt_e reason);
    qp.halt = reason;
    qp.send_epoch += 8'd1;
    qp.sent_psn  = qp.acked_psn;
    qp.read_head = qp.read_tail;
    return qp;
  endfunction

  function automatic qp_context_t fail_request(qp_context_t qp, status_e status);
    qp = stop_sending(qp, HALT_FAILED);
    qp.sq_status = status;
    return qp;
  endfunction

  function automatic qp_context_t retry(qp_context_t qp);
    if (qp.retries_used != qp.retry_count) qp.retries_used += 3'd1;
    else if (qp.migration == MIGRATION_ARMED) qp = migrate(qp);
    else return fail_request(qp, STATUS_RETRY_EXCEEDED);
    qp.resending = 1'b1;
    return stop_sending(qp, HALT_REWIND);
  endfunction

  // The codes count 10 us, doubling every second step; 0 is the longest. A tick is 4.096 us.
  function automatic logic [31:0] rnr_ticks(logic [4:0] code);
    logic [3:0] doublings;
    int unsigned units;
    doublings = code[4:1] - 4'd1;
    units = code == 5'd1 ? 1 : 32'({1'b1, code[0]}) << doublings;
    return (5 * units + 1) / 2;
  endfunction

  function automatic qp_context_t wait_for_receiver(qp_context_t qp, logic [4:0] timer_code,
                                                    logic [31:0] ticks);
    logic counts;
    counts = qp.rnr_retry != RNR_RETRY_FOR_EVER;
    if (counts && qp.rnr_retries_used == qp.rnr_retry) begin
      qp = fail_request(qp, STATUS_RNR_RETRY_EXCEEDED);
    end else begin
      qp.rnr_retries_used += 3'(counts);
      qp = stop_sending(qp, HALT_RNR_WAIT);
      qp.deadline = ticks + rnr_ticks(timer_code);
    end
    return qp;
  endfunction

  function automatic logic syndrome_is_defined(rx_packet_t packet);
    if (packet.aeth_kind == AETH_KIND_ACK) return 1'b1;
    if (packet.opcode != BTH_OPCODE_ACKNOWLEDGE) return 1'b0;
    return packet.aeth_kind == AETH_KIND_RNR ||
        (packet.aeth_kind == AETH_KIND_NAK && packet.aeth_code <= NAK_CODE_REMOTE_OP);
  endfunction

  function automatic status_e status_of_nak(logic [4:0] code);
    if (code == NAK_CODE_INVALID_REQUEST) return STATUS_REMOTE_INVALID_REQUEST;
    return code == NAK_CODE_REMOTE_ACCESS ? STATUS_REMOTE_ACCESS : STATUS_REMOTE_OP;
  endfunction

  function automatic with_admission_t take_read_data(qp_context_t qp, rx_packet_t packet,
                                                     admission_t admission);
    logic [3:0] entry;
    logic [12:0] mtu;
    logic last, is_atomic_answer;
    entry = qp.read_head[3:0];
    mtu   = 13'd1 << qp.mtu_log;
    last  = ends_message(packet.opcode);
    is_atomic_answer = packet.opcode == BTH_OPCODE_ATOMIC_ACKNOWLEDGE;

    qp.resending = 1'b0;
    qp.read_head += 5'(last);
    admission.job.kind = JOB_KIND_RESPONSE;
    admission.job.offset = 31'(psn_distance(qp.read_psn[entry], packet.psn)) << qp.mtu_log;
    admission.job.cursor = qp.read_cursor[entry];
    if (last ? packet.length > (is_atomic_answer ? '0 : mtu) : packet.length != mtu) begin
      admission.job.status = STATUS_BAD_RESPONSE;
    end else begin
      if (is_atomic_answer) begin
        admission.job.address = packet.address;
        admission.job.length  = 13'(ATOMIC_BYTES);
      end
      admission.job.fetches = 1'b1;
      admission.ring = send_queue(qp, qpn_t'(admission.job.qpn));
      admission.beats = 8'd1 << qp.largest_wqe_log;
    end
    return '{admission, qp};
  endfunction

  function automatic with_admission_t completer_admit(qp_context_t qp, rx_packet_t packet,
                                                      logic [31:0] ticks, admission_t admission);
    psn_t distance, outstanding, to_read, limit, covered, acknowledged;
    logic reading, has_data, is_ack, is_read_data, retries;
    distance = psn_distance(qp.acked_psn, packet.psn);
    outstanding = psn_distance(qp.acked_psn, qp.sent_psn);
    to_read = psn_distance(qp.acked_psn, qp.read_psn[qp.read_head[3:0]]);
    reading = qp.read_head != qp.read_tail;
    has_data = packet.opcode != BTH_OPCODE_ACKNOWLEDGE;
    is_ack = !has_data && packet.aeth_kind == AETH_KIND_ACK;
    // Only its own data answers a read, so an acknowledgement stops short of one.
    limit = !reading ? outstanding : to_read < outstanding ? to_read : '0;
    covered = distance + 24'(is_ack);
    is_read_data = has_data && reading && distance == limit && outstanding != '0;
    acknowledged = is_read_data ? distance + 24'd1 : covered < limit ? covered : limit;
    retries = 1'b0;

    // A duplicate, or the answer to something never sent.
    if (!awaits_answers(qp.state, qp.halt) || !syndrome_is_defined(packet) ||
        distance >= psn_distance(qp.acked_psn, qp.highest_psn))
      return '{admission, qp};

    if (acknowledged != '0) begin
      qp.acked_psn += acknowledged;
      qp.retries_used = '0;
      qp.rnr_retries_used = '0;
      qp.resending &= reading;
      qp.deadline = ack_deadline(ticks, qp.timeout);
      admission.job.kind = JOB_KIND_PROGRESS;
      admission.job.psn = qp.acked_psn - 24'd1;
    end

    if (is_read_data) return take_read_data(qp, packet, admission);
    if (covered > limit) begin
      // It passes over a read's missing data. After a retry, the rest of the old run will too.
      retries = reading && !qp.resending;
    end else if (has_data) begin
      if (distance < limit) qp = fail_request(qp, STATUS_BAD_RESPONSE);
    end else if (packet.aeth_kind == AETH_KIND_RNR) begin
      if (qp.acked_psn != qp.sent_psn) qp = wait_for_receiver(qp, packet.aeth_code, ticks);
    end else if (packet.aeth_kind == AETH_KIND_NAK) begin
      if (packet.aeth_code == NAK_CODE_SEQUENCE) retries = qp.acked_psn != qp.sent_psn;
      else qp = fail_request(qp, status_of_nak(packet.aeth_code));
    end
    if (retries) qp = retry(qp);
    return '{admission, qp};
  endfunction

  // Whether the data of a response counts. If it is at fault, the read fails at its PSN.
  function automatic with_verdict_t check_response(qp_context_t qp, job_t job);
    if (job.kind != JOB_KIND_RESPONSE ||
        psn_distance(qp.landed_psn, job.psn) >= psn_distance(qp.landed_psn, qp.acked_psn))
      return '{1'b0, qp};
    if (job.status == STATUS_SUCCESS && job.fault == FAULT_NONE) return '{1'b1, qp};
    qp.acked_psn = job.psn;
    qp = fail_request(qp, job.status != STATUS_SUCCESS ? job.status : STATUS_LOCAL_PROTECTION);
    return '{1'b0, qp};
  endfunction

  function automatic with_placement_t completer_gate(qp_context_t qp, placement_t placement);
    with_verdict_t checked;
    if (!is_sending(qp.state)) begin
      placement.job.kind = JOB_KIND_DROP;
      return '{placement, qp};
    end
    checked = check_response(qp, placement.job);
    if (!checked.passes) placement.job.kind = JOB_KIND_PROGRESS;
    return '{placement, checked.qp};
  endfunction

  function automatic qp_context_t completer_commit(qp_context_t qp, job_t job);
    with_verdict_t checked;
    psn_t job_end;
    job_end = job.psn + 24'd1;
    checked = check_response(qp, job);
    qp = checked.qp;
    // A failure further down the pipeline may have taken back what the job acknowledged.
    if (psn_distance(qp.landed_psn, job_end) < psn_distance(qp.landed_psn, qp.acked_psn))
      qp.landed_psn = job_end;
    else qp.landed_psn = qp.acked_psn;
    return qp;
  endfunction

  // An unreliable message is done with once its last frame has left.
  function automatic qp_context_t completer_note_departure(qp_context_t qp, departure_t departure);
    if (is_sending(qp.state)) begin
      qp.acked_psn  = departure.psn + 24'd1;
      qp.landed_psn = qp.acked_psn;
    end
    return qp;
  endfunction

  function automatic qp_context_t completer_check_timer(qp_context_t qp, logic [31:0] ticks);
    if (!timer_runs(qp) || $signed(ticks - qp.deadline) <= 0) return qp;
    if (qp.halt == HALT_RNR_WAIT) qp.halt = HALT_REWIND;
    else qp = retry(qp);
    return qp;
  endfunction

  function automatic qp_context_t go_back(qp_context_t qp);
    qp.halt = HALT_NONE;
    qp.send_cursor = qp.retire_cursor;
    qp.send_wqe_psn = qp.retire_psn;
    qp.send_psn = qp.acked_psn;
    qp.reads_out = '0;
    qp.read_head = qp.read_tail;
    qp.send_wanted = 1'b1;
    qp.send_blocked = 1'b0;
    qp.send_at_local = 1'b0;
    return qp;
  endfunction

  // Going back waits until all that was acknowledged is retired: software may reuse the slot of a
  // completed WQE, so a retry must not start from one.
  function automatic qp_context_t end_halt(qp_context_t qp);
    if (qp.halt == HALT_LOCAL_ERROR && qp.acked_psn == qp.sent_psn) qp.halt = HALT_FAILED;
    if (qp.halt == HALT_PAUSED && qp.acked_psn == qp.sent_psn) qp.halt = HALT_REWIND;
    if (qp.landed_psn != qp.acked_psn || can_retire(qp)) return qp;

    if (qp.halt == HALT_RECOVERING) begin
      qp = start_psns(qp, qp.highest_psn);
      qp.halt = HALT_REWIND;
    end
    if (qp.halt == HALT_FAILED) qp = fail_sends(qp);
    else if (qp.halt == HALT_REWIND) qp = go_back(qp);
    return qp;
  endfunction

  // Moves on a requester that is halted or draining.
  function automatic qp_context_t completer_resume(qp_context_t qp);
    qp = end_halt(qp);
    if (qp.draining && is_held_back(qp.state, qp.highest_psn, qp.retire_psn) &&
        qp.halt == HALT_NONE && !qp.key_work_open) begin
      // Software may now change attributes and WQEs, so nothing that was fetched ahead can stand.
      qp.draining = 1'b0;
      qp.send_epoch += 8'd1;
      qp.retire_packets = '0;
      qp = go_back(qp);
      if (qp.notify_drained) qp.notices_owed |= notice_bit(EVENT_TYPE_SQ_DRAINED);
    end
    return qp;
  endfunction
endpackage
