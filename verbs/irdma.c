/* rdma-core's irdma provider, on an E810. It registers each ring before it creates the queue. */
#include "verbs/provider.h"

#include "verbs/protocol.h"

#include <rdma/irdma-abi.h>

enum {
    GENERATION = 2,
    MAX_FRAGMENTS = 13,
    MAX_INLINE_BYTES = 101,
    MAX_QUANTA = 1 << 15,
    SQ_RESERVED_QUANTA = 258,
    MIN_CQ_SLOTS = 4,
    MAX_CQ_SLOTS = 1 << 20,
    /* A write and a send may carry an immediate, and the QP is RoCE. */
    QP_CAPS = 1 | 2 | 4,
    QP_CAP_PUSH = 8,
    FEATURE_CQ_RESIZE = 2
};

static int open_context(struct vb_call *call)
{
    const struct irdma_alloc_ucontext_req *request = call->provider_request;
    struct irdma_alloc_ucontext_resp *response = call->provider_response;

    if (request->userspace_ver != IRDMA_ABI_VER)
        return EINVAL;
    *response = (struct irdma_alloc_ucontext_resp){
        .kernel_ver = IRDMA_ABI_VER,
        .feature_flags = FEATURE_CQ_RESIZE,
        .max_hw_wq_frags = MAX_FRAGMENTS,
        .max_hw_read_sges = MAX_FRAGMENTS,
        .max_hw_inline = MAX_INLINE_BYTES,
        .max_hw_rq_quanta = MAX_QUANTA,
        .max_hw_wq_quanta = MAX_QUANTA,
        .min_hw_cq_size = MIN_CQ_SLOTS,
        .max_hw_cq_size = MAX_CQ_SLOTS - 1,
        .max_hw_sq_chunk = VB_IRDMA_CHUNK_QUANTA,
        .hw_rev = GENERATION,
    };
    return 0;
}

static void answer_pd(struct vb_call *call, uint32_t number)
{
    ((struct irdma_alloc_pd_resp *)call->provider_response)->pd_id = number;
}

static void answer_address(struct vb_call *call, const struct vb_address *address)
{
    ((struct irdma_create_ah_resp *)call->provider_response)->ah_id = address->number;
}

static bool is_ring_memory(const struct vb_call *call)
{
    const struct irdma_mem_reg_req *request = call->provider_request;

    return request->reg_type != IRDMA_MEMREG_TYPE_MEM;
}

static uint64_t registered_bytes(const struct vb_object *queue, uint64_t address)
{
    for (uint32_t back = 1; back <= queue->context->handle_count; back++) {
        const struct vb_mr_object *mr = vb_object_before(queue, &vb_ring_memory_type, back);

        if (mr && mr->address == address)
            return mr->bytes;
    }
    return 0;
}

/* The provider asks for slots, not for entries. */
static int map_cq_ring(struct vb_call *call, struct vb_object *cq, uint64_t address, uint32_t slots,
                       struct vb_create_cq_command *ring)
{
    if (slots > MAX_CQ_SLOTS ||
        registered_bytes(cq, address) < (uint64_t)slots * VB_IRDMA_CQE_BYTES)
        return EINVAL;
    ring->slots = slots;
    return vb_map_cq_ring(call, cq, address, ring);
}

static int describe_cq(struct vb_call *call, struct vb_object *cq, uint32_t slots,
                       struct vb_create_cq_command *rings)
{
    const struct irdma_create_cq_req *request = call->provider_request;
    int error = map_cq_ring(call, cq, request->user_cq_buf, slots, rings);

    return error ? error
                 : vb_map_ring(call, cq, request->user_shadow_area, VB_IRDMA_CQ_SHADOW_BYTES,
                               &rings->record_address);
}

static int describe_new_cq_ring(struct vb_call *call, struct vb_object *cq, uint32_t slots,
                                struct vb_create_cq_command *ring)
{
    const struct irdma_resize_cq_req *request = call->provider_request;

    return map_cq_ring(call, cq, request->user_cq_buffer, slots, ring);
}

static void answer_cq(struct vb_call *call, const struct vb_cq *cq)
{
    *(struct irdma_create_cq_resp *)call->provider_response =
        (struct irdma_create_cq_resp){.cq_id = cq->number, .cq_size = cq->ring.slots};
}

