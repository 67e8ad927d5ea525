// The mlx5 rings. A cursor counts blocks of the SQ or WQEs of the RQ, as the doorbell and the
// record do. A CQ's producer counts CQEs.
package vb_format_mlx5_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_wqe_pkg::*;

  localparam int unsigned MLX5_UNITS_PER_BLOCK = MLX5_BLOCK_BYTES / UNIT_BYTES;
  localparam int unsigned MLX5_INLINE_HEADER_BYTES = 4;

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

  function automatic logic [6:0] mlx5_header_units(operation_e operation);
    return operation inside {OPERATION_WRITE, OPERATION_READ} ? 7'd2 : 7'd1;
  endfunction

  function automatic descriptor_t mlx5_send_header(descriptor_t descriptor, mlx5_control_t control,
                                                   mlx5_remote_t remote);
    descriptor.code = control.op;
    descriptor.remote_address = remote.address;
    descriptor.remote_key = remote.key;
    descriptor.immediate = control.immediate;
    descriptor.has_immediate = control.op inside {MLX5_OP_SEND_IMMEDIATE, MLX5_OP_WRITE_IMMEDIATE};
    descriptor.signalled = control.signalled;
    descriptor.solicited = control.solicited;
    descriptor.fenced = 32'(control.fence) >= MLX5_STRONG_FENCE;
    descriptor.next_cursor = descriptor.cursor + 16'(mlx5_blocks(control));

    if (control.op inside {MLX5_OP_SEND, MLX5_OP_SEND_IMMEDIATE})
      descriptor.operation = OPERATION_SEND;
    else if (control.op inside {MLX5_OP_WRITE, MLX5_OP_WRITE_IMMEDIATE})
      descriptor.operation = OPERATION_WRITE;
    else if (control.op == MLX5_OP_READ) descriptor.operation = OPERATION_READ;
    else if (control.op == MLX5_OP_NOP && !control.signalled) descriptor.found = FOUND_PADDING;
    else descriptor.found = FOUND_MALFORMED;
    if (7'(control.size) < mlx5_header_units(descriptor.operation))
      descriptor.found = FOUND_MALFORMED;
    return descriptor;
  endfunction

  function automatic wqe_t mlx5_open(wqe_t wqe, ring_t ring, beat_t bytes);
    mlx5_control_t control;
    control = mlx5_control_swap(bytes[UNIT_BITS-1:0]);
    if (ring.kind == RING_KIND_SEND) begin
      wqe.descriptor = mlx5_send_header(wqe.descriptor, control,
                                        mlx5_remote_swap(bytes[UNIT_BITS+:UNIT_BITS]));
      wqe.units = 7'(mlx5_blocks(control) * MLX5_UNITS_PER_BLOCK);
      wqe.used_units = 7'(control.size);
    end else begin
      wqe.descriptor.next_cursor = wqe.descriptor.cursor + 16'd1;
      wqe.units = 7'((32'd1 << ring.stride_log) / UNIT_BYTES);
      wqe.used_units = wqe.units;
    end
    return wqe;
  endfunction

  function automatic unit_t mlx5_read_unit(wqe_t wqe, ring_t ring, beat_t bytes);
    unit_t read;
    mlx5_data_t data;
    logic is_send, continues_inline;
    data = mlx5_data_swap(bytes[UNIT_BITS-1:0]);
    is_send = ring.kind == RING_KIND_SEND;
    continues_inline = wqe.inline_left != '0;

    if (wqe.descriptor.found != FOUND_WQE || wqe.unit >= wqe.used_units) return empty_unit(wqe);
    if (is_send && wqe.unit < mlx5_header_units(wqe.descriptor.operation)) return empty_unit(wqe);

    if (continues_inline ||
        (data.is_inline && is_send && wqe.descriptor.operation != OPERATION_READ)) begin
      if (!continues_inline) wqe.inline_left = data.length;
      read = inline_unit(wqe, continues_inline ? bytes : bytes >> 8 * MLX5_INLINE_HEADER_BYTES,
                         continues_inline ? UNIT_BYTES : UNIT_BYTES - MLX5_INLINE_HEADER_BYTES);
      if (read.wqe.inline_left != '0 && wqe.unit + 7'd1 == wqe.used_units)
        read.wqe.descriptor.found = FOUND_MALFORMED;
      return read;
    end

    if (!is_send && data.key == MLX5_END_KEY) wqe.used_units = wqe.unit;
    else if (data.is_inline) wqe.descriptor.found = FOUND_MALFORMED;
    else return buffer_unit(wqe, data.address, data.key, data.length);
    return empty_unit(wqe);
  endfunction

  function automatic logic mlx5_accepts_qp(create_qp_command_t command);
    logic sq_fits, rq_fits;
    sq_fits = command.sq_log inside {[5'd6 : 5'd21]};
    rq_fits = command.rq_stride_log inside {[4'd4 : 4'd9]} && command.rq_log >= 5'd5 &&
        command.rq_log >= 5'(command.rq_stride_log) &&
        command.rq_log <= 5'(command.rq_stride_log) + 5'd15;
    return (sq_fits || command.sq_log == '0) && (rq_fits || command.rq_log == '0) &&
        command.record_address % 64'(MLX5_QP_RECORD_BYTES) == '0;
  endfunction

  function automatic logic mlx5_accepts_cq(create_cq_command_t command);
    return command.slots >= 23'd2 && (command.slots & (command.slots - 23'd1)) == '0 &&
        command.record_address % 64'(MLX5_CQ_RECORD_BYTES) == '0;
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

  function automatic logic mlx5_receive_is_posted(ring_t rq, cursor_t cursor, logic [63:0] word);
    mlx5_qp_record_t record;
    record = mlx5_qp_record_swap(word);
    return mlx5_posted(rq, cursor, record.receives_posted) != 0;
  endfunction

  function automatic logic [23:0] mlx5_cq_consumer(logic [63:0] word);
    mlx5_cq_record_t record;
    record = mlx5_cq_record_swap(word);
    return record.consumer;
  endfunction

  function automatic cq_slot_t mlx5_cq_slot(cq_context_t cq);
    return '{
        next_producer: cq.producer + 24'd1,
        index: cq.producer[22:0] & (cq.slots - 23'd1),
        odd_lap: (cq.producer[22:0] & cq.slots) != '0
    };
  endfunction

  function automatic logic [7:0] mlx5_syndrome_of(status_e status);
    case (status)
      STATUS_LOCAL_LENGTH: return MLX5_SYNDROME_LOCAL_LENGTH;
      STATUS_LOCAL_QP_OP: return MLX5_SYNDROME_LOCAL_QP_OP;
      STATUS_LOCAL_PROTECTION: return MLX5_SYNDROME_LOCAL_PROTECTION;
      STATUS_FLUSHED: return MLX5_SYNDROME_FLUSHED;
      STATUS_BAD_RESPONSE: return MLX5_SYNDROME_BAD_RESPONSE;
      STATUS_REMOTE_INVALID_REQUEST: return MLX5_SYNDROME_REMOTE_INVALID_REQUEST;
      STATUS_REMOTE_ACCESS: return MLX5_SYNDROME_REMOTE_ACCESS;
      STATUS_REMOTE_OP: return MLX5_SYNDROME_REMOTE_OP;
      STATUS_RETRY_EXCEEDED: return MLX5_SYNDROME_RETRY_EXCEEDED;
      STATUS_RNR_RETRY_EXCEEDED: return MLX5_SYNDROME_RNR_RETRY_EXCEEDED;
      default: return '0;
    endcase
  endfunction

  function automatic mlx5_cqe_kind_e mlx5_kind_of(completion_t completion);
    logic failed;
    failed = completion.status != STATUS_SUCCESS;
    if (completion.is_send) return failed ? MLX5_CQE_KIND_REQUEST_ERROR : MLX5_CQE_KIND_REQUEST;
    if (failed) return MLX5_CQE_KIND_RECEIVE_ERROR;
    if (completion.operation == OPERATION_WRITE) return MLX5_CQE_KIND_RECEIVE_WRITE_IMMEDIATE;
    return completion.has_immediate ? MLX5_CQE_KIND_RECEIVE_SEND_IMMEDIATE
                                    : MLX5_CQE_KIND_RECEIVE_SEND;
  endfunction

  function automatic beat_t mlx5_cqe_beat(completion_t completion, logic second_beat,
                                          logic odd_lap);
    mlx5_cqe_t cqe;
    logic [2*BEAT_BITS-1:0] image;
    cqe = '0;
    cqe.user_index = completion.user_tag[23:0];
    cqe.immediate = completion.immediate;
    cqe.length = 32'(completion.length);
    cqe.syndrome = mlx5_syndrome_of(completion.status);
    cqe.op = completion.code;
    cqe.qpn = completion.qpn;
    cqe.wqe_index = completion.wqe_index;
    cqe.owner = odd_lap;
    cqe.kind = mlx5_kind_of(completion);
    image = mlx5_cqe_swap(cqe);
    return second_beat ? image[BEAT_BITS+:BEAT_BITS] : image[0+:BEAT_BITS];
  endfunction
endpackage
