/* irdma's work queues. A slot of the SQ is a quantum, and a slot of the RQ a whole WQE. */
#include "driver/irdma.h"

enum {
    QUANTUM_LOG = 5,
    FRAGMENTS_PER_QUANTUM = 2,
    MAX_SGES = 13,
    MAX_INLINE_BYTES = 101,
    MAX_RING_QUANTA = 32768,
    MIN_RING_WQES = 8,
    SQ_RESERVED_QUANTA = 258,
    RQ_RESERVED_QUANTA = 1,
    WIPE_QUANTA = 128,
    OP_BYTE = 28,
    OP_MASK = 0x3f,
    REGISTERED_LENGTH_BITS = 41,
    PAGE_LOG_STEP = 9, /* from one irdma_page_size to the next */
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

static int size_qp(const struct vb_qp_config *config, struct vb_qp_shape *shape)
{
    const struct vb_qp_caps *asked = &config->caps;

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
    shape->sq = (struct vb_ring_shape){.slots = sq_quanta, .stride_log = QUANTUM_LOG};
    shape->rq = (struct vb_ring_shape){.slots = rq_quanta >> rq_shift,
                                       .stride_log = QUANTUM_LOG + rq_shift};
    shape->granted.send_wrs = (sq_quanta - SQ_RESERVED_QUANTA) >> sq_shift;
    shape->granted.receive_wrs = (rq_quanta - RQ_RESERVED_QUANTA) >> rq_shift;
    return 0;
}

/* Posting */

static bool valid_value(const struct vb_work_queue *queue, uint32_t slot_count)
{
    return (slot_count & queue->shape.slots) == 0;
}

/*
 * The first 16 bytes are in place, but for an immediate. In the other 16 the header is merged with
 * the fields that the opcode adds. The valid bit goes last.
 */
static void write_header(const struct vb_qp *qp, uint8_t *wqe, const struct vb_irdma_wqe *header,
                         const uint8_t *added)
{
    uint8_t bytes[VB_IRDMA_WQE_BYTES];

    vb_irdma_wqe_pack(header, bytes);
    if (header->has_immediate)
        memcpy(wqe, bytes, sizeof(uint64_t));
    for (size_t i = VB_IRDMA_FRAGMENT_BYTES; i < VB_IRDMA_VALID_BYTE; i++)
        wqe[i] = added ? bytes[i] | added[i] : bytes[i];
    vb_dma_barrier(qp->device);
    wqe[VB_IRDMA_VALID_BYTE] = bytes[VB_IRDMA_VALID_BYTE];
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
        wqe[VB_IRDMA_VALID_BYTE] = valid ? VB_IRDMA_VALID_BIT : 0;
    }
}

static void write_nop(struct vb_qp *qp)
{
    struct vb_irdma_wqe nop = {.op = VB_IRDMA_OP_NOP, .valid = valid_value(&qp->sq, qp->sq.head)};
    uint8_t *wqe = vb_queue_slot(&qp->sq, qp->sq.head++);

    memset(wqe, 0, VB_IRDMA_FRAGMENT_BYTES);
    write_header(qp, wqe, &nop, NULL);
}

