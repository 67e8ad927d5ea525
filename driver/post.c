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
    if (vb_outstanding(&qp->sq) > qp->sq.request_mask)
        return VB_ERROR_QUEUE_FULL;

    uint8_t *wqe = qp->format->posting->write_send(qp, wr, (uint32_t)length);

    if (!wqe)
        return VB_ERROR_QUEUE_FULL;
    qp->last_wqe = wqe;
    qp->sq.unrung++;
    /* Padding never completes. Its slots are free again with those of the next request. */
    if (vb_is_padding(wr))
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
    qp->sq.unrung = 0;
}

int vb_post_send(struct vb_qp *qp, const struct vb_send_wr *chain,
                 const struct vb_send_wr **refused)
{
    uint32_t unrung_before = qp->sq.unrung;

    if (qp->state < VB_QP_STATE_RTS) {
        if (refused)
            *refused = chain;
        return VB_ERROR_STATE;
    }

    int result = vb_stage_send(qp, chain, refused);

    if (qp->sq.unrung != unrung_before)
        vb_ring_send(qp);
    return result;
}

uint32_t vb_slots_to_sq_end(const struct vb_qp *qp)
{
    uint32_t slots = qp->sq.shape.slots;

    return slots > 0 ? slots - qp->sq.head % slots : 0;
}

uint8_t *vb_last_wqe(const struct vb_qp *qp)
{
    return qp->last_wqe;
}

void vb_replace_last_opcode(struct vb_qp *qp, uint8_t opcode)
{
    qp->format->posting->replace_op(qp, opcode);
}

static void publish_receives(struct vb_qp *qp)
{
    if (qp->rq.unrung > 0 && qp->format->posting->publish_receives)
        qp->format->posting->publish_receives(qp);
    qp->rq.unrung = 0;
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

    uint32_t slot = qp->rq.head % qp->rq.shape.slots;

    vb_advance_head(&qp->rq);
    remember(&qp->rq, wr->id, slot);
    if (++qp->rq.unrung == qp->format->posting->receives_per_doorbell)
        publish_receives(qp);
    return 0;
}

static void announce_receives(struct vb_qp *qp, bool was_empty)
{
    /* Such a flush CQE stays until its queue is empty. */
    bool covered = qp->format->polling->flush_covers_later_posts && !was_empty;
    bool rings = qp->format->posting->receives_per_doorbell > 0;

    publish_receives(qp);
    if (qp->state == VB_QP_STATE_ERR && !covered && !rings)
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
