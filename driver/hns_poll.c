/* hns's completion queues. */
#include "driver/hns.h"

enum { OWNER_BIT = 0x80 };

/* No slot stays free. */
static int size_cq(uint32_t entries, struct vb_cq_ring *ring, uint32_t *capacity)
{
    if (entries == 0 || entries > VB_MAX_CQ_SLOTS)
        return VB_ERROR_DEPTH;
    ring->slots = 1U << vb_log_up(vb_larger(entries, VB_HNS_MIN_SLOTS));
    *capacity = ring->slots;
    return 0;
}

static enum vb_wc_status status_of(uint8_t status)
{
    static const enum vb_wc_status statuses[] = {
        [VB_HNS_STATUS_LOCAL_LENGTH] = VB_WC_LOCAL_LENGTH,
        [VB_HNS_STATUS_LOCAL_QP_OP] = VB_WC_LOCAL_QP_OP,
        [VB_HNS_STATUS_LOCAL_PROTECTION] = VB_WC_LOCAL_PROTECTION,
        [VB_HNS_STATUS_FLUSHED] = VB_WC_FLUSHED,
        [VB_HNS_STATUS_WINDOW_BIND] = VB_WC_WINDOW_BIND,
        [VB_HNS_STATUS_BAD_RESPONSE] = VB_WC_BAD_RESPONSE,
        [VB_HNS_STATUS_LOCAL_ACCESS] = VB_WC_LOCAL_ACCESS,
        [VB_HNS_STATUS_REMOTE_INVALID_REQUEST] = VB_WC_REMOTE_INVALID_REQUEST,
        [VB_HNS_STATUS_REMOTE_ACCESS] = VB_WC_REMOTE_ACCESS,
        [VB_HNS_STATUS_REMOTE_OP] = VB_WC_REMOTE_OP,
        [VB_HNS_STATUS_RETRY_EXCEEDED] = VB_WC_RETRY_EXCEEDED,
        [VB_HNS_STATUS_RNR_RETRY_EXCEEDED] = VB_WC_RNR_RETRY_EXCEEDED,
    };

    return vb_listed_status(statuses, sizeof statuses / sizeof statuses[0], status);
}

static void parse_receive(const struct vb_hns_cqe *cqe, struct vb_wc *wc)
{
    struct vb_arrival arrival = {
        .is_write = cqe->op == VB_HNS_RECEIVE_KIND_WRITE_IMMEDIATE,
        .has_immediate = cqe->op == VB_HNS_RECEIVE_KIND_SEND_IMMEDIATE,
        .invalidates = cqe->op == VB_HNS_RECEIVE_KIND_SEND_INVALIDATE,
        .word = cqe->immediate,
    };

    vb_parse_arrival(arrival, cqe->length, wc);
    wc->has_grh = cqe->has_grh;
    wc->source_qp = cqe->source_qpn;
    wc->source_mac = vb_hns_reverse_mac(cqe->reversed_source_mac);
}

static bool read_cqe(const struct vb_cq *cq, const struct vb_cq_ring *ring, uint32_t ahead,
                     struct vb_parsed_cqe *parsed)
{
    const uint8_t *slot = vb_cq_slot(ring, ahead);

    if (((*slot & OWNER_BIT) != 0) == vb_cq_lap_is_odd(ring, ahead))
        return false;
    vb_dma_barrier(cq->device);

    struct vb_hns_cqe cqe = vb_hns_cqe_unpack(slot);

    *parsed = (struct vb_parsed_cqe){
        .wc = {.qp_number = cqe.qpn, .is_send = !cqe.is_receive},
        .wqe_index = cqe.wqe_index,
        .slots = 1,
    };
    if (cqe.status != VB_HNS_STATUS_SUCCESS)
        parsed->wc.status = status_of(cqe.status);
    else if (!cqe.is_receive)
        vb_parse_request(cq, cqe.op, cqe.length, parsed);
    else if (cqe.op <= VB_HNS_RECEIVE_KIND_SEND_INVALIDATE)
        parse_receive(&cqe, &parsed->wc);
    else
        parsed->unknown_opcode = true;
    return true;
}

static void mark_written(struct vb_cq_ring *ring, uint32_t ahead)
{
    vb_replace_bits(vb_cq_slot(ring, ahead), OWNER_BIT,
                    vb_cq_lap_is_odd(ring, ahead) ? 0 : OWNER_BIT);
}

static void publish_consumer(struct vb_cq *cq)
{
    vb_hns_store_count(cq->device, &cq->record, 0, vb_cq_consumed(&cq->ring));
}

/* As in the provider, the record stays behind until the next completion is polled. */
static void publish_purge(struct vb_cq *cq)
{
    vb_hns_ring(cq->page, (struct vb_hns_doorbell){.number = cq->number,
                                                   .command = VB_HNS_COMMAND_CONSUME,
                                                   .index = vb_cq_consumed(&cq->ring),
                                                   .arm_sequence = 1});
}

static void arm(struct vb_cq *cq, bool solicited_only)
{
    struct vb_hns_doorbell doorbell = {
        .number = cq->number,
        .command = VB_HNS_COMMAND_ARM,
        .index = vb_cq_consumed(&cq->ring) % (2 * cq->ring.slots),
        .solicited_only = solicited_only,
        .arm_sequence = (uint8_t)(cq->arm_sequence + 1),
    };

    vb_hns_ring(cq->page, doorbell);
}

const struct vb_polling_format vb_hns_polling = {
    .record_bytes = VB_HNS_RECORD_BYTES,
    .cqe_bytes = VB_HNS_CQE_BYTES,
    .size_cq = size_cq,
    .read_cqe = read_cqe,
    .mark_written = mark_written,
    .publish_consumer = publish_consumer,
    .publish_purge = publish_purge,
    .arm = arm,
};
