/*
 * The hns work queues. A cursor counts WQEs, as the doorbell and the record do. An SRQ's own counts
 * through its index ring, and a receive taken from it has the index of its WQE.
 */
#include "model/format_steps.h"

enum {
    WQE_LOG = 6,
    WQE_UNITS = VB_HNS_SLOT_BYTES / UNIT_BYTES,
    THIRD_UNIT = 2,
    LAST_UNIT = 3,
    MAX_STRIDE_LOG = 10,
    MIN_EXTENSION_LOG = 12,
    MAX_EXTENSION_LOG = 25,
    DOORBELL_STROBES = 0xff,
    ECN_BITS = 2,
};

static const enum vb_operation operations[1 << 5] = {
    [VB_HNS_OP_SEND] = VB_OPERATION_SEND,
    [VB_HNS_OP_SEND_IMMEDIATE] = VB_OPERATION_SEND,
    [VB_HNS_OP_SEND_INVALIDATE] = VB_OPERATION_SEND,
    [VB_HNS_OP_WRITE] = VB_OPERATION_WRITE,
    [VB_HNS_OP_WRITE_IMMEDIATE] = VB_OPERATION_WRITE,
    [VB_HNS_OP_READ] = VB_OPERATION_READ,
    [VB_HNS_OP_COMPARE_SWAP] = VB_OPERATION_COMPARE_SWAP,
    [VB_HNS_OP_FETCH_ADD] = VB_OPERATION_FETCH_ADD,
    [VB_HNS_OP_BIND] = VB_OPERATION_BIND,
    [VB_HNS_OP_LOCAL_INVALIDATE] = VB_OPERATION_INVALIDATE,
};

static uint32_t offset(const struct vb_ring *ring, cursor_t cursor)
{
    return counted_offset(ring, ring->kind == VB_RING_KIND_SEND ? WQE_LOG : ring->stride_log,
                          cursor);
}

static void open_bind(struct vb_descriptor *descriptor, const uint8_t *bytes)
{
    struct vb_hns_bind bind = vb_hns_bind_unpack(bytes);
    struct vb_key_operands operands = {.source = bind.address, .length = bind.length};

    descriptor->remote_key = bind.window_key;
    descriptor->immediate = bind.parent_key;
    vb_key_operands_pack(&operands, descriptor->operands);
}

/* Says which units hold the SGEs or the inline data. The provider ignores inline on an atomic. */
static void place_data(struct wqe *wqe, const struct vb_ring *ring, const struct vb_hns_wqe *header)
{
    enum vb_operation operation = wqe->descriptor.operation;
    bool is_inline = header->is_inline && !is_atomic(operation);
    uint32_t length = is_inline && ring->datagrams ? (uint16_t)header->length : header->length;
    uint32_t entries = is_inline ? length / UNIT_BYTES + (length % UNIT_BYTES != 0) : header->sges;
    uint32_t room = ring->datagrams ? 0 : is_atomic(operation) ? 1 : VB_HNS_WQE_SGES;
    uint32_t outside = entries - smaller(entries, room);
    bool fits = true;

    if (is_inline && header->inline_in_extension) {
        outside = entries;
        room = 0;
    } else if (is_inline) {
        outside = 0;
        fits = length <= (ring->datagrams ? VB_HNS_DATAGRAM_INLINE_BYTES : VB_HNS_WQE_INLINE_BYTES);
    }
    if (!fits || (is_inline && operation == VB_OPERATION_READ) ||
        outside >
            (ring->extension_log && !is_atomic(operation) ? VB_HNS_MAX_EXTENSION_ENTRIES : 0)) {
        wqe->descriptor.found = VB_FOUND_MALFORMED;
        return;
    }
    wqe->header_units = room ? THIRD_UNIT : WQE_UNITS;
    wqe->used_units = (uint8_t)(wqe->header_units + entries);
    wqe->extension_units = (uint8_t)outside;
    wqe->first_entry = header->first_entry;
    wqe->stated_length = length;
    wqe->inline_left = is_inline ? length : 0;
}

