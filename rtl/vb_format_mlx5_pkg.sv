// The mlx5 work queues. A cursor counts blocks of the SQ or WQEs of the RQ, as the doorbell and the
// record do. In an SRQ it is the index of a WQE.
package vb_format_mlx5_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_wqe_pkg::*;

  localparam int unsigned MLX5_UNITS_PER_BLOCK = MLX5_BLOCK_BYTES / UNIT_BYTES;
  localparam int unsigned MLX5_INLINE_HEADER_BYTES = 4;

  // Where the segments that follow a WQE's first beat lie.
  localparam logic [6:0] MLX5_ATOMIC_UNIT = 7'd2;
  localparam logic [6:0] MLX5_ROUTE_UNIT = 7'd2;
  localparam logic [6:0] MLX5_GID_UNIT = 7'd3;
  localparam logic [6:0] MLX5_KEY_RIGHTS_UNIT = 7'd4;
  localparam logic [6:0] MLX5_KEY_RANGE_UNIT = 7'd5;
  localparam logic [6:0] MLX5_KEY_PAGES_UNIT = 7'd7;
  localparam logic [6:0] MLX5_KEY_SOURCE_UNIT = 7'd8;

  typedef logic [UNIT_BITS-1:0] mlx5_segment_t;

  function automatic logic [4:0] mlx5_step_log(ring_t ring);
    return ring.kind == RING_KIND_SEND ? 5'($clog2(MLX5_BLOCK_BYTES)) : 5'(ring.stride_log);
  endfunction

  function automatic int unsigned mlx5_offset(ring_t ring, cursor_t cursor);
    return low_bits(32'(cursor) << mlx5_step_log(ring), ring.size_log);
  endfunction

  // A producer that claims more than the ring holds has posted nothing that can be trusted.
  function automatic int unsigned mlx5_posted(ring_t ring, cursor_t cursor, cursor_t producer);
    cursor_t posted;
    posted = producer - cursor;
    return 32'(posted) <= 32'd1 << (ring.size_log - mlx5_step_log(ring)) ? 32'(posted) : 0;
  endfunction

  function automatic int unsigned mlx5_blocks(mlx5_control_t control);
    return larger((32'(control.size) + MLX5_UNITS_PER_BLOCK - 1) / MLX5_UNITS_PER_BLOCK, 1);
  endfunction

  function automatic operation_e mlx5_operation(logic [7:0] op);
    case (op)
      MLX5_OP_NOP: return OPERATION_NOP;
      MLX5_OP_SEND, MLX5_OP_SEND_IMMEDIATE, MLX5_OP_SEND_INVALIDATE: return OPERATION_SEND;
      MLX5_OP_WRITE, MLX5_OP_WRITE_IMMEDIATE: return OPERATION_WRITE;
      MLX5_OP_READ: return OPERATION_READ;
      MLX5_OP_COMPARE_SWAP: return OPERATION_COMPARE_SWAP;
      MLX5_OP_FETCH_ADD: return OPERATION_FETCH_ADD;
      MLX5_OP_UMR: return OPERATION_BIND;  // until its segments tell otherwise
      default: return OPERATION_NONE;
    endcase
  endfunction

  // Units before the first that can hold data.
  function automatic logic [6:0] mlx5_header_units(operation_e operation, ring_t ring);
    if (ring.kind != RING_KIND_SEND) return 7'(ring.kind == RING_KIND_SHARED);
    if (operation > OPERATION_NOP) return MLX5_KEY_SOURCE_UNIT;
    if (operation == OPERATION_SEND) return ring.datagrams ? MLX5_GID_UNIT + 7'd1 : 7'd1;
    if (is_atomic(operation)) return MLX5_ATOMIC_UNIT + 7'd1;
    return operation == OPERATION_NOP ? 7'd1 : 7'd2;
  endfunction

  function automatic descriptor_t mlx5_second_segment(descriptor_t descriptor, logic datagrams,
                                                      mlx5_segment_t bytes);
    mlx5_umr_t umr;
    mlx5_destination_t destination;
    mellanox_remote_t remote;
    key_operands_t operands;
    umr = mlx5_umr_swap(bytes);
    destination = mlx5_destination_swap(bytes);
    remote = mellanox_remote_swap(bytes);
    operands = '0;
    operands.big_endian = !umr.is_inline;
    operands.type_2 = (umr.mask[31:0] & MLX5_UMR_FIELD_QPN) != '0 ||
        (umr.mask[31:0] & MLX5_UMR_FIELD_KEY_BYTE) == '0;

    if (descriptor.code == MLX5_OP_UMR) begin
      descriptor.operation  = umr.is_inline ? OPERATION_BIND : OPERATION_REGISTER;
      descriptor.remote_key = descriptor.immediate;
      descriptor.operands   = operands;
    end else if (datagrams) begin
      descriptor.remote_address = 64'(destination.peer_qpn);
      descriptor.remote_key = destination.qkey;
      descriptor.handle = 17'(destination.lid);
    end else begin
      descriptor.remote_address = remote.address;
      descriptor.remote_key = remote.key;
    end
    return descriptor;
  endfunction

  function automatic descriptor_t mlx5_send_header(descriptor_t descriptor, ring_t ring,
                                                   mlx5_control_t control);
    descriptor.code = control.op;
    descriptor.operation = mlx5_operation(control.op);
    descriptor.immediate = control.immediate;
    descriptor.has_immediate = control.op inside {MLX5_OP_SEND_IMMEDIATE, MLX5_OP_WRITE_IMMEDIATE};
    descriptor.invalidates = control.op == MLX5_OP_SEND_INVALIDATE;
    descriptor.signalled = control.signalled;
    descriptor.solicited = control.solicited;
    descriptor.fenced = control.fence >= MLX5_FENCE_READS;
    descriptor.waits_for_all = control.fence == MLX5_FENCE_STRONG;
    descriptor.next_cursor = descriptor.cursor + 16'(mlx5_blocks(control));

    if (descriptor.operation == OPERATION_NONE ||
        7'(control.size) < mlx5_header_units(descriptor.operation, ring))
      descriptor.found = FOUND_MALFORMED;
    else if (control.op == MLX5_OP_NOP && !control.signalled) descriptor.found = FOUND_PADDING;
    return descriptor;
  endfunction

  function automatic wqe_t mlx5_open(wqe_t wqe, ring_t ring, beat_t bytes);
    mlx5_control_t control;
    control = mlx5_control_swap(bytes[UNIT_BITS-1:0]);
    if (ring.kind == RING_KIND_SEND) begin
      wqe.descriptor = mlx5_second_segment(mlx5_send_header(wqe.descriptor, ring, control),
                                           ring.datagrams, bytes[UNIT_BITS+:UNIT_BITS]);
      wqe.units = 7'(mlx5_blocks(control) * MLX5_UNITS_PER_BLOCK);
      wqe.used_units = 7'(control.size);
    end else begin
      wqe.descriptor.next_cursor = wqe.descriptor.cursor + 16'd1;
      wqe.units = 7'((32'd1 << ring.stride_log) / UNIT_BYTES);
      wqe.used_units = wqe.units;
    end
    return wqe;
  endfunction

  function automatic wqe_t mlx5_key_rights_unit(wqe_t wqe, mlx5_key_rights_t key);
    key_operands_t operands;
    operands = wqe.descriptor.operands;
    operands.rights = RIGHT_BIND | (key.local_write ? RIGHT_LOCAL_WRITE : 5'b0) |
        (key.remote_read ? RIGHT_REMOTE_READ : 5'b0) |
        (key.remote_write ? RIGHT_REMOTE_WRITE : 5'b0) |
        (key.remote_atomic ? RIGHT_REMOTE_ATOMIC : 5'b0);
    wqe.descriptor.operands = operands;

    if (key.free && (operands.type_2 || wqe.descriptor.operation == OPERATION_REGISTER))
      wqe.descriptor.operation = OPERATION_INVALIDATE;
    else wqe.descriptor.remote_key[7:0] = key.key_byte;

    // The rest of the context of a key that is freed may be stale.
    if (key.free) wqe.used_units = wqe.unit;
    else if (wqe.used_units <= MLX5_KEY_SOURCE_UNIT) wqe.descriptor.found = FOUND_MALFORMED;
    return wqe;
  endfunction

  function automatic wqe_t mlx5_umr_unit(wqe_t wqe, mlx5_segment_t bytes);
    key_operands_t operands;
    mlx5_key_range_t range;
    mlx5_key_pages_t pages;
    mellanox_data_t source;
    logic registers;
    operands = wqe.descriptor.operands;
    range = mlx5_key_range_swap(bytes);
    pages = mlx5_key_pages_swap(bytes);
    source = mellanox_data_swap(bytes);
    registers = wqe.descriptor.operation == OPERATION_REGISTER;

    if (wqe.unit == MLX5_KEY_RIGHTS_UNIT)
      return mlx5_key_rights_unit(wqe, mlx5_key_rights_swap(bytes));
    if (wqe.unit == MLX5_KEY_RANGE_UNIT) begin
      wqe.descriptor.remote_address = range.start;
      operands.length = range.length[47:0];
      operands.unfit = range.length[63:48] != '0;
    end else if (wqe.unit == MLX5_KEY_PAGES_UNIT && registers) begin
      operands.page_log = pages.page_log[4:0];
      operands.unfit |= pages.page_log[7:5] != '0;
    end else if (wqe.unit == MLX5_KEY_SOURCE_UNIT) begin
      operands.source = source.address;
      wqe.descriptor.immediate = registers ? wqe.descriptor.remote_address[31:0] : source.key;
    end
    wqe.descriptor.operands = operands;
    return wqe;
  endfunction

  function automatic wqe_t mlx5_address_unit(wqe_t wqe, mlx5_segment_t bytes);
    path_t path;
    mlx5_route_t route;
    gid_t gid;
    path  = wqe.descriptor.operands;
    route = mlx5_route_swap(bytes);
    gid   = gid_swap(bytes);

    if (wqe.unit == MLX5_ROUTE_UNIT) begin
      path.peer_mac = route.peer_mac;
      path.traffic_class = route.traffic_class;
      path.hop_limit = route.hop_limit;
      wqe.descriptor.by_handle = route.peer_mac == '0;
    end else if (wqe.unit == MLX5_GID_UNIT && !wqe.descriptor.by_handle) begin
      path.peer_ipv4 = gid.peer_ipv4;
      if (gid.prefix != '0 || gid.mapping != GID_MAPS_IPV4)
        wqe.descriptor.found = FOUND_MALFORMED;
    end
    wqe.descriptor.operands = path;
    return wqe;
  endfunction

  // The provider leaves the compare field of a fetch-and-add stale.
  function automatic atomic_operands_t mellanox_atomic_operands(operation_e operation,
                                                            mellanox_atomic_t atomic);
    return '{
        swap_or_add: atomic.swap_or_add,
        compare: operation == OPERATION_COMPARE_SWAP ? atomic.compare : '0
    };
  endfunction

  function automatic unit_t mellanox_data_unit(wqe_t wqe, logic is_send, beat_t bytes);
    unit_t read;
    mellanox_data_t data;
    logic continues_inline;
    data = mellanox_data_swap(bytes[UNIT_BITS-1:0]);
    continues_inline = wqe.inline_left != '0;

    if (continues_inline ||
        (data.is_inline && is_send && !awaits_data(wqe.descriptor.operation))) begin
      if (!continues_inline) wqe.inline_left = data.length;
      read = inline_unit(wqe, continues_inline ? bytes : bytes >> 8 * MLX5_INLINE_HEADER_BYTES,
                         continues_inline ? UNIT_BYTES : UNIT_BYTES - MLX5_INLINE_HEADER_BYTES);
      if (read.wqe.inline_left != '0 && wqe.unit + 7'd1 == wqe.used_units)
        read.wqe.descriptor.found = FOUND_MALFORMED;
      return read;
    end

    if (!is_send && data.key == MELLANOX_END_KEY) wqe.used_units = wqe.unit;
    else if (data.is_inline) wqe.descriptor.found = FOUND_MALFORMED;
    else return buffer_unit(wqe, data.address, data.key, data.length);
    return empty_unit(wqe);
  endfunction

  function automatic unit_t mlx5_read_unit(wqe_t wqe, ring_t ring, beat_t bytes);
    mlx5_segment_t segment;
    segment = bytes[UNIT_BITS-1:0];

    if (wqe.descriptor.found != FOUND_WQE || wqe.unit >= wqe.used_units ||
        wqe.descriptor.operation == OPERATION_NOP)
      return empty_unit(wqe);
    if (wqe.descriptor.code == MLX5_OP_UMR) wqe = mlx5_umr_unit(wqe, segment);
    else if (wqe.unit >= mlx5_header_units(wqe.descriptor.operation, ring))
      return mellanox_data_unit(wqe, ring.kind == RING_KIND_SEND, bytes);
    else if (ring.datagrams) wqe = mlx5_address_unit(wqe, segment);
    else if (wqe.unit == MLX5_ATOMIC_UNIT)
      wqe.descriptor.operands =
          mellanox_atomic_operands(wqe.descriptor.operation, mellanox_atomic_swap(segment));
    return empty_unit(wqe);
  endfunction

  function automatic logic mlx5_accepts_qp(create_qp_command_t command);
    logic has_link, sq_fits, rq_fits;
    // A shared receive has a link before its list.
    has_link = command.qp_type == QP_TYPE_SRQ || command.on_srq;
    sq_fits = command.sq_log inside {[5'd6 : 5'd21]};
    rq_fits = command.rq_stride_log >= 4'd4 + 4'(has_link) &&
        command.rq_stride_log <= 4'd9 + 4'(has_link) && command.rq_log >= 5'd5 &&
        command.rq_log >= 5'(command.rq_stride_log) &&
        command.rq_log <= 5'(command.rq_stride_log) + 5'd15;
    return (sq_fits || command.sq_log == '0) && (rq_fits || (command.rq_log == '0 && !has_link)) &&
        command.record_address % 64'(MLX5_QP_RECORD_BYTES) == '0;
  endfunction

  // The rest of a BlueFlame copy is ignored: the ring holds the same bytes.
  function automatic doorbell_t mlx5_doorbell(doorbell_t doorbell, logic [11:0] offset,
                                              logic [63:0] data, logic [7:0] strobes);
    mlx5_arm_doorbell_t arm;
    mlx5_control_t control;
    arm = mlx5_arm_doorbell_swap(data);
    control = mlx5_control_swap(UNIT_BITS'(data));
    if (strobes != '1) return doorbell;
    if (32'(offset) == MLX5_ARM_DOORBELL) begin
      doorbell.kind = DOORBELL_KIND_ARM;
      doorbell.number = arm.cqn;
      doorbell.arm = '{consumer: arm.consumer, solicited_only: arm.solicited};
    end else if (32'(offset) >= MLX5_SQ_DOORBELL &&
                 32'(offset) % MLX5_SQ_DOORBELL_STRIDE == 0) begin
      doorbell.kind = DOORBELL_KIND_SEND;
      doorbell.number = control.qpn;
      doorbell.producer = control.index + 16'(mlx5_blocks(control));
    end
    return doorbell;
  endfunction

  function automatic logic [15:0] mlx5_receives_posted(logic [63:0] word);
    mlx5_qp_record_t record;
    record = mlx5_qp_record_swap(word);
    return record.receives_posted;
  endfunction

  function automatic cursor_t mlx5_next_shared(mlx5_segment_t bytes);
    mellanox_srq_link_t link;
    link = mellanox_srq_link_swap(bytes);
    return link.next;
  endfunction
endpackage
