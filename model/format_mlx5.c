/*
 * The mlx5 work queues. A cursor counts blocks of the SQ or WQEs of the RQ, as the doorbell and the
 * record do. In an SRQ it is the index of a WQE.
 */
#include "model/format.h"

#include <string.h>

enum {
    BLOCK_LOG = 6,
    UNITS_PER_BLOCK = VB_MLX5_BLOCK_BYTES / UNIT_BYTES,
    MAX_ENTRIES_LOG = 15,
    MIN_RQ_LOG = 5,
    MIN_STRIDE_LOG = 4,
    MAX_STRIDE_LOG = 9,
    KEY_LENGTH_BITS = 48,
    MAX_PAGE_LOG = 31,
    INLINE_HEADER_BYTES = 4,
    DOORBELL_STROBES = 0xff,
};

static unsigned step_log(const struct vb_ring *ring)
{
    return ring->kind == VB_RING_KIND_SEND ? BLOCK_LOG : ring->stride_log;
}

static uint32_t offset(const struct vb_ring *ring, uint16_t cursor)
{
    return (uint32_t)low_bits((uint64_t)cursor << step_log(ring), ring->size_log);
}

/* A producer that claims more than the ring holds has posted nothing that can be trusted. */
static uint32_t posted_entries(const struct vb_ring *ring, uint16_t cursor, uint16_t producer)
{
    uint16_t posted = producer - cursor;

    return posted <= 1U << (ring->size_log - step_log(ring)) ? posted : 0;
}

static unsigned blocks_of(unsigned units)
{
    return (units + UNITS_PER_BLOCK - 1) / UNITS_PER_BLOCK;
}

/* Where the segments that follow a WQE's first beat lie. */
enum {
    ATOMIC_UNIT = 2,
    ROUTE_UNIT = 2,
    GID_UNIT = 3,
    KEY_RIGHTS_UNIT = 4,
    KEY_RANGE_UNIT = 5,
    KEY_PAGES_UNIT = 7,
    KEY_SOURCE_UNIT = 8,
};

static const enum vb_operation operations[1 << 8] = {
    [VB_MLX5_OP_NOP] = VB_OPERATION_NOP,
    [VB_MLX5_OP_SEND] = VB_OPERATION_SEND,
    [VB_MLX5_OP_SEND_IMMEDIATE] = VB_OPERATION_SEND,
    [VB_MLX5_OP_SEND_INVALIDATE] = VB_OPERATION_SEND,
    [VB_MLX5_OP_WRITE] = VB_OPERATION_WRITE,
    [VB_MLX5_OP_WRITE_IMMEDIATE] = VB_OPERATION_WRITE,
    [VB_MLX5_OP_READ] = VB_OPERATION_READ,
    [VB_MLX5_OP_COMPARE_SWAP] = VB_OPERATION_COMPARE_SWAP,
    [VB_MLX5_OP_FETCH_ADD] = VB_OPERATION_FETCH_ADD,
    [VB_MLX5_OP_UMR] = VB_OPERATION_BIND, /* until its segments tell otherwise */
};

/* Units before the first that can hold data. */
static unsigned header_units(const struct vb_descriptor *descriptor, const struct vb_ring *ring)
{
    if (ring->kind != VB_RING_KIND_SEND)
        return ring->kind == VB_RING_KIND_SHARED;
    if (descriptor->code == VB_MLX5_OP_UMR)
        return KEY_SOURCE_UNIT;
    if (descriptor->operation == VB_OPERATION_SEND)
        return ring->datagrams ? GID_UNIT + 1 : 1;
    if (is_atomic(descriptor->operation))
        return ATOMIC_UNIT + 1;
    return descriptor->operation == VB_OPERATION_NOP ? 1 : 2;
}

static void open_umr(struct vb_descriptor *descriptor, const uint8_t *bytes)
{
    struct vb_mlx5_umr umr = vb_mlx5_umr_unpack(bytes);
    struct vb_key_operands operands = {
        .big_endian = !umr.is_inline,
        .type_2 = umr.mask & VB_MLX5_UMR_FIELD_QPN || !(umr.mask & VB_MLX5_UMR_FIELD_KEY_BYTE),
    };

    descriptor->operation = umr.is_inline ? VB_OPERATION_BIND : VB_OPERATION_REGISTER;
    descriptor->remote_key = descriptor->immediate;
    vb_key_operands_pack(&operands, descriptor->operands);
}

