/*
 * The irdma work queues. A cursor counts quanta of the SQ or WQEs of the RQ, so the bit above the
 * index gives the lap.
 */
#include "model/format_steps.h"

enum {
    QUANTUM_LOG = 5,
    MAX_RING_LOG = 20,
    MIN_SQ_LOG = 12,
    MAX_STRIDE_LOG = 8,
    FIRST_INLINE_OFFSET = 8,
    DOORBELL_STROBES = 0x0f,
};

static unsigned step_log(const struct vb_ring *ring)
{
    return ring->kind == VB_RING_KIND_SEND ? QUANTUM_LOG : ring->stride_log;
}

static uint32_t offset(const struct vb_ring *ring, cursor_t cursor)
{
    return counted_offset(ring, step_log(ring), cursor);
}

static bool quantum_is_valid(const struct vb_ring *ring, cursor_t cursor, const uint8_t *quantum)
{
    return vb_irdma_wqe_unpack(quantum).valid != is_on_odd_lap(ring, step_log(ring), cursor);
}

static unsigned quanta_of(const struct vb_irdma_wqe *header, bool is_inline)
{
    if (!is_inline)
        return (header->extra_fragments + 1U) / 2 + 1;
    return 1 +
           (header->inline_length + VB_IRDMA_NEXT_INLINE_BYTES - 1 - VB_IRDMA_FIRST_INLINE_BYTES) /
               VB_IRDMA_NEXT_INLINE_BYTES;
}

static uint8_t rights_of(unsigned bits)
{
    return (bits & VB_IRDMA_RIGHT_LOCAL_WRITE ? VB_RIGHT_LOCAL_WRITE : 0) |
           (bits & VB_IRDMA_RIGHT_REMOTE_READ ? VB_RIGHT_REMOTE_READ : 0) |
           (bits & VB_IRDMA_RIGHT_REMOTE_WRITE ? VB_RIGHT_REMOTE_WRITE : 0) |
           (bits & VB_IRDMA_RIGHT_BIND ? VB_RIGHT_BIND : 0);
}

static void read_bind(struct vb_descriptor *descriptor, const uint8_t *bytes)
{
    struct vb_irdma_bind bind = vb_irdma_bind_unpack(bytes);
    struct vb_key_operands operands = {
        .source = bind.address,
        .length = low_bits(bind.length, KEY_LENGTH_BITS),
        .rights = rights_of(bind.rights),
        .type_2 = !bind.type_1,
        .unfit = bind.length >> KEY_LENGTH_BITS,
    };

    descriptor->remote_address = bind.by_address ? bind.address : 0;
    descriptor->remote_key = bind.window_key;
    descriptor->immediate = bind.parent_key;
    vb_key_operands_pack(&operands, descriptor->operands);
}

static void read_registration(struct vb_descriptor *descriptor, const uint8_t *bytes)
{
    static const uint8_t page_logs[] = {[VB_IRDMA_PAGE_SIZE_4_KIB] = 12,
                                        [VB_IRDMA_PAGE_SIZE_2_MIB] = 21,
                                        [VB_IRDMA_PAGE_SIZE_1_GIB] = 30,
                                        0};
    struct vb_irdma_fast_register registration = vb_irdma_fast_register_unpack(bytes);
    struct vb_key_operands operands = {
        .source = registration.frame * VB_AXI_PAGE_BYTES,
        .length = registration.length,
        .rights = rights_of(registration.rights),
        .page_log = page_logs[registration.page_size],
        .contiguous = registration.list_levels == 0,
        .unfit = registration.list_levels > 1,
    };

    descriptor->remote_address = registration.by_address ? registration.address : 0;
    descriptor->immediate = (uint32_t)registration.address;
    vb_key_operands_pack(&operands, descriptor->operands);
}

static void read_destination(struct vb_descriptor *descriptor, const uint8_t *bytes)
{
    struct vb_irdma_datagram datagram = vb_irdma_datagram_unpack(bytes);

    descriptor->remote_address = datagram.peer_qpn;
    descriptor->remote_key = datagram.qkey;
    descriptor->handle = datagram.address_handle;
    descriptor->by_handle = true;
}

static const struct {
    enum vb_operation operation;
    bool solicited;
    bool invalidates;
} ops[1 << 6] = {
    [VB_IRDMA_OP_WRITE] = {.operation = VB_OPERATION_WRITE},
    [VB_IRDMA_OP_WRITE_SOLICITED] = {VB_OPERATION_WRITE, .solicited = true},
    [VB_IRDMA_OP_READ] = {.operation = VB_OPERATION_READ},
    [VB_IRDMA_OP_READ_INVALIDATE] = {VB_OPERATION_READ, .invalidates = true},
    [VB_IRDMA_OP_SEND] = {.operation = VB_OPERATION_SEND},
    [VB_IRDMA_OP_SEND_SOLICITED] = {VB_OPERATION_SEND, .solicited = true},
    [VB_IRDMA_OP_SEND_INVALIDATE] = {VB_OPERATION_SEND, .invalidates = true},
    [VB_IRDMA_OP_SEND_SOLICITED_INVALIDATE] = {VB_OPERATION_SEND, true, true},
    [VB_IRDMA_OP_BIND] = {.operation = VB_OPERATION_BIND},
    [VB_IRDMA_OP_FAST_REGISTER] = {.operation = VB_OPERATION_REGISTER},
    [VB_IRDMA_OP_LOCAL_INVALIDATE] = {.operation = VB_OPERATION_INVALIDATE},
    [VB_IRDMA_OP_NOP] = {.operation = VB_OPERATION_NOP},
};

