// The mlx5 CQ. Its producer counts CQEs, also through a resize.
package vb_format_mlx5_cq_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;

  function automatic logic mlx5_accepts_cq(create_cq_command_t command);
    return command.slots >= 23'd2 && (command.slots & (command.slots - 23'd1)) == '0 &&
        !command.wide_slots && command.record_address % 64'(MLX5_CQ_RECORD_BYTES) == '0;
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

  function automatic logic [7:0] mellanox_syndrome_of(status_e status);
    case (status)
      STATUS_LOCAL_LENGTH: return MELLANOX_SYNDROME_LOCAL_LENGTH;
      STATUS_LOCAL_QP_OP: return MELLANOX_SYNDROME_LOCAL_QP_OP;
      STATUS_LOCAL_PROTECTION: return MELLANOX_SYNDROME_LOCAL_PROTECTION;
      STATUS_FLUSHED: return MELLANOX_SYNDROME_FLUSHED;
      STATUS_BAD_RESPONSE: return MELLANOX_SYNDROME_BAD_RESPONSE;
      STATUS_REMOTE_INVALID_REQUEST: return MELLANOX_SYNDROME_REMOTE_INVALID_REQUEST;
      STATUS_REMOTE_ACCESS: return MELLANOX_SYNDROME_REMOTE_ACCESS;
      STATUS_REMOTE_OP: return MELLANOX_SYNDROME_REMOTE_OP;
      STATUS_RETRY_EXCEEDED: return MELLANOX_SYNDROME_RETRY_EXCEEDED;
      STATUS_RNR_RETRY_EXCEEDED: return MELLANOX_SYNDROME_RNR_RETRY_EXCEEDED;
      STATUS_WINDOW_BIND: return MELLANOX_SYNDROME_WINDOW_BIND;
      STATUS_LOCAL_ACCESS: return MELLANOX_SYNDROME_LOCAL_ACCESS;
      default: return '0;
    endcase
  endfunction

  function automatic mlx5_cqe_kind_e mlx5_kind_of(completion_t completion);
    logic failed;
    failed = completion.status != STATUS_SUCCESS;
    if (completion.ends_ring) return MLX5_CQE_KIND_RESIZE;
    if (completion.is_send) return failed ? MLX5_CQE_KIND_REQUEST_ERROR : MLX5_CQE_KIND_REQUEST;
    if (failed) return MLX5_CQE_KIND_RECEIVE_ERROR;
    if (completion.operation == OPERATION_WRITE) return MLX5_CQE_KIND_RECEIVE_WRITE_IMMEDIATE;
    if (completion.invalidated) return MLX5_CQE_KIND_RECEIVE_SEND_INVALIDATE;
    return completion.has_immediate ? MLX5_CQE_KIND_RECEIVE_SEND_IMMEDIATE
                                    : MLX5_CQE_KIND_RECEIVE_SEND;
  endfunction

  function automatic beat_t mlx5_cqe_beat(completion_t completion, logic second_beat,
                                          logic odd_lap);
    mlx5_cqe_t cqe;
    logic [2*BEAT_BITS-1:0] image;
    cqe = '0;
    cqe.user_index = completion.user_tag[23:0];
    cqe.grh = completion.datagram ? 2'(MLX5_CQE_HAS_GRH) : '0;
    cqe.source_qpn = completion.source_qpn;
    cqe.immediate = completion.has_immediate || completion.invalidated ?
        completion.immediate : 32'(completion.pkey_index);
    cqe.length = 32'(completion.length);
    cqe.syndrome = mellanox_syndrome_of(completion.status);
    cqe.op = completion.code;
    cqe.qpn = completion.qpn;
    cqe.wqe_index = completion.wqe_index;
    cqe.owner = odd_lap;
    cqe.kind = mlx5_kind_of(completion);
    image = mlx5_cqe_swap(cqe);
    return second_beat ? image[BEAT_BITS+:BEAT_BITS] : image[0+:BEAT_BITS];
  endfunction
endpackage
