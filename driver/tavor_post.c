/* tavor's work queues: each post is a chain of links, and its doorbell describes the first WQE. */
#include "driver/mthca.h"

enum { RECEIVE_OP = 1, RECEIVES_PER_DOORBELL = 256 };

/* A post that fills the ring erases the link to its first WQE, so the doorbell's copy is kept. */
static void note_if_first(struct vb_work_queue *queue, uint32_t slot,
                          const struct vb_mthca_next *link)
{
    if (queue->unrung > 0)
        return;
    queue->first_unrung = (struct vb_first_unrung){
        .slot = (uint16_t)(slot % queue->shape.slots),
        .op = link->next_op,
        .size = link->next_size,
        .fence = link->next_fence,
    };
}

/* Sends */

static uint8_t *write_send(struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t length)
{
    struct vb_work_queue *sq = &qp->sq;

    if (vb_outstanding(sq) == sq->shape.slots)
        return NULL;

    uint8_t *wqe = vb_queue_slot(sq, sq->head);

    vb_mthca_store_link(qp->device, wqe, &(struct vb_mthca_next){0});

    struct vb_mthca_next link = vb_mthca_write_send(qp, wr, length);

    link.next_opens_post = sq->unrung == 0;
    vb_mthca_store_link(qp->device, vb_mthca_slot_before(sq, sq->head), &link);
    note_if_first(sq, sq->head, &link);
    vb_advance_head(sq);
    return wqe;
}

static void ring_send(struct vb_qp *qp)
{
    const struct vb_first_unrung *first = &qp->sq.first_unrung;
    struct vb_tavor_send_doorbell doorbell = {
        .address = vb_mthca_address(&qp->sq, first->slot),
        .op = first->op,
        .fence = first->fence,
        .qpn = qp->number,
        .size = first->size,
    };
    uint8_t bytes[VB_TAVOR_SEND_DOORBELL_BYTES];

    vb_tavor_send_doorbell_pack(&doorbell, bytes);
    if (qp->sq.unrung > 0)
        vb_ring_doorbell(qp->page, VB_MTHCA_SQ_DOORBELL, bytes, sizeof bytes);
}

/* Receives */

/* The link to a slot of the RQ. Its size is 0 until that slot is posted. */
static struct vb_mthca_next link_to(const struct vb_work_queue *rq, uint32_t count)
{
    return (struct vb_mthca_next){.next_address = vb_mthca_address(rq, count),
                                  .next_op = RECEIVE_OP};
}

static void prepare_qp(struct vb_qp *qp)
{
    for (uint32_t slot = 0; slot < qp->rq.shape.slots; slot++) {
        struct vb_mthca_next link = link_to(&qp->rq, slot + 1);

        vb_mthca_next_pack(&link, vb_queue_slot(&qp->rq, slot));
    }
}

static void write_receive(struct vb_qp *qp, const struct vb_receive_wr *wr)
{
    struct vb_work_queue *rq = &qp->rq;
    uint8_t *wqe = vb_queue_slot(rq, rq->head);
    struct vb_mthca_next own = link_to(rq, rq->head + 1);
    struct vb_mthca_next link = link_to(rq, rq->head);
    uint8_t bytes[VB_MTHCA_NEXT_BYTES];

    own.next_opens_post = true;
    own.signalled = true;
    vb_mthca_next_pack(&own, bytes);
    vb_store_words(wqe, bytes, sizeof bytes);
    vb_mellanox_write_scatter(wqe + VB_MTHCA_NEXT_BYTES, 0, wr);

    link.next_opens_post = true;
    link.next_size = (uint8_t)(1 + wr->sge_count);
    vb_mthca_store_link(qp->device, vb_mthca_slot_before(rq, rq->head), &link);
    note_if_first(rq, rq->head, &link);
}

static void ring_receives(const struct vb_doorbell_page *page, uint32_t number,
                          const struct vb_work_queue *queue)
{
    struct vb_tavor_receive_doorbell doorbell = {
        .address = vb_mthca_address(queue, queue->first_unrung.slot),
        .size = queue->first_unrung.size,
        .number = number,
        .count = (uint8_t)queue->unrung,
    };
    uint8_t bytes[VB_TAVOR_RECEIVE_DOORBELL_BYTES];

    vb_tavor_receive_doorbell_pack(&doorbell, bytes);
    vb_ring_doorbell(page, VB_TAVOR_RECEIVE_DOORBELL, bytes, sizeof bytes);
}

static void publish_receives(struct vb_qp *qp)
{
    ring_receives(qp->page, qp->number, &qp->rq);
}

/* The WQE posted before may have completed, and be in the free list. Its address stays. */
static void write_shared(struct vb_srq *srq, uint32_t slot, const struct vb_receive_wr *wr)
{
    uint8_t *previous = vb_queue_slot(&srq->queue, srq->last_posted);
    struct vb_mthca_next link = vb_mthca_next_unpack(previous);

    vb_mthca_write_shared(srq, slot, wr);
    link.next_opens_post = true;
    vb_mthca_store_link(srq->device, previous, &link);
    note_if_first(&srq->queue, slot, &link);
}

static void publish_shared(struct vb_srq *srq)
{
    ring_receives(srq->page, srq->number, &srq->queue);
}

const struct vb_posting_format vb_tavor_posting = {
    .size_qp = vb_tavor_size_qp,
    .describe = vb_tavor_describe,
    .prepare_qp = prepare_qp,
    .op_of = vb_mthca_op_of,
    .check_send = vb_mthca_check_send,
    .write_send = write_send,
    .replace_op = vb_mthca_replace_op,
    .ring_send = ring_send,
    .write_receive = write_receive,
    .publish_receives = publish_receives,
    .receives_per_doorbell = RECEIVES_PER_DOORBELL,
    .size_srq = vb_tavor_size_srq,
    .prepare_srq = vb_mthca_prepare_list,
    .link_shared = vb_mthca_link_shared,
    .write_shared = write_shared,
    .publish_shared = publish_shared,
};
