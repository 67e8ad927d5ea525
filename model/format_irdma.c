/*
 * The irdma rings. A cursor counts quanta of the SQ or WQEs of the RQ, so the bit above the
 * index gives the lap. A CQ's producer is a slot, with the lap in its top bit.
 */
#include "model/format.h"

#include <string.h>

enum {
    QUANTUM_LOG = 5,
    MAX_RING_LOG = 20,
    MIN_SQ_LOG = 12,
    MAX_STRIDE_LOG = 8,
    MIN_CQ_SLOTS = 4,
    MAX_CQ_SLOTS = 1 << 20,
    CQ_LAP_BIT = 23,
    FIRST_INLINE_OFFSET = 8,
    DOORBELL_STROBES = 0x0f,
};

static unsigned step_log(const struct vb_ring *ring)
{
    return ring->kind == VB_RING_KIND_SEND ? QUANTUM_LOG : ring->stride_log;
}

static uint32_t offset(const struct vb_ring *ring, uint16_t cursor)
{
    return (uint32_t)low_bits((uint64_t)cursor << step_log(ring), ring->size_log);
}

static bool quantum_is_valid(const struct vb_ring *ring, uint16_t cursor, const uint8_t *quantum)
{
    bool odd_lap = cursor >> (ring->size_log - step_log(ring)) & 1;

    return vb_irdma_wqe_unpack(quantum).valid != odd_lap;
}

static unsigned quanta_of(const struct vb_irdma_wqe *header, bool is_inline)
{
    if (!is_inline)
        return (header->extra_fragments + 1U) / 2 + 1;
    return 1 +
           (header->inline_length + VB_IRDMA_NEXT_INLINE_BYTES - 1 - VB_IRDMA_FIRST_INLINE_BYTES) /
               VB_IRDMA_NEXT_INLINE_BYTES;
}

static void read_send_header(struct vb_descriptor *descriptor, const struct vb_irdma_wqe *header)
{
    descriptor->code = header->op;
    descriptor->remote_address = header->remote_address;
    descriptor->remote_key = header->remote_key;
    descriptor->immediate = header->immediate;
    descriptor->has_immediate = header->has_immediate;
    descriptor->signalled = header->signalled;
    descriptor->fenced = header->read_fence;
    descriptor->solicited =
        header->op == VB_IRDMA_OP_SEND_SOLICITED || header->op == VB_IRDMA_OP_WRITE_SOLICITED;

    if (header->op == VB_IRDMA_OP_SEND || header->op == VB_IRDMA_OP_SEND_SOLICITED)
        descriptor->operation = VB_OPERATION_SEND;
    else if (header->op == VB_IRDMA_OP_WRITE || header->op == VB_IRDMA_OP_WRITE_SOLICITED)
        descriptor->operation = VB_OPERATION_WRITE;
    else if (header->op == VB_IRDMA_OP_READ && !header->is_inline && !header->has_immediate)
        descriptor->operation = VB_OPERATION_READ;
    else if (header->op == VB_IRDMA_OP_NOP && !header->signalled)
        descriptor->found = VB_FOUND_PADDING;
    else
        descriptor->found = VB_FOUND_MALFORMED;
}

static void open_wqe(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes)
{
    struct vb_irdma_wqe header = vb_irdma_wqe_unpack(bytes);
    struct vb_descriptor *descriptor = &wqe->descriptor;
    bool is_send = ring->kind == VB_RING_KIND_SEND;
    bool is_inline = is_send && header.is_inline;
    unsigned quanta = quanta_of(&header, is_inline);
    unsigned room = is_send ? VB_IRDMA_CHUNK_QUANTA - descriptor->cursor % VB_IRDMA_CHUNK_QUANTA
                            : 1U << (ring->stride_log - QUANTUM_LOG);

    if (!quantum_is_valid(ring, descriptor->cursor, bytes)) {
        descriptor->found = VB_FOUND_NOTHING;
        return;
    }
    if (is_send)
        read_send_header(descriptor, &header);
    if (quanta > room) {
        descriptor->found = VB_FOUND_MALFORMED;
        quanta = 1;
    }
    descriptor->next_cursor = (uint16_t)(descriptor->cursor + (is_send ? quanta : 1));
    wqe->units = (uint8_t)(quanta * UNITS_PER_BEAT);
    wqe->used_units = is_inline ? 0 : UNITS_PER_BEAT + header.extra_fragments;
    wqe->inline_left = is_inline ? header.inline_length : 0;
}

