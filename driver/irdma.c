/* The irdma (GEN2) rings. A slot of the SQ is a quantum, and a slot of the RQ a whole WQE. */
#include "driver/format.h"

enum {
    QUANTUM_LOG = 5,
    LAST_BYTE = VB_IRDMA_QUANTUM_BYTES - 1, /* holds the valid bit of a quantum or a CQE */
    VALID_BIT = 0x80,
    FRAGMENTS_PER_QUANTUM = 2,
    MAX_SGES = 13,
    MAX_INLINE_BYTES = 101,
    MAX_RING_QUANTA = 32768,
    MIN_RING_WQES = 8,
    SQ_RESERVED_QUANTA = 258,
    RQ_RESERVED_QUANTA = 1,
    WIPE_QUANTA = 128,
    MAX_CQ_SLOTS = 1 << 20,
    SLOTS_PER_LONG_CQE = 2,
};

/* Sizing */

/* log2 of the quanta that a request may need. */
static unsigned wqe_shift(uint32_t fragments, uint32_t inline_bytes)
{
    if (fragments <= 1 && inline_bytes <= VB_IRDMA_FIRST_INLINE_BYTES)
        return 0;
    if (fragments <= 3 && inline_bytes <= VB_IRDMA_FIRST_INLINE_BYTES + VB_IRDMA_NEXT_INLINE_BYTES)
        return 1;
    return fragments <= 7 ? 2 : 3;
}

/* Returns 0 if the ring would be too large. */
static uint32_t ring_quanta(uint32_t requests, unsigned shift, uint32_t reserved)
{
    uint64_t needed = vb_larger(((uint64_t)requests << shift) + reserved, MIN_RING_WQES << shift);

    return needed <= MAX_RING_QUANTA ? 1U << vb_log_up(needed) : 0;
}

static int size_qp(const struct vb_qp_caps *asked, struct vb_qp_shape *shape)
{
    if (asked->send_sges > MAX_SGES || asked->receive_sges > MAX_SGES)
        return VB_ERROR_SGES;
    if (asked->inline_bytes > MAX_INLINE_BYTES)
        return VB_ERROR_INLINE;

    /* An immediate takes the place of one fragment. */
    unsigned sq_shift = wqe_shift(asked->send_sges + 1, asked->inline_bytes);
    unsigned rq_shift = wqe_shift(asked->receive_sges, 0);
    uint32_t sq_quanta = ring_quanta(asked->send_wrs, sq_shift, SQ_RESERVED_QUANTA);
    uint32_t rq_quanta = ring_quanta(asked->receive_wrs, rq_shift, RQ_RESERVED_QUANTA);

    if (sq_quanta == 0 || rq_quanta == 0)
        return VB_ERROR_DEPTH;
    shape->sq = (struct vb_ring_shape){sq_quanta, QUANTUM_LOG};
    shape->rq = (struct vb_ring_shape){rq_quanta >> rq_shift, QUANTUM_LOG + rq_shift};
    shape->granted.send_wrs = (sq_quanta - SQ_RESERVED_QUANTA) >> sq_shift;
    shape->granted.receive_wrs = (rq_quanta - RQ_RESERVED_QUANTA) >> rq_shift;
    return 0;
}

static int size_cq(uint32_t entries, uint32_t *slots, uint32_t *capacity)
{
    if (entries == 0 || entries >= MAX_CQ_SLOTS / SLOTS_PER_LONG_CQE)
        return VB_ERROR_DEPTH;
    *slots = (entries + 1) * SLOTS_PER_LONG_CQE;
    *capacity = entries;
    return 0;
}

/* Posting */

static bool valid_value(const struct vb_work_queue *queue, uint32_t slot_count)
{
    return (slot_count & queue->shape.slots) == 0;
}

/* The header shares its quantum with 16 bytes that are already in place. Its valid bit goes last.
 */
