/*
 * The mlx5 work queues. A cursor counts blocks of the SQ or WQEs of the RQ, as the doorbell and the
 * record do. In an SRQ it is the index of a WQE.
 */
#include "model/format_mellanox.h"

enum {
    BLOCK_LOG = 6,
    UNITS_PER_BLOCK = VB_MLX5_BLOCK_BYTES / UNIT_BYTES,
    MIN_RQ_LOG = 5,
    MAX_STRIDE_LOG = 9,
    MAX_PAGE_LOG = 31,
};

static unsigned step_log(const struct vb_ring *ring)
{
    return ring->kind == VB_RING_KIND_SEND ? BLOCK_LOG : ring->stride_log;
}

static uint32_t offset(const struct vb_ring *ring, cursor_t cursor)
{
    return counted_offset(ring, step_log(ring), cursor);
}

static unsigned blocks_of(unsigned units)
{
    return larger((units + UNITS_PER_BLOCK - 1) / UNITS_PER_BLOCK, 1);
}

/* Where the segments of a UD send and of a UMR WQE lie. */
enum {
    DESTINATION_UNIT = 1,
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

static uint8_t header_units(enum vb_operation operation, const struct vb_ring *ring)
{
    if (is_local(operation))
        return operation == VB_OPERATION_NOP ? 1 : KEY_SOURCE_UNIT;
    return vb_mellanox_header_units(operation, ring);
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

static void open_send(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes)
{
    struct vb_mlx5_control control = vb_mlx5_control_unpack(bytes);
    struct vb_descriptor *descriptor = &wqe->descriptor;
    unsigned blocks = blocks_of(control.size);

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
    descriptor->next_cursor = counted_on(descriptor->cursor, blocks);
    if (control.op == VB_MLX5_OP_UMR)
        open_umr(descriptor, bytes + UNIT_BYTES);
    wqe->units = (uint8_t)(blocks * UNITS_PER_BLOCK);
    wqe->used_units = control.size;
    wqe->header_units = header_units(descriptor->operation, ring);

    if (!descriptor->operation || control.size < wqe->header_units)
        descriptor->found = VB_FOUND_MALFORMED;
    else if (control.op == VB_MLX5_OP_NOP && !control.signalled)
        descriptor->found = VB_FOUND_PADDING;
}

static void open_wqe(struct wqe *wqe, const struct vb_fetch *fetch, const uint8_t *bytes)
{
    if (fetch->ring.kind == VB_RING_KIND_SEND)
        open_send(wqe, &fetch->ring, bytes);
    else
        open_counted_receive(wqe, &fetch->ring, fetch->ring.kind == VB_RING_KIND_SHARED);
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
                       remote_rights(key.remote_read, key.remote_write, key.remote_atomic);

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

    if (wqe->unit == DESTINATION_UNIT) {
        struct vb_mlx5_destination destination = vb_mlx5_destination_unpack(bytes);

        descriptor->remote_address = destination.peer_qpn;
        descriptor->remote_key = destination.qkey;
        descriptor->handle = destination.lid;
    } else if (wqe->unit == ROUTE_UNIT) {
        struct vb_mlx5_route route = vb_mlx5_route_unpack(bytes);

        path = (struct vb_path){route.peer_mac, route.traffic_class, route.hop_limit, 0};
        descriptor->by_handle = route.peer_mac == 0;
    } else if (wqe->unit == GID_UNIT && !descriptor->by_handle) {
        struct vb_gid gid = vb_gid_unpack(bytes);

        path.peer_ipv4 = gid.peer_ipv4;
        if (!maps_ipv4(&gid))
            descriptor->found = VB_FOUND_MALFORMED;
    }
    vb_path_pack(&path, descriptor->operands);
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
    else if (wqe->unit >= wqe->header_units)
        vb_mellanox_read_data(wqe, ring, bytes, segment);
    else if (ring->datagrams)
        read_address_unit(wqe, bytes);
    else
        vb_mellanox_read_header(wqe, ring, bytes);
}

static const char *objection_to_qp(const struct vb_create_qp_command *command)
{
    /* A shared receive has a link before its list. */
    unsigned link_log = command->qp_type == VB_QP_TYPE_SRQ || command->on_srq;
    bool rq_fits =
        command->rq_log >= MIN_RQ_LOG && ring_fits(command->rq_log, command->rq_stride_log,
                                                   UNIT_LOG + link_log, MAX_STRIDE_LOG + link_log);

    if (command->sq_log && !ring_fits(command->sq_log, BLOCK_LOG, BLOCK_LOG, BLOCK_LOG))
        return "sq_log is out of range";
    if ((command->rq_log || link_log) && !rq_fits)
        return "rq_log or rq_stride_log is out of range";
    return command->record_address % VB_MLX5_QP_RECORD_BYTES ? "record_address is not aligned"
                                                             : NULL;
}

static struct vb_mlx5_control control_in(const uint8_t *store)
{
    uint8_t segment[VB_MLX5_CONTROL_BYTES] = {0};

    memcpy(segment, store, sizeof(uint64_t));
    return vb_mlx5_control_unpack(segment);
}

/* The rest of a BlueFlame copy is ignored: the ring holds the same bytes. */
static void decode_doorbell(struct vb_doorbell *doorbell, unsigned page_offset, uint8_t strobes)
{
    if (strobes != WHOLE_STORE)
        return;
    if (page_offset == VB_MLX5_ARM_DOORBELL) {
        struct vb_mlx5_arm_doorbell arm = vb_mlx5_arm_doorbell_unpack(doorbell->store);

        doorbell->kind = VB_DOORBELL_KIND_ARM;
        doorbell->number = arm.cqn;
        doorbell->arm = (struct vb_arm_request){arm.consumer, arm.solicited};
    } else if (page_offset >= VB_MLX5_SQ_DOORBELL &&
               page_offset % VB_MLX5_SQ_DOORBELL_STRIDE == 0) {
        doorbell->kind = VB_DOORBELL_KIND_SEND;
        doorbell->number = control_in(doorbell->store).qpn;
    }
}

static struct posting take_doorbell(const struct vb_ring *ring, uint64_t user_tag,
                                    cursor_t producer, const uint8_t *store)
{
    struct vb_mlx5_control last = control_in(store);

    (void)ring, (void)user_tag, (void)producer;
    return (struct posting){.producer = counted_on(last.index, blocks_of(last.size))};
}

static uint32_t posted_beats(const struct vb_ring *sq, cursor_t cursor, cursor_t producer)
{
    return counted_between(sq, BLOCK_LOG, cursor, producer) * (VB_MLX5_BLOCK_BYTES / VB_BEAT_BYTES);
}

const struct format vb_format_mlx5 = {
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
    .cq = &vb_mlx5_cq_encoder,
    .objection_to_qp = objection_to_qp,
    .decode_doorbell = decode_doorbell,
    .take_doorbell = take_doorbell,
    .posted_beats = posted_beats,
    .wqe_index = index_is_cursor,
};