static void read_inline(struct wqe *wqe, const uint8_t *bytes, struct vb_segment *segment)
{
    bool ends_quantum = wqe->unit % UNITS_PER_BEAT;
    unsigned room = ends_quantum ? VB_IRDMA_NEXT_INLINE_BYTES - UNIT_BYTES : UNIT_BYTES;

    if (wqe->unit == 0) {
        bytes += FIRST_INLINE_OFFSET;
        room = VB_IRDMA_FIRST_INLINE_BYTES;
    }
    segment->is_inline = true;
    segment->length = smaller(room, wqe->inline_left);
    memcpy(segment->data, bytes, segment->length);
    wqe->inline_left -= segment->length;
}

static void read_unit(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                      struct vb_segment *segment)
{
    bool holds_header = wqe->unit == 1;
    bool holds_immediate = wqe->unit == 0 && wqe->descriptor.has_immediate;

    /* This quantum was sampled before it was written. The doorbell will bring us back. */
    if (wqe->unit % UNITS_PER_BEAT == 0 && !quantum_is_valid(ring, wqe->descriptor.cursor, bytes)) {
        wqe->descriptor.found = VB_FOUND_NOTHING;
        return;
    }
    if (holds_header)
        return;
    if (wqe->inline_left) {
        read_inline(wqe, bytes, segment);
    } else if (wqe->unit < wqe->used_units && !holds_immediate) {
        struct vb_irdma_fragment fragment = vb_irdma_fragment_unpack(bytes);

        segment->address = fragment.address;
        segment->key = fragment.key;
        segment->length = fragment.length;
    }
}

static bool accepts_qp(const struct vb_create_qp_command *command)
{
    bool sq_fits = command->sq_log >= MIN_SQ_LOG && command->sq_log <= MAX_RING_LOG;
    bool rq_fits = command->rq_stride_log >= QUANTUM_LOG &&
                   command->rq_stride_log <= MAX_STRIDE_LOG &&
                   command->rq_log >= command->rq_stride_log && command->rq_log <= MAX_RING_LOG;

    return (sq_fits || !command->sq_log) && (rq_fits || !command->rq_log);
}

static bool accepts_cq(const struct vb_create_cq_command *command)
{
    return command->slots >= MIN_CQ_SLOTS && command->slots <= MAX_CQ_SLOTS &&
           command->record_address % VB_IRDMA_CQ_SHADOW_BYTES == 0;
}

static void decode_doorbell(struct vb_doorbell *doorbell, unsigned page_offset,
                            const uint8_t *bytes, uint8_t strobes)
{
    struct vb_irdma_doorbell store = vb_irdma_doorbell_unpack(bytes);

    if ((strobes & DOORBELL_STROBES) != DOORBELL_STROBES || store.beyond_any_table)
        return;
    doorbell->number = store.number;
    if (page_offset == VB_IRDMA_SQ_DOORBELL)
        doorbell->kind = VB_DOORBELL_KIND_SEND;
    else if (page_offset == VB_IRDMA_ARM_DOORBELL)
        doorbell->kind = VB_DOORBELL_KIND_ARM;
}

static uint32_t posted_beats(const struct vb_ring *sq, uint16_t cursor, uint16_t producer)
{
    (void)sq, (void)cursor, (void)producer;
    return UINT32_MAX;
}

static uint64_t probe_address(const struct vb_ring *rq, uint16_t cursor, uint64_t record_address)
{
    (void)record_address;
    return rq->address + offset(rq, cursor);
}

static bool receive_is_posted(const struct vb_ring *rq, uint16_t cursor, uint64_t address,
                              const uint8_t *beat)
{
    (void)address;
    return quantum_is_valid(rq, cursor, beat);
}

static uint16_t next_receive(uint16_t cursor)
{
    return cursor + 1;
}

static uint16_t wqe_index(const struct vb_ring *ring, uint16_t cursor)
{
    return (uint16_t)(offset(ring, cursor) >> QUANTUM_LOG);
}

static unsigned cqe_slots(const struct vb_completion *completion)
{
    return completion->has_immediate ? 2 : 1;
}

static void read_cq_record(struct vb_cq_record *record, uint64_t address, unsigned beat_index,
                           const uint8_t *beat)
{
    uint8_t bytes[VB_IRDMA_CQ_SHADOW_BYTES] = {0};

    (void)address;
    memcpy(bytes + (size_t)beat_index * VB_BEAT_BYTES, beat, VB_BEAT_BYTES);

    struct vb_irdma_cq_shadow shadow = vb_irdma_cq_shadow_unpack(bytes);
    if (beat_index == 0) {
        record->consumer = shadow.consumer;
        record->arm.consumer = shadow.consumer;
    } else {
        record->arm.solicited_only = !shadow.arm_any;
    }
}