static void write_header(const struct vb_qp *qp, uint8_t *wqe, const struct vb_irdma_wqe *header)
{
    uint8_t bytes[VB_IRDMA_WQE_BYTES];

    vb_irdma_wqe_pack(header, bytes);
    if (header->has_immediate)
        memcpy(wqe, bytes, sizeof(uint64_t));
    memcpy(wqe + VB_IRDMA_FRAGMENT_BYTES, bytes + VB_IRDMA_FRAGMENT_BYTES,
           LAST_BYTE - VB_IRDMA_FRAGMENT_BYTES);
    vb_dma_barrier(qp->device);
    wqe[LAST_BYTE] = bytes[LAST_BYTE];
}

static uint32_t fragment_quanta(uint32_t fragments)
{
    return fragments / FRAGMENTS_PER_QUANTUM + 1;
}

/*
 * Writes a list from place `first` on, and returns the header's count of extra fragments. An empty
 * fragment fills the last quantum, which would otherwise have no valid bit.
 */
static uint8_t write_fragments(uint8_t *wqe, uint32_t first, const struct vb_sge *sges,
                               uint32_t count, bool valid)
{
    uint32_t places = (first + count) | 1;

    for (uint32_t place = first; place < places; place++) {
        struct vb_sge sge = place - first < count ? sges[place - first] : (struct vb_sge){0};
        struct vb_irdma_fragment fragment = {
            .address = sge.address,
            .key = sge.key,
            .length = sge.length,
            .valid = valid,
        };
        size_t past_header = place == 0 ? 0 : place + 1;

        vb_irdma_fragment_pack(&fragment, wqe + past_header * VB_IRDMA_FRAGMENT_BYTES);
    }
    return (uint8_t)(places - 1);
}

static uint32_t inline_quanta(uint32_t length)
{
    uint32_t unused_in_first = VB_IRDMA_NEXT_INLINE_BYTES - VB_IRDMA_FIRST_INLINE_BYTES;

    return (length + unused_in_first - 1) / VB_IRDMA_NEXT_INLINE_BYTES + 1;
}

static void write_inline(uint8_t *wqe, const struct vb_send_wr *wr, uint32_t length, bool valid)
{
    struct vb_inline_reader reader = {.sge = wr->sges};
    uint32_t piece = length < VB_IRDMA_FIRST_INLINE_BYTES ? length : VB_IRDMA_FIRST_INLINE_BYTES;

    vb_read_inline(&reader, wqe + VB_IRDMA_FRAGMENT_BYTES - VB_IRDMA_FIRST_INLINE_BYTES, piece);
    for (length -= piece; length > 0; length -= piece) {
        wqe += VB_IRDMA_QUANTUM_BYTES;
        piece = length < VB_IRDMA_NEXT_INLINE_BYTES ? length : VB_IRDMA_NEXT_INLINE_BYTES;
        vb_read_inline(&reader, wqe, piece);
        wqe[LAST_BYTE] = valid ? VALID_BIT : 0;
    }
}

static void write_nop(struct vb_qp *qp)
{
    struct vb_irdma_wqe nop = {.op = VB_IRDMA_OP_NOP, .valid = valid_value(&qp->sq, qp->sq.head)};
    uint8_t *wqe = vb_queue_slot(&qp->sq, qp->sq.head++);

    memset(wqe, 0, VB_IRDMA_FRAGMENT_BYTES);
    write_header(qp, wqe, &nop);
}

/* On entering each 4 KiB of the SQ, the provider makes the next 4 KiB invalid. */
static void wipe_ahead(const struct vb_work_queue *sq)
{
    uint32_t start = sq->head + WIPE_QUANTA;

    if (sq->head % WIPE_QUANTA == 0)
        memset(vb_queue_slot(sq, start), valid_value(sq, start) ? 0x00 : 0xff,
               (size_t)WIPE_QUANTA * VB_IRDMA_QUANTUM_BYTES);
}

/* Pads the SQ so that a WQE of this size fits at its head. */
static bool make_room(struct vb_qp *qp, uint32_t quanta)
{
    struct vb_work_queue *sq = &qp->sq;
    uint32_t left_in_chunk = VB_IRDMA_CHUNK_QUANTA - sq->head % VB_IRDMA_CHUNK_QUANTA;
    uint32_t padding = quanta > left_in_chunk ? left_in_chunk : 0;
    uint32_t free_quanta = sq->shape.slots - (sq->head - sq->tail) - (SQ_RESERVED_QUANTA - 1);

    if (padding + quanta > free_quanta)
        return false;
    while (padding-- > 0)
        write_nop(qp);
    wipe_ahead(sq);
    return true;
}

