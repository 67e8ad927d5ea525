#include "verbs/provider.h"

static const struct vb_provider *const PROVIDERS[] = {&vb_irdma_provider, &vb_mlx5_provider,
                                                      &vb_mlx4_provider,  &vb_tavor_provider,
                                                      &vb_arbel_provider, &vb_hns_provider};

const struct vb_provider *vb_find_provider(enum vb_format format)
{
    for (size_t i = 0; i < sizeof PROVIDERS / sizeof PROVIDERS[0]; i++)
        if (PROVIDERS[i]->format == format)
            return PROVIDERS[i];
    return NULL;
}

int vb_map_ring(struct vb_call *call, struct vb_object *object, uint64_t address, uint64_t length,
                uint64_t *bus)
{
    struct vb_window window = {.kind = VB_WINDOW_RING, .address = address, .length = length};

    window.phase = address % VB_AXI_PAGE_BYTES;
    return length == 0 ? 0 : vb_map_for_object(call, object, window, bus);
}

int vb_map_cq_ring(struct vb_call *call, struct vb_object *object, uint64_t address,
                   struct vb_create_cq_command *ring)
{
    const struct vb_provider *provider = call->context->kernel->provider;
    uint32_t slot_bytes = vb_cq_slot_bytes(object, ring);
    struct vb_window window = {
        .kind = VB_WINDOW_CQ_RING,
        .address = address,
        .length = (uint64_t)ring->slots * slot_bytes,
        .phase = address % VB_AXI_PAGE_BYTES,
        .slot_bytes = slot_bytes,
        .ownership_offset = provider->cqe_starts_with_ownership ? 0 : slot_bytes - 1,
    };

    return ring->slots == 0 ? EINVAL : vb_map_for_object(call, object, window, &ring->ring_address);
}

int vb_map_work_queues(struct vb_call *call, struct vb_qp_object *qp,
                       const struct vb_qp_shape *shape, uint64_t sq, uint64_t rq,
                       struct vb_create_qp_command *rings)
{
    uint64_t sq_bytes = vb_ring_bytes(&shape->sq) + vb_ring_bytes(&shape->extension);
    int error = vb_map_ring(call, &qp->object, sq, sq_bytes, &rings->sq_address);

    vb_describe_qp_shape(rings->format, shape, rings);
    return error
               ? error
               : vb_map_ring(call, &qp->object, rq, vb_ring_bytes(&shape->rq), &rings->rq_address);
}

int vb_map_shared_ring(struct vb_call *call, struct vb_srq_object *srq,
                       const struct vb_srq_shape *shape, uint64_t address,
                       struct vb_create_qp_command *ring)
{
    srq->requests = shape->granted_wrs;
    vb_describe_srq_shape(ring->format, shape, ring);
    return vb_map_ring(call, &srq->object, address, vb_ring_bytes(&shape->ring), &ring->rq_address);
}

int vb_map_receive_record(struct vb_call *call, struct vb_qp_object *qp, uint64_t address,
                          uint32_t length, struct vb_create_qp_command *rings)
{
    if (rings->rq_log == 0 || length == 0)
        return 0;
    qp->receive_record = address;
    return vb_map_ring(call, &qp->object, address, length, &rings->record_address);
}

int vb_size_srq_object(const struct vb_srq_object *srq, struct vb_srq_shape *shape)
{
    struct vb_srq_config asked = {.wrs = srq->requests, .sges = srq->sges};

    return vb_size_srq(srq->object.context->kernel->provider->format, &asked, shape);
}

uint32_t vb_cq_slot_bytes(const struct vb_object *cq, const struct vb_create_cq_command *ring)
{
    return ring->wide_slots ? VB_WIDE_CQ_SLOT_BYTES : cq->context->kernel->provider->cqe_bytes;
}

uint8_t vb_ring_log(uint64_t bytes)
{
    if (bytes == 0)
        return 0;
    if (bytes == 1 || (bytes & (bytes - 1)) || bytes >> VB_REFUSED_RING_LOG)
        return VB_REFUSED_RING_LOG;
    return __builtin_ctzll(bytes);
}
