/*
 * rdma-core's mthca provider, on a Tavor or on an Arbel in its mem-free mode. It registers each
 * buffer as a region and names only the key, so the rings' shapes come from the sizing rules.
 */
#include "verbs/provider.h"

#include "verbs/protocol.h"

#include <rdma/mthca-abi.h>

enum {
    MAX_REQUESTS = 1 << 15,
    MAX_SGES = 32,
    MAX_CQ_SLOTS = 1 << 17,
    /* Two records for each QP and each CQ. */
    RECORD_AREA_BYTES =
        2 * VB_ARBEL_RECORD_BYTES * ((1 << VB_ADAPTER_QP_LOG) + (1 << VB_ADAPTER_CQ_LOG))
};

static enum vb_format format_of(const struct vb_call *call)
{
    return call->context->kernel->provider->format;
}

/* The bytes of a doorbell record: Tavor has none. */
static uint32_t record_bytes(const struct vb_call *call)
{
    return format_of(call) == VB_FORMAT_ARBEL ? VB_ARBEL_RECORD_BYTES : 0;
}

static uint64_t record_at(uint64_t page, uint32_t index)
{
    return page + (uint64_t)index * VB_ARBEL_RECORD_BYTES % VB_HOST_PAGE_BYTES;
}

/* The start of the region with this key, or 0 unless it has exactly these bytes. */
static uint64_t find_buffer(const struct vb_object *queue, uint32_t key, uint64_t bytes)
{
    for (uint32_t back = 1; back <= queue->context->handle_count; back++) {
        const struct vb_mr_object *mr = vb_object_before(queue, &vb_mr_type, back);

        if (mr && mr->key.value == key)
            return mr->bytes == bytes ? mr->address : 0;
    }
    return 0;
}

static int open_context(struct vb_call *call)
{
    *(struct mthca_alloc_ucontext_resp *)call->provider_response =
        (struct mthca_alloc_ucontext_resp){.qp_tab_size = 1 << VB_ADAPTER_QP_LOG,
                                           .uarc_size = record_bytes(call) ? RECORD_AREA_BYTES : 0};
    return 0;
}

static void answer_pd(struct vb_call *call, uint32_t number)
{
    ((struct mthca_alloc_pd_resp *)call->provider_response)->pdn = number;
}

static int map_cq_ring(struct vb_call *call, struct vb_object *cq, uint32_t key, uint32_t entries,
                       struct vb_create_cq_command *ring)
{
    if (entries >= MAX_CQ_SLOTS ||
        vb_size_cq(format_of(call), &(struct vb_cq_config){.entries = entries}, &ring->slots) != 0)
        return EINVAL;

    uint64_t buffer = find_buffer(cq, key, (uint64_t)ring->slots * VB_MTHCA_CQE_BYTES);

    return buffer ? vb_map_cq_ring(call, cq, buffer, ring) : EINVAL;
}

static int describe_cq(struct vb_call *call, struct vb_object *cq, uint32_t entries,
                       struct vb_create_cq_command *rings)
{
    const struct mthca_create_cq *request = call->provider_request;
    int error = map_cq_ring(call, cq, request->lkey, entries, rings);

    return error ? error
                 : vb_map_ring(call, cq, record_at(request->set_db_page, request->set_db_index),
                               record_bytes(call), &rings->record_address);
}

static int describe_new_cq_ring(struct vb_call *call, struct vb_object *cq, uint32_t entries,
                                struct vb_create_cq_command *ring)
{
    const struct mthca_resize_cq *request = call->provider_request;

    return map_cq_ring(call, cq, request->lkey, entries, ring);
}

static void answer_cq(struct vb_call *call, const struct vb_cq *cq)
{
    ((struct mthca_create_cq_resp *)call->provider_response)->cqn = cq->number;
}

/* The buffer is the RQ and then the SQ. It has the RQ that was asked for even on an SRQ. */
static int describe_qp(struct vb_call *call, struct vb_qp_object *qp, struct vb_qp_caps *caps,
                       struct vb_create_qp_command *rings)
{
    const struct mthca_create_qp *request = call->provider_request;
    struct vb_qp_shape shape;

    if (caps->send_sges > MAX_SGES ||
        vb_size_qp(format_of(call), rings->qp_type, caps, &shape) != 0)
        return EINVAL;

    uint64_t buffer =
        find_buffer(&qp->object, request->lkey, shape.sq.origin + vb_ring_bytes(&shape.sq));

    if (!buffer)
        return EINVAL;
    *caps = shape.granted;
    if (rings->on_srq) {
        shape.rq = (struct vb_ring_shape){0};
        caps->receive_wrs = caps->receive_sges = 0;
    }

    int error = vb_map_work_queues(call, qp, &shape, buffer + shape.sq.origin, buffer, rings);

    return error ? error
                 : vb_map_receive_record(call, qp,
                                         record_at(request->rq_db_page, request->rq_db_index),
                                         record_bytes(call), rings);
}

static int describe_srq(struct vb_call *call, struct vb_srq_object *srq,
                        struct vb_create_qp_command *ring)
{
    const struct mthca_create_srq *request = call->provider_request;
    struct vb_srq_shape shape;

    if (vb_size_srq_object(srq, &shape) != 0)
        return EINVAL;

    uint64_t buffer = find_buffer(&srq->object, request->lkey, vb_ring_bytes(&shape.ring));
    int error = buffer ? vb_map_shared_ring(call, srq, &shape, buffer, ring) : EINVAL;

    return error ? error
                 : vb_map_ring(call, &srq->object, record_at(request->db_page, request->db_index),
                               record_bytes(call), &ring->record_address);
}

static void answer_srq(struct vb_call *call, const struct vb_srq *srq)
{
    ((struct mthca_create_srq_resp *)call->provider_response)->srqn = srq->number;
}

/* The provider goes by the PCI device number. */
#define MTHCA_PROVIDER(ring_format, device)                                                        \
    {                                                                                              \
        .format = (ring_format), .device_name = "mthca0", .pci_vendor = 0x15b3,                    \
        .pci_device = (device), .abi_version = MTHCA_UVERBS_ABI_VERSION,                           \
        .max_requests = MAX_REQUESTS, .max_sges = MAX_SGES, .max_srq_sges = MAX_SGES,              \
        .max_cqes = MAX_CQ_SLOTS - 1, .cqe_bytes = VB_MTHCA_CQE_BYTES, .spare_cq_slots = 1,        \
        .has_lid = true, .can_reuse_qp = true, .open_context = open_context,                       \
        .answer_pd = answer_pd, .describe_cq = describe_cq,                                        \
        .describe_new_cq_ring = describe_new_cq_ring, .answer_cq = answer_cq,                      \
        .describe_qp = describe_qp, .describe_srq = describe_srq, .answer_srq = answer_srq,        \
    }

const struct vb_provider vb_tavor_provider = MTHCA_PROVIDER(VB_FORMAT_TAVOR, 0x5a44);
const struct vb_provider vb_arbel_provider = MTHCA_PROVIDER(VB_FORMAT_ARBEL, 0x6282);
