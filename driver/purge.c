/* Removing the CQEs of one QP from a CQ. */
#include "driver/format.h"

static void move_slot(const struct vb_cq *cq, struct vb_cq_ring *ring, uint32_t to, uint32_t from)
{
    if (to == from)
        return;
    memcpy(vb_cq_slot(ring, to), vb_cq_slot(ring, from), ring->slot_bytes);
    if (cq->format->polling->mark_written)
        cq->format->polling->mark_written(ring, to);
}

/* A CQE that the driver cannot read stays: it may be the mark of a resize, or a fault to report. */
static bool discard(struct vb_qp *qp, const struct vb_parsed_cqe *cqe)
{
    uint64_t id;

    if (cqe->wc.qp_number != qp->number || cqe->unknown_opcode)
        return false;
    if (qp->srq && !cqe->wc.is_send)
        vb_take_back_receive(qp->srq, vb_slot_named(cqe, &qp->srq->queue), &id);
    return true;
}

/*
 * CQEs of several slots can only be told apart going forwards, so one pass packs the survivors at
 * the consumer's end. A second moves them up to the producer's, which frees the slots between.
 */
static void purge_ring(struct vb_cq *cq, struct vb_cq_ring *ring, struct vb_qp *qp)
{
    const struct vb_polling_format *polling = cq->format->polling;
    struct vb_parsed_cqe cqe;
    uint32_t seen = 0;
    uint32_t kept = 0;

    for (; seen < ring->slots && polling->read_cqe(cq, ring, seen, &cqe); seen += cqe.slots) {
        if (discard(qp, &cqe))
            continue;
        for (uint32_t i = 0; i < cqe.slots; i++)
            move_slot(cq, ring, kept++, seen + i);
    }

    uint32_t freed = seen - kept;

    if (freed == 0)
        return;
    while (kept-- > 0)
        move_slot(cq, ring, kept + freed, kept);
    vb_consume_slots(cq, ring, freed);
}

void vb_purge_cq(struct vb_cq *cq, struct vb_qp *qp)
{
    const struct vb_polling_format *polling = cq->format->polling;

    for (struct vb_old_cq_ring *old = cq->old_rings; old; old = old->next)
        purge_ring(cq, &old->ring, qp);
    purge_ring(cq, &cq->ring, qp);
    vb_publish_consumed(cq, polling->publish_purge ? polling->publish_purge
                                                   : polling->publish_consumer);
}