static enum vb_irdma_op op_of(const struct vb_send_wr *wr)
{
    bool solicited = wr->flags & VB_WR_SOLICITED;

    if (wr->opcode == VB_WR_READ)
        return VB_IRDMA_OP_READ;
    if (vb_wr_is_send(wr))
        return solicited ? VB_IRDMA_OP_SEND_SOLICITED : VB_IRDMA_OP_SEND;
    return solicited ? VB_IRDMA_OP_WRITE_SOLICITED : VB_IRDMA_OP_WRITE;
}

static uint8_t *write_send(struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t length)
{
    struct vb_irdma_wqe header = {
        .immediate = wr->immediate,
        .remote_address = vb_wr_is_send(wr) ? 0 : wr->remote_address,
        .remote_key = vb_wr_is_send(wr) ? 0 : wr->remote_key,
        .op = op_of(wr),
        .has_immediate = vb_wr_has_immediate(wr),
        .is_inline = wr->flags & VB_WR_INLINE,
        .read_fence = wr->flags & VB_WR_FENCE,
        .signalled = vb_wr_is_signalled(qp, wr),
    };
    uint32_t first_place = header.has_immediate;
    uint32_t quanta =
        header.is_inline ? inline_quanta(length) : fragment_quanta(first_place + wr->sge_count);

    if (!make_room(qp, quanta))
        return NULL;

    uint8_t *wqe = vb_queue_slot(&qp->sq, qp->sq.head);

    header.valid = valid_value(&qp->sq, qp->sq.head);
    if (header.is_inline) {
        header.inline_length = (uint8_t)length;
        write_inline(wqe, wr, length, header.valid);
    } else {
        header.extra_fragments =
            write_fragments(wqe, first_place, wr->sges, wr->sge_count, header.valid);
    }
    write_header(qp, wqe, &header);
    qp->sq.head += quanta;
    return wqe;
}

static void ring_number(const struct vb_doorbell_page *page, uint32_t offset, uint32_t number)
{
    uint8_t bytes[VB_IRDMA_DOORBELL_BYTES];

    vb_irdma_doorbell_pack(&(struct vb_irdma_doorbell){.number = number}, bytes);
    vb_ring_doorbell(page, offset, bytes, sizeof bytes);
}

static void ring_send(struct vb_qp *qp)
{
    ring_number(qp->page, VB_IRDMA_SQ_DOORBELL, qp->number);
}

static void write_receive(struct vb_qp *qp, const struct vb_receive_wr *wr)
{
    uint8_t *wqe = vb_queue_slot(&qp->rq, qp->rq.head);
    struct vb_irdma_wqe header = {.valid = valid_value(&qp->rq, qp->rq.head)};

    header.extra_fragments = write_fragments(wqe, 0, wr->sges, wr->sge_count, header.valid);
    write_header(qp, wqe, &header);
}

/* Completing */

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
        [VB_IRDMA_FLUSH_REMOTE_INVALID_REQUEST] = VB_WC_REMOTE_INVALID_REQUEST,
    };
    bool listed = cqe->minor_error < sizeof statuses / sizeof statuses[0] &&
                  statuses[cqe->minor_error] != VB_WC_SUCCESS;

    if (cqe->major_error != VB_IRDMA_FLUSH_MAJOR)
        return VB_WC_GENERAL;
    return listed ? statuses[cqe->minor_error] : VB_WC_FATAL;
}

