/* rdma-core's mlx5 provider, on a ConnectX-5 without DEVX. */
#include "verbs/provider.h"

#include <rdma/mlx5-abi.h>

enum {
    MAX_SEND_WQE_BYTES = 1024,
    MAX_RECEIVE_WQE_BYTES = 512,
    MAX_RING_ENTRIES = 1 << 15,
    MAX_SGES = 32,
    MAX_CQ_SLOTS = 1 << 22,
    MAX_STRIDE_LOG = 9,
    REGISTERS_PER_PAGE = 2,
    USER_INDEX_MASK = (1 << 24) - 1,
    /* Scattering to the CQE is the device's choice, and the engine never makes it. */
    HARMLESS_QP_FLAGS = MLX5_QP_FLAG_SCATTER_CQE | MLX5_QP_FLAG_ALLOW_SCATTER_CQE
};

static int open_context(struct vb_call *call)
{
    const struct mlx5_ib_alloc_ucontext_req_v2 *request = call->provider_request;
    struct mlx5_ib_alloc_ucontext_resp *response = call->provider_response;

    /* The provider tries for DEVX first, and then does without. */
    if (request->flags || request->comp_mask)
        return EOPNOTSUPP;
    *response = (struct mlx5_ib_alloc_ucontext_resp){
        .qp_tab_size = 1 << VB_ADAPTER_QP_LOG,
        .bf_reg_size = 2 * VB_MLX5_SQ_DOORBELL_STRIDE,
        .tot_bfregs = REGISTERS_PER_PAGE,
        .cache_line_size = VB_MLX5_CQE_BYTES,
        .max_sq_desc_sz = MAX_SEND_WQE_BYTES,
        .max_rq_desc_sz = MAX_RECEIVE_WQE_BYTES,
        .max_send_wqebb = MAX_RING_ENTRIES,
        .max_recv_wr = MAX_RING_ENTRIES,
        .max_srq_recv_wr = MAX_RING_ENTRIES,
        .num_ports = 1,
        /* Or the provider would look for a peer's MAC address on the host's own network. */
        .cmds_supp_uhw = MLX5_USER_CMDS_SUPP_UHW_CREATE_AH,
        .response_length = sizeof *response,
        .cqe_version = request->max_cqe_version > 0,
    };
    return 0;
}

static void answer_pd(struct vb_call *call, uint32_t number)
{
    ((struct mlx5_ib_alloc_pd_resp *)call->provider_response)->pdn = number;
}

static int describe_cq(struct vb_call *call, struct vb_object *cq, uint32_t entries,
                       struct vb_create_cq_command *rings)
{
    const struct mlx5_ib_create_cq *request = call->provider_request;

    if (request->cqe_size != VB_MLX5_CQE_BYTES || request->cqe_comp_en || request->flags)
        return EOPNOTSUPP;
    if (vb_size_cq(VB_FORMAT_MLX5, entries, &rings->slots) != 0)
        return EINVAL;

    int error = vb_map_cq_ring(call, cq, request->buf_addr, rings->slots, VB_MLX5_CQE_BYTES,
                               VB_MLX5_CQE_BYTES - 1, &rings->ring_address);

    return error ? error
                 : vb_map_ring(call, cq, request->db_addr, VB_MLX5_CQ_RECORD_BYTES,
                               &rings->record_address);
}

static uint32_t answer_cq(struct vb_call *call, const struct vb_cq *cq)
{
    ((struct mlx5_ib_create_cq_resp *)call->provider_response)->cqn = cq->number;
    return cq->slots - 1;
}

/* The buffer is the RQ and then the SQ. */
static int describe_qp(struct vb_call *call, struct vb_qp_object *qp, struct vb_qp_caps *caps,
                       struct vb_create_qp_command *rings)
{
    const struct mlx5_ib_create_qp *request = call->provider_request;

    if (request->flags & ~HARMLESS_QP_FLAGS)
        return EOPNOTSUPP;
    if (request->rq_wqe_shift > MAX_STRIDE_LOG || request->uidx > USER_INDEX_MASK ||
        caps->send_wrs > MAX_RING_ENTRIES)
        return EINVAL;

    uint64_t rq_bytes = (uint64_t)request->rq_wqe_count << request->rq_wqe_shift;
    uint64_t sq_bytes = (uint64_t)request->sq_wqe_count * VB_MLX5_BLOCK_BYTES;

    qp->receive_record = rq_bytes > 0 ? request->db_addr : 0;
    rings->user_tag = request->uidx;
    rings->sq_log = vb_ring_log(sq_bytes);
    rings->rq_log = vb_ring_log(rq_bytes);
    rings->rq_stride_log = request->rq_wqe_shift;

    int error = vb_map_ring(call, &qp->object, request->buf_addr, rq_bytes, &rings->rq_address);

    if (error == 0)
        error = vb_map_ring(call, &qp->object, request->buf_addr + rq_bytes, sq_bytes,
                            &rings->sq_address);
    return error ? error
                 : vb_map_ring(call, &qp->object, request->db_addr, VB_MLX5_QP_RECORD_BYTES,
                               &rings->record_address);
}

/* Register 0 is the one without BlueFlame. */
static void answer_qp(struct vb_call *call, const struct vb_qp *qp, const struct vb_qp_caps *caps)
{
    (void)qp;
    (void)caps;
    ((struct mlx5_ib_create_qp_resp *)call->provider_response)->bfreg_index = 0;
}

const struct vb_provider vb_mlx5_provider = {
    .format = VB_FORMAT_MLX5,
    .device_name = "mlx5_0",
    .pci_vendor = 0x15b3,
    .pci_device = 0x1017,
    .abi_version = MLX5_IB_UVERBS_ABI_VERSION,
    .max_requests = MAX_RING_ENTRIES,
    .max_sges = MAX_SGES,
    .max_cqes = MAX_CQ_SLOTS - 1,
    .can_reuse_qp = true,
    .open_context = open_context,
    .answer_pd = answer_pd,
    .describe_cq = describe_cq,
    .describe_qp = describe_qp,
    .answer_cq = answer_cq,
    .answer_qp = answer_qp,
};
