// The mlx5 work queues. A cursor counts blocks of the SQ or WQEs of the RQ, as the doorbell and the
// record do. In an SRQ it is the index of a WQE.
package vb_format_mlx5_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_roce_pkg::*;
  import vb_wqe_pkg::*;
  import vb_format_steps_pkg::*;
  import vb_format_mellanox_pkg::*;

  localparam logic [3:0] MLX5_BLOCK_LOG = 4'($clog2(MLX5_BLOCK_BYTES));
  localparam int unsigned MLX5_UNITS_PER_BLOCK = MLX5_BLOCK_BYTES / UNIT_BYTES;

  // Where the segments of a UD send and of a UMR WQE lie.
  localparam logic [6:0] MLX5_DESTINATION_UNIT = 7'd1;
  localparam logic [6:0] MLX5_ROUTE_UNIT = 7'd2;
  localparam logic [6:0] MLX5_GID_UNIT = 7'd3;
  localparam logic [6:0] MLX5_KEY_RIGHTS_UNIT = 7'd4;
  localparam logic [6:0] MLX5_KEY_RANGE_UNIT = 7'd5;
  localparam logic [6:0] MLX5_KEY_PAGES_UNIT = 7'd7;
  localparam logic [6:0] MLX5_KEY_SOURCE_UNIT = 7'd8;

  function automatic int unsigned mlx5_offset(ring_t ring, cursor_t cursor);
    return counted_offset(ring, ring.kind == RING_KIND_SEND ? MLX5_BLOCK_LOG : ring.stride_log,
                          cursor[15:0]);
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

  function automatic logic [6:0] mlx5_header_units(operation_e operation, ring_t ring);
    if (is_local(operation)) return operation == OPERATION_NOP ? 7'd1 : MLX5_KEY_SOURCE_UNIT;
    return mellanox_header_units(operation, ring.datagrams);
  endfunction

  function automatic descriptor_t mlx5_open_umr(descriptor_t descriptor, mlx5_umr_t umr);
    key_operands_t operands;
    operands = '0;
    operands.big_endian = !umr.is_inline;
    operands.type_2 = (umr.mask[31:0] & MLX5_UMR_FIELD_QPN) != '0 ||
        (umr.mask[31:0] & MLX5_UMR_FIELD_KEY_BYTE) == '0;
    descriptor.operation = umr.is_inline ? OPERATION_BIND : OPERATION_REGISTER;
    descriptor.remote_key = descriptor.immediate;
    descriptor.operands = operands;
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
    descriptor.next_cursor = counted_on(descriptor.cursor[15:0], 16'(mlx5_blocks(control)));

    if (descriptor.operation == OPERATION_NONE ||
        7'(control.size) < mlx5_header_units(descriptor.operation, ring))
      descriptor.found = FOUND_MALFORMED;
    else if (control.op == MLX5_OP_NOP && !control.signalled) descriptor.found = FOUND_PADDING;
    return descriptor;
  endfunction

  function automatic wqe_t mlx5_open_send(wqe_t wqe, ring_t ring, beat_t bytes);
    mlx5_control_t control;
    control = mlx5_control_swap(bytes[UNIT_BITS-1:0]);
    wqe.descriptor = mlx5_send_header(wqe.descriptor, ring, control);
    if (control.op == MLX5_OP_UMR)
      wqe.descriptor = mlx5_open_umr(wqe.descriptor, mlx5_umr_swap(bytes[UNIT_BITS+:UNIT_BITS]));
    wqe.units = 7'(mlx5_blocks(control) * MLX5_UNITS_PER_BLOCK);
    wqe.used_units = 7'(control.size);
    wqe.header_units = mlx5_header_units(wqe.descriptor.operation, ring);
    return wqe;
  endfunction

  function automatic wqe_t mlx5_key_rights_unit(wqe_t wqe, mlx5_key_rights_t key);
    key_operands_t operands;
    operands = wqe.descriptor.operands;
    operands.rights = RIGHT_BIND | (key.local_write ? RIGHT_LOCAL_WRITE : 5'b0) |
        remote_rights(key.remote_read, key.remote_write, key.remote_atomic);
    wqe.descriptor.operands = operands;

    if (key.free && (operands.type_2 || wqe.descriptor.operation == OPERATION_REGISTER))
      wqe.descriptor.operation = OPERATION_INVALIDATE;
    else wqe.descriptor.remote_key[7:0] = key.key_byte;

    // The rest of the context of a key that is freed may be stale.
    if (key.free) wqe.used_units = wqe.unit;
    else if (wqe.used_units <= MLX5_KEY_SOURCE_UNIT) wqe.descriptor.found = FOUND_MALFORMED;
    return wqe;
  endfunction

  function automatic wqe_t mlx5_umr_unit(wqe_t wqe, unit_bytes_t bytes);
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

  function automatic wqe_t mlx5_address_unit(wqe_t wqe, unit_bytes_t bytes);
    path_t path;
    mlx5_destination_t destination;
    mlx5_route_t route;
    gid_t gid;
    path = wqe.descriptor.operands;
    destination = mlx5_destination_swap(bytes);
    route = mlx5_route_swap(bytes);
    gid = gid_swap(bytes);

    if (wqe.unit == MLX5_DESTINATION_UNIT) begin
      wqe.descriptor.remote_address = 64'(destination.peer_qpn);
      wqe.descriptor.remote_key = destination.qkey;
      wqe.descriptor.handle = 17'(destination.lid);
    end else if (wqe.unit == MLX5_ROUTE_UNIT) begin
      path.peer_mac = route.peer_mac;
      path.traffic_class = route.traffic_class;
      path.hop_limit = route.hop_limit;
      wqe.descriptor.by_handle = route.peer_mac == '0;
    end else if (wqe.unit == MLX5_GID_UNIT && !wqe.descriptor.by_handle) begin
      path.peer_ipv4 = gid.peer_ipv4;
      if (!maps_ipv4(gid)) wqe.descriptor.found = FOUND_MALFORMED;
    end
    wqe.descriptor.operands = path;
    return wqe;
  endfunction

  function automatic mellanox_unit_t mlx5_unit(wqe_t wqe, ring_t ring, unit_bytes_t bytes);
    if (wqe.descriptor.operation == OPERATION_NOP) return '{SEGMENT_READ, wqe};
    if (wqe.descriptor.code == MLX5_OP_UMR) return '{SEGMENT_READ, mlx5_umr_unit(wqe, bytes)};
    if (wqe.unit >= wqe.header_units) return '{SEGMENT_DATA, wqe};
    if (ring.datagrams) return '{SEGMENT_READ, mlx5_address_unit(wqe, bytes)};
    return '{SEGMENT_HEADER, wqe};
  endfunction

  function automatic logic mlx5_accepts_qp(create_qp_command_t command);
    logic has_link, sq_fits, rq_fits;
    // A shared receive has a link before its list.
    has_link = is_shared(command);
    sq_fits = ring_has_shape(command.sq_log, MLX5_BLOCK_LOG, MLX5_BLOCK_LOG, MLX5_BLOCK_LOG);
    rq_fits = command.rq_log >= 5'd5 && ring_has_shape(
        command.rq_log, command.rq_stride_log, 4'd4 + 4'(has_link), 4'd9 + 4'(has_link));
    return (sq_fits || command.sq_log == '0) && (rq_fits || (command.rq_log == '0 && !has_link)) &&
        command.record_address % 64'(MLX5_QP_RECORD_BYTES) == '0;
  endfunction

  // The rest of a BlueFlame copy is ignored: the ring holds the same bytes.
  function automatic doorbell_t mlx5_doorbell(doorbell_t doorbell, logic [11:0] offset,
                                              logic [7:0] strobes);
    mlx5_arm_doorbell_t arm;
    mlx5_control_t control;
    arm = mlx5_arm_doorbell_swap(doorbell.store);
    control = mlx5_control_swap(UNIT_BITS'(doorbell.store));
    if (strobes != '1) return doorbell;
    if (32'(offset) == MLX5_ARM_DOORBELL) begin
      doorbell.kind = DOORBELL_KIND_ARM;
      doorbell.number = arm.cqn;
      doorbell.arm = '{consumer: arm.consumer, solicited_only: arm.solicited};
    end else if (32'(offset) >= MLX5_SQ_DOORBELL &&
                 32'(offset) % MLX5_SQ_DOORBELL_STRIDE == 0) begin
      doorbell.kind = DOORBELL_KIND_SEND;
      doorbell.number = control.qpn;
    end
    return doorbell;
  endfunction

  function automatic cursor_t mlx5_producer(logic [63:0] store);
    mlx5_control_t last;
    last = mlx5_control_swap(UNIT_BITS'(store));
    return counted_on(last.index, 16'(mlx5_blocks(last)));
  endfunction
endpackage