static void open_send(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes)
{
    struct vb_hns_wqe header = vb_hns_wqe_unpack(bytes);
    struct vb_descriptor *descriptor = &wqe->descriptor;

    descriptor->code = header.op;
    descriptor->operation = (uint8_t)operations[header.op];
    descriptor->immediate = header.immediate;
    descriptor->has_immediate =
        header.op == VB_HNS_OP_SEND_IMMEDIATE || header.op == VB_HNS_OP_WRITE_IMMEDIATE;
    descriptor->invalidates = header.op == VB_HNS_OP_SEND_INVALIDATE;
    descriptor->signalled = header.signalled;
    descriptor->solicited = header.solicited;
    descriptor->fenced = header.fence;
    descriptor->waits_for_all = header.strong_order;
    descriptor->remote_address =
        ring->datagrams ? vb_hns_datagram_unpack(bytes).peer_qpn : header.remote_address;
    descriptor->remote_key =
        ring->datagrams ? vb_hns_datagram_unpack(bytes).qkey : header.remote_key;
    descriptor->next_cursor = counted_on(descriptor->cursor, 1);
    wqe->units = WQE_UNITS;

    if (!descriptor->operation)
        descriptor->found = VB_FOUND_MALFORMED;
    else if (descriptor->operation == VB_OPERATION_BIND)
        open_bind(descriptor, bytes);
    else if (descriptor->operation == VB_OPERATION_INVALIDATE)
        descriptor->remote_key = header.immediate;
    else
        place_data(wqe, ring, &header);
}

static void open_wqe(struct wqe *wqe, const struct vb_fetch *fetch, const uint8_t *bytes)
{
    if (fetch->ring.kind == VB_RING_KIND_SEND)
        open_send(wqe, &fetch->ring, bytes);
    else
        open_counted_receive(wqe, &fetch->ring, 0);
}

static void read_bind_rights(struct vb_descriptor *descriptor, const uint8_t *bytes)
{
    struct vb_hns_bind_rights bind = vb_hns_bind_rights_unpack(bytes);
    struct vb_key_operands operands = vb_key_operands_unpack(descriptor->operands);

    operands.rights = remote_rights(bind.remote_read, bind.remote_write, bind.remote_atomic);
    operands.type_2 = bind.type_2;
    vb_key_operands_pack(&operands, descriptor->operands);
}

static void read_scattered_inline(struct wqe *wqe, const uint8_t *bytes, struct vb_segment *segment)
{
    struct vb_hns_datagram fields = vb_hns_datagram_unpack(bytes);
    uint64_t data = htole64(fields.inline_bytes_0_to_1 | (uint64_t)fields.inline_byte_2 << 16 |
                            (uint64_t)fields.inline_bytes_3_to_5 << 24 |
                            (uint64_t)fields.inline_bytes_6_to_7 << 48);

    take_inline(wqe, (const uint8_t *)&data, sizeof data, segment);
}

static void read_datagram_unit(struct wqe *wqe, const uint8_t *bytes, struct vb_segment *segment)
{
    if (wqe->unit == 0 && wqe->inline_left && !wqe->extension_units) {
        read_scattered_inline(wqe, bytes, segment);
    } else if (wqe->unit == THIRD_UNIT) {
        struct vb_hns_route route = vb_hns_route_unpack(bytes);
        struct vb_path path = {reversed_mac(route.reversed_mac),
                               (uint8_t)(route.traffic_class << ECN_BITS), route.hop_limit, 0};

        vb_path_pack(&path, wqe->descriptor.operands);
    } else if (wqe->unit == LAST_UNIT) {
        take_gid(&wqe->descriptor, bytes);
        settle_path(&wqe->descriptor);
    }
}

static void read_data_unit(struct wqe *wqe, bool is_send, const uint8_t *bytes,
                           struct vb_segment *segment)
{
    struct vb_hns_data data = vb_hns_data_unpack(bytes);

    if (wqe->inline_left) {
        take_inline(wqe, bytes, UNIT_BYTES, segment);
    } else if (!data.ends_list) {
        segment->address = data.address;
        segment->key = data.key;
        segment->length = data.length;
    } else if (is_send) {
        wqe->descriptor.found = VB_FOUND_MALFORMED;
    } else {
        wqe->used_units = wqe->unit;
    }
}

/* A WQE is retired by the length that it states, so its SGEs must add up to that. */
static void check_length(struct wqe *wqe, const struct vb_segment *last)
{
    uint32_t length = wqe->descriptor.length + last->length;

    if (!wqe->descriptor.too_long && length <= VB_MAX_MESSAGE_BYTES && length != wqe->stated_length)
        wqe->descriptor.found = VB_FOUND_MALFORMED;
}