static void read_second_segment(struct vb_descriptor *descriptor, const struct vb_ring *ring,
                                const uint8_t *bytes)
{
    if (descriptor->code == VB_MLX5_OP_UMR) {
        open_umr(descriptor, bytes);
    } else if (ring->datagrams) {
        struct vb_mlx5_destination destination = vb_mlx5_destination_unpack(bytes);

        descriptor->remote_address = destination.peer_qpn;
        descriptor->remote_key = destination.qkey;
        descriptor->handle = destination.lid;
    } else {
        descriptor->remote_address = vb_mellanox_remote_unpack(bytes).address;
        descriptor->remote_key = vb_mellanox_remote_unpack(bytes).key;
    }
}

static void open_send(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes)
{
    struct vb_mlx5_control control = vb_mlx5_control_unpack(bytes);
    struct vb_descriptor *descriptor = &wqe->descriptor;
    unsigned blocks = larger(blocks_of(control.size), 1);

    descriptor->code = control.op;
    descriptor->operation = (uint8_t)operations[control.op];
    descriptor->immediate = control.immediate;
    descriptor->has_immediate =
        control.op == VB_MLX5_OP_SEND_IMMEDIATE || control.op == VB_MLX5_OP_WRITE_IMMEDIATE;
    descriptor->invalidates = control.op == VB_MLX5_OP_SEND_INVALIDATE;
    descriptor->signalled = control.signalled;
    descriptor->solicited = control.solicited;
    descriptor->fenced = control.fence >= VB_MLX5_FENCE_READS;
    descriptor->waits_for_all = control.fence == VB_MLX5_FENCE_STRONG;
    descriptor->next_cursor = (uint16_t)(descriptor->cursor + blocks);
    read_second_segment(descriptor, ring, bytes + UNIT_BYTES);
    wqe->units = (uint8_t)(blocks * UNITS_PER_BLOCK);
    wqe->used_units = control.size;

    if (!descriptor->operation || control.size < header_units(descriptor, ring))
        descriptor->found = VB_FOUND_MALFORMED;
    else if (control.op == VB_MLX5_OP_NOP && !control.signalled)
        descriptor->found = VB_FOUND_PADDING;
}

static void open_wqe(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes)
{
    if (ring->kind == VB_RING_KIND_SEND) {
        open_send(wqe, ring, bytes);
        return;
    }
    wqe->descriptor.next_cursor = wqe->descriptor.cursor + 1;
    wqe->units = (uint8_t)(1U << (ring->stride_log - MIN_STRIDE_LOG));
    wqe->used_units = wqe->units;
}

static void read_inline(struct wqe *wqe, const uint8_t *bytes, unsigned room,
                        struct vb_segment *segment)
{
    segment->is_inline = true;
    segment->length = smaller(room, wqe->inline_left);
    memcpy(segment->data, bytes, segment->length);
    wqe->inline_left -= segment->length;
    if (wqe->inline_left && wqe->unit + 1 == wqe->used_units)
        wqe->descriptor.found = VB_FOUND_MALFORMED;
}

static void read_key_rights(struct wqe *wqe, struct vb_key_operands *operands, const uint8_t *bytes)
{
    struct vb_mlx5_key_rights key = vb_mlx5_key_rights_unpack(bytes);
    struct vb_descriptor *descriptor = &wqe->descriptor;

    if (key.free && (operands->type_2 || descriptor->operation == VB_OPERATION_REGISTER))
        descriptor->operation = VB_OPERATION_INVALIDATE;
    else
        descriptor->remote_key =
            descriptor->remote_key >> KEY_BYTE_BITS << KEY_BYTE_BITS | key.key_byte;
    operands->rights = VB_RIGHT_BIND | (key.local_write ? VB_RIGHT_LOCAL_WRITE : 0) |
                       (key.remote_read ? VB_RIGHT_REMOTE_READ : 0) |
                       (key.remote_write ? VB_RIGHT_REMOTE_WRITE : 0) |
                       (key.remote_atomic ? VB_RIGHT_REMOTE_ATOMIC : 0);

    /* The rest of the context of a key that is freed may be stale. */
    if (key.free)
        wqe->used_units = wqe->unit;
    else if (wqe->used_units <= KEY_SOURCE_UNIT)
        descriptor->found = VB_FOUND_MALFORMED;
}

