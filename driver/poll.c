/* Taking CQEs out of a ring: polling, and purging those of one QP. */
#include "driver/format.h"

static void consume_slots(struct vb_cq *cq, uint32_t slots)
{
    cq->next_slot += slots;
    if (cq->next_slot >= cq->slots) {
        cq->next_slot -= cq->slots;
        cq->lap++;
    }
    vb_dma_barrier(cq->device);
    cq->format->publish_consumer(cq);
}

static struct vb_qp *find_qp(const struct vb_cq *cq, const struct vb_parsed_cqe *cqe)
{
    struct vb_qp *qp = vb_find_object(&cq->device->qps, cqe->wc.qp_number);

    if (!qp || !qp->page || qp->user_tag != cqe->user_tag)
        return NULL;
    return (cqe->wc.is_send ? qp->send_cq : qp->receive_cq) == cq ? qp : NULL;
}

/* How many requests the CQE retires, unsignalled ones included; 0 if it names none. */
static uint32_t requests_retired(const struct vb_work_queue *queue, const struct vb_parsed_cqe *cqe)
{
    uint32_t outstanding = vb_outstanding(queue);
    uint32_t slot = cqe->wqe_index;

    if (cqe->index_unit)
        slot = slot * cqe->index_unit >> queue->shape.stride_log;
    for (uint32_t i = 0; i < outstanding; i++) {
        uint32_t first_slot = vb_queue_request(queue, queue->completed + i)->first_slot;

        if (cqe->covers_queue || first_slot == slot % queue->shape.slots)
            return i + 1;
    }
    return 0;
}

static void retire(struct vb_work_queue *queue, uint32_t requests, const struct vb_parsed_cqe *cqe,
                   struct vb_wc *wc)
{
    const struct vb_posted_request *last = vb_queue_request(queue, queue->completed + requests - 1);

    *wc = cqe->wc;
    wc->id = last->id;
    if (cqe->length_as_posted)
        wc->length = last->length;
    while (requests-- > 0)
        queue->tail += vb_queue_request(queue, queue->completed++)->slots;
}

/* Returns how many completions the CQE gave this time, 0 or 1, or an error. */
static int complete(struct vb_cq *cq, const struct vb_parsed_cqe *cqe, struct vb_wc *wc)
{
    struct vb_qp *qp = find_qp(cq, cqe);

    if (!qp)
        return VB_ERROR_CQE_QP;
    if (cqe->unknown_opcode)
        return VB_ERROR_CQE_OPCODE;

    struct vb_work_queue *queue = cqe->wc.is_send ? &qp->sq : &qp->rq;
    uint32_t requests = requests_retired(queue, cqe);

    /* A flush CQE may be stale: an earlier one has already covered its requests. */
    if (requests == 0 && !cqe->covers_queue)
        return VB_ERROR_CQE_INDEX;
    if (requests > 0) {
        retire(queue, requests, cqe, wc);
        qp->flush_resumes = 0;
    }
    if (cqe->covers_queue)
        cq->format->continue_flush(cq, queue);
    if (!cqe->covers_queue || vb_outstanding(queue) == 0)
        consume_slots(cq, cqe->slots);
    if (cqe->wc.status != VB_WC_SUCCESS)
        vb_note_qp_error(qp);
    return requests > 0;
}

int vb_poll_cq(struct vb_cq *cq, struct vb_wc *completions, unsigned limit)
{
    struct vb_parsed_cqe cqe;
    int count = 0;

    if (!cq->page)
        return VB_ERROR_FOREIGN_RING;
    while ((unsigned)count < limit && cq->format->read_cqe(cq, 0, &cqe)) {
        int result = complete(cq, &cqe, &completions[count]);

        if (result < 0)
            return count > 0 ? count : result;
        count += result;
    }
    return count;
}

/* Ownership belongs to the slot and its lap, so it stays behind. */
static void move_slot(struct vb_cq *cq, uint32_t to, uint32_t from)
{
    struct vb_slot_field ownership = cq->format->cqe_ownership;
    uint8_t *slot = vb_cq_slot(cq, to);
    uint8_t owner = slot[ownership.offset] & ownership.mask;

    if (to == from)
        return;
    memcpy(slot, vb_cq_slot(cq, from), cq->format->cqe_bytes);
    slot[ownership.offset] = (slot[ownership.offset] & ~ownership.mask) | owner;
}

/*
 * CQEs of several slots can only be told apart going forwards, so one pass packs the survivors at
 * the consumer's end. A second moves them up to the producer's, which frees the slots between.
 */
void vb_purge_cq(struct vb_cq *cq, uint32_t qp_number)
{
    struct vb_parsed_cqe cqe;
    uint32_t seen = 0;
    uint32_t kept = 0;

    for (; seen < cq->slots - 1 && cq->format->read_cqe(cq, seen, &cqe); seen += cqe.slots) {
        if (cqe.wc.qp_number == qp_number)
            continue;
        for (uint32_t i = 0; i < cqe.slots; i++)
            move_slot(cq, kept++, seen + i);
    }

    uint32_t freed = seen - kept;

    if (freed == 0)
        return;
    while (kept-- > 0)
        move_slot(cq, kept + freed, kept);
    consume_slots(cq, freed);
}
