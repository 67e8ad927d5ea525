/* rdma-core's mlx4 provider, on a ConnectX-3 with an InfiniBand port and an Ethernet port. */
#include "verbs/provider.h"

#include <rdma/mlx4-abi.h>
#include <string.h>

enum {
    MAX_RING_LOG = 15,
    MAX_SPARE_WQES = VB_MLX4_HEADROOM_BYTES / VB_MLX4_CHUNK_BYTES + 1,
    MAX_STRIDE_LOG = 10,
    MAX_SGES = 32,
    MAX_CQ_SLOTS = 1 << 22
};

/* BlueFlame and CQEs of 64 bytes. */
static bool has_options(const struct vb_context *context)
{
    return !context->takes_other_way;
}

static int open_context(struct vb_call *call)
{
    struct mlx4_ib_alloc_ucontext_resp *response = call->provider_response;

    *response = (struct mlx4_ib_alloc_ucontext_resp){.qp_tab_size = 1 << VB_ADAPTER_QP_LOG,
                                                     .cqe_size = VB_MLX4_CQE_BYTES};
    if (has_options(call->context)) {
        response->dev_caps = MLX4_USER_DEV_CAP_LARGE_CQE;
        response->cqe_size = VB_WIDE_CQ_SLOT_BYTES;
        response->bf_reg_size = 2 * VB_MLX4_BLUEFLAME_BYTES;
        response->bf_regs_per_page = 1;
    }
    return 0;
}

static void answer_pd(struct vb_call *call, uint32_t number)
{
    ((struct mlx4_ib_alloc_pd_resp *)call->provider_response)->pdn = number;
}

/*
 * The provider leaves a new ring zeroed, which on an even lap reads as full. `first` counts the
 * CQEs before the first that the ring will hold.
 */
static int preset_owners(const struct vb_call *call, uint64_t address, uint32_t slots,
                         size_t slot_bytes, uint32_t first)
{
    static uint8_t chunk[1 << 16];
    const uint32_t slots_per_chunk = sizeof chunk / slot_bytes;

    for (uint32_t start = 0; start < slots; start += slots_per_chunk) {
        uint32_t count = slots - start < slots_per_chunk ? slots - start : slots_per_chunk;

        memset(chunk, 0, count * slot_bytes);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t first_use = first + (start + i - first) % slots;

            vb_mlx4_cqe_pack(&(struct vb_mlx4_cqe){.owner = !(first_use & slots)},
                             chunk + (i + 1) * slot_bytes - VB_MLX4_CQE_BYTES);
        }
        if (!vb_write_client(call->client, address + start * slot_bytes, chunk, count * slot_bytes))
            return EFAULT;
    }
    return 0;
}

static int map_cq_ring(struct vb_call *call, struct vb_object *cq, uint64_t address,
                       uint32_t entries, uint32_t first, struct vb_create_cq_command *ring)
{
    if (vb_size_cq(VB_FORMAT_MLX4, &(struct vb_cq_config){.entries = entries}, &ring->slots) != 0)
        return EINVAL;
    ring->wide_slots = has_options(call->context);

    int error = vb_map_cq_ring(call, cq, address, ring);

    return error ? error
                 : preset_owners(call, address, ring->slots, vb_cq_slot_bytes(cq, ring), first);
}

static int describe_cq(struct vb_call *call, struct vb_object *cq, uint32_t entries,
                       struct vb_create_cq_command *rings)
{
    const struct mlx4_ib_create_cq *request = call->provider_request;
    int error = map_cq_ring(call, cq, request->buf_addr, entries, 0, rings);

    ((struct vb_cq_object *)cq)->record = request->db_addr;
    return error ? error
                 : vb_map_ring(call, cq, request->db_addr, VB_MLX4_CQ_RECORD_BYTES,
                               &rings->record_address);
}

/* The provider moves each waiting CQE on by one, over the one that marks the resize. */
static int describe_new_cq_ring(struct vb_call *call, struct vb_object *cq, uint32_t entries,
                                struct vb_create_cq_command *ring)
{
    const struct mlx4_ib_resize_cq *request = call->provider_request;
    uint8_t record[VB_MLX4_CQ_RECORD_BYTES];

