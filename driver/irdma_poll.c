/* irdma's completion queues. An extended CQE takes two slots, or both halves of a wide one. */
#include "driver/irdma.h"

enum {
    MIN_SLOTS = 4,
    MAX_SLOTS = 1 << 20,
    LONG_CQE_BYTES = VB_IRDMA_CQE_BYTES + VB_IRDMA_CQE_EXTENSION_BYTES,
};

static uint32_t slots_per_long_cqe(const struct vb_cq_ring *ring)
{
    return LONG_CQE_BYTES / ring->slot_bytes;
}

static int size_cq(uint32_t entries, struct vb_cq_ring *ring, uint32_t *capacity)
{
    uint64_t slots = vb_round_up(((uint64_t)entries + 1) * slots_per_long_cqe(ring), 2);

    if (entries == 0 || slots > MAX_SLOTS)
        return VB_ERROR_DEPTH;
    ring->slots = (uint32_t)vb_larger(slots, MIN_SLOTS);
    *capacity = ring->slots / slots_per_long_cqe(ring) - 1;
    return 0;
}

static enum vb_wc_status status_of(const struct vb_irdma_cqe *cqe)
{
    static const enum vb_wc_status statuses[] = {
        [VB_IRDMA_FLUSH_GENERAL] = VB_WC_FLUSHED,
        [VB_IRDMA_FLUSH_PROTECTION] = VB_WC_LOCAL_PROTECTION,
        [VB_IRDMA_FLUSH_REMOTE_ACCESS] = VB_WC_REMOTE_ACCESS,
        [VB_IRDMA_FLUSH_LOCAL_QP_OP] = VB_WC_LOCAL_QP_OP,
        [VB_IRDMA_FLUSH_REMOTE_OP] = VB_WC_REMOTE_OP,
        [VB_IRDMA_FLUSH_LOCAL_LENGTH] = VB_WC_LOCAL_LENGTH,
        [VB_IRDMA_FLUSH_RETRY_EXCEEDED] = VB_WC_RETRY_EXCEEDED,
        [VB_IRDMA_FLUSH_WINDOW_BIND] = VB_WC_WINDOW_BIND,
        [VB_IRDMA_FLUSH_REMOTE_INVALID_REQUEST] = VB_WC_REMOTE_INVALID_REQUEST,
    };
    bool listed = cqe->minor_error < sizeof statuses / sizeof statuses[0] &&
                  statuses[cqe->minor_error] != VB_WC_SUCCESS;

    if (cqe->major_error != VB_IRDMA_FLUSH_MAJOR && cqe->major_error != VB_IRDMA_LONE_MAJOR)
        return VB_WC_GENERAL;
    return listed ? statuses[cqe->minor_error] : VB_WC_FATAL;
}

static void parse_send(const struct vb_irdma_cqe *cqe, struct vb_parsed_cqe *parsed)
{
    switch (cqe->op) {
    case VB_IRDMA_OP_SEND:
    case VB_IRDMA_OP_SEND_SOLICITED:
    case VB_IRDMA_OP_SEND_INVALIDATE:
    case VB_IRDMA_OP_SEND_SOLICITED_INVALIDATE:
        parsed->wc.opcode = VB_WC_SEND;
        break;
    case VB_IRDMA_OP_WRITE:
    case VB_IRDMA_OP_WRITE_SOLICITED:
        parsed->wc.opcode = VB_WC_WRITE;
        break;
    case VB_IRDMA_OP_READ:
    case VB_IRDMA_OP_READ_INVALIDATE:
        parsed->wc.opcode = VB_WC_READ;
        parsed->length_as_posted = true;
        break;
    case VB_IRDMA_OP_BIND:
        parsed->wc.opcode = VB_WC_BIND;
        break;
    case VB_IRDMA_OP_FAST_REGISTER:
        parsed->wc.opcode = VB_WC_FAST_REGISTER;
        break;
    case VB_IRDMA_OP_LOCAL_INVALIDATE:
        parsed->wc.opcode = VB_WC_LOCAL_INVALIDATE;
        break;
    case VB_IRDMA_OP_NOP:
        parsed->wc.opcode = VB_WC_NOP;
        break;
    default:
        parsed->unknown_opcode = true;
    }
}

static void parse_receive(const struct vb_irdma_cqe *cqe,
                          const struct vb_irdma_cqe_extension *extension, struct vb_wc *wc)
{
    bool is_write = cqe->op == VB_BTH_OPCODE_WRITE_ONLY_IMMEDIATE;

    wc->opcode = is_write ? VB_WC_RECEIVE_WRITE_IMMEDIATE : VB_WC_RECEIVE;
    wc->length = cqe->length;
    wc->has_immediate = extension->has_immediate;
    wc->immediate = extension->has_immediate ? extension->immediate : 0;
    wc->has_invalidated_key = cqe->has_key_or_ipv4;
    wc->invalidated_key = cqe->has_key_or_ipv4 ? cqe->key_or_source_qpn : 0;
    wc->has_grh = true;
    wc->source_qp = cqe->key_or_source_qpn;
    wc->source_mac = extension->has_source_mac ? extension->source_mac : 0;
}

