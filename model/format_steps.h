/* Steps that the decoders share. */
#ifndef VB_MODEL_FORMAT_STEPS_H
#define VB_MODEL_FORMAT_STEPS_H

#include "model/format.h"

enum { MAX_SLOTS_LOG = 15, KEY_LENGTH_BITS = 48 };

/* Rings whose cursors count slots, in 16 bits. */

static inline uint32_t counted_offset(const struct vb_ring *ring, unsigned slot_log,
                                      cursor_t cursor)
{
    return (uint32_t)low_bits((uint64_t)cursor << slot_log, ring->size_log);
}

static inline cursor_t counted_on(cursor_t cursor, unsigned slots)
{
    return (uint16_t)(cursor + slots);
}

static inline bool is_on_odd_lap(const struct vb_ring *ring, unsigned slot_log, cursor_t cursor)
{
    return cursor >> (ring->size_log - slot_log) & 1;
}

/* A producer that claims more than the ring holds has posted nothing that can be trusted. */
static inline uint32_t counted_between(const struct vb_ring *ring, unsigned slot_log,
                                       cursor_t cursor, cursor_t producer)
{
    uint16_t posted = (uint16_t)(producer - cursor);

    return posted <= 1U << (ring->size_log - slot_log) ? posted : 0;
}

static inline cursor_t next_counted_receive(const struct vb_ring *ring, cursor_t cursor,
                                            uint32_t link)
{
    (void)ring, (void)link;
    return counted_on(cursor, 1);
}

static inline uint32_t index_is_cursor(const struct vb_ring *ring, cursor_t cursor)
{
    (void)ring;
    return cursor;
}

/* An SQ whose WQEs say themselves whether they are posted. */

static inline struct posting take_plain_doorbell(const struct vb_ring *ring, uint64_t user_tag,
                                                 cursor_t producer, const uint8_t *store)
{
    (void)ring, (void)user_tag, (void)store;
    return (struct posting){.producer = producer};
}

static inline uint32_t only_the_ring_can_tell(const struct vb_ring *sq, cursor_t cursor,
                                              cursor_t producer)
{
    (void)sq, (void)cursor, (void)producer;
    return UINT32_MAX;
}

/* WQEs. */

static inline bool ring_fits(unsigned size_log, unsigned stride_log, unsigned least_stride_log,
                             unsigned most_stride_log)
{
    return stride_log >= least_stride_log && stride_log <= most_stride_log &&
           size_log >= stride_log && size_log <= stride_log + MAX_SLOTS_LOG;
}

static inline uint8_t units_per_slot(const struct vb_ring *ring)
{
    return (uint8_t)(1U << (ring->stride_log - UNIT_LOG));
}

static inline void open_counted_receive(struct wqe *wqe, const struct vb_ring *ring,
                                        uint8_t header_units)
{
    wqe->descriptor.next_cursor = counted_on(wqe->descriptor.cursor, 1);
    wqe->units = units_per_slot(ring);
    wqe->used_units = wqe->units;
    wqe->header_units = header_units;
}

/* Makes a segment of up to `room` of the inline bytes that are left. */
static inline void take_inline(struct wqe *wqe, const uint8_t *bytes, unsigned room,
                               struct vb_segment *segment)
{
    segment->is_inline = true;
    segment->length = smaller(room, wqe->inline_left);
    memcpy(segment->data, bytes, segment->length);
    wqe->inline_left -= segment->length;
}

/* A provider may leave the compare field of a fetch-and-add stale. */
static inline void take_atomic(struct vb_descriptor *descriptor, uint64_t swap_or_add,
                               uint64_t compare)
{
    struct vb_atomic_operands operands = {
        .swap_or_add = swap_or_add,
        .compare = descriptor->operation == VB_OPERATION_COMPARE_SWAP ? compare : 0,
    };

    vb_atomic_operands_pack(&operands, descriptor->operands);
}

static inline uint8_t remote_rights(bool read, bool write, bool atomic)
{
    return (read ? VB_RIGHT_REMOTE_READ : 0) | (write ? VB_RIGHT_REMOTE_WRITE : 0) |
           (atomic ? VB_RIGHT_REMOTE_ATOMIC : 0);
}

/* The address of a UD send. */

static inline bool maps_ipv4(const struct vb_gid *gid)
{
    return !gid->prefix && gid->mapping == VB_GID_MAPS_IPV4;
}

/* Without a LID, the low bits of the address stand for one. */
static inline void take_ipv4(struct vb_descriptor *descriptor, uint32_t ipv4)
{
    struct vb_path path = vb_path_unpack(descriptor->operands);

    path.peer_ipv4 = ipv4;
    vb_path_pack(&path, descriptor->operands);
    if (!descriptor->handle)
        descriptor->handle = (uint16_t)ipv4;
}

static inline void take_gid(struct vb_descriptor *descriptor, const uint8_t *bytes)
{
    struct vb_gid gid = vb_gid_unpack(bytes);

    if (maps_ipv4(&gid))
        take_ipv4(descriptor, gid.peer_ipv4);
}

/* Once the whole address is read. */
static inline void settle_path(struct vb_descriptor *descriptor)
{
    struct vb_path path = vb_path_unpack(descriptor->operands);

    descriptor->by_handle = !path.peer_mac;
    if (path.peer_mac && !path.peer_ipv4)
        descriptor->found = VB_FOUND_MALFORMED;
}

#endif
