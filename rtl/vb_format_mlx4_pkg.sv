// The mlx4 work queues. A cursor counts slots, so the bit above the index gives the lap. In an SRQ
// it is the index of a WQE.
package vb_format_mlx4_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_steps_pkg::*;
  import vb_format_mellanox_pkg::*;

  localparam logic [6:0] MLX4_UNITS_PER_CHUNK = 7'(MLX4_CHUNK_BYTES / UNIT_BYTES);
  localparam logic [6:0] MLX4_KEY_WORK_UNITS = 7'd3;

  function automatic operation_e mlx4_operation(logic [4:0] op);
    case (op)
      MLX4_OP_NOP: return OPERATION_NOP;
      MLX4_OP_SEND, MLX4_OP_SEND_IMMEDIATE, MLX4_OP_SEND_INVALIDATE: return OPERATION_SEND;
      MLX4_OP_WRITE, MLX4_OP_WRITE_IMMEDIATE: return OPERATION_WRITE;
      MLX4_OP_READ: return OPERATION_READ;
      MLX4_OP_COMPARE_SWAP: return OPERATION_COMPARE_SWAP;
      MLX4_OP_FETCH_ADD: return OPERATION_FETCH_ADD;
      MLX4_OP_BIND: return OPERATION_BIND;
      MLX4_OP_LOCAL_INVALIDATE: return OPERATION_INVALIDATE;
      default: return OPERATION_NONE;
    endcase
  endfunction

  function automatic logic [6:0] mlx4_header_units(operation_e operation, ring_t ring);
    if (is_local(operation)) return operation == OPERATION_NOP ? 7'd1 : MLX4_KEY_WORK_UNITS;
    return mellanox_header_units(operation, ring.datagrams);
  endfunction

  function automatic wqe_t mlx4_open_send(wqe_t wqe, ring_t ring, mlx4_control_t control);
    logic [6:0] slots;
    slots = 7'(((larger(32'(control.size), 1) - 1) * UNIT_BYTES >> ring.stride_log) + 1);

    if (control.owner != is_on_odd_lap(ring, ring.stride_log, wqe.descriptor.cursor[15:0])) begin
      wqe.descriptor.found = FOUND_NOTHING;
      return wqe;
    end
    wqe.descriptor.code = 8'(control.op);
    wqe.descriptor.operation = mlx4_operation(control.op);
    wqe.descriptor.immediate = control.immediate;
    wqe.descriptor.has_immediate =
        control.op inside {MLX4_OP_SEND_IMMEDIATE, MLX4_OP_WRITE_IMMEDIATE};
    wqe.descriptor.invalidates = control.op == MLX4_OP_SEND_INVALIDATE;
    wqe.descriptor.signalled = control.signalled != '0;
    wqe.descriptor.solicited = control.solicited;
    wqe.descriptor.fenced = control.fence;
    wqe.descriptor.waits_for_all = control.strong_order;
    wqe.descriptor.next_cursor = counted_on(wqe.descriptor.cursor[15:0], 16'(slots));
    wqe.units = slots << (ring.stride_log - 4'($clog2(UNIT_BYTES)));
    wqe.header_units = mlx4_header_units(wqe.descriptor.operation, ring);
    wqe.used_units = is_local(wqe.descriptor.operation) ? wqe.header_units : 7'(control.size);

    if (wqe.descriptor.operation == OPERATION_NONE || 7'(control.size) < wqe.header_units)
      wqe.descriptor.found = FOUND_MALFORMED;
    else if (control.op == MLX4_OP_NOP && control.signalled == '0 && control.no_error_completion)
      wqe.descriptor.found = FOUND_PADDING;
    return wqe;
  endfunction

  // Between the two units, remote_address masks the window's first address.
  function automatic descriptor_t mlx4_bind_unit(descriptor_t descriptor, logic is_first,
                                                 unit_bytes_t bytes);
    key_operands_t operands;
    mlx4_bind_t window;
    mlx4_bind_range_t range;
    operands = descriptor.operands;
    window = mlx4_bind_swap(bytes);
    range = mlx4_bind_range_swap(bytes);

    if (is_first) begin
      operands.rights =
          remote_rights(window.remote_read, window.remote_write, window.remote_atomic);
      operands.type_2 = window.type_2;
      descriptor.remote_key = window.window_key;
      descriptor.immediate = window.parent_key;
      descriptor.remote_address = window.zero_based ? '0 : '1;
    end else begin
      operands.source = range.address;
      operands.length = range.length[47:0];
      operands.unfit = range.length[63:48] != '0;
      descriptor.remote_address &= range.address;
    end
    descriptor.operands = operands;
    return descriptor;
  endfunction

  function automatic descriptor_t mlx4_take_mac(descriptor_t descriptor,
                                                mellanox_destination_t destination);
    path_t path;
    path = descriptor.operands;
    path.peer_mac = destination.peer_mac;
    descriptor.operands = path;
    return settle_path(descriptor);
  endfunction

  function automatic mellanox_unit_t mlx4_unit(wqe_t wqe, ring_t ring, unit_bytes_t bytes);
    mlx4_invalidate_t invalidation;
    logic is_stamped;
    invalidation = mlx4_invalidate_swap(bytes);
    is_stamped = ring.kind == RING_KIND_SEND && wqe.unit % MLX4_UNITS_PER_CHUNK == '0 &&
        wqe.inline_left == '0 && bytes[31:0] == MLX4_STAMP;

    if (wqe.unit >= wqe.header_units) begin
      if (!is_stamped) return '{SEGMENT_DATA, wqe};
      // This chunk was sampled before it was written. The doorbell will bring us back.
      wqe.descriptor.found = FOUND_NOTHING;
    end else if (wqe.descriptor.operation == OPERATION_INVALIDATE) begin
      if (wqe.unit == 7'd1) wqe.descriptor.remote_key = invalidation.key;
    end else if (wqe.descriptor.operation == OPERATION_BIND) begin
      if (wqe.unit != '0) wqe.descriptor = mlx4_bind_unit(wqe.descriptor, wqe.unit == 7'd1, bytes);
    end else begin
      if (wqe.unit == MELLANOX_DESTINATION_UNIT && wqe.has_mac)
        wqe.descriptor = mlx4_take_mac(wqe.descriptor, mellanox_destination_swap(bytes));
      return '{SEGMENT_HEADER, wqe};
    end
    return '{SEGMENT_READ, wqe};
  endfunction

  function automatic logic mlx4_accepts_qp(create_qp_command_t command);
    logic has_link, sq_fits, rq_fits, splits_chunks;
    // A shared receive has a link before its list.
    has_link = is_shared(command);
    sq_fits = ring_has_shape(command.sq_log, command.sq_stride_log, 4'd6, 4'd10);
    rq_fits = ring_has_shape(command.rq_log, command.rq_stride_log, 4'd4 + 4'(has_link), 4'd10);
    // A stamp guards its chunk only if that is one line of memory.
    splits_chunks = command.sq_paged ? command.sq_first_beat[0] : command.sq_address[5];
    return (sq_fits || command.sq_log == '0) && !splits_chunks &&
        (rq_fits || (command.rq_log == '0 && !has_link)) &&
        command.record_address % 64'(MELLANOX_COUNTER_BYTES) == '0;
  endfunction

  // The rest of a BlueFlame copy is ignored: the ring holds the same bytes.
  function automatic doorbell_t mlx4_decode_doorbell(doorbell_t doorbell, logic [11:0] offset,
                                                     logic [7:0] strobes);
    mlx4_doorbell_t rung;
    logic is_plain, is_blueflame;
    rung = mlx4_doorbell_swap(doorbell.store);
    is_plain = 32'(offset) == MLX4_SQ_DOORBELL - 4 && strobes[7:4] == '1;
    is_blueflame = 32'(offset) inside {MLX4_BLUEFLAME, MLX4_BLUEFLAME + MLX4_BLUEFLAME_BYTES};

    if (is_plain || (is_blueflame && strobes == '1)) begin
      doorbell.kind = DOORBELL_KIND_SEND;
      doorbell.number = rung.qpn;
    end else if (32'(offset) == MELLANOX_CQ_DOORBELL && strobes == '1) begin
      return mellanox_arm_doorbell(doorbell);
    end
    return doorbell;
  endfunction
endpackage
