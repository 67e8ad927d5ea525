// The irdma CQ. Its producer is a slot, with the lap in its top bit.
package vb_format_irdma_cq_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;

  function automatic logic irdma_accepts_cq(create_cq_command_t command);
    return command.slots inside {[23'd4 : 23'h10_0000]} &&
        command.record_address % 64'(IRDMA_CQ_SHADOW_BYTES) == '0;
  endfunction

  // The shadow area's second half is read first: its count of resizes says which ring a later
  // consumer index is in.
  function automatic cq_record_t irdma_cq_record(cq_record_t record, logic second_read,
                                                 beat_t beat);
    irdma_cq_shadow_t shadow;
    shadow = {beat, beat};
    if (second_read) begin
      record.consumer = 24'(shadow.consumer);
      record.arm.consumer = 24'(shadow.consumer);
    end else begin
      record.resizes = shadow.resizes;
      record.arm.solicited_only = !shadow.arm_any;
    end
    return record;
  endfunction

  function automatic logic irdma_is_extended(completion_t completion);
    return completion.has_immediate || completion.datagram;
  endfunction

  function automatic logic [23:0] irdma_cq_backlog(cq_context_t cq, logic [23:0] consumer);
    logic [23:0] slot;
    slot = 24'(cq.producer[22:0]);
    return slot >= consumer ? slot - consumer : slot + 24'(cq.slots) - consumer;
  endfunction

  function automatic cq_slot_t irdma_cq_slot(cq_context_t cq);
    cq_slot_t slot;
    slot.odd_lap = cq.producer[23];
    slot.index = cq.producer[22:0];
    slot.next_producer = cq.producer + 24'd1;
    if (slot.index + 23'd1 == cq.slots) slot.next_producer = {!slot.odd_lap, 23'b0};
    return slot;
  endfunction

  function automatic logic [15:0] irdma_flush_code(status_e status);
    case (status)
      STATUS_LOCAL_LENGTH: return IRDMA_FLUSH_LOCAL_LENGTH;
      STATUS_LOCAL_QP_OP: return IRDMA_FLUSH_LOCAL_QP_OP;
      STATUS_LOCAL_PROTECTION, STATUS_LOCAL_ACCESS: return IRDMA_FLUSH_PROTECTION;
      STATUS_FLUSHED: return IRDMA_FLUSH_GENERAL;
      STATUS_BAD_RESPONSE: return IRDMA_FLUSH_FATAL;
      STATUS_REMOTE_INVALID_REQUEST: return IRDMA_FLUSH_REMOTE_INVALID_REQUEST;
      STATUS_REMOTE_ACCESS: return IRDMA_FLUSH_REMOTE_ACCESS;
      STATUS_REMOTE_OP: return IRDMA_FLUSH_REMOTE_OP;
      STATUS_RETRY_EXCEEDED, STATUS_RNR_RETRY_EXCEEDED: return IRDMA_FLUSH_RETRY_EXCEEDED;
      STATUS_WINDOW_BIND: return IRDMA_FLUSH_WINDOW_BIND;
      default: return '0;
    endcase
  endfunction

  function automatic logic [7:0] irdma_cqe_op(completion_t completion);
    if (completion.is_send) return completion.code;
    if (completion.invalidated) return BTH_OPCODE_SEND_ONLY_INVALIDATE;
    if (completion.operation == OPERATION_WRITE) return BTH_OPCODE_WRITE_ONLY_IMMEDIATE;
    return completion.has_immediate ? BTH_OPCODE_SEND_ONLY_IMMEDIATE : BTH_OPCODE_SEND_ONLY;
  endfunction

  // A wide slot gets its second half on every lap, so that an old valid bit never counts.
  function automatic beat_t irdma_cqe_beat(completion_t completion, logic second_beat,
                                           logic odd_lap);
    irdma_cqe_t cqe;
    irdma_cqe_extension_t extension;
    cqe = '0;
    cqe.length = completion.is_send ? '0 : 32'(completion.length);
    cqe.user_tag = completion.user_tag;
    cqe.key_or_source_qpn =
        completion.invalidated ? completion.immediate : 32'(completion.source_qpn);
    cqe.has_key_or_ipv4 = completion.invalidated || completion.datagram;
    cqe.qpn = 24'(completion.qpn);
    cqe.error = completion.status != STATUS_SUCCESS;
    cqe.minor_error = irdma_flush_code(completion.status);
    if (cqe.error) cqe.major_error = 16'(completion.alone ? IRDMA_LONE_MAJOR : IRDMA_FLUSH_MAJOR);
    cqe.wqe_index = 15'(completion.wqe_index);
    cqe.extended = irdma_is_extended(completion);
    cqe.solicited = completion.solicited;
    cqe.op = 6'(irdma_cqe_op(completion));
    cqe.is_send = completion.is_send;
    cqe.valid = !odd_lap;

    extension = '0;
    extension.immediate = completion.immediate;
    extension.source_mac = completion.source_mac;
    extension.has_source_mac = completion.datagram;
    extension.has_immediate = completion.has_immediate;
    extension.valid = !odd_lap;
    return second_beat ? beat_t'(extension) : beat_t'(cqe);
  endfunction
endpackage