static void parse_send(const struct vb_irdma_cqe *cqe, struct vb_parsed_cqe *parsed)
{
    switch (cqe->op) {
    case VB_IRDMA_OP_SEND:
    case VB_IRDMA_OP_SEND_SOLICITED:
        parsed->wc.opcode = VB_WC_SEND;
        break;
    case VB_IRDMA_OP_WRITE:
    case VB_IRDMA_OP_WRITE_SOLICITED:
        parsed->wc.opcode = VB_WC_WRITE;
        break;
    case VB_IRDMA_OP_READ:
        parsed->wc.opcode = VB_WC_READ;
        parsed->length_as_posted = true;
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
}

/* The slot, once the engine has written it on this lap; else NULL. */
static const uint8_t *written_slot(const struct vb_cq *cq, uint32_t ahead)
{
    const uint8_t *slot = vb_cq_slot(cq, ahead);

    if (vb_irdma_cqe_unpack(slot).valid == vb_cq_lap_is_odd(cq, ahead))
        return NULL;
    vb_dma_barrier(cq->device);
    return slot;
}

static bool read_cqe(const struct vb_cq *cq, uint32_t ahead, struct vb_parsed_cqe *parsed)
{
    const uint8_t *slot = written_slot(cq, ahead);
    struct vb_irdma_cqe_extension extension = {0};

    if (!slot)
        return false;

    struct vb_irdma_cqe cqe = vb_irdma_cqe_unpack(slot);

    if (cqe.extended) {
        slot = written_slot(cq, ahead + 1);
        if (!slot)
            return false;
        extension = vb_irdma_cqe_extension_unpack(slot);
    }
    *parsed = (struct vb_parsed_cqe){
        .wc = {.qp_number = cqe.qpn, .is_send = cqe.is_send},
        .user_tag = cqe.user_tag,
        .wqe_index = cqe.wqe_index,
        .index_unit = VB_IRDMA_QUANTUM_BYTES,
        .slots = cqe.extended ? SLOTS_PER_LONG_CQE : 1,
        .covers_queue = cqe.error && cqe.major_error == VB_IRDMA_FLUSH_MAJOR,
    };
    if (cqe.error)
        parsed->wc.status = status_of(&cqe);
    else if (cqe.is_send)
        parse_send(&cqe, parsed);
    else
        parse_receive(&cqe, &extension, &parsed->wc);
    return true;
}

/* Only the first request gets the cause. As in the provider, the CQE itself keeps the progress. */
static void continue_flush(struct vb_cq *cq, const struct vb_work_queue *queue)
{
    uint8_t *slot = vb_cq_slot(cq, 0);
    struct vb_irdma_cqe cqe = vb_irdma_cqe_unpack(slot);

    cqe.minor_error = VB_IRDMA_FLUSH_GENERAL;
    if (vb_outstanding(queue) > 0)
        cqe.wqe_index = (uint16_t)(queue->tail % queue->shape.slots);
    vb_irdma_cqe_pack(&cqe, slot);
}

static void store_shadow(struct vb_cq *cq, const struct vb_irdma_cq_shadow *shadow)
{
    uint8_t bytes[VB_IRDMA_CQ_SHADOW_BYTES];

    vb_irdma_cq_shadow_pack(shadow, bytes);
    vb_store_record(&cq->record, bytes, sizeof bytes);
}

static void publish_consumer(struct vb_cq *cq)
{
    struct vb_irdma_cq_shadow shadow = vb_irdma_cq_shadow_unpack(cq->record.host);

    shadow.consumer = cq->next_slot;
    store_shadow(cq, &shadow);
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
    ring_number(cq->page, VB_IRDMA_ARM_DOORBELL, cq->number);
}

const struct vb_ring_format vb_irdma_ring_format = {
    .cqe_bytes = VB_IRDMA_CQE_BYTES,
    .cq_record_bytes = VB_IRDMA_CQ_SHADOW_BYTES,
    .user_tag_mask = UINT64_MAX,
    .cqe_ownership = {.offset = LAST_BYTE, .mask = VALID_BIT},
    .wqe_opcode = {.offset = 28, .mask = 0x3f},
    .size_qp = size_qp,
    .size_cq = size_cq,
    .write_send = write_send,
    .ring_send = ring_send,
    .write_receive = write_receive,
    .read_cqe = read_cqe,
    .continue_flush = continue_flush,
    .publish_consumer = publish_consumer,
    .arm = arm,
};
