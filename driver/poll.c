/* Turning CQEs into completions. */
#include "driver/format.h"

void vb_consume_slots(struct vb_cq *cq, struct vb_cq_ring *ring, uint32_t slots)
{
    for (uint32_t i = 0; i < slots && cq->format->polling->mark_polled; i++)
        cq->format->polling->mark_polled(ring, i);
    ring->next_slot += slots;
    if (ring->next_slot >= ring->slots) {
        ring->next_slot -= ring->slots;
        ring->lap++;
    }
    if (ring == &cq->ring)
        cq->unpublished += slots;
}

void vb_publish_consumed(struct vb_cq *cq, void (*publish)(struct vb_cq *cq))
{
    if (cq->unpublished > 0)
        publish(cq);
    cq->unpublished = 0;
}

static struct vb_qp *find_qp(const struct vb_cq *cq, const struct vb_parsed_cqe *cqe)
{
    struct vb_qp *qp = vb_find_qp(cq->device, cqe->wc.qp_number);

    if (!qp || !qp->page || qp->user_tag != cqe->user_tag)
        return NULL;
    return (cqe->wc.is_send ? qp->send_cq : qp->receive_cq) == cq ? qp : NULL;
}

/* Keeps what the CQE means on a QP of this type. */
static struct vb_wc completion_for(const struct vb_qp *qp, const struct vb_parsed_cqe *cqe)
{
    struct vb_wc wc = cqe->wc;

    if (qp->type == VB_QP_TYPE_UD) {
        wc.has_invalidated_key = false;
        wc.invalidated_key = 0;
    } else {
        wc.has_grh = false;
        wc.pkey_index = 0;
        wc.source_qp = 0;
        wc.source_mac = 0;
    }
    return wc;
}

/* How many requests the CQE retires, unsignalled ones included; 0 if it names none. */
static uint32_t requests_retired(const struct vb_work_queue *queue, const struct vb_parsed_cqe *cqe)
{
    uint32_t outstanding = vb_outstanding(queue);
    uint32_t slot = vb_slot_named(cqe, queue);

    if (outstanding > 0 && cqe->index_unit == 0)
        slot %= queue->shape.slots;
    for (uint32_t i = 0; i < outstanding; i++) {
        uint32_t first_slot = vb_queue_request(queue, queue->completed + i)->first_slot;

        if (cqe->covers_queue || first_slot == slot)
            return i + 1;
    }
    return 0;
}

static bool is_key_work(enum vb_wc_opcode opcode)
{
    return opcode == VB_WC_BIND || opcode == VB_WC_FAST_REGISTER ||
           opcode == VB_WC_LOCAL_INVALIDATE;
}

/* These return how many completions the CQE gave this time, 0 or 1, or an error. */
static int retire(struct vb_work_queue *queue, const struct vb_parsed_cqe *cqe, struct vb_wc *wc)
{
    uint32_t requests = requests_retired(queue, cqe);

    /* A flush CQE may be stale: an earlier one has already covered its requests. */
    if (requests == 0)
        return cqe->covers_queue ? 0 : VB_ERROR_CQE_INDEX;

    const struct vb_posted_request *last = vb_queue_request(queue, queue->completed + requests - 1);

    if (cqe->is_key_work) {
        wc->opcode = vb_opcode_facts(last->opcode)->completes_as;
        if (!is_key_work(wc->opcode))
            return VB_ERROR_CQE_OPCODE;
    }
    if (cqe->length_as_posted)
        wc->length = last->length;
    wc->id = last->id;
    queue->completed += requests;
    queue->tail = last->end;
    return 1;
}

static int retire_shared(struct vb_srq *srq, const struct vb_parsed_cqe *cqe, struct vb_wc *wc)
{
    return vb_take_back_receive(srq, vb_slot_named(cqe, &srq->queue), &wc->id) ? 1
                                                                               : VB_ERROR_CQE_INDEX;
}

/*
 * A UC or UD QP outlives some errors of a receive, and may have left SQE since a send failed. Its
 * events tell what its CQEs do not.
 */
static bool shows_qp_error(const struct vb_qp *qp, const struct vb_parsed_cqe *cqe)
{
    if (cqe->wc.status == VB_WC_SUCCESS)
        return false;
    return qp->type == VB_QP_TYPE_RC || cqe->covers_queue ||
           (!cqe->wc.is_send && cqe->wc.status == VB_WC_FLUSHED);
}

static int complete(struct vb_cq *cq, struct vb_cq_ring *ring, const struct vb_parsed_cqe *cqe,
                    struct vb_wc *wc)
{
    struct vb_qp *qp = find_qp(cq, cqe);

    if (cqe->unknown_opcode)
        return VB_ERROR_CQE_OPCODE;
    if (!qp)
        return VB_ERROR_CQE_QP;

    struct vb_work_queue *queue = cqe->wc.is_send ? &qp->sq : &qp->rq;
    struct vb_wc found = completion_for(qp, cqe);
    bool is_shared = qp->srq && !cqe->wc.is_send;
    int count = is_shared ? retire_shared(qp->srq, cqe, &found) : retire(queue, cqe, &found);

    if (count < 0)
        return count;
    if (count > 0) {
        *wc = found;
        qp->flush_resumes = 0;
    }
    if (!cqe->expands || is_shared || !cq->format->polling->continue_flush(ring, queue))
        vb_consume_slots(cq, ring, cqe->slots);
    if (shows_qp_error(qp, cqe))
        vb_note_qp_error(qp);
    return count;
}

/* The ring that holds the next CQE, or NULL. The engine has finished with the old ones. */
static struct vb_cq_ring *read_next(struct vb_cq *cq, struct vb_parsed_cqe *cqe)
{
    const struct vb_polling_format *polling = cq->format->polling;

    for (; cq->old_rings; vb_drop_oldest_cq_ring(cq))
        if (polling->read_cqe(cq, &cq->old_rings->ring, 0, cqe))
            return &cq->old_rings->ring;
    return polling->read_cqe(cq, &cq->ring, 0, cqe) ? &cq->ring : NULL;
}

static int take_completions(struct vb_cq *cq, struct vb_wc *completions, unsigned limit)
{
    int count = 0;

    while ((unsigned)count < limit && !cq->resizing) {
        struct vb_parsed_cqe cqe;
        struct vb_cq_ring *ring = read_next(cq, &cqe);

        if (!ring)
            break;

        int result = complete(cq, ring, &cqe, &completions[count]);

        if (result < 0)
            return count > 0 ? count : result;
        count += result;
    }
    return count;
}

int vb_poll_cq(struct vb_cq *cq, struct vb_wc *completions, unsigned limit)
{
    if (!cq->page)
        return VB_ERROR_FOREIGN_RING;

    int result = take_completions(cq, completions, limit);

    vb_publish_consumed(cq, cq->format->polling->publish_consumer);
    return result;
}