    if (!vb_read_client(call->client, ((struct vb_cq_object *)cq)->record, record, sizeof record))
        return EFAULT;
    return map_cq_ring(call, cq, request->buf_addr, entries,
                       vb_mlx4_cq_record_unpack(record).consumer + 1, ring);
}

static void answer_cq(struct vb_call *call, const struct vb_cq *cq)
{
    ((struct mlx4_ib_create_cq_resp *)call->provider_response)->cqn = cq->number;
}

/* The provider says how it shaped the SQ, and takes the RQ's depth from the response. */
static int shape_rings(const struct mlx4_ib_create_qp *request, struct vb_qp_caps *caps,
                       const struct vb_create_qp_command *rings, struct vb_qp_shape *shape)
{
    struct vb_qp_caps receives = {1, caps->receive_wrs, 1, caps->receive_sges, 0};

    if (request->log_sq_bb_count > MAX_RING_LOG || request->log_sq_stride > MAX_STRIDE_LOG ||
        vb_size_qp(VB_FORMAT_MLX4, rings->qp_type, &receives, shape) != 0)
        return EINVAL;
    shape->sq.slots = 1U << request->log_sq_bb_count;
    shape->sq.stride_log = request->log_sq_stride;
    if (rings->on_srq) {
        shape->rq = (struct vb_ring_shape){0};
    } else {
        caps->receive_wrs = shape->granted.receive_wrs;
        caps->receive_sges = shape->granted.receive_sges;
    }
    return 0;
}

/* In the buffer, the ring with the larger stride comes first, and the SQ on a tie. */
static int describe_qp(struct vb_call *call, struct vb_qp_object *qp, struct vb_qp_caps *caps,
                       struct vb_create_qp_command *rings)
{
    const struct mlx4_ib_create_qp *request = call->provider_request;
    struct vb_qp_shape shape;
    int error = request->inl_recv_sz ? EOPNOTSUPP : shape_rings(request, caps, rings, &shape);

    if (error)
        return error;

    bool rq_is_first = shape.rq.stride_log > shape.sq.stride_log;

    error = vb_map_work_queues(
        call, qp, &shape, request->buf_addr + (rq_is_first ? vb_ring_bytes(&shape.rq) : 0),
        request->buf_addr + (rq_is_first ? 0 : vb_ring_bytes(&shape.sq)), rings);
    return error ? error
                 : vb_map_receive_record(call, qp, request->db_addr, VB_MELLANOX_COUNTER_BYTES,
                                         rings);
}

static int describe_srq(struct vb_call *call, struct vb_srq_object *srq,
                        struct vb_create_qp_command *ring)
{
    const struct mlx4_ib_create_srq *request = call->provider_request;
    struct vb_srq_shape shape;

    if (vb_size_srq_object(srq, &shape) != 0)
        return EINVAL;

    int error = vb_map_shared_ring(call, srq, &shape, request->buf_addr, ring);

    return error ? error
                 : vb_map_ring(call, &srq->object, request->db_addr, VB_MELLANOX_COUNTER_BYTES,
                               &ring->record_address);
}

static void answer_srq(struct vb_call *call, const struct vb_srq *srq)
{
    ((struct mlx4_ib_create_srq_resp *)call->provider_response)->srqn = srq->number;
}

const struct vb_provider vb_mlx4_provider = {
    .format = VB_FORMAT_MLX4,
    .device_name = "mlx4_0",
    .pci_vendor = 0x15b3,
    .pci_device = 0x1003,
    .abi_version = MLX4_IB_UVERBS_ABI_VERSION,
    .max_requests = (1 << MAX_RING_LOG) - MAX_SPARE_WQES,
    .max_sges = MAX_SGES,
    .max_srq_sges = MAX_SGES,
    .max_cqes = MAX_CQ_SLOTS - 1,
    .cqe_bytes = VB_MLX4_CQE_BYTES,
    .spare_cq_slots = 1,
    .second_page_start = VB_MLX4_BLUEFLAME,
    .has_type_2_windows = true,
    .has_lid = true,
    .has_second_port = true,
    .can_reuse_qp = true,
    .open_context = open_context,
    .answer_pd = answer_pd,
    .describe_cq = describe_cq,
    .describe_new_cq_ring = describe_new_cq_ring,
    .answer_cq = answer_cq,
    .describe_qp = describe_qp,
    .describe_srq = describe_srq,
    .answer_srq = answer_srq,
};