static uint64_t whole_pages(uint64_t bytes)
{
    return (bytes + VB_AXI_PAGE_BYTES - 1) / VB_AXI_PAGE_BYTES * VB_AXI_PAGE_BYTES;
}

/* The buffer is the SQ, the RQ and a shadow area. The depths are those of the whole rings. */
static int describe_qp(struct vb_call *call, struct vb_qp_object *qp, struct vb_qp_caps *caps,
                       struct vb_create_qp_command *rings)
{
    const struct irdma_create_qp_req *request = call->provider_request;
    struct vb_qp_caps shallow = {1, 1, caps->send_sges, caps->receive_sges, caps->inline_bytes};
    struct vb_qp_shape shape;

    if (vb_size_qp(VB_FORMAT_IRDMA, rings->qp_type, &shallow, &shape) != 0)
        return EINVAL;

    uint64_t buffer_bytes = registered_bytes(&qp->object, request->user_wqe_bufs);
    uint64_t rq_bytes = (uint64_t)caps->receive_wrs << shape.rq.stride_log;
    uint64_t sq_bytes = buffer_bytes - buffer_bytes % VB_AXI_PAGE_BYTES - whole_pages(rq_bytes);

    if (buffer_bytes <= whole_pages(rq_bytes))
        return EINVAL;
    rings->user_tag = request->user_compl_ctx;
    rings->sq_log = vb_ring_log(sq_bytes);
    rings->rq_log = vb_ring_log(rq_bytes);
    rings->rq_stride_log = shape.rq.stride_log;

    int error =
        vb_map_ring(call, &qp->object, request->user_wqe_bufs, sq_bytes, &rings->sq_address);

    return error ? error
                 : vb_map_ring(call, &qp->object, request->user_wqe_bufs + sq_bytes, rq_bytes,
                               &rings->rq_address);
}

static void answer_qp(struct vb_call *call, const struct vb_qp_object *qp)
{
    *(struct irdma_create_qp_resp *)call->provider_response = (struct irdma_create_qp_resp){
        .qp_id = qp->qp.number,
        .actual_sq_size = qp->given.max_send_wr,
        .actual_rq_size = qp->given.max_recv_wr,
        .qp_caps = QP_CAPS | (qp->pushes ? QP_CAP_PUSH : 0),
    };
}

static int finish_modify(struct vb_call *call, struct vb_qp_object *qp)
{
    const struct irdma_modify_qp_req *request = call->provider_request;

    /* The engine reads a pushed WQE from the ring, so the copy may go to ordinary memory. */
    *(struct irdma_modify_qp_resp *)call->provider_response = (struct irdma_modify_qp_resp){
        .push_wqe_mmap_key = VB_MAP_IGNORED_PAGE,
        .push_db_mmap_key = VB_MAP_SECOND_PAGE,
        .push_valid = qp->pushes && qp->qp.state == VB_QP_STATE_RTS,
    };
    /* After a post to a QP in error the provider asks for a flush. A send's doorbell has done that.
     */
    return request->rq_flush ? vb_errno_of(vb_flush_qp(&qp->qp, false, true)) : 0;
}

const struct vb_provider vb_irdma_provider = {
    .format = VB_FORMAT_IRDMA,
    .device_name = "irdma0",
    .pci_vendor = 0x8086,
    .pci_device = 0x1592,
    .hardware_version = GENERATION,
    .abi_version = IRDMA_ABI_VER,
    .max_requests = (MAX_QUANTA - SQ_RESERVED_QUANTA) / VB_IRDMA_CHUNK_QUANTA,
    .max_sges = MAX_FRAGMENTS,
    .max_cqes = MAX_CQ_SLOTS / 2 - 1,
    .cqe_bytes = VB_IRDMA_CQE_BYTES,
    .second_page_start = VB_IRDMA_PUSH_DOORBELL,
    .open_context = open_context,
    .answer_pd = answer_pd,
    .is_ring_memory = is_ring_memory,
    .describe_cq = describe_cq,
    .answer_address = answer_address,
    .describe_new_cq_ring = describe_new_cq_ring,
    .describe_qp = describe_qp,
    .answer_cq = answer_cq,
    .answer_qp = answer_qp,
    .finish_modify = finish_modify,
};
