/*
 * The mlx4 work queues. A cursor counts slots, so the bit above the index gives the lap. In an SRQ
 * it is the index of a WQE.
 */
#include "model/format_mellanox.h"

enum {
    MIN_SQ_STRIDE_LOG = 6,
    MAX_STRIDE_LOG = 10,
    UNITS_PER_CHUNK = VB_MLX4_CHUNK_BYTES / UNIT_BYTES,
    KEY_WORK_UNITS = 3,
    SEND_DOORBELL_STROBES = 0xf0,
};

static const enum vb_operation operations[1 << 5] = {
    [VB_MLX4_OP_NOP] = VB_OPERATION_NOP,
    [VB_MLX4_OP_SEND] = VB_OPERATION_SEND,
    [VB_MLX4_OP_SEND_IMMEDIATE] = VB_OPERATION_SEND,
    [VB_MLX4_OP_SEND_INVALIDATE] = VB_OPERATION_SEND,
    [VB_MLX4_OP_WRITE] = VB_OPERATION_WRITE,
    [VB_MLX4_OP_WRITE_IMMEDIATE] = VB_OPERATION_WRITE,
    [VB_MLX4_OP_READ] = VB_OPERATION_READ,
    [VB_MLX4_OP_COMPARE_SWAP] = VB_OPERATION_COMPARE_SWAP,
    [VB_MLX4_OP_FETCH_ADD] = VB_OPERATION_FETCH_ADD,
    [VB_MLX4_OP_BIND] = VB_OPERATION_BIND,
    [VB_MLX4_OP_LOCAL_INVALIDATE] = VB_OPERATION_INVALIDATE,
};

static uint32_t offset(const struct vb_ring *ring, cursor_t cursor)
{
    return counted_offset(ring, ring->stride_log, cursor);
}

static uint8_t header_units(enum vb_operation operation, const struct vb_ring *ring)
{
    if (is_local(operation))
        return operation == VB_OPERATION_NOP ? 1 : KEY_WORK_UNITS;
    return vb_mellanox_header_units(operation, ring);
}

static void open_send(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes)
{
    struct vb_mlx4_control control = vb_mlx4_control_unpack(bytes);
    struct vb_descriptor *descriptor = &wqe->descriptor;
    unsigned slots = ((larger(control.size, 1) - 1) * UNIT_BYTES >> ring->stride_log) + 1;

    if (control.owner != is_on_odd_lap(ring, ring->stride_log, descriptor->cursor)) {
        descriptor->found = VB_FOUND_NOTHING;
        return;
    }
    descriptor->code = control.op;
    descriptor->operation = (uint8_t)operations[control.op];
    descriptor->immediate = control.immediate;
    descriptor->has_immediate =
        control.op == VB_MLX4_OP_SEND_IMMEDIATE || control.op == VB_MLX4_OP_WRITE_IMMEDIATE;
    descriptor->invalidates = control.op == VB_MLX4_OP_SEND_INVALIDATE;
    descriptor->signalled = control.signalled;
    descriptor->solicited = control.solicited;
    descriptor->fenced = control.fence;
    descriptor->waits_for_all = control.strong_order;
    descriptor->next_cursor = counted_on(descriptor->cursor, slots);
    wqe->units = (uint8_t)(slots * units_per_slot(ring));
    wqe->header_units = header_units(descriptor->operation, ring);
    wqe->used_units = is_local(descriptor->operation) ? wqe->header_units : control.size;

    if (!descriptor->operation || control.size < wqe->header_units)
        descriptor->found = VB_FOUND_MALFORMED;
    else if (control.op == VB_MLX4_OP_NOP && !control.signalled && control.no_error_completion)
        descriptor->found = VB_FOUND_PADDING;
}

static void open_wqe(struct wqe *wqe, const struct vb_fetch *fetch, const uint8_t *bytes)
{
    if (fetch->ring.kind == VB_RING_KIND_SEND)
        open_send(wqe, &fetch->ring, bytes);
    else
        open_counted_receive(wqe, &fetch->ring, fetch->ring.kind == VB_RING_KIND_SHARED);
}

/* Between the two units, remote_address masks the window's first address. */
static void read_bind_unit(struct wqe *wqe, const uint8_t *bytes)
{
    struct vb_descriptor *descriptor = &wqe->descriptor;
    struct vb_key_operands operands = vb_key_operands_unpack(descriptor->operands);

    if (wqe->unit == 1) {
        struct vb_mlx4_bind bind = vb_mlx4_bind_unpack(bytes);

        operands.rights = remote_rights(bind.remote_read, bind.remote_write, bind.remote_atomic);
        operands.type_2 = bind.type_2;
        descriptor->remote_key = bind.window_key;
        descriptor->immediate = bind.parent_key;
        descriptor->remote_address = bind.zero_based ? 0 : UINT64_MAX;
    } else {
        struct vb_mlx4_bind_range range = vb_mlx4_bind_range_unpack(bytes);

        operands.source = range.address;
        operands.length = low_bits(range.length, KEY_LENGTH_BITS);
        operands.unfit = range.length >> KEY_LENGTH_BITS;
        descriptor->remote_address &= range.address;
    }
    vb_key_operands_pack(&operands, descriptor->operands);
}

