// The irdma work queues. A cursor counts quanta of the SQ or WQEs of the RQ, so the bit above the
// index gives the lap.
package vb_format_irdma_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_steps_pkg::*;

  localparam logic [4:0] IRDMA_QUANTUM_LOG = 5'd5;

  function automatic logic [4:0] irdma_step_log(ring_t ring);
    return ring.kind == RING_KIND_SEND ? IRDMA_QUANTUM_LOG : 5'(ring.stride_log);
  endfunction

  function automatic int unsigned irdma_offset(ring_t ring, cursor_t cursor);
    return counted_offset(ring, 4'(irdma_step_log(ring)), cursor[15:0]);
  endfunction

  function automatic logic irdma_is_valid(ring_t ring, cursor_t cursor, irdma_wqe_t quantum);
    return quantum.valid != is_on_odd_lap(ring, 4'(irdma_step_log(ring)), cursor[15:0]);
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

  function automatic logic [4:0] irdma_rights(logic [4:0] bits);
    return ((bits & IRDMA_RIGHT_LOCAL_WRITE) != '0 ? RIGHT_LOCAL_WRITE : 5'b0) |
        ((bits & IRDMA_RIGHT_REMOTE_READ) != '0 ? RIGHT_REMOTE_READ : 5'b0) |
        ((bits & IRDMA_RIGHT_REMOTE_WRITE) != '0 ? RIGHT_REMOTE_WRITE : 5'b0) |
        ((bits & IRDMA_RIGHT_BIND) != '0 ? RIGHT_BIND : 5'b0);
  endfunction

  function automatic descriptor_t irdma_read_bind(descriptor_t descriptor, irdma_bind_t window);
    key_operands_t operands;
    operands = '0;
    operands.source = window.address;
    operands.length = window.length[47:0];
    operands.rights = irdma_rights(window.rights);
    operands.type_2 = !window.type_1;
    operands.unfit = window.length[63:48] != '0;

    descriptor.operands = operands;
    descriptor.remote_address = window.by_address ? window.address : '0;
    descriptor.remote_key = window.window_key;
    descriptor.immediate = window.parent_key;
    return descriptor;
  endfunction

  function automatic logic [4:0] irdma_page_log(logic [1:0] page_size);
    case (page_size)
      IRDMA_PAGE_SIZE_4_KIB: return 5'd12;
      IRDMA_PAGE_SIZE_2_MIB: return 5'd21;
      IRDMA_PAGE_SIZE_1_GIB: return 5'd30;
      default: return '0;
    endcase
  endfunction

  function automatic descriptor_t irdma_read_registration(descriptor_t descriptor,
                                                          irdma_fast_register_t registration);
    key_operands_t operands;
    operands = '0;
    operands.source = {registration.frame, 12'b0};
    operands.length = 48'(registration.length);
    operands.rights = irdma_rights(registration.rights);
    operands.page_log = irdma_page_log(registration.page_size);
    operands.contiguous = registration.list_levels == '0;
    operands.unfit = registration.list_levels > 2'd1;

    descriptor.operands = operands;
    descriptor.remote_address = registration.by_address ? registration.address : '0;
    descriptor.immediate = registration.address[31:0];
    return descriptor;
  endfunction

  // The fields whose place depends on the operation.
  function automatic descriptor_t irdma_operands(descriptor_t descriptor, logic datagrams,
                                                 beat_t bytes);
    irdma_fragment_t fragment;
    irdma_datagram_t datagram;
    fragment = bytes[UNIT_BITS-1:0];
    datagram = bytes;

    if (descriptor.operation == OPERATION_BIND) return irdma_read_bind(descriptor, bytes);
    if (descriptor.operation == OPERATION_REGISTER)
      return irdma_read_registration(descriptor, bytes);
    if (descriptor.operation == OPERATION_INVALIDATE) begin
      descriptor.remote_key = fragment.key;
    end else if (datagrams) begin
      descriptor.remote_address = 64'(datagram.peer_qpn);
      descriptor.remote_key = datagram.qkey;
      descriptor.handle = datagram.address_handle;
      descriptor.by_handle = 1'b1;
    end else if (descriptor.invalidates) begin
      descriptor.immediate =
          descriptor.operation == OPERATION_READ ? fragment.key : descriptor.remote_key;
    end
    return descriptor;
  endfunction

  function automatic operation_e irdma_operation(logic [5:0] op);
    case (op)
      IRDMA_OP_WRITE, IRDMA_OP_WRITE_SOLICITED: return OPERATION_WRITE;
      IRDMA_OP_READ, IRDMA_OP_READ_INVALIDATE: return OPERATION_READ;
      IRDMA_OP_SEND, IRDMA_OP_SEND_SOLICITED: return OPERATION_SEND;
      IRDMA_OP_SEND_INVALIDATE, IRDMA_OP_SEND_SOLICITED_INVALIDATE: return OPERATION_SEND;
      IRDMA_OP_BIND: return OPERATION_BIND;
      IRDMA_OP_FAST_REGISTER: return OPERATION_REGISTER;
      IRDMA_OP_LOCAL_INVALIDATE: return OPERATION_INVALIDATE;
      IRDMA_OP_NOP: return OPERATION_NOP;
      default: return OPERATION_NONE;
    endcase
  endfunction

  function automatic descriptor_t irdma_send_header(descriptor_t descriptor, irdma_wqe_t header);
    logic is_read;
    descriptor.code = 8'(header.op);
    descriptor.operation = irdma_operation(header.op);
    descriptor.solicited = header.op inside {
      IRDMA_OP_SEND_SOLICITED, IRDMA_OP_SEND_SOLICITED_INVALIDATE, IRDMA_OP_WRITE_SOLICITED
    };
    descriptor.invalidates = header.op inside {
      IRDMA_OP_SEND_INVALIDATE, IRDMA_OP_SEND_SOLICITED_INVALIDATE, IRDMA_OP_READ_INVALIDATE
    };
    descriptor.remote_address = header.remote_address;
    descriptor.remote_key = header.remote_key;
    descriptor.immediate = header.immediate;
    descriptor.has_immediate = header.has_immediate && !is_local(descriptor.operation);
    descriptor.signalled = header.signalled;
    descriptor.fenced = header.read_fence;
    descriptor.waits_for_all = header.local_fence;

    is_read = descriptor.operation == OPERATION_READ;
    if (descriptor.operation == OPERATION_NOP && !header.signalled)
      descriptor.found = FOUND_PADDING;
    else if (descriptor.operation == OPERATION_NONE || (is_read && header.is_inline) ||
             (header.has_immediate && (is_read || descriptor.invalidates)))
      descriptor.found = FOUND_MALFORMED;
    return descriptor;
  endfunction

  function automatic wqe_t irdma_open(wqe_t wqe, ring_t ring, irdma_wqe_t header);
    logic is_send, is_inline;
    int unsigned quanta, room;
    is_send = ring.kind == RING_KIND_SEND;
    is_inline = is_send && header.is_inline;
    quanta = irdma_quanta(header, is_inline);
    room = is_send ? IRDMA_CHUNK_QUANTA - wqe.descriptor.cursor % IRDMA_CHUNK_QUANTA
                   : (32'd1 << ring.stride_log) / IRDMA_QUANTUM_BYTES;

    if (!irdma_is_valid(ring, wqe.descriptor.cursor, header)) begin
      wqe.descriptor.found = FOUND_NOTHING;
      return wqe;
    end
    if (is_send)
      wqe.descriptor =
          irdma_operands(irdma_send_header(wqe.descriptor, header), ring.datagrams, header);
    if (quanta > room) begin
      wqe.descriptor.found = FOUND_MALFORMED;
      quanta = 1;
    end
    wqe.descriptor.next_cursor =
        counted_on(wqe.descriptor.cursor[15:0], is_send ? 16'(quanta) : 16'd1);
    wqe.units = 7'(quanta * UNITS_PER_BEAT);
    if (is_local(wqe.descriptor.operation)) return wqe;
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
    return command.qp_type inside {QP_TYPE_RC, QP_TYPE_UD} && !command.on_srq &&
        (sq_fits || command.sq_log == '0) && (rq_fits || command.rq_log == '0);
  endfunction

  function automatic doorbell_t irdma_doorbell(doorbell_t doorbell, logic [11:0] offset,
                                               logic [63:0] data, logic [7:0] strobes);
    irdma_doorbell_t store;
    irdma_push_doorbell_t push;
    store = data[31:0];
    push  = data[31:0];
    if (strobes[3:0] != '1) return doorbell;
    // What was pushed is ignored: the ring holds the same bytes.
    if (32'(offset) == IRDMA_PUSH_DOORBELL) begin
      doorbell.kind   = DOORBELL_KIND_SEND;
      doorbell.number = 24'(push.number);
      return doorbell;
    end
    if (store.beyond_any_table != '0) return doorbell;
    doorbell.number = store.number;
    if (32'(offset) == IRDMA_SQ_DOORBELL) doorbell.kind = DOORBELL_KIND_SEND;
    else if (32'(offset) == IRDMA_ARM_DOORBELL) doorbell.kind = DOORBELL_KIND_ARM;
    return doorbell;
  endfunction
endpackage