static void read_unit(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                      struct vb_segment *segment)
{
    struct vb_descriptor *descriptor = &wqe->descriptor;
    bool is_send = ring->kind == VB_RING_KIND_SEND;

    if (descriptor->found != VB_FOUND_WQE)
        return;
    if (wqe->unit >= wqe->header_units && wqe->unit < wqe->used_units)
        read_data_unit(wqe, is_send, bytes, segment);
    else if (ring->datagrams)
        read_datagram_unit(wqe, bytes, segment);
    else if (descriptor->operation == VB_OPERATION_BIND && wqe->unit == THIRD_UNIT)
        read_bind_rights(descriptor, bytes);
    else if (is_atomic(descriptor->operation) && wqe->unit == LAST_UNIT)
        take_atomic(descriptor, vb_hns_atomic_unpack(bytes).swap_or_add,
                    vb_hns_atomic_unpack(bytes).compare);

    if (is_send && wqe->unit + 1 == wqe->units + wqe->extension_units)
        check_length(wqe, segment);
}

static const char *objection_to_qp(const struct vb_create_qp_command *command)
{
    bool is_shared = command->qp_type == VB_QP_TYPE_SRQ || command->on_srq;

    if (command->qp_type == VB_QP_TYPE_UC)
        return "hns has no UC";
    if (command->sq_log && !ring_fits(command->sq_log, WQE_LOG, WQE_LOG, WQE_LOG))
        return "sq_log is out of range";
    if (command->extension_log &&
        (command->extension_log < MIN_EXTENSION_LOG || command->extension_log > MAX_EXTENSION_LOG))
        return "extension_log is out of range";
    if ((command->rq_log || is_shared) &&
        !ring_fits(command->rq_log, command->rq_stride_log, UNIT_LOG, MAX_STRIDE_LOG))
        return "rq_log or rq_stride_log is out of range";
    return command->record_address % VB_HNS_RECORD_BYTES ? "record_address is not aligned" : NULL;
}

static void decode_doorbell(struct vb_doorbell *doorbell, unsigned page_offset, uint8_t strobes)
{
    static const enum vb_doorbell_kind kinds[1 << 4] = {
        [VB_HNS_COMMAND_SEND] = VB_DOORBELL_KIND_SEND,
        [VB_HNS_COMMAND_SHARED_RECEIVE] = VB_DOORBELL_KIND_RECEIVE,
        [VB_HNS_COMMAND_CONSUME] = VB_DOORBELL_KIND_CONSUME,
        [VB_HNS_COMMAND_ARM] = VB_DOORBELL_KIND_ARM,
    };
    struct vb_hns_doorbell rung = vb_hns_doorbell_unpack(doorbell->store);

    if (page_offset != VB_HNS_DOORBELL || strobes != DOORBELL_STROBES)
        return;
    doorbell->kind = (uint8_t)kinds[rung.command];
    doorbell->number = rung.number;
    doorbell->arm = (struct vb_arm_request){rung.index, rung.solicited_only};
}

static struct posting take_doorbell(const struct vb_ring *ring, uint64_t user_tag,
                                    cursor_t producer, const uint8_t *store)
{
    (void)ring, (void)user_tag, (void)producer;
    return (struct posting){.producer = (uint16_t)vb_hns_doorbell_unpack(store).index};
}

static uint32_t posted_beats(const struct vb_ring *sq, cursor_t cursor, cursor_t producer)
{
    return counted_between(sq, WQE_LOG, cursor, producer) * (VB_HNS_SLOT_BYTES / VB_BEAT_BYTES);
}

static bool is_posted(const struct vb_ring *rq, cursor_t cursor, const uint8_t *record)
{
    return counted_between(rq, rq->stride_log, cursor, vb_hns_record_unpack(record).count) != 0;
}

static uint32_t read_link(const struct vb_ring *ring, const uint8_t *word)
{
    return vb_hns_index_entry_unpack(word).slot & (ring_slots(ring) - 1);
}

const struct format vb_format_hns = {
    .decoder = {offset, open_wqe, read_unit},
    .receives =
        {
            .own = ANNOUNCED_BY_RECORD,
            .shared = ANNOUNCED_BY_DOORBELL,
            .has_index_ring = true,
            .is_posted = is_posted,
            .read_link = read_link,
            .next = next_counted_receive,
        },
    .cq = &vb_hns_cq_encoder,
    .has_extension = true,
    .objection_to_qp = objection_to_qp,
    .decode_doorbell = decode_doorbell,
    .take_doorbell = take_doorbell,
    .posted_beats = posted_beats,
    .wqe_index = index_is_cursor,
};