/* On entering each 4 KiB of the SQ, the provider makes the next 4 KiB invalid. */
static void wipe_ahead(const struct vb_work_queue *sq)
{
    if (sq->head % WIPE_QUANTA != 0)
        return;

    uint32_t start = sq->head + WIPE_QUANTA;
    uint8_t *bytes = vb_queue_slot(sq, start);
    uint8_t filler = valid_value(sq, start) ? 0x00 : 0xff;
    size_t length = (size_t)WIPE_QUANTA * VB_IRDMA_QUANTUM_BYTES;

    /* A page that has never been written costs no memory, so it is left so if it will do. */
    size_t wiped = 0;

    while (wiped < length && bytes[wiped] == filler)
        wiped++;
    memset(bytes + wiped, filler, length - wiped);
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

static int op_of(enum vb_wr_opcode opcode)
{
    switch (opcode) {
    case VB_WR_WRITE:
    case VB_WR_WRITE_IMMEDIATE:
        return VB_IRDMA_OP_WRITE;
    case VB_WR_SEND:
    case VB_WR_SEND_IMMEDIATE:
        return VB_IRDMA_OP_SEND;
    case VB_WR_SEND_INVALIDATE:
        return VB_IRDMA_OP_SEND_INVALIDATE;
    case VB_WR_READ:
        return VB_IRDMA_OP_READ;
    case VB_WR_READ_INVALIDATE:
        return VB_IRDMA_OP_READ_INVALIDATE;
    case VB_WR_LOCAL_INVALIDATE:
        return VB_IRDMA_OP_LOCAL_INVALIDATE;
    case VB_WR_BIND:
        return VB_IRDMA_OP_BIND;
    case VB_WR_FAST_REGISTER:
        return VB_IRDMA_OP_FAST_REGISTER;
    case VB_WR_NOP:
        return VB_IRDMA_OP_NOP;
    case VB_WR_COMPARE_SWAP:
    case VB_WR_FETCH_ADD:
        break;
    }
    return VB_NO_OP;
}

static uint8_t op_for(const struct vb_send_wr *wr)
{
    static const uint8_t solicited[] = {
        [VB_IRDMA_OP_WRITE] = VB_IRDMA_OP_WRITE_SOLICITED,
        [VB_IRDMA_OP_SEND] = VB_IRDMA_OP_SEND_SOLICITED,
        [VB_IRDMA_OP_SEND_INVALIDATE] = VB_IRDMA_OP_SEND_SOLICITED_INVALIDATE,
    };
    uint8_t op = (uint8_t)op_of(wr->opcode);

    return (wr->flags & VB_WR_SOLICITED) && op < sizeof solicited && solicited[op] ? solicited[op]
                                                                                   : op;
}

static uint8_t rights_of(uint8_t rights)
{
    return (rights & VB_RIGHT_LOCAL_WRITE ? VB_IRDMA_RIGHT_LOCAL_WRITE : 0) |
           (rights & VB_RIGHT_REMOTE_READ ? VB_IRDMA_RIGHT_REMOTE_READ : 0) |
           (rights & VB_RIGHT_REMOTE_WRITE ? VB_IRDMA_RIGHT_REMOTE_WRITE : 0) |
           (rights & VB_RIGHT_BIND ? VB_IRDMA_RIGHT_BIND : 0);
}

static int check_send(const struct vb_qp *qp, const struct vb_send_wr *wr)
{
    const struct vb_mapping *mapping = &wr->mapping;
    bool fits = wr->opcode != VB_WR_FAST_REGISTER ||
                ((mapping->page_log - VB_MIN_PAGE_LOG) % PAGE_LOG_STEP == 0 &&
                 mapping->length >> REGISTERED_LENGTH_BITS == 0);

    (void)qp;
    return fits ? 0 : VB_ERROR_FEATURE;
}

static void pack_bind(const struct vb_mapping *mapping, uint8_t *quantum)
{
    struct vb_irdma_bind bind = {
        .address = mapping->start,
        .window_key = vb_mapped_key(mapping),
        .parent_key = mapping->parent_key,
        .length = mapping->length,
        .rights = rights_of(mapping->rights),
        .by_address = !mapping->zero_based,
        .type_1 = mapping->window_kind == VB_KEY_KIND_WINDOW_1,
    };

    vb_irdma_bind_pack(&bind, quantum);
}

static void pack_registration(const struct vb_mapping *mapping, uint8_t *quantum)
{
    uint64_t offset = mapping->start & ((1U << mapping->page_log) - 1);
    struct vb_irdma_fast_register registration = {
        .address = mapping->zero_based ? offset : mapping->start,
        .frame =
            (mapping->pages ? mapping->pages->block.bus : mapping->first_page) >> VB_MIN_PAGE_LOG,
        .length = mapping->length,
        .key = vb_mapped_key(mapping),
        .list_levels = mapping->pages ? 1 : 0,
        .page_size = (mapping->page_log - VB_MIN_PAGE_LOG) / PAGE_LOG_STEP,
        .rights = rights_of(mapping->rights) | VB_IRDMA_RIGHT_LOCAL_READ,
        .by_address = !mapping->zero_based,
    };

    vb_irdma_fast_register_pack(&registration, quantum);
}

/* What the opcode puts into the first quantum, besides a list and the common header. */
static void pack_operands(const struct vb_qp *qp, const struct vb_send_wr *wr, uint8_t *quantum)
{
    const struct vb_destination *to = &wr->destination;

    if (wr->opcode == VB_WR_BIND)
        pack_bind(&wr->mapping, quantum);
    else if (wr->opcode == VB_WR_FAST_REGISTER)
        pack_registration(&wr->mapping, quantum);
    else if (wr->opcode == VB_WR_LOCAL_INVALIDATE)
        vb_irdma_fragment_pack(&(struct vb_irdma_fragment){.key = wr->invalidate_key}, quantum);
    else if (wr->opcode == VB_WR_SEND_INVALIDATE)
        vb_irdma_wqe_pack(&(struct vb_irdma_wqe){.remote_key = wr->invalidate_key}, quantum);
    else if (vb_opcode_facts(wr->opcode)->is_remote)
        vb_irdma_wqe_pack(&(struct vb_irdma_wqe){.remote_address = wr->remote_address,
                                                 .remote_key = wr->remote_key},
                          quantum);
    else if (qp->type == VB_QP_TYPE_UD && wr->opcode != VB_WR_NOP)
        vb_irdma_datagram_pack(&(struct vb_irdma_datagram){.qkey = to->qkey,
                                                           .peer_qpn = to->qp_number,
                                                           .address_handle = to->address->number},
                               quantum);
}

static uint8_t *write_send(struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t length)
{
    const struct vb_opcode_facts *facts = vb_opcode_facts(wr->opcode);
    struct vb_irdma_wqe header = {
        .immediate = wr->immediate,
        .op = op_for(wr),
        .has_immediate = facts->has_immediate,
        .pushed = qp->push,
        .is_inline = wr->flags & VB_WR_INLINE,
        .read_fence = wr->flags & VB_WR_FENCE,
        .local_fence = wr->flags & VB_WR_LOCAL_FENCE,
        .signalled = wr->flags & VB_WR_SIGNALLED,
    };
    uint32_t first_place = header.has_immediate;
    uint32_t fragments = facts->has_list ? first_place + wr->sge_count : 0;
    uint32_t quanta = header.is_inline ? inline_quanta(length) : fragment_quanta(fragments);

    if (!make_room(qp, quanta))
        return NULL;

    uint8_t *wqe = vb_queue_slot(&qp->sq, qp->sq.head);
    uint8_t operands[VB_IRDMA_QUANTUM_BYTES] = {0};

    pack_operands(qp, wr, operands);
    header.valid = valid_value(&qp->sq, qp->sq.head);
    if (!facts->has_list) {
        memcpy(wqe, operands, VB_IRDMA_FRAGMENT_BYTES);
    } else if (header.is_inline) {
        header.inline_length = (uint8_t)length;
        write_inline(wqe, wr, length, header.valid);
    } else {
        header.extra_fragments =
            write_fragments(wqe, first_place, wr->sges, wr->sge_count, header.valid);
    }
    write_header(qp, wqe, &header, operands);
    qp->sq.head += quanta;
    return wqe;
}

static void replace_op(struct vb_qp *qp, uint8_t op)
{
    vb_replace_bits(qp->last_wqe + OP_BYTE, OP_MASK, op);
}

/* The window holds one chunk, and a WQE has the same place in both. */
static void push_last_wqe(struct vb_qp *qp)
{
    uint32_t first = vb_last_wqe_slot(qp);
    uint32_t quanta = (qp->sq.head - first) % qp->sq.shape.slots;
    struct vb_irdma_push_doorbell doorbell = {.number = qp->number,
                                              .chunk = (uint16_t)(first / VB_IRDMA_CHUNK_QUANTA)};
    uint8_t bytes[VB_IRDMA_PUSH_DOORBELL_BYTES];

    vb_ring_doorbell(qp->page,
                     VB_IRDMA_PUSH_WINDOW + first % VB_IRDMA_CHUNK_QUANTA * VB_IRDMA_QUANTUM_BYTES,
                     qp->last_wqe, quanta * VB_IRDMA_QUANTUM_BYTES);
    vb_irdma_push_doorbell_pack(&doorbell, bytes);
    vb_ring_doorbell(qp->page, VB_IRDMA_PUSH_DOORBELL, bytes, sizeof bytes);
}

static void ring_send(struct vb_qp *qp)
{
    if (qp->push && qp->sq.unrung == 1)
        push_last_wqe(qp);
    else
        vb_irdma_ring_number(qp->page, VB_IRDMA_SQ_DOORBELL, qp->number);
}

static void write_receive(struct vb_qp *qp, const struct vb_receive_wr *wr)
{
    uint8_t *wqe = vb_queue_slot(&qp->rq, qp->rq.head);
    struct vb_irdma_wqe header = {.valid = valid_value(&qp->rq, qp->rq.head)};

    header.extra_fragments = write_fragments(wqe, 0, wr->sges, wr->sge_count, header.valid);
    write_header(qp, wqe, &header, NULL);
}

const struct vb_posting_format vb_irdma_posting = {
    .user_tag_mask = UINT64_MAX,
    .size_qp = size_qp,
    .op_of = op_of,
    .check_send = check_send,
    .write_send = write_send,
    .replace_op = replace_op,
    .ring_send = ring_send,
    .write_receive = write_receive,
};