static uint32_t cq_backlog(const struct vb_cq_context *cq, uint32_t consumer)
{
    uint32_t slot = (uint32_t)low_bits(cq->producer, CQ_LAP_BIT);

    return wrap24(slot >= consumer ? slot - consumer : slot + cq->slots - consumer);
}

static uint32_t take_cq_slot(struct vb_cq_context *cq, bool *odd_lap)
{
    uint32_t slot = (uint32_t)low_bits(cq->producer, CQ_LAP_BIT);

    *odd_lap = cq->producer >> CQ_LAP_BIT;
    cq->producer = slot + 1 == cq->slots ? (uint32_t) !*odd_lap << CQ_LAP_BIT : cq->producer + 1;
    return slot;
}

static const uint16_t flush_codes[] = {
    [VB_STATUS_LOCAL_LENGTH] = VB_IRDMA_FLUSH_LOCAL_LENGTH,
    [VB_STATUS_LOCAL_QP_OP] = VB_IRDMA_FLUSH_LOCAL_QP_OP,
    [VB_STATUS_LOCAL_PROTECTION] = VB_IRDMA_FLUSH_PROTECTION,
    [VB_STATUS_FLUSHED] = VB_IRDMA_FLUSH_GENERAL,
    [VB_STATUS_BAD_RESPONSE] = VB_IRDMA_FLUSH_FATAL,
    [VB_STATUS_REMOTE_INVALID_REQUEST] = VB_IRDMA_FLUSH_REMOTE_INVALID_REQUEST,
    [VB_STATUS_REMOTE_ACCESS] = VB_IRDMA_FLUSH_REMOTE_ACCESS,
    [VB_STATUS_REMOTE_OP] = VB_IRDMA_FLUSH_REMOTE_OP,
    [VB_STATUS_RETRY_EXCEEDED] = VB_IRDMA_FLUSH_RETRY_EXCEEDED,
    [VB_STATUS_RNR_RETRY_EXCEEDED] = VB_IRDMA_FLUSH_RETRY_EXCEEDED,
};

static uint8_t cqe_op(const struct vb_completion *completion)
{
    if (completion->is_send)
        return completion->code;
    if (completion->operation == VB_OPERATION_WRITE)
        return VB_BTH_OPCODE_WRITE_ONLY_IMMEDIATE;
    return completion->has_immediate ? VB_BTH_OPCODE_SEND_ONLY_IMMEDIATE : VB_BTH_OPCODE_SEND_ONLY;
}

static void encode_cqe(const struct vb_completion *completion, unsigned slot, bool odd_lap,
                       uint8_t *bytes)
{
    bool failed = completion->status != VB_STATUS_SUCCESS;
    struct vb_irdma_cqe cqe = {
        .length = completion->is_send ? 0 : completion->length,
        .user_tag = completion->user_tag,
        .qpn = completion->qpn,
        .minor_error = flush_codes[completion->status],
        .major_error = failed ? VB_IRDMA_FLUSH_MAJOR : 0,
        .wqe_index = completion->wqe_index,
        .extended = completion->has_immediate,
        .solicited = completion->solicited,
        .error = failed,
        .op = cqe_op(completion),
        .is_send = completion->is_send,
        .valid = !odd_lap,
    };
    struct vb_irdma_cqe_extension extension = {
        .immediate = completion->immediate,
        .has_immediate = true,
        .valid = !odd_lap,
    };

    if (slot == 0)
        vb_irdma_cqe_pack(&cqe, bytes);
    else
        vb_irdma_cqe_extension_pack(&extension, bytes);
}

const struct format vb_format_irdma = {
    .decoder = {offset, open_wqe, read_unit},
    .flushes_in_software = true,
    .accepts_qp = accepts_qp,
    .accepts_cq = accepts_cq,
    .decode_doorbell = decode_doorbell,
    .posted_beats = posted_beats,
    .probe_address = probe_address,
    .receive_is_posted = receive_is_posted,
    .next_receive = next_receive,
    .wqe_index = wqe_index,
    .cq_slot_beats = VB_IRDMA_CQE_BYTES / VB_BEAT_BYTES,
    .arm_record_beats = VB_IRDMA_CQ_SHADOW_BYTES / VB_BEAT_BYTES,
    .cqe_slots = cqe_slots,
    .read_cq_record = read_cq_record,
    .cq_backlog = cq_backlog,
    .take_cq_slot = take_cq_slot,
    .encode_cqe = encode_cqe,
};
