// The mlx4 CQ. Its producer counts CQEs, also through a resize.
package vb_format_mlx4_cq_pkg;
  import vb_spec_pkg::*;
  import vb_common_pkg::*;
  import vb_format_mellanox_pkg::*;

  function automatic logic [4:0] mlx4_cqe_op(completion_t completion);
    if (completion.ends_ring) return MLX4_CQE_KIND_RESIZE;
    if (completion.status != STATUS_SUCCESS) return MLX4_CQE_KIND_ERROR;
    if (completion.is_send) return completion.code[4:0];
    if (completion.operation == OPERATION_WRITE) return MLX4_CQE_KIND_RECEIVE_WRITE_IMMEDIATE;
    if (completion.invalidated) return MLX4_CQE_KIND_RECEIVE_SEND_INVALIDATE;
    return completion.has_immediate ? MLX4_CQE_KIND_RECEIVE_SEND_IMMEDIATE
                                    : MLX4_CQE_KIND_RECEIVE_SEND;
  endfunction

  function automatic beat_t mlx4_cqe_beat(completion_t completion, logic odd_lap);
    mlx4_cqe_t cqe;
    cqe = '0;
    cqe.qpn = 24'(completion.qpn);
    cqe.immediate = completion.has_immediate || completion.invalidated ?
        completion.immediate : 32'(completion.pkey_index);
    cqe.has_grh = completion.datagram;
    cqe.source_qpn = completion.source_qpn;
    cqe.length = 32'(completion.length);
    cqe.wqe_index = completion.wqe_index[15:0];
    cqe.syndrome = mellanox_syndrome_of(completion.status);
    cqe.op = mlx4_cqe_op(completion);
    cqe.is_send = completion.is_send;
    cqe.owner = odd_lap;
    return mlx4_cqe_swap(cqe);
  endfunction
endpackage