static void read_umr_unit(struct wqe *wqe, const uint8_t *bytes)
{
    struct vb_descriptor *descriptor = &wqe->descriptor;
    struct vb_key_operands operands = vb_key_operands_unpack(descriptor->operands);
    bool registers = descriptor->operation == VB_OPERATION_REGISTER;

    if (wqe->unit == KEY_RIGHTS_UNIT) {
        read_key_rights(wqe, &operands, bytes);
    } else if (wqe->unit == KEY_RANGE_UNIT) {
        struct vb_mlx5_key_range range = vb_mlx5_key_range_unpack(bytes);

        descriptor->remote_address = range.start;
        operands.length = low_bits(range.length, KEY_LENGTH_BITS);
        operands.unfit = range.length >> KEY_LENGTH_BITS;
    } else if (wqe->unit == KEY_PAGES_UNIT && registers) {
        uint8_t page_log = vb_mlx5_key_pages_unpack(bytes).page_log;

        operands.page_log = page_log & MAX_PAGE_LOG;
        operands.unfit |= page_log > MAX_PAGE_LOG;
    } else if (wqe->unit == KEY_SOURCE_UNIT) {
        struct vb_mellanox_data source = vb_mellanox_data_unpack(bytes);

        operands.source = source.address;
        descriptor->immediate = registers ? (uint32_t)descriptor->remote_address : source.key;
    }
    vb_key_operands_pack(&operands, descriptor->operands);
}

static void read_address_unit(struct wqe *wqe, const uint8_t *bytes)
{
    struct vb_descriptor *descriptor = &wqe->descriptor;
    struct vb_path path = vb_path_unpack(descriptor->operands);

    if (wqe->unit == ROUTE_UNIT) {
        struct vb_mlx5_route route = vb_mlx5_route_unpack(bytes);

        path = (struct vb_path){route.peer_mac, route.traffic_class, route.hop_limit, 0};
        descriptor->by_handle = route.peer_mac == 0;
    } else if (wqe->unit == GID_UNIT && !descriptor->by_handle) {
        struct vb_gid gid = vb_gid_unpack(bytes);

        path.peer_ipv4 = gid.peer_ipv4;
        if (gid.prefix || gid.mapping != VB_GID_MAPS_IPV4)
            descriptor->found = VB_FOUND_MALFORMED;
    }
    vb_path_pack(&path, descriptor->operands);
}

/* The provider leaves the compare field of a fetch-and-add stale. */
static void read_atomic_unit(struct vb_descriptor *descriptor, const uint8_t *bytes)
{
    struct vb_mellanox_atomic atomic = vb_mellanox_atomic_unpack(bytes);
    struct vb_atomic_operands operands = {
        .swap_or_add = atomic.swap_or_add,
        .compare = descriptor->operation == VB_OPERATION_COMPARE_SWAP ? atomic.compare : 0,
    };

    vb_atomic_operands_pack(&operands, descriptor->operands);
}

static void read_data_unit(struct wqe *wqe, bool is_send, const uint8_t *bytes,
                           struct vb_segment *segment)
{
    struct vb_mellanox_data data = vb_mellanox_data_unpack(bytes);

    if (wqe->inline_left) {
        read_inline(wqe, bytes, UNIT_BYTES, segment);
    } else if (!is_send && data.key == VB_MELLANOX_END_KEY) {
        wqe->used_units = wqe->unit;
    } else if (!data.is_inline) {
        segment->address = data.address;
        segment->key = data.key;
        segment->length = data.length;
    } else if (is_send && !awaits_data(wqe->descriptor.operation)) {
        wqe->inline_left = data.length;
        read_inline(wqe, bytes + INLINE_HEADER_BYTES, UNIT_BYTES - INLINE_HEADER_BYTES, segment);
    } else {
        wqe->descriptor.found = VB_FOUND_MALFORMED;
    }
}