/* The fields whose place depends on the operation. */
static void read_operands(struct vb_descriptor *descriptor, const struct vb_ring *ring,
                          const uint8_t *bytes)
{
    if (descriptor->operation == VB_OPERATION_BIND)
        read_bind(descriptor, bytes);
    else if (descriptor->operation == VB_OPERATION_REGISTER)
        read_registration(descriptor, bytes);
    else if (descriptor->operation == VB_OPERATION_INVALIDATE)
        descriptor->remote_key = vb_irdma_fragment_unpack(bytes).key;
    else if (ring->datagrams)
        read_destination(descriptor, bytes);
    else if (descriptor->invalidates && descriptor->operation == VB_OPERATION_READ)
        descriptor->immediate = vb_irdma_fragment_unpack(bytes).key;
    else if (descriptor->invalidates)
        descriptor->immediate = descriptor->remote_key;
}

static void read_send_header(struct vb_descriptor *descriptor, const struct vb_irdma_wqe *header)
{
    enum vb_operation operation = ops[header->op].operation;
    bool is_read = operation == VB_OPERATION_READ;

    descriptor->code = header->op;
    descriptor->operation = (uint8_t)operation;
    descriptor->solicited = ops[header->op].solicited;
    descriptor->invalidates = ops[header->op].invalidates;
    descriptor->remote_address = header->remote_address;
    descriptor->remote_key = header->remote_key;
    descriptor->immediate = header->immediate;
    descriptor->has_immediate = header->has_immediate && !is_local(operation);
    descriptor->signalled = header->signalled;
    descriptor->fenced = header->read_fence;
    descriptor->waits_for_all = header->local_fence;

    if (operation == VB_OPERATION_NOP && !header->signalled)
        descriptor->found = VB_FOUND_PADDING;
    else if (operation == VB_OPERATION_NONE || (is_read && header->is_inline) ||
             (header->has_immediate && (is_read || descriptor->invalidates)))
        descriptor->found = VB_FOUND_MALFORMED;
}

static void open_wqe(struct wqe *wqe, const struct vb_fetch *fetch, const uint8_t *bytes)
{
    const struct vb_ring *ring = &fetch->ring;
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
    if (is_send) {
        read_send_header(descriptor, &header);
        read_operands(descriptor, ring, bytes);
    }
    if (quanta > room) {
        descriptor->found = VB_FOUND_MALFORMED;
        quanta = 1;
    }
    descriptor->next_cursor = counted_on(descriptor->cursor, is_send ? quanta : 1);
    wqe->units = (uint8_t)(quanta * UNITS_PER_BEAT);
    if (is_local(descriptor->operation))
        return;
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
    take_inline(wqe, bytes, room, segment);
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

static const char *objection_to_qp(const struct vb_create_qp_command *command)
{
    bool sq_fits = command->sq_log >= MIN_SQ_LOG && command->sq_log <= MAX_RING_LOG;
    bool rq_fits = command->rq_stride_log >= QUANTUM_LOG &&
                   command->rq_stride_log <= MAX_STRIDE_LOG &&
                   command->rq_log >= command->rq_stride_log && command->rq_log <= MAX_RING_LOG;

    if (command->qp_type == VB_QP_TYPE_UC)
        return "irdma has no UC";
    if (command->qp_type == VB_QP_TYPE_SRQ || command->on_srq)
        return "irdma has no SRQ";
    if (command->sq_log && !sq_fits)
        return "sq_log is out of range";
    return command->rq_log && !rq_fits ? "rq_log or rq_stride_log is out of range" : NULL;
}

static void decode_doorbell(struct vb_doorbell *doorbell, unsigned page_offset, uint8_t strobes)
{
    struct vb_irdma_doorbell store = vb_irdma_doorbell_unpack(doorbell->store);

    if ((strobes & DOORBELL_STROBES) != DOORBELL_STROBES)
        return;
    /* What was pushed is ignored: the ring holds the same bytes. */
    if (page_offset == VB_IRDMA_PUSH_DOORBELL) {
        doorbell->kind = VB_DOORBELL_KIND_SEND;
        doorbell->number = vb_irdma_push_doorbell_unpack(doorbell->store).number;
        return;
    }
    if (store.beyond_any_table)
        return;
    doorbell->number = store.number;
    if (page_offset == VB_IRDMA_SQ_DOORBELL)
        doorbell->kind = VB_DOORBELL_KIND_SEND;
    else if (page_offset == VB_IRDMA_ARM_DOORBELL)
        doorbell->kind = VB_DOORBELL_KIND_ARM;
}

static uint32_t wqe_index(const struct vb_ring *ring, cursor_t cursor)
{
    return offset(ring, cursor) >> QUANTUM_LOG;
}

const struct format vb_format_irdma = {
    .decoder = {offset, open_wqe, read_unit},
    .receives = {.own = ANNOUNCED_IN_RING,
                 .is_posted = quantum_is_valid,
                 .next = next_counted_receive},
    .cq = &vb_irdma_cq_encoder,
    .flush = FLUSH_WHOLE_QUEUE,
    .objection_to_qp = objection_to_qp,
    .decode_doorbell = decode_doorbell,
    .take_doorbell = take_plain_doorbell,
    .posted_beats = only_the_ring_can_tell,
    .wqe_index = wqe_index,
};
