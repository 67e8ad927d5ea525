// The mlx5 CQ. Its producer counts CQEs, also through a resize.
package vb_format_mlx5_cq_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_mellanox_pkg::*;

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
    cqe.qpn = 24'(completion.qpn);
    cqe.wqe_index = completion.wqe_index[15:0];
    cqe.owner = odd_lap;
    cqe.kind = mlx5_kind_of(completion);
    image = mlx5_cqe_swap(cqe);
    return second_beat ? image[BEAT_BITS+:BEAT_BITS] : image[0+:BEAT_BITS];
  endfunction
endpackage
