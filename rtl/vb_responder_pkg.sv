// The responder after admission. The gate, after the key checks and before any write, takes back
// what admission had assumed if a packet fails. The commit, after the writes have landed, makes the
// effects known.
package vb_responder_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_format_pkg::*;
  import vb_qp_rules_pkg::*;
  import vb_qp_state_pkg::*;

  function automatic logic enters_read_table(job_kind_e kind);
    return kind inside {JOB_KIND_READ, JOB_KIND_ATOMIC};
  endfunction

  function automatic logic is_fatal(reply_e reply);
    return reply >= REPLY_INVALID_REQUEST;
  endfunction

  // Turns what went wrong with a job's buffers into the NAK, and the status of its receive.
  function automatic job_t judge_faults(job_t job);
    opcode_info_t info;
    info = info_of(job.opcode);
    if (job.reply != REPLY_NONE) return job;
    if (job.fault != FAULT_NONE && info.operation == OPERATION_SEND)
      job.status = STATUS_LOCAL_PROTECTION;
    if (job.status == STATUS_LOCAL_LENGTH) job.reply = REPLY_INVALID_REQUEST;
    else if (job.status == STATUS_WINDOW_BIND) job.reply = REPLY_REMOTE_ACCESS;
    else if (job.status != STATUS_SUCCESS || job.fault == FAULT_BUS) job.reply = REPLY_REMOTE_OP;
    else if (job.fault != FAULT_NONE) job.reply = REPLY_REMOTE_ACCESS;
    return job;
  endfunction

  function automatic qp_context_t take_back_admission(qp_context_t qp, job_t job);
    opcode_info_t info;
    info = info_of(job.opcode);
    qp.receive_epoch = !qp.receive_epoch;
    qp.nak_sent = 1'b1;
    qp.message_refused = 1'b0;
    qp.expected_psn = job.psn;
    qp.rq_cursor = job.cursor[15:0];
    qp.message = info.first ? OPERATION_NONE : info.operation;
    qp.message_address = job.address;
    qp.message_key = job.key;
    qp.message_left = job.reach;
    qp.message_bytes = job.offset;
    return qp;
  endfunction

  function automatic with_placement_t drop_job(qp_context_t qp, placement_t placement);
    placement.job.kind = JOB_KIND_DROP;
    return '{placement, qp};
  endfunction

  function automatic with_placement_t pass_job(qp_context_t qp, placement_t placement);
    placement.msn = qp.msn;
    if (enters_read_table(placement.job.kind) || is_duplicate(placement.job.kind)) begin
      placement.slot = qp.inbound_tail[4:0];
      qp.inbound_tail += 16'd1;
      qp.inbound_end_psn = placement.job.psn + packets_of(placement.job.reach, qp.mtu_log);
      placement.result_slot = qp.result_slot;
      placement.results = qp.results;
    end
    if (placement.job.kind == JOB_KIND_ATOMIC) begin
      qp.result_slot += 4'd1;
      qp.results += 5'(32'(qp.results) < MAX_READS);
    end
    return '{placement, qp};
  endfunction

  function automatic with_placement_t gate_duplicate(qp_context_t qp, placement_t placement);
    logic [15:0] queued;
    logic goes_back;
    queued = qp.inbound_tail - qp.inbound_head;
    goes_back = is_behind(placement.job.psn, qp.inbound_end_psn);

    // It may be a stray copy whose key has rightly gone since, so it cannot fail the QP.
    if (placement.job.fault != FAULT_NONE || (32'(queued) >= MAX_READS && !goes_back))
      return drop_job(qp, placement);
    // The requester has gone back, and will ask again for all that we have queued.
    if (goes_back) qp = drop_inbound_reads(qp);
    return pass_job(qp, placement);
  endfunction

  // What has gone wrong so far with the unreliable message that a job is part of.
  function automatic status_e message_status_with(status_e earlier, job_t job);
    opcode_info_t info;
    info = info_of(job.opcode);
    if (info.first) earlier = STATUS_SUCCESS;
    if (job.reply == REPLY_RNR) return earlier;
    if (job.status == STATUS_LOCAL_LENGTH) return STATUS_LOCAL_LENGTH;
    if (job.fault == FAULT_KEY && info.operation == OPERATION_WRITE) return STATUS_LOCAL_ACCESS;
    return earlier;
  endfunction

  function automatic with_placement_t gate_request(qp_context_t qp, placement_t placement);
    if (enters_read_table(placement.job.kind) && qp.reads_in >= qp.max_reads_in)
      placement.job.reply = REPLY_INVALID_REQUEST;
    placement.job = judge_faults(placement.job);
    if (placement.job.reply != REPLY_NONE) begin
      placement.job.kind = JOB_KIND_REPLY;
      if (placement.job.reply == REPLY_RNR) qp = take_back_admission(qp, placement.job);
      else if (is_fatal(placement.job.reply)) qp.responder_phase = RESPONDER_PHASE_CLOSING;
      return '{placement, qp};
    end
    qp.reads_in += 5'(enters_read_table(placement.job.kind));
    qp.msn += 24'(ends_message(placement.job.opcode));
    // From here on it is that of a key to invalidate, and no longer that of the receive.
    placement.job.pd = qp.pd;
    return pass_job(qp, placement);
  endfunction

  function automatic with_placement_t responder_gate(qp_context_t qp, placement_t placement);
    if (!admission_stands(qp, placement.job.epoch)) return drop_job(qp, placement);
    if (is_duplicate(placement.job.kind)) return gate_duplicate(qp, placement);

    // An unreliable message can be lost with no harm to the QP.
    if (qp.qp_type != QP_TYPE_RC) begin
      qp.message_status = message_status_with(qp.message_status, placement.job);
      if (placement.job.reply == REPLY_RNR) return drop_job(qp, placement);
      if (qp.message_status != STATUS_SUCCESS && placement.job.status != STATUS_LOCAL_QP_OP) begin
        placement.job.kind   = placement.job.owns_receive ? JOB_KIND_SPOILED : JOB_KIND_DROP;
        placement.job.status = qp.message_status;
        return '{placement, qp};
      end
    end
    return gate_request(qp, placement);
  endfunction

  function automatic qp_context_t fail_responder(qp_context_t qp, job_t job);
    qp.rq_status = job.status;
    qp = close_responder(qp, job.reply);
    // Reads before the fault are still answered; those behind it will never be committed.
    if (has_reached(qp.inbound_written, qp.inbound_cursor)) qp.inbound_tail = qp.inbound_written;
    else qp = drop_inbound_reads(qp);
    return qp;
  endfunction

  function automatic completion_t received(completion_t completion, job_t job);
    opcode_info_t info;
    info = info_of(job.opcode);
    if (job.kind == JOB_KIND_SPOILED) begin
      completion.status = job.status;
      completion.alone  = 1'b1;
      return completion;
    end

    completion.operation = info.operation;
    completion.length = job.offset + 31'(job.length);
    completion.has_immediate = info.has_immediate;
    completion.immediate = job.immediate;
    completion.invalidated = info.invalidates;
    completion.solicited = job.solicited;
    if (is_datagram(job.opcode)) begin
      completion.datagram = 1'b1;
      completion.length += 31'(GRH_BYTES);
      completion.source_mac = job.address[47:0];
      completion.source_qpn = job.key[23:0];
      completion.pkey_index = job.pkey_index;
    end
    return completion;
  endfunction

  function automatic with_completion_t commit_data(qp_context_t qp, job_t job, logic [23:0] msn);
    if (job.kind == JOB_KIND_REQUEST) begin
      qp.committed_psn = job.psn + 24'd1;
      qp.committed_msn = msn;
      // A NAK that has not left yet is out of date.
      if (job.ack_request || qp.reply_owed != REPLY_NONE) qp.reply_owed = REPLY_ACK;
    end
    if (!ends_message(job.opcode) || !takes_receive(info_of(job.opcode))) return no_completion(qp);

    qp.rq_committed = 16'(next_receive(receive_queue(qp), job.cursor, '0));
    return '{1'b1, received(completion_at(qp, qpn_t'(job.qpn), 1'b0, job.cursor), job), qp};
  endfunction

  function automatic with_completion_t responder_commit(qp_context_t qp, job_t job,
                                                        logic [23:0] msn);
    if (qp.responder_phase >= RESPONDER_PHASE_CLOSED) return no_completion(qp);
    if (job.kind != JOB_KIND_SPOILED) job = judge_faults(job);
    if (is_fatal(job.reply)) begin
      qp = fail_responder(qp, job);
    end else if (job.kind inside {JOB_KIND_REQUEST, JOB_KIND_SPOILED}) begin
      return commit_data(qp, job, msn);
    end else if (job.kind == JOB_KIND_REPLY) begin
      if (job.reply != REPLY_ACK || qp.reply_owed == REPLY_NONE) qp.reply_owed = job.reply;
    end else begin
      qp.inbound_written += 16'd1;
      if (enters_read_table(job.kind)) begin
        qp.committed_psn = job.psn + packets_of(job.reach, qp.mtu_log);
        qp.committed_msn = msn;
        // Its data acknowledges all that came before.
        qp.reply_owed = REPLY_NONE;
      end
    end
    return no_completion(qp);
  endfunction
endpackage
