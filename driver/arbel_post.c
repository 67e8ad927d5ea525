/* arbel's work queues: tavor's WQEs, counted by doorbells and records. */
#include "driver/mthca.h"

enum { SENDS_PER_DOORBELL = 255 };

static void store_send_count(const struct vb_qp *qp, uint32_t count)
{
    struct vb_arbel_record record = {
        .count = (uint16_t)count, .number = qp->number, .kind = VB_ARBEL_RECORD_KIND_SQ};

    vb_arbel_store_record(qp->device, &qp->record, VB_ARBEL_SECOND_RECORD, record);
}

static void publish_receives(struct vb_qp *qp)
{
    struct vb_arbel_record record = {
        .count = (uint16_t)qp->rq.posted, .number = qp->number, .kind = VB_ARBEL_RECORD_KIND_RQ};

    vb_arbel_store_record(qp->device, &qp->record, VB_ARBEL_ENGINE_RECORD, record);
}

static void link_in_order(const struct vb_work_queue *queue, uint32_t size)
{
    for (uint32_t slot = 0; slot < queue->shape.slots; slot++) {
        struct vb_mthca_next link = {.next_address = vb_mthca_address(queue, slot + 1),
                                     .next_size = (uint8_t)size};

        vb_mthca_next_pack(&link, vb_queue_slot(queue, slot));
    }
}

static void prepare_qp(struct vb_qp *qp)
{
    link_in_order(&qp->sq, 0);
    link_in_order(&qp->rq, 1 + qp->shape.granted.receive_sges);
    vb_mellanox_end_lists(&qp->rq);
    store_send_count(qp, 0);
    publish_receives(qp);
}

/* Sends */

static uint8_t *write_send(struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t length)
{
    struct vb_work_queue *sq = &qp->sq;

    if (vb_outstanding(sq) == sq->shape.slots)
        return NULL;

    struct vb_mthca_next link = vb_mthca_write_send(qp, wr, length);

    vb_mthca_store_link(qp->device, vb_mthca_slot_before(sq, sq->head), &link);
    return vb_queue_slot(sq, sq->head++);
}

static void ring_for(const struct vb_qp *qp, uint32_t first, uint32_t count)
{
    struct vb_mthca_next link = vb_mthca_next_unpack(vb_mthca_slot_before(&qp->sq, first));
    struct vb_arbel_send_doorbell doorbell = {
        .count = (uint8_t)count,
        .index = (uint16_t)first,
        .op = link.next_op,
        .fence = link.next_fence,
        .qpn = qp->number,
        .size = link.next_size,
    };
    uint8_t bytes[VB_ARBEL_SEND_DOORBELL_BYTES];

    store_send_count(qp, first + count);
    vb_arbel_send_doorbell_pack(&doorbell, bytes);
    vb_ring_doorbell(qp->page, VB_MTHCA_SQ_DOORBELL, bytes, sizeof bytes);
}

static void ring_send(struct vb_qp *qp)
{
    for (uint32_t left = qp->sq.unrung; left > 0;) {
        uint32_t count = vb_smaller(left, SENDS_PER_DOORBELL);

        ring_for(qp, qp->sq.head - left, count);
        left -= count;
    }
}

/* Receives */

static void write_receive(struct vb_qp *qp, const struct vb_receive_wr *wr)
{
    vb_mellanox_write_scatter(vb_queue_slot(&qp->rq, qp->rq.head) + VB_MTHCA_NEXT_BYTES,
                              qp->shape.granted.receive_sges, wr);
}

static void publish_shared(struct vb_srq *srq)
{
    struct vb_arbel_record record = {.count = (uint16_t)srq->queue.posted,
                                     .number = srq->number,
                                     .kind = VB_ARBEL_RECORD_KIND_SRQ};

    vb_arbel_store_record(srq->device, &srq->record, VB_ARBEL_ENGINE_RECORD, record);
}

static void prepare_srq(struct vb_srq *srq)
{
    vb_mthca_prepare_list(srq);
    publish_shared(srq);
}

const struct vb_posting_format vb_arbel_posting = {
    .record_bytes = VB_ARBEL_RECORDS_BYTES,
    .size_qp = vb_arbel_size_qp,
    .describe = vb_arbel_describe,
    .prepare_qp = prepare_qp,
    .op_of = vb_mthca_op_of,
    .check_send = vb_mthca_check_send,
    .write_send = write_send,
    .replace_op = vb_mthca_replace_op,
    .ring_send = ring_send,
    .write_receive = write_receive,
    .publish_receives = publish_receives,
    .size_srq = vb_arbel_size_srq,
    .prepare_srq = prepare_srq,
    .link_shared = vb_mthca_link_shared,
    .write_shared = vb_mthca_write_shared,
    .publish_shared = publish_shared,
};
