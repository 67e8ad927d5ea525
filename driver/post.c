/* Posting: the bookkeeping that all formats share. */
#include "driver/format.h"

static struct vb_posted_request *remember(struct vb_work_queue *queue, uint64_t id, uint32_t slot)
{
    struct vb_posted_request *request = vb_queue_request(queue, queue->posted++);

    *request =
        (struct vb_posted_request){.id = id, .end = queue->head, .first_slot = (uint16_t)slot};
    return request;
}

static int check_postable(const struct vb_qp *qp)
{
    if (!qp->page)
        return VB_ERROR_FOREIGN_RING;
    return qp->state == VB_QP_STATE_RESET ? VB_ERROR_STATE : 0;
}

static int stage_one(struct vb_qp *qp, const struct vb_send_wr *wr)
{
    uint64_t length;
    int result = vb_check_send(qp, wr, &length);

    if (result)
        return result;

    uint8_t *wqe = qp->format->posting->write_send(qp, wr, (uint32_t)length);

    if (!wqe)
        return VB_ERROR_QUEUE_FULL;
    qp->last_wqe = wqe;
    qp->unrung++;
    /* Padding never completes. Its slots are free again with those of the next request. */
    if (wr->opcode == VB_WR_NOP && !(wr->flags & VB_WR_SIGNALLED))
        return 0;

    struct vb_posted_request *request = remember(&qp->sq, wr->id, vb_last_wqe_slot(qp));

    request->length = (uint32_t)length;
    request->opcode = (uint8_t)wr->opcode;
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
        qp->format->posting->ring_send(qp);
    qp->unrung = 0;
}

int vb_post_send(struct vb_qp *qp, const struct vb_send_wr *chain,
                 const struct vb_send_wr **refused)
{
    uint32_t head_before = qp->sq.head;

    if (qp->state < VB_QP_STATE_RTS) {
        if (refused)
            *refused = chain;
        return VB_ERROR_STATE;
    }

    int result = vb_stage_send(qp, chain, refused);

    if (qp->sq.head != head_before)
        vb_ring_send(qp);
    return result;
}

uint8_t *vb_last_wqe(const struct vb_qp *qp)
{
    return qp->last_wqe;
}

void vb_replace_last_opcode(struct vb_qp *qp, uint8_t opcode)
{
    struct vb_slot_field field = qp->format->posting->wqe_opcode;
    uint8_t *byte = qp->last_wqe + field.offset;

    *byte = (*byte & ~field.mask) | (opcode & field.mask);
}

static int post_one_receive(struct vb_qp *qp, const struct vb_receive_wr *wr)
{
    uint64_t length;

    if (qp->srq)
        return VB_ERROR_ON_SRQ;
    if (vb_outstanding(&qp->rq) >= qp->shape.granted.receive_wrs)
        return VB_ERROR_QUEUE_FULL;

    int result = vb_measure_list(wr->sges, wr->sge_count, qp->shape.granted.receive_sges, &length);

    if (result)
        return result;
    qp->format->posting->write_receive(qp, wr);

    uint32_t slot = qp->rq.head++ % qp->rq.shape.slots;

    remember(&qp->rq, wr->id, slot);
    return 0;
}

static void announce_receives(struct vb_qp *qp, bool was_empty)
{
    /* A flush CQE that software expands stays until its queue is empty, and covers these too. */
    bool covered = qp->format->polling->continue_flush && !was_empty;

    if (qp->format->posting->publish_receives)
        qp->format->posting->publish_receives(qp);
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