static void read_mac(struct vb_descriptor *descriptor, const uint8_t *bytes)
{
    struct vb_path path = vb_path_unpack(descriptor->operands);

    path.peer_mac = vb_mellanox_destination_unpack(bytes).peer_mac;
    vb_path_pack(&path, descriptor->operands);
    settle_path(descriptor);
}

static void read_header_unit(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes)
{
    if (wqe->descriptor.operation == VB_OPERATION_BIND) {
        read_bind_unit(wqe, bytes);
    } else if (wqe->descriptor.operation != VB_OPERATION_INVALIDATE) {
        vb_mellanox_read_header(wqe, ring, bytes);
        if (wqe->unit == MELLANOX_DESTINATION_UNIT && wqe->has_mac)
            read_mac(&wqe->descriptor, bytes);
    } else if (wqe->unit == 1) {
        wqe->descriptor.remote_key = vb_mlx4_invalidate_unpack(bytes).key;
    }
}

static bool is_stamped(const struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes)
{
    return ring->kind == VB_RING_KIND_SEND && wqe->unit % UNITS_PER_CHUNK == 0 &&
           !wqe->inline_left && (uint32_t)little_endian_word(bytes) == VB_MLX4_STAMP;
}

static void read_unit(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                      struct vb_segment *segment)
{
    if (wqe->descriptor.found != VB_FOUND_WQE || wqe->unit >= wqe->used_units)
        return;
    if (wqe->unit < wqe->header_units) {
        if (wqe->unit)
            read_header_unit(wqe, ring, bytes);
    } else if (is_stamped(wqe, ring, bytes)) {
        /* This chunk was sampled before it was written. The doorbell will bring us back. */
        wqe->descriptor.found = VB_FOUND_NOTHING;
    } else {
        vb_mellanox_read_data(wqe, ring, bytes, segment);
    }
}

static const char *objection_to_qp(const struct vb_create_qp_command *command)
{
    /* A shared receive has a link before its list. */
    unsigned link_log = command->qp_type == VB_QP_TYPE_SRQ || command->on_srq;
    /* A stamp guards its chunk only if that is one line of memory. */
    uint64_t sq_start =
        command->sq_paged ? (uint64_t)command->sq_first_beat * VB_BEAT_BYTES : command->sq_address;

    if (command->sq_log &&
        !ring_fits(command->sq_log, command->sq_stride_log, MIN_SQ_STRIDE_LOG, MAX_STRIDE_LOG))
        return "sq_log or sq_stride_log is out of range";
    if (sq_start % VB_MLX4_CHUNK_BYTES)
        return "the SQ does not start at a multiple of 64";
    if ((command->rq_log || link_log) &&
        !ring_fits(command->rq_log, command->rq_stride_log, UNIT_LOG + link_log, MAX_STRIDE_LOG))
        return "rq_log or rq_stride_log is out of range";
    return command->record_address % VB_MELLANOX_COUNTER_BYTES ? "record_address is not aligned"
                                                               : NULL;
}

/* The rest of a BlueFlame copy is ignored: the ring holds the same bytes. */
static void decode_doorbell(struct vb_doorbell *doorbell, unsigned page_offset, uint8_t strobes)
{
    bool is_plain = page_offset == VB_MLX4_SQ_DOORBELL - sizeof(uint32_t) &&
                    (strobes & SEND_DOORBELL_STROBES) == SEND_DOORBELL_STROBES;
    bool is_blueflame = page_offset == VB_MLX4_BLUEFLAME ||
                        page_offset == VB_MLX4_BLUEFLAME + VB_MLX4_BLUEFLAME_BYTES;

    if (is_plain || (is_blueflame && strobes == WHOLE_STORE)) {
        doorbell->kind = VB_DOORBELL_KIND_SEND;
        doorbell->number = vb_mlx4_doorbell_unpack(doorbell->store).qpn;
    } else if (page_offset == VB_MELLANOX_CQ_DOORBELL && strobes == WHOLE_STORE) {
        vb_mellanox_decode_arm(doorbell);
    }
}

const struct format vb_format_mlx4 = {
    .decoder = {offset, open_wqe, read_unit},
    .receives =
        {
            .own = ANNOUNCED_BY_RECORD,
            .shared = ANNOUNCED_BY_RECORD,
            .is_posted = vb_mellanox_is_posted,
            .read_count = vb_mellanox_read_count,
            .read_link = vb_mellanox_read_link,
            .next = vb_mellanox_next_receive,
        },
    .cq = &vb_mlx4_cq_encoder,
    .objection_to_qp = objection_to_qp,
    .decode_doorbell = decode_doorbell,
    .take_doorbell = take_plain_doorbell,
    .posted_beats = only_the_ring_can_tell,
    .wqe_index = index_is_cursor,
};
