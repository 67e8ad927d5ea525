/* What an SQ, an RQ and an SRQ have in common. */
#include "driver/internal.h"

bool vb_build_queue(struct vb_device *device, struct vb_work_queue *queue, struct vb_block wanted,
                    uint32_t requests, size_t state_bytes)
{
    queue->request_mask = (1U << vb_log_up(requests)) - 1;

    uint64_t states = queue->shape.slots > 0 ? queue->request_mask + 1 : 0;

    return vb_allocate_ring(device, &queue->ring, &queue->page_list, wanted,
                            vb_ring_bytes(queue->shape) + wanted.bytes) &&
           vb_allocate_block(device, &queue->requests, VB_BLOCK_DRIVER_STATE, wanted.object,
                             states * state_bytes);
}

void vb_release_queue(struct vb_device *device, struct vb_work_queue *queue)
{
    vb_release_block(device, &queue->ring);
    vb_release_block(device, &queue->page_list);
    vb_release_block(device, &queue->requests);
}

void vb_locate_rq(const struct vb_device *device, const struct vb_work_queue *rq,
                  struct vb_create_qp_command *create)
{
    create->rq_address = vb_ring_address(&rq->ring, &rq->page_list);
    create->rq_paged = rq->ring.paged;
    create->rq_first_beat = vb_ring_first_beat(device, &rq->ring);
}

/* A sum above the largest message is left for the engine to report, but each length must fit. */
int vb_measure_list(const struct vb_sge *sges, uint32_t count, uint32_t limit, uint64_t *length)
{
    if (count > limit)
        return VB_ERROR_SGES;
    *length = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (sges[i].length > VB_MAX_MESSAGE_BYTES)
            return VB_ERROR_RANGE;
        *length += sges[i].length;
    }
    return 0;
}