static void read_unit(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                      struct vb_segment *segment)
{
    struct vb_descriptor *descriptor = &wqe->descriptor;

    if (descriptor->found != VB_FOUND_WQE || wqe->unit >= wqe->used_units ||
        descriptor->operation == VB_OPERATION_NOP)
        return;
    if (descriptor->code == VB_MLX5_OP_UMR)
        read_umr_unit(wqe, bytes);
    else if (wqe->unit >= header_units(descriptor, ring))
        read_data_unit(wqe, ring->kind == VB_RING_KIND_SEND, bytes, segment);
    else if (ring->datagrams)
        read_address_unit(wqe, bytes);
    else if (wqe->unit == ATOMIC_UNIT)
        read_atomic_unit(descriptor, bytes);
}

static const char *objection_to_qp(const struct vb_create_qp_command *command)
{
    /* A shared receive has a link before its list. */
    unsigned link_log = command->qp_type == VB_QP_TYPE_SRQ || command->on_srq;
    bool sq_fits = command->sq_log >= BLOCK_LOG && command->sq_log <= BLOCK_LOG + MAX_ENTRIES_LOG;
    bool rq_fits = command->rq_stride_log >= MIN_STRIDE_LOG + link_log &&
                   command->rq_stride_log <= MAX_STRIDE_LOG + link_log &&
                   command->rq_log >= larger(command->rq_stride_log, MIN_RQ_LOG) &&
                   command->rq_log <= command->rq_stride_log + MAX_ENTRIES_LOG;

    if (command->sq_log && !sq_fits)
        return "sq_log is out of range";
    if ((command->rq_log || link_log) && !rq_fits)
        return "rq_log or rq_stride_log is out of range";
    return command->record_address % VB_MLX5_QP_RECORD_BYTES ? "record_address is not aligned"
                                                             : NULL;
}

/* The rest of a BlueFlame copy is ignored: the ring holds the same bytes. */
static void decode_doorbell(struct vb_doorbell *doorbell, unsigned page_offset,
                            const uint8_t *bytes, uint8_t strobes)
{
    if (strobes != DOORBELL_STROBES)
        return;
    if (page_offset == VB_MLX5_ARM_DOORBELL) {
        struct vb_mlx5_arm_doorbell arm = vb_mlx5_arm_doorbell_unpack(bytes);

        doorbell->kind = VB_DOORBELL_KIND_ARM;
        doorbell->number = arm.cqn;
        doorbell->arm = (struct vb_arm_request){arm.consumer, arm.solicited};
    } else if (page_offset >= VB_MLX5_SQ_DOORBELL &&
               page_offset % VB_MLX5_SQ_DOORBELL_STRIDE == 0) {
        uint8_t segment[VB_MLX5_CONTROL_BYTES] = {0};

        memcpy(segment, bytes, sizeof(uint64_t));

        struct vb_mlx5_control control = vb_mlx5_control_unpack(segment);
        doorbell->kind = VB_DOORBELL_KIND_SEND;
        doorbell->number = control.qpn;
        doorbell->producer = (uint16_t)(control.index + larger(blocks_of(control.size), 1));
    }
}

static uint32_t posted_beats(const struct vb_ring *sq, uint16_t cursor, uint16_t producer)
{
    return posted_entries(sq, cursor, producer) * (VB_MLX5_BLOCK_BYTES / VB_BEAT_BYTES);
}

static uint16_t receives_posted(const uint8_t *record)
{
    return vb_mlx5_qp_record_unpack(record).receives_posted;
}

static bool receive_is_posted(const struct vb_ring *rq, uint16_t cursor, const uint8_t *record)
{
    return posted_entries(rq, cursor, receives_posted(record)) != 0;
}

static uint16_t next_shared(const uint8_t *wqe)
{
    return vb_mellanox_srq_link_unpack(wqe).next;
}

static uint16_t next_receive(uint16_t cursor)
{
    return cursor + 1;
}

static uint16_t wqe_index(const struct vb_ring *ring, uint16_t cursor)
{
    (void)ring;
    return cursor;
}

const struct format vb_format_mlx5 = {
    .decoder = {offset, open_wqe, read_unit},
    .cq = &vb_mlx5_cq_encoder,
    .counts_receives = true,
    .objection_to_qp = objection_to_qp,
    .decode_doorbell = decode_doorbell,
    .posted_beats = posted_beats,
    .receive_is_posted = receive_is_posted,
    .next_receive = next_receive,
    .receives_posted = receives_posted,
    .next_shared = next_shared,
    .wqe_index = wqe_index,
};
