#include "model/format_mellanox.h"

enum { REMOTE_UNIT = 1, ATOMIC_UNIT = 2, ROUTE_UNIT = 1, GID_UNIT = 2 };

uint8_t vb_mellanox_header_units(enum vb_operation operation, const struct vb_ring *ring)
{
    if (operation == VB_OPERATION_SEND)
        return ring->datagrams ? MELLANOX_DESTINATION_UNIT + 1 : 1;
    return is_atomic(operation) ? ATOMIC_UNIT + 1 : REMOTE_UNIT + 1;
}

static void read_address(struct wqe *wqe, const uint8_t *bytes)
{
    struct vb_descriptor *descriptor = &wqe->descriptor;

    if (wqe->unit == ROUTE_UNIT) {
        struct vb_mellanox_route route = vb_mellanox_route_unpack(bytes);
        struct vb_path path = {.traffic_class = route.traffic_class, .hop_limit = route.hop_limit};

        vb_path_pack(&path, descriptor->operands);
        descriptor->handle = route.lid;
        descriptor->by_handle = true;
        wqe->has_mac = route.port == VB_MLX4_ETHERNET_PORT;
        wqe->has_gid = route.is_global;
    } else if (wqe->unit == GID_UNIT && wqe->has_gid) {
        take_gid(descriptor, bytes);
    } else if (wqe->unit == MELLANOX_DESTINATION_UNIT) {
        descriptor->remote_address = vb_mellanox_destination_unpack(bytes).peer_qpn;
        descriptor->remote_key = vb_mellanox_destination_unpack(bytes).qkey;
    }
}

void vb_mellanox_read_header(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes)
{
    if (ring->datagrams) {
        read_address(wqe, bytes);
    } else if (wqe->unit == REMOTE_UNIT) {
        wqe->descriptor.remote_address = vb_mellanox_remote_unpack(bytes).address;
        wqe->descriptor.remote_key = vb_mellanox_remote_unpack(bytes).key;
    } else if (wqe->unit == ATOMIC_UNIT) {
        struct vb_mellanox_atomic atomic = vb_mellanox_atomic_unpack(bytes);

        take_atomic(&wqe->descriptor, atomic.swap_or_add, atomic.compare);
    }
}

static void read_inline(struct wqe *wqe, const uint8_t *bytes, unsigned room,
                        struct vb_segment *segment)
{
    take_inline(wqe, bytes, room, segment);
    if (wqe->inline_left && wqe->unit + 1 == wqe->used_units)
        wqe->descriptor.found = VB_FOUND_MALFORMED;
}

/* An empty inline segment is how mlx4 writes an empty SGE, also in a read. */
void vb_mellanox_read_data(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                           struct vb_segment *segment)
{
    struct vb_mellanox_data data = vb_mellanox_data_unpack(bytes);
    bool is_send = ring->kind == VB_RING_KIND_SEND;

    if (wqe->inline_left) {
        read_inline(wqe, bytes, UNIT_BYTES, segment);
    } else if (!is_send && data.key == VB_MELLANOX_END_KEY) {
        wqe->used_units = wqe->unit;
    } else if (!data.is_inline) {
        segment->address = data.address;
        segment->key = data.key;
        segment->length = data.length;
    } else if (is_send && !(data.length && awaits_data(wqe->descriptor.operation))) {
        wqe->inline_left = data.length;
        read_inline(wqe, bytes + MELLANOX_INLINE_HEADER_BYTES,
                    UNIT_BYTES - MELLANOX_INLINE_HEADER_BYTES, segment);
    } else {
        wqe->descriptor.found = VB_FOUND_MALFORMED;
    }
}

uint16_t vb_mellanox_read_count(const uint8_t *record)
{
    return (uint16_t)vb_mellanox_counter_unpack(record).count;
}

bool vb_mellanox_is_posted(const struct vb_ring *rq, cursor_t cursor, const uint8_t *record)
{
    return counted_between(rq, rq->stride_log, cursor, vb_mellanox_read_count(record)) != 0;
}

uint32_t vb_mellanox_read_link(const struct vb_ring *ring, const uint8_t *word)
{
    (void)ring;
    return vb_mellanox_srq_link_unpack(word).next;
}

cursor_t vb_mellanox_next_receive(const struct vb_ring *ring, cursor_t cursor, uint32_t link)
{
    return ring->kind == VB_RING_KIND_SHARED ? link & (ring_slots(ring) - 1)
                                             : counted_on(cursor, 1);
}

void vb_mellanox_decode_arm(struct vb_doorbell *doorbell)
{
    struct vb_mellanox_cq_command arm = vb_mellanox_cq_command_unpack(doorbell->store);

    if (arm.command != VB_MELLANOX_ARM_SOLICITED && arm.command != VB_MELLANOX_ARM_ANY)
        return;
    doorbell->kind = VB_DOORBELL_KIND_ARM;
    doorbell->number = arm.cqn;
    doorbell->arm.consumer = wrap24(arm.argument);
    doorbell->arm.solicited_only = arm.command == VB_MELLANOX_ARM_SOLICITED;
}

void vb_mellanox_read_consumer(struct vb_cq_record *record, uint64_t address, unsigned beat_index,
                               const uint8_t *beat)
{
    (void)beat_index;
    record->consumer = vb_mellanox_counter_unpack(beat + beat_offset(address)).count;
}

uint8_t vb_mellanox_syndrome(enum vb_status status)
{
    static const uint8_t syndromes[] = {
        [VB_STATUS_LOCAL_LENGTH] = VB_MELLANOX_SYNDROME_LOCAL_LENGTH,
        [VB_STATUS_LOCAL_QP_OP] = VB_MELLANOX_SYNDROME_LOCAL_QP_OP,
        [VB_STATUS_LOCAL_PROTECTION] = VB_MELLANOX_SYNDROME_LOCAL_PROTECTION,
        [VB_STATUS_FLUSHED] = VB_MELLANOX_SYNDROME_FLUSHED,
        [VB_STATUS_BAD_RESPONSE] = VB_MELLANOX_SYNDROME_BAD_RESPONSE,
        [VB_STATUS_REMOTE_INVALID_REQUEST] = VB_MELLANOX_SYNDROME_REMOTE_INVALID_REQUEST,
        [VB_STATUS_REMOTE_ACCESS] = VB_MELLANOX_SYNDROME_REMOTE_ACCESS,
        [VB_STATUS_REMOTE_OP] = VB_MELLANOX_SYNDROME_REMOTE_OP,
        [VB_STATUS_RETRY_EXCEEDED] = VB_MELLANOX_SYNDROME_RETRY_EXCEEDED,
        [VB_STATUS_RNR_RETRY_EXCEEDED] = VB_MELLANOX_SYNDROME_RNR_RETRY_EXCEEDED,
        [VB_STATUS_WINDOW_BIND] = VB_MELLANOX_SYNDROME_WINDOW_BIND,
        [VB_STATUS_LOCAL_ACCESS] = VB_MELLANOX_SYNDROME_LOCAL_ACCESS,
    };

    return syndromes[status];
}
