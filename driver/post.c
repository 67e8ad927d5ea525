/* Posting: the checks and the bookkeeping that all formats share. */
#include "driver/format.h"

/* A sum above the largest message is left for the engine to report, but each length must fit. */
static int measure(const struct vb_sge *sges, uint32_t count, uint32_t limit, uint64_t *length)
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

static void remember(struct vb_work_queue *queue, uint64_t id, uint64_t length, const uint8_t *wqe,
                     uint32_t slots)
{
    *vb_queue_request(queue, queue->posted++) = (struct vb_posted_request){
        .id = id,
        .length = (uint32_t)length,
        .first_slot = (uint16_t)((wqe - queue->ring.host) >> queue->shape.stride_log),
        .slots = (uint16_t)slots,
    };
}

static int check_postable(const struct vb_qp *qp)
{
    if (!qp->page)
        return VB_ERROR_FOREIGN_RING;
    return qp->state == VB_QP_STATE_RESET ? VB_ERROR_STATE : 0;
}

static int stage_one(struct vb_qp *qp, const struct vb_send_wr *wr)
{
    const struct vb_qp_caps *granted = &qp->shape.granted;
    uint32_t old_head = qp->sq.head;
    uint64_t length;
    int result = measure(wr->sges, wr->sge_count, granted->send_sges, &length);

    if (result)
        return result;
    if ((unsigned)wr->opcode > VB_WR_READ)
        return VB_ERROR_OPCODE;
    if ((wr->flags & VB_WR_INLINE) && (length > granted->inline_bytes || wr->opcode == VB_WR_READ))
        return VB_ERROR_INLINE;

    uint8_t *wqe = qp->format->write_send(qp, wr, (uint32_t)length);

    if (!wqe)
        return VB_ERROR_QUEUE_FULL;
    qp->last_wqe = wqe;
    remember(&qp->sq, wr->id, length, wqe, qp->sq.head - old_head);
    return 0;
}

int vb_stage_send(struct vb_qp *qp, const struct vb_send_wr *chain,
                  const struct vb_send_wr **refused)
{
    int result = check_postable(qp);

    while (chain && result == 0) {
        result = stage_one(qp, chain);
        if (result == 0)
            chain = chain->next;
    }
    if (refused)
        *refused = chain;
    return result;
}

void vb_ring_send(struct vb_qp *qp)
{
    if (qp->last_wqe)
        qp->format->ring_send(qp);
}

int vb_post_send(struct vb_qp *qp, const struct vb_send_wr *chain,
                 const struct vb_send_wr **refused)
{
    uint32_t posted_before = qp->sq.posted;

    if (qp->state != VB_QP_STATE_RTS && qp->state != VB_QP_STATE_ERR) {
        if (refused)
            *refused = chain;
        return VB_ERROR_STATE;
    }

    int result = vb_stage_send(qp, chain, refused);

    if (qp->sq.posted != posted_before)
        vb_ring_send(qp);
    return result;
}

uint8_t *vb_last_wqe(const struct vb_qp *qp)
{
    return qp->last_wqe;
}

void vb_replace_last_opcode(struct vb_qp *qp, uint8_t opcode)
{
    struct vb_slot_field field = qp->format->wqe_opcode;
    uint8_t *byte = qp->last_wqe + field.offset;

    *byte = (*byte & ~field.mask) | (opcode & field.mask);
}

static int post_one_receive(struct vb_qp *qp, const struct vb_receive_wr *wr)
{
    uint64_t length;

    if (vb_outstanding(&qp->rq) >= qp->shape.granted.receive_wrs)
        return VB_ERROR_QUEUE_FULL;

    int result = measure(wr->sges, wr->sge_count, qp->shape.granted.receive_sges, &length);

    if (result)
        return result;
    qp->format->write_receive(qp, wr);
    remember(&qp->rq, wr->id, length, vb_queue_slot(&qp->rq, qp->rq.head++), 1);
    return 0;
}

static void announce_receives(struct vb_qp *qp, bool was_empty)
{
    /* A flush CQE that software expands stays until its queue is empty, and covers these too. */
    bool covered = qp->format->continue_flush && !was_empty;

    if (qp->format->publish_receives)
        qp->format->publish_receives(qp);
    if (qp->state == VB_QP_STATE_ERR && !covered)
        vb_flush_receives(qp);
}

int vb_post_receive(struct vb_qp *qp, const struct vb_receive_wr *chain,
                    const struct vb_receive_wr **refused)
{
    uint32_t outstanding_before = vb_outstanding(&qp->rq);
    int result = check_postable(qp);

    while (chain && result == 0) {
        result = post_one_receive(qp, chain);
        if (result == 0)
            chain = chain->next;
    }
    if (vb_outstanding(&qp->rq) != outstanding_before)
        announce_receives(qp, outstanding_before == 0);
    if (refused)
        *refused = chain;
    return result;
}
