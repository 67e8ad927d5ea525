// The irdma rings. A cursor counts quanta of the SQ or WQEs of the RQ, so the bit above the index
// gives the lap. A CQ's producer is a slot, with the lap in its top bit.
package vb_format_irdma_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;

  localparam logic [4:0] IRDMA_QUANTUM_LOG = 5'd5;

  function automatic logic [4:0] irdma_step_log(ring_t ring);
    return ring.kind == RING_KIND_SEND ? IRDMA_QUANTUM_LOG : 5'(ring.stride_log);
  endfunction

  function automatic int unsigned irdma_offset(ring_t ring, cursor_t cursor);
    return low_bits(32'(cursor) << irdma_step_log(ring), ring.size_log);
  endfunction

  function automatic logic irdma_is_valid(ring_t ring, cursor_t cursor, irdma_wqe_t quantum);
    logic [3:0] lap_bit;
    lap_bit = 4'(ring.size_log - irdma_step_log(ring));
    return quantum.valid != cursor[lap_bit];
  endfunction

  function automatic int unsigned irdma_quanta(irdma_wqe_t header, logic is_inline);
    int unsigned quanta;
    if (!is_inline) return (32'(header.extra_fragments) + 1) / 2 + 1;
    quanta = 1;
    for (int unsigned later = 0; later < IRDMA_CHUNK_QUANTA; later++) begin
      if (32'(header.inline_length) > IRDMA_FIRST_INLINE_BYTES + later * IRDMA_NEXT_INLINE_BYTES)
        quanta = later + 2;
    end
    return quanta;
  endfunction

  function automatic descriptor_t irdma_send_header(descriptor_t descriptor, irdma_wqe_t header);
    descriptor.code = 8'(header.op);
    descriptor.remote_address = header.remote_address;
    descriptor.remote_key = header.remote_key;
    descriptor.immediate = header.immediate;
    descriptor.has_immediate = header.has_immediate;
    descriptor.signalled = header.signalled;
    descriptor.fenced = header.read_fence;
    descriptor.solicited = header.op inside {IRDMA_OP_SEND_SOLICITED, IRDMA_OP_WRITE_SOLICITED};

    if (header.op inside {IRDMA_OP_SEND, IRDMA_OP_SEND_SOLICITED})
      descriptor.operation = OPERATION_SEND;
    else if (header.op inside {IRDMA_OP_WRITE, IRDMA_OP_WRITE_SOLICITED})
      descriptor.operation = OPERATION_WRITE;
    else if (header.op == IRDMA_OP_READ && !header.is_inline && !header.has_immediate)
      descriptor.operation = OPERATION_READ;
    else if (header.op == IRDMA_OP_NOP && !header.signalled) descriptor.found = FOUND_PADDING;
    else descriptor.found = FOUND_MALFORMED;
    return descriptor;
  endfunction

  function automatic wqe_t irdma_open(wqe_t wqe, ring_t ring, irdma_wqe_t header);
    logic is_send, is_inline;
    int unsigned quanta, room;
    is_send = ring.kind == RING_KIND_SEND;
    is_inline = is_send && header.is_inline;
    quanta = irdma_quanta(header, is_inline);
    room = is_send ? IRDMA_CHUNK_QUANTA - 32'(wqe.descriptor.cursor) % IRDMA_CHUNK_QUANTA
                   : (32'd1 << ring.stride_log) / IRDMA_QUANTUM_BYTES;

    if (!irdma_is_valid(ring, wqe.descriptor.cursor, header)) begin
      wqe.descriptor.found = FOUND_NOTHING;
      return wqe;
    end
    if (is_send) wqe.descriptor = irdma_send_header(wqe.descriptor, header);
    if (quanta > room) begin
      wqe.descriptor.found = FOUND_MALFORMED;
      quanta = 1;
    end
    wqe.descriptor.next_cursor = wqe.descriptor.cursor + (is_send ? 16'(quanta) : 16'd1);
    wqe.units = 7'(quanta * UNITS_PER_BEAT);
    wqe.used_units = is_inline ? '0 : 7'(UNITS_PER_BEAT) + 7'(header.extra_fragments);
    wqe.inline_left = is_inline ? 31'(header.inline_length) : '0;
    return wqe;
  endfunction

  function automatic unit_t irdma_read_unit(wqe_t wqe, ring_t ring, beat_t bytes);
    irdma_fragment_t fragment;
    logic starts_wqe, ends_quantum;
    int unsigned room;
    fragment = bytes[UNIT_BITS-1:0];
    starts_wqe = wqe.unit == '0;
    ends_quantum = wqe.unit[0];
    room = ends_quantum ? IRDMA_NEXT_INLINE_BYTES - UNIT_BYTES : UNIT_BYTES;

    // This quantum was sampled before it was written. The doorbell will bring us back.
    if (!ends_quantum && !irdma_is_valid(ring, wqe.descriptor.cursor, bytes)) begin
      wqe.descriptor.found = FOUND_NOTHING;
      return empty_unit(wqe);
    end
    // The header's unit.
    if (wqe.unit == 7'd1) return empty_unit(wqe);
    if (starts_wqe) begin
      room = IRDMA_FIRST_INLINE_BYTES;
      bytes >>= 8 * (UNIT_BYTES - IRDMA_FIRST_INLINE_BYTES);
    end
    if (wqe.inline_left != '0) return inline_unit(wqe, bytes, room);
    if (wqe.unit < wqe.used_units && !(starts_wqe && wqe.descriptor.has_immediate))
      return buffer_unit(wqe, fragment.address, fragment.key, fragment.length);
    return empty_unit(wqe);
  endfunction

  function automatic logic irdma_accepts_qp(create_qp_command_t command);
    logic sq_fits, rq_fits;
    sq_fits = command.sq_log inside {[5'd12 : 5'd20]};
    rq_fits = command.rq_stride_log inside {[4'd5 : 4'd8]} &&
        command.rq_log >= 5'(command.rq_stride_log) && command.rq_log <= 5'd20;
    return (sq_fits || command.sq_log == '0) && (rq_fits || command.rq_log == '0);
  endfunction

  function automatic logic irdma_accepts_cq(create_cq_command_t command);
    return command.slots inside {[23'd4 : 23'h10_0000]} &&
        command.record_address % 64'(IRDMA_CQ_SHADOW_BYTES) == '0;
  endfunction

  function automatic doorbell_t irdma_doorbell(doorbell_t doorbell, logic [11:0] offset,
                                               logic [63:0] data, logic [7:0] strobes);
    irdma_doorbell_t store;
    store = data[31:0];
    if (strobes[3:0] != '1 || store.beyond_any_table != '0) return doorbell;
    doorbell.number = store.number;
    if (32'(offset) == IRDMA_SQ_DOORBELL) doorbell.kind = DOORBELL_KIND_SEND;
    else if (32'(offset) == IRDMA_ARM_DOORBELL) doorbell.kind = DOORBELL_KIND_ARM;
    return doorbell;
  endfunction

  function automatic cq_record_t irdma_cq_record(cq_record_t record, logic second_beat,
                                                 beat_t beat);
    irdma_cq_shadow_t shadow;
    shadow = {beat, beat};
    if (second_beat) begin
      record.arm.solicited_only = !shadow.arm_any;
    end else begin
      record.consumer = 24'(shadow.consumer);
      record.arm.consumer = 24'(shadow.consumer);
    end
    return record;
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
      STATUS_LOCAL_PROTECTION: return IRDMA_FLUSH_PROTECTION;
      STATUS_FLUSHED: return IRDMA_FLUSH_GENERAL;
      STATUS_BAD_RESPONSE: return IRDMA_FLUSH_FATAL;
      STATUS_REMOTE_INVALID_REQUEST: return IRDMA_FLUSH_REMOTE_INVALID_REQUEST;
      STATUS_REMOTE_ACCESS: return IRDMA_FLUSH_REMOTE_ACCESS;
      STATUS_REMOTE_OP: return IRDMA_FLUSH_REMOTE_OP;
      STATUS_RETRY_EXCEEDED, STATUS_RNR_RETRY_EXCEEDED: return IRDMA_FLUSH_RETRY_EXCEEDED;
      default: return '0;
    endcase
  endfunction

  function automatic logic [7:0] irdma_cqe_op(completion_t completion);
    if (completion.is_send) return completion.code;
    if (completion.operation == OPERATION_WRITE) return BTH_OPCODE_WRITE_ONLY_IMMEDIATE;
    return completion.has_immediate ? BTH_OPCODE_SEND_ONLY_IMMEDIATE : BTH_OPCODE_SEND_ONLY;
  endfunction

  function automatic beat_t irdma_cqe_beat(completion_t completion, logic second_slot,
                                           logic odd_lap);
    irdma_cqe_t cqe;
    irdma_cqe_extension_t extension;
    cqe = '0;
    cqe.length = completion.is_send ? '0 : 32'(completion.length);
    cqe.user_tag = completion.user_tag;
    cqe.qpn = completion.qpn;
    cqe.error = completion.status != STATUS_SUCCESS;
    cqe.minor_error = irdma_flush_code(completion.status);
    cqe.major_error = cqe.error ? 16'(IRDMA_FLUSH_MAJOR) : '0;
    cqe.wqe_index = 15'(completion.wqe_index);
    cqe.extended = completion.has_immediate;
    cqe.solicited = completion.solicited;
    cqe.op = 6'(irdma_cqe_op(completion));
    cqe.is_send = completion.is_send;
    cqe.valid = !odd_lap;

    extension = '0;
    extension.immediate = completion.immediate;
    extension.has_immediate = 1'b1;
    extension.valid = !odd_lap;
    return second_slot ? beat_t'(extension) : beat_t'(cqe);
  endfunction
endpackage