/* The first or second half of a CQE, once the engine has written it on this lap; else NULL. */
static const uint8_t *written_half(const struct vb_cq *cq, const struct vb_cq_ring *ring,
                                   uint32_t ahead, uint32_t offset)
{
    uint32_t slot = ahead + offset / ring->slot_bytes;
    const uint8_t *half = vb_cq_slot(ring, slot) + offset % ring->slot_bytes;
    bool valid = half[VB_IRDMA_VALID_BYTE] & VB_IRDMA_VALID_BIT;

    if (valid == vb_cq_lap_is_odd(ring, slot))
        return NULL;
    vb_dma_barrier(cq->device);
    return half;
}

static bool read_cqe(const struct vb_cq *cq, const struct vb_cq_ring *ring, uint32_t ahead,
                     struct vb_parsed_cqe *parsed)
{
    const uint8_t *half = written_half(cq, ring, ahead, 0);
    struct vb_irdma_cqe_extension extension = {0};

    if (!half)
        return false;

    struct vb_irdma_cqe cqe = vb_irdma_cqe_unpack(half);

    if (cqe.extended) {
        half = written_half(cq, ring, ahead, VB_IRDMA_CQE_BYTES);
        if (!half)
            return false;
        extension = vb_irdma_cqe_extension_unpack(half);
    }
    *parsed = (struct vb_parsed_cqe){
        .wc = {.qp_number = cqe.qpn, .is_send = cqe.is_send},
        .user_tag = cqe.user_tag,
        .wqe_index = cqe.wqe_index,
        .index_unit = VB_IRDMA_QUANTUM_BYTES,
        .slots = cqe.extended ? slots_per_long_cqe(ring) : 1,
        .covers_queue = cqe.error && cqe.major_error == VB_IRDMA_FLUSH_MAJOR,
    };
    parsed->expands = parsed->covers_queue;
    if (cqe.error)
        parsed->wc.status = status_of(&cqe);
    else if (cqe.is_send)
        parse_send(&cqe, parsed);
    else
        parse_receive(&cqe, &extension, &parsed->wc);
    return true;
}

static void mark_written(struct vb_cq_ring *ring, uint32_t ahead)
{
    uint8_t *slot = vb_cq_slot(ring, ahead);
    uint8_t valid = vb_cq_lap_is_odd(ring, ahead) ? 0 : VB_IRDMA_VALID_BIT;

    for (uint32_t at = VB_IRDMA_VALID_BYTE; at < ring->slot_bytes; at += VB_IRDMA_CQE_BYTES)
        slot[at] = (slot[at] & ~VB_IRDMA_VALID_BIT) | valid;
}

/* Only the first request gets the cause. As in the provider, the CQE itself keeps the progress. */
static bool continue_flush(struct vb_cq_ring *ring, const struct vb_work_queue *queue)
{
    uint8_t *slot = vb_cq_slot(ring, 0);
    struct vb_irdma_cqe cqe = vb_irdma_cqe_unpack(slot);

    cqe.minor_error = VB_IRDMA_FLUSH_GENERAL;
    if (vb_outstanding(queue) > 0)
        cqe.wqe_index = (uint16_t)(queue->tail % queue->shape.slots);
    vb_irdma_cqe_pack(&cqe, slot);
    return vb_outstanding(queue) > 0;
}

static void store_shadow(struct vb_cq *cq, const struct vb_irdma_cq_shadow *shadow)
{
    uint8_t bytes[VB_IRDMA_CQ_SHADOW_BYTES];

    vb_irdma_cq_shadow_pack(shadow, bytes);
    vb_store_record(cq->device, &cq->record, 0, bytes, sizeof bytes);
}

static void publish_consumer(struct vb_cq *cq)
{
    struct vb_irdma_cq_shadow shadow = vb_irdma_cq_shadow_unpack(cq->record.host);

    shadow.consumer = cq->ring.next_slot;
    shadow.resizes = (uint16_t)cq->resizes;
    store_shadow(cq, &shadow);
}

/* The count of resizes follows later, so that the engine never reads it beside an old index. */
static int take_over(struct vb_cq *cq, struct vb_cq_ring *old)
{
    struct vb_irdma_cq_shadow shadow = vb_irdma_cq_shadow_unpack(cq->record.host);

    (void)old;
    shadow.consumer = 0;
    store_shadow(cq, &shadow);
    return 0;
}

static void arm(struct vb_cq *cq, bool solicited_only)
{
    struct vb_irdma_cq_shadow shadow = vb_irdma_cq_shadow_unpack(cq->record.host);
    bool widens = cq->armed_solicited && !solicited_only;

    /* The shadow holds only the last request, so a narrower one must not replace a wider. */
    if (cq->armed && !widens)
        return;
    shadow.arm_any = !solicited_only;
    shadow.arm_solicited = true;
    shadow.arm_sequence++;
    store_shadow(cq, &shadow);
    vb_irdma_ring_number(cq->page, VB_IRDMA_ARM_DOORBELL, cq->number);
}

const struct vb_polling_format vb_irdma_polling = {
    .record_bytes = VB_IRDMA_CQ_SHADOW_BYTES,
    .cqe_bytes = VB_IRDMA_CQE_BYTES,
    .size_cq = size_cq,
    .read_cqe = read_cqe,
    .mark_written = mark_written,
    .continue_flush = continue_flush,
    .flush_covers_later_posts = true,
    .publish_consumer = publish_consumer,
    .arm = arm,
    .take_over = take_over,
    .drains_old_rings = true,
};
