// The responder sees each request three times. Admission checks the sequence and runs ahead, as if
// every earlier packet had succeeded. The gate, after the key checks and before any write, takes
// that back if one did not. The commit, after the writes have landed, makes the effects known.
package vb_responder_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_format_pkg::*;
  import vb_qp_rules_pkg::*;

  function automatic logic is_fatal(reply_e reply);
    return reply >= REPLY_INVALID_REQUEST;
  endfunction

  function automatic logic takes_receive(opcode_info_t info);
    return info.operation == OPERATION_SEND || info.has_immediate;
  endfunction

  function automatic logic is_behind(psn_t psn, psn_t reference);
    return 32'(psn_distance(reference, psn)) >= PSN_WINDOW;
  endfunction

  function automatic admission_t note_reply(admission_t admission, reply_e reply);
    admission.job.kind  = JOB_KIND_REPLY;
    admission.job.reply = reply;
    return admission;
  endfunction

  function automatic logic read_is_valid(logic [3:0] access, rx_packet_t packet);
    return (access & RIGHT_REMOTE_READ) != '0 && packet.length == '0 &&
        packet.remote_length <= MAX_MESSAGE_BYTES;
  endfunction

  function automatic admission_t describe_read(admission_t admission, rx_packet_t packet,
                                               job_kind_e kind);
    admission.job.kind = kind;
    admission.job.address = packet.address;
    admission.job.key = packet.key;
    admission.job.reach = 31'(packet.remote_length);
    return admission;
  endfunction

  function automatic logic request_is_valid(qp_context_t qp, rx_packet_t packet);
    opcode_info_t info;
    int unsigned length, mtu, left, so_far;
    info = info_of(packet.opcode);
    length = 32'(packet.length);
    mtu = 32'd1 << qp.mtu_log;
    left = info.first ? packet.remote_length : 32'(qp.message_left);
    so_far = info.first ? 0 : 32'(qp.message_bytes);

    if (info.operation == OPERATION_NONE ||
        qp.message != (info.first ? OPERATION_NONE : info.operation))
      return 1'b0;
    if (info.operation == OPERATION_READ) return read_is_valid(qp.access, packet);
    if (info.last ? length > mtu || (!info.first && length == 0) : length != mtu) return 1'b0;
    if (info.operation == OPERATION_SEND) return so_far + length <= MAX_MESSAGE_BYTES;
    return (qp.access & RIGHT_REMOTE_WRITE) != '0 && left <= MAX_MESSAGE_BYTES &&
        (info.last ? left == length : left > length);
  endfunction

  function automatic with_admission_t find_receive(qp_context_t qp, opcode_info_t info,
                                                   admission_t admission);
    if (qp.rq_log == '0) begin
      admission.job.reply = REPLY_RNR;
      return '{admission, qp};
    end
    admission.ring = receive_queue(qp);
    admission.beats = beats_covering('0, 32'd1 << qp.rq_stride_log);
    admission.probes = info.first || info.operation != OPERATION_SEND;
    admission.probe_address = probe_address_of(admission.ring, qp.rq_cursor, qp.record_address);
    admission.job.fetches = info.operation == OPERATION_SEND;
    if (info.last) qp.rq_cursor = next_receive(qp.rq_cursor);
    return '{admission, qp};
  endfunction

  function automatic with_admission_t admit_data(qp_context_t qp, rx_packet_t packet,
                                                 admission_t admission);
    opcode_info_t info;
    info = info_of(packet.opcode);

    admission.job.kind   = JOB_KIND_REQUEST;
    admission.job.cursor = qp.rq_cursor;
    admission.job.offset = info.first ? '0 : qp.message_bytes;
    if (info.operation == OPERATION_WRITE) begin
      admission.job.address = info.first ? packet.address : qp.message_address;
      admission.job.key = info.first ? packet.key : qp.message_key;
      admission.job.reach = info.first ? 31'(packet.remote_length) : qp.message_left;
      qp.message_address = admission.job.address + 64'(packet.length);
      qp.message_key = admission.job.key;
      qp.message_left = admission.job.reach - 31'(packet.length);
    end
    qp.message = info.last ? OPERATION_NONE : info.operation;
    qp.message_bytes = admission.job.offset + 31'(packet.length);
    qp.expected_psn = packet.psn + 24'd1;
    if (takes_receive(info)) return find_receive(qp, info, admission);
    return '{admission, qp};
  endfunction

  function automatic with_admission_t responder_admit(qp_context_t qp, rx_packet_t packet,
                                                      admission_t admission);
    psn_t read_psns;
    logic is_read;
    read_psns = packets_of(31'(packet.remote_length), qp.mtu_log);
    is_read   = packet.opcode == BTH_OPCODE_READ_REQUEST;

    if (qp.responder_phase != RESPONDER_PHASE_OPEN) return '{admission, qp};
    admission.job.epoch = qp.receive_epoch;

    if (is_behind(packet.psn, qp.expected_psn)) begin
      if (!is_read && packet.ack_request) admission = note_reply(admission, REPLY_ACK);
      if (is_read && read_is_valid(qp.access, packet) &&
          read_psns <= psn_distance(packet.psn, qp.expected_psn))
        admission = describe_read(admission, packet, JOB_KIND_DUPLICATE_READ);
    end else if (packet.psn != qp.expected_psn) begin
      if (!qp.nak_sent) admission = note_reply(admission, REPLY_SEQUENCE);
      qp.nak_sent = 1'b1;
    end else begin
      qp.nak_sent = 1'b0;
      if (!request_is_valid(qp, packet)) begin
        admission = note_reply(admission, REPLY_INVALID_REQUEST);
      end else if (is_read) begin
        admission = describe_read(admission, packet, JOB_KIND_READ);
        qp.expected_psn = packet.psn + read_psns;
      end else begin
        return admit_data(qp, packet, admission);
      end
    end
    return '{admission, qp};
  endfunction

  // Turns what went wrong with a job's buffers into the NAK, and the status of its receive.
  function automatic job_t judge_faults(job_t job);
    opcode_info_t info;
    info = info_of(job.opcode);
    if (job.reply != REPLY_NONE) return job;
    if (job.fault != FAULT_NONE && info.operation == OPERATION_SEND)
      job.status = STATUS_LOCAL_PROTECTION;
    if (job.status == STATUS_LOCAL_LENGTH) job.reply = REPLY_INVALID_REQUEST;
    else if (job.status != STATUS_SUCCESS || job.fault == FAULT_BUS) job.reply = REPLY_REMOTE_OP;
    else if (job.fault != FAULT_NONE) job.reply = REPLY_REMOTE_ACCESS;
    return job;
  endfunction

  function automatic qp_context_t take_back_admission(qp_context_t qp, job_t job);
    opcode_info_t info;
    info = info_of(job.opcode);
    qp.receive_epoch = !qp.receive_epoch;
    qp.nak_sent = 1'b1;
    qp.expected_psn = job.psn;
    qp.rq_cursor = job.cursor;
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
    placement.job.msn = qp.msn;
    if (placement.job.kind inside {JOB_KIND_READ, JOB_KIND_DUPLICATE_READ}) begin
      placement.slot = qp.inbound_tail[4:0];
      qp.inbound_tail += 16'd1;
      qp.inbound_end_psn = placement.job.psn + packets_of(placement.job.reach, qp.mtu_log);
    end
    return '{placement, qp};
  endfunction

  function automatic with_placement_t gate_duplicate_read(qp_context_t qp, placement_t placement);
    cursor_t queued;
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

  function automatic with_placement_t responder_gate(qp_context_t qp, placement_t placement);
    if (!is_receiving(qp.state) || qp.responder_phase != RESPONDER_PHASE_OPEN ||
        qp.receive_epoch != placement.job.epoch)
      return drop_job(qp, placement);
    if (placement.job.kind == JOB_KIND_DUPLICATE_READ) return gate_duplicate_read(qp, placement);

    if (placement.job.kind == JOB_KIND_READ && qp.reads_in >= qp.max_reads_in)
      placement.job.reply = REPLY_INVALID_REQUEST;
    placement.job = judge_faults(placement.job);
    if (placement.job.reply != REPLY_NONE) begin
      placement.job.kind = JOB_KIND_REPLY;
      if (placement.job.reply == REPLY_RNR) qp = take_back_admission(qp, placement.job);
      else if (is_fatal(placement.job.reply)) qp.responder_phase = RESPONDER_PHASE_CLOSING;
      return '{placement, qp};
    end
    qp.reads_in += 5'(placement.job.kind == JOB_KIND_READ);
    qp.msn += 24'(ends_message(placement.job.opcode));
    return pass_job(qp, placement);
  endfunction

  function automatic qp_context_t close_responder(qp_context_t qp, job_t job);
    qp.responder_phase = RESPONDER_PHASE_CLOSED;
    qp.reply_owed = job.reply;
    qp.rq_status = job.status;
    // Reads before the fault are still answered; those behind it will never be committed.
    if (responses_are_owed(qp) || qp.inbound_written == qp.inbound_cursor)
      qp.inbound_tail = qp.inbound_written;
    else qp = drop_inbound_reads(qp);
    return qp;
  endfunction

  function automatic with_completion_t commit_data(qp_context_t qp, job_t job);
    completion_t completion;
    opcode_info_t info;
    info = info_of(job.opcode);

    qp.committed_psn = job.psn + 24'd1;
    qp.committed_msn = job.msn;
    // A NAK that has not left yet is out of date.
    if (job.ack_request || qp.reply_owed != REPLY_NONE) qp.reply_owed = REPLY_ACK;
    if (!info.last || !takes_receive(info)) return no_completion(qp);

    qp.rq_committed = next_receive(job.cursor);
    completion = completion_at(qp, job.qpn, 1'b0, job.cursor);
    completion.operation = info.operation;
    completion.length = job.offset + 31'(job.length);
    completion.has_immediate = info.has_immediate;
    completion.immediate = job.immediate;
    completion.solicited = job.solicited;
    return '{1'b1, completion, qp};
  endfunction

  function automatic with_completion_t responder_commit(qp_context_t qp, job_t job);
    if (qp.responder_phase == RESPONDER_PHASE_CLOSED) return no_completion(qp);
    job = judge_faults(job);
    if (is_fatal(job.reply)) begin
      qp = close_responder(qp, job);
    end else if (job.kind == JOB_KIND_REQUEST) begin
      return commit_data(qp, job);
    end else if (job.kind == JOB_KIND_REPLY) begin
      if (job.reply != REPLY_ACK || qp.reply_owed == REPLY_NONE) qp.reply_owed = job.reply;
    end else begin
      qp.inbound_written += 16'd1;
      if (job.kind == JOB_KIND_READ) begin
        qp.committed_psn = job.psn + packets_of(job.reach, qp.mtu_log);
        qp.committed_msn = job.msn;
        // Its data acknowledges all that came before.
        qp.reply_owed = REPLY_NONE;
      end
    end
    return no_completion(qp);
  endfunction
endpackage
