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

/* CQE version 1. In version 0 the provider finds a QP or an SRQ by its number. */
static bool has_user_indices(const struct vb_context *context)
{
    return !context->takes_other_way;
}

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
        .cqe_version = has_user_indices(call->context),
    };
    return 0;
}

static void answer_pd(struct vb_call *call, uint32_t number)
{
    ((struct mlx5_ib_alloc_pd_resp *)call->provider_response)->pdn = number;
}

static void answer_address(struct vb_call *call, const struct vb_address *address)
{
    struct mlx5_ib_create_ah_resp *response = call->provider_response;

    response->response_length = offsetof(struct mlx5_ib_create_ah_resp, reserved);
    for (unsigned at = 0; at < sizeof response->dmac; at++)
        response->dmac[at] = address->mac >> 8 * (sizeof response->dmac - 1 - at);
}

static int map_cq_ring(struct vb_call *call, struct vb_object *cq, uint64_t address,
                       uint32_t entries, struct vb_create_cq_command *ring)
{
    if (vb_size_cq(VB_FORMAT_MLX5, &(struct vb_cq_config){.entries = entries}, &ring->slots) != 0)
        return EINVAL;
    return vb_map_cq_ring(call, cq, address, ring);
}

static int describe_cq(struct vb_call *call, struct vb_object *cq, uint32_t entries,
                       struct vb_create_cq_command *rings)
{
    const struct mlx5_ib_create_cq *request = call->provider_request;

    if (request->cqe_size != VB_MLX5_CQE_BYTES || request->cqe_comp_en || request->flags)
        return EOPNOTSUPP;

    int error = map_cq_ring(call, cq, request->buf_addr, entries, rings);

    return error ? error
                 : vb_map_ring(call, cq, request->db_addr, VB_MLX5_CQ_RECORD_BYTES,
                               &rings->record_address);
}

static int describe_new_cq_ring(struct vb_call *call, struct vb_object *cq, uint32_t entries,
                                struct vb_create_cq_command *ring)
{
    const struct mlx5_ib_resize_cq *request = call->provider_request;

    return map_cq_ring(call, cq, request->buf_addr, entries, ring);
}

static void answer_cq(struct vb_call *call, const struct vb_cq *cq)
{
    ((struct mlx5_ib_create_cq_resp *)call->provider_response)->cqn = cq->number;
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

    caps->receive_wrs = request->rq_wqe_count;
    caps->receive_sges = rq_bytes > 0 ? (1U << request->rq_wqe_shift) / VB_MELLANOX_DATA_BYTES : 0;
    qp->receive_record = rq_bytes > 0 ? request->db_addr : 0;
    rings->user_tag = has_user_indices(call->context) ? request->uidx : rings->srq;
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
static void answer_qp(struct vb_call *call, const struct vb_qp_object *qp)
{
    ((struct mlx5_ib_create_qp_resp *)call->provider_response)->bfreg_index = qp->pushes;
}

/* The provider asks for one request less than the ring has WQEs, and each starts with a link. */
static int describe_srq(struct vb_call *call, struct vb_srq_object *srq,
                        struct vb_create_qp_command *ring)
{
    const struct mlx5_ib_create_srq *request = call->provider_request;
    struct vb_srq_shape shape;

    if (request->flags)
        return EOPNOTSUPP;
    if (srq->requests >= MAX_RING_ENTRIES ||
        vb_size_srq(VB_FORMAT_MLX5, &(struct vb_srq_config){.wrs = 1, .sges = srq->sges}, &shape))
        return EINVAL;

    uint64_t bytes = (uint64_t)(srq->requests + 1) << shape.ring.stride_log;
    int error = vb_map_ring(call, &srq->object, request->buf_addr, bytes, &ring->rq_address);

    ring->rq_log = vb_ring_log(bytes);
    ring->rq_stride_log = shape.ring.stride_log;
    return error ? error
                 : vb_map_ring(call, &srq->object, request->db_addr, VB_MLX5_QP_RECORD_BYTES,
                               &ring->record_address);
}

static void answer_srq(struct vb_call *call, const struct vb_srq *srq)
{
    ((struct mlx5_ib_create_srq_resp *)call->provider_response)->srqn = srq->number;
}

const struct vb_provider vb_mlx5_provider = {
    .format = VB_FORMAT_MLX5,
    .device_name = "mlx5_0",
    .pci_vendor = 0x15b3,
    .pci_device = 0x1017,
    .abi_version = MLX5_IB_UVERBS_ABI_VERSION,
    .max_requests = MAX_RING_ENTRIES,
    .max_sges = MAX_SGES,
    .max_srq_sges = MAX_SGES - 1,
    .max_cqes = MAX_CQ_SLOTS - 1,
    .cqe_bytes = VB_MLX5_CQE_BYTES,
    .spare_cq_slots = 1,
    .has_type_2_windows = true,
    .can_reuse_qp = true,
    .open_context = open_context,
    .answer_pd = answer_pd,
    .describe_cq = describe_cq,
    .answer_address = answer_address,
    .describe_new_cq_ring = describe_new_cq_ring,
    .describe_srq = describe_srq,
    .answer_srq = answer_srq,
    .describe_qp = describe_qp,
    .answer_cq = answer_cq,
    .answer_qp = answer_qp,
};
