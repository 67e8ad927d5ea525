// The responder sees each request three times. Admission checks the sequence and runs ahead, as if
// every earlier packet had succeeded; vb_responder_pkg has the gate and the commit.
package vb_admission_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_format_pkg::*;
  import vb_qp_rules_pkg::*;

  function automatic admission_t note_reply(admission_t admission, reply_e reply);
    admission.job.kind  = JOB_KIND_REPLY;
    admission.job.reply = reply;
    return admission;
  endfunction

  function automatic logic read_is_valid(logic [3:0] access, rx_packet_t packet);
    return (5'(access) & RIGHT_REMOTE_READ) != '0 && packet.length == '0 &&
        packet.remote_length <= MAX_MESSAGE_BYTES;
  endfunction

  function automatic logic atomic_is_valid(logic [3:0] access, rx_packet_t packet);
    return (5'(access) & RIGHT_REMOTE_ATOMIC) != '0 && packet.length == '0 &&
        packet.address[2:0] == '0;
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
    if (is_atomic(info.operation)) return atomic_is_valid(qp.access, packet);
    if (info.last ? length > mtu || (!info.first && length == 0) : length != mtu) return 1'b0;
    if (info.operation == OPERATION_SEND) return so_far + length <= MAX_MESSAGE_BYTES;
    return (5'(qp.access) & RIGHT_REMOTE_WRITE) != '0 && left <= MAX_MESSAGE_BYTES &&
        (info.last ? left == length : left > length);
  endfunction

  function automatic with_admission_t find_receive(qp_context_t qp, opcode_info_t info,
                                                   admission_t admission);
    logic is_probed;
    is_probed = !qp.on_srq && announcement_of(receive_queue(qp)) != ANNOUNCED_BY_DOORBELL;
    if (qp.rq_log == '0) begin
      admission.job.reply = REPLY_RNR;
      return '{admission, qp};
    end
    admission.ring = receive_queue(qp);
    admission.beats = beats_covering('0, 32'd1 << qp.rq_stride_log);
    admission.record_address = qp.record_address;
    admission.opens = opens_receive(info);
    admission.probes = admission.opens && is_probed;
    admission.claims = !is_probed || qp.qp_type != QP_TYPE_RC;
    if (info.operation == OPERATION_SEND) begin
      admission.job.fetches = 1'b1;
      admission.job.pd = qp.receive_pd;
    end
    if (info.last && is_probed)
      qp.rq_cursor = 16'(next_receive(admission.ring, 32'(qp.rq_cursor), '0));
    return '{admission, qp};
  endfunction

  function automatic with_admission_t admit_data(qp_context_t qp, rx_packet_t packet,
                                                 admission_t admission);
    opcode_info_t info;
    info = info_of(packet.opcode);

    admission.job.kind = JOB_KIND_REQUEST;
    admission.job.barrier = info.invalidates;
    admission.job.cursor = 32'(qp.rq_cursor);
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

  function automatic admission_t admit_duplicate(qp_context_t qp, rx_packet_t packet,
                                                 admission_t admission);
    if (is_atomic(operation_of(packet.opcode))) begin
      admission.job.kind = JOB_KIND_DUPLICATE_ATOMIC;
    end else if (packet.opcode != BTH_OPCODE_READ_REQUEST) begin
      if (packet.ack_request) admission = note_reply(admission, REPLY_ACK);
    end else if (read_is_valid(qp.access, packet) &&
                 packets_of(31'(packet.remote_length), qp.mtu_log) <=
                 psn_distance(packet.psn, qp.expected_psn)) begin
      admission = describe_read(admission, packet, JOB_KIND_DUPLICATE_READ);
    end
    return admission;
  endfunction

  function automatic with_admission_t responder_admit(qp_context_t qp, rx_packet_t packet,
                                                      admission_t admission);
    opcode_info_t info;
    logic is_reliable, in_sequence;
    info = info_of(packet.opcode);
    is_reliable = qp.qp_type == QP_TYPE_RC;
    in_sequence = packet.psn == qp.expected_psn;

    if (qp.responder_phase != RESPONDER_PHASE_OPEN) return '{admission, qp};
    admission.job.epoch = qp.receive_epoch;
    if (is_reliable && is_behind(packet.psn, qp.expected_psn))
      return '{admit_duplicate(qp, packet, admission), qp};
    if (is_reliable && !in_sequence) begin
      if (!qp.nak_sent) admission = note_reply(admission, REPLY_SEQUENCE);
      qp.nak_sent = 1'b1;
      return '{admission, qp};
    end

    qp.nak_sent = 1'b0;
    // On UC a first packet abandons the message under way, and so does a gap. Its receive is used
    // again.
    if (!is_reliable && (info.first || !in_sequence)) qp.message = OPERATION_NONE;
    if (!request_is_valid(qp, packet)) begin
      if (is_reliable) admission = note_reply(admission, REPLY_INVALID_REQUEST);
      else qp.message = OPERATION_NONE;
    end else if (info.operation == OPERATION_READ) begin
      admission = describe_read(admission, packet, JOB_KIND_READ);
      qp.expected_psn = packet.psn + packets_of(admission.job.reach, qp.mtu_log);
    end else if (is_atomic(info.operation)) begin
      admission = describe_read(admission, packet, JOB_KIND_ATOMIC);
      admission.job.reach = 31'(ATOMIC_BYTES);
      admission.job.length = 13'(ATOMIC_BYTES);
      qp.expected_psn = packet.psn + 24'd1;
    end else begin
      admission.job.ack_request &= is_reliable;
      if (is_datagram(packet.opcode)) begin
        admission.job.address = packet.address;
        admission.job.key = packet.remote_length;
      end
      return admit_data(qp, packet, admission);
    end
    return '{admission, qp};
  endfunction
endpackage
