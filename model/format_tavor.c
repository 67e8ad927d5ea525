/*
 * The tavor work queues. A position is a slot and its lap. The producer of an SQ is the first WQE
 * of the last post, whose other WQEs only their links can show. That of an RQ is the position after
 * the last receive, and that of an SRQ a count.
 */
#include "model/format_mthca.h"

enum { LAP = 1 << MAX_SLOTS_LOG, VECTOR_UNIT = 1, FULL_COUNT = 256, MOST_POLLED = 0xffffff };

static uint32_t slot_of(uint16_t position)
{
    return position % LAP;
}

/* By at most a lap. */
static uint16_t moved_on(const struct vb_ring *ring, uint16_t position, uint32_t wqes)
{
    uint32_t slot = slot_of(position) + wqes;

    return (uint16_t)(slot < ring->slots ? position + wqes
                                         : (~position & LAP) | (slot - ring->slots));
}

/* Modulo two laps. */
static uint32_t distance(const struct vb_ring *ring, uint16_t from, uint16_t to)
{
    uint32_t ahead = slot_of(to) + ((from ^ to) & LAP ? ring->slots : 0);

    return ahead >= slot_of(from) ? ahead - slot_of(from) : ahead + 2 * ring->slots - slot_of(from);
}

static uint32_t offset(const struct vb_ring *ring, cursor_t cursor)
{
    struct vb_linked_cursor place = unpack_cursor(cursor);
    uint32_t slot = slot_of(place.position);

    if (ring->kind == VB_RING_KIND_SEND && place.state == VB_LINK_STATE_UNLINKED)
        slot = (slot ? slot : ring->slots) - 1;
    return slot << ring->stride_log;
}

/* Whether a doorbell has come for the WQE at a position, or for a later one. */
static bool is_announced(const struct vb_ring *sq, uint16_t position, cursor_t producer)
{
    return distance(sq, position, unpack_cursor(producer).position) < sq->slots;
}

/* A link is empty if its slot has been used again; the retire cursor then knows what it said. */
static cursor_t cursor_behind(const struct vb_fetch *fetch, struct vb_linked_cursor self,
                              const struct vb_mthca_next *link)
{
    const struct vb_ring *sq = &fetch->ring;
    bool is_linked = self.state == VB_LINK_STATE_LINKED;
    uint16_t position = moved_on(sq, self.position, is_linked);
    uint16_t last_post = unpack_cursor(fetch->producer).position;
    struct vb_linked_cursor next = linked_at(position, link);
    bool is_posted = is_announced(sq, position, fetch->producer)
                         ? is_linked || link->next_size
                         : link->next_size && !link->next_opens_post &&
                               distance(sq, last_post, position) < sq->slots;

    if (position == last_post)
        return fetch->producer;
    next.opens_post = link->next_opens_post;
    return is_posted ? pack_cursor(next) : unlinked_at(position);
}

static void open_wqe(struct wqe *wqe, const struct vb_fetch *fetch, const uint8_t *bytes)
{
    const struct vb_ring *ring = &fetch->ring;
    struct vb_linked_cursor self = unpack_cursor(wqe->descriptor.cursor);
    struct vb_mthca_next link = vb_mthca_next_unpack(bytes);

    if (ring->kind == VB_RING_KIND_SEND) {
        vb_mthca_open_send(wqe, ring, bytes, cursor_behind(fetch, self, &link));
        return;
    }
    wqe->units = units_per_slot(ring);
    wqe->used_units = ring->kind == VB_RING_KIND_SHARED ? wqe->units : self.size;
    if (wqe->used_units > wqe->units)
        wqe->descriptor.found = VB_FOUND_MALFORMED;
}

static void read_vector_place(struct vb_descriptor *descriptor, const uint8_t *bytes)
{
    struct vb_tavor_vector_place given = vb_tavor_vector_place_unpack(bytes);
    struct vb_vector_place place = {.address = given.address, .key = given.key};

    vb_vector_place_pack(&place, descriptor->operands);
    descriptor->by_vector = true;
    if (place.address % VB_MTHCA_VECTOR_BYTES)
        descriptor->found = VB_FOUND_MALFORMED;
}

static void read_unit(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                      struct vb_segment *segment)
{
    if (ring->datagrams && !ring->role && wqe->unit == VECTOR_UNIT &&
        wqe->descriptor.found == VB_FOUND_WQE)
        read_vector_place(&wqe->descriptor, bytes);
    else
        vb_mthca_read_unit(wqe, ring, bytes, segment);
}

/* It holds what arbel has in the second and third unit of a WQE. */
static struct vb_route read_vector(const uint8_t *vector)
{
    const struct vb_ring ring = {.datagrams = true};
    struct wqe wqe = {.unit = VECTOR_UNIT};
    struct vb_route route;

    vb_mellanox_read_header(&wqe, &ring, vector);
    wqe.unit++;
    vb_mellanox_read_header(&wqe, &ring, vector + UNIT_BYTES);
    memcpy(route.path, wqe.descriptor.operands, sizeof route.path);
    route.handle = wqe.descriptor.handle;
    return route;
}

static bool slots_fit(uint32_t slots, unsigned size_log, unsigned stride_log)
{
    return size_log ? slots && slots << stride_log <= 1U << size_log : !slots;
}

static const char *objection_to_qp(const struct vb_create_qp_command *command)
{
    if (!slots_fit(command->sq_slots, command->sq_log, command->sq_stride_log) ||
        !slots_fit(command->rq_slots, command->rq_log, command->rq_stride_log))
        return "sq_slots or rq_slots does not agree with the ring's size";
    return vb_mthca_objection_to_rings(command);
}

static void decode_cq_doorbell(struct vb_doorbell *doorbell)
{
    struct vb_mellanox_cq_command asked = vb_mellanox_cq_command_unpack(doorbell->store);

    doorbell->number = asked.cqn;
    if (asked.command == VB_TAVOR_CQ_COMMAND_CONSUME) {
        doorbell->kind = VB_DOORBELL_KIND_CONSUME;
        doorbell->arm.consumer = smaller(asked.argument, MOST_POLLED - 1) + 1;
    } else if (asked.command == VB_TAVOR_CQ_COMMAND_ARM_ANY ||
               asked.command == VB_TAVOR_CQ_COMMAND_ARM_SOLICITED) {
        doorbell->kind = VB_DOORBELL_KIND_ARM;
        doorbell->arm.solicited_only = asked.command == VB_TAVOR_CQ_COMMAND_ARM_SOLICITED;
    }
}

static void decode_doorbell(struct vb_doorbell *doorbell, unsigned page_offset, uint8_t strobes)
{
    if (strobes != WHOLE_STORE)
        return;
    if (page_offset == VB_MTHCA_SQ_DOORBELL) {
        doorbell->kind = VB_DOORBELL_KIND_SEND;
        doorbell->number = vb_tavor_send_doorbell_unpack(doorbell->store).qpn;
    } else if (page_offset == VB_TAVOR_RECEIVE_DOORBELL) {
        doorbell->kind = VB_DOORBELL_KIND_RECEIVE;
        doorbell->number = vb_tavor_receive_doorbell_unpack(doorbell->store).number;
    } else if (page_offset == VB_MELLANOX_CQ_DOORBELL) {
        decode_cq_doorbell(doorbell);
    }
}

/* A post holds at most a lap, so a slot that is not past the last post's is on the next lap. */
static struct posting take_sends(const struct vb_ring *sq, uint32_t ring_address, cursor_t producer,
                                 const uint8_t *store)
{
    struct vb_tavor_send_doorbell post = vb_tavor_send_doorbell_unpack(store);
    uint32_t slot = (post.address * VB_MTHCA_ADDRESS_UNIT - ring_address) >> sq->stride_log;
    uint16_t last = unpack_cursor(producer).position;
    uint16_t lap = (producer && slot <= slot_of(last) ? ~last : last) & LAP;

    if (slot >= sq->slots)
        return (struct posting){.producer = producer};

    cursor_t first = pack_cursor((struct vb_linked_cursor){
        .position = (uint16_t)(lap | slot),
        .op = post.op,
        .fence = post.fence,
        .size = post.size,
        .state = VB_LINK_STATE_LINKED,
        .opens_post = true,
    });
    return (struct posting){first, first};
}

static cursor_t receive_at(uint16_t position, uint32_t size)
{
    struct vb_mthca_next link = {.next_size = (uint8_t)size};

    return pack_cursor(linked_at(position, &link));
}

static struct posting take_receives(const struct vb_ring *ring, cursor_t producer,
                                    const uint8_t *store)
{
    struct vb_tavor_receive_doorbell post = vb_tavor_receive_doorbell_unpack(store);
    uint32_t count = post.count ? post.count : FULL_COUNT;

    if (count > ring->slots)
        return (struct posting){.producer = producer};
    if (ring->kind == VB_RING_KIND_SHARED)
        return (struct posting){.producer = counted_on(producer, count)};
    return (struct posting){moved_on(ring, (uint16_t)producer, count),
                            receive_at((uint16_t)producer, post.size)};
}

static struct posting take_doorbell(const struct vb_ring *ring, uint64_t user_tag,
                                    cursor_t producer, const uint8_t *store)
{
    return ring->kind == VB_RING_KIND_SEND ? take_sends(ring, (uint32_t)user_tag, producer, store)
                                           : take_receives(ring, producer, store);
}

static uint32_t posted_beats(const struct vb_ring *sq, cursor_t cursor, cursor_t producer)
{
    struct vb_linked_cursor place = unpack_cursor(cursor);
    bool is_posted = place.state == VB_LINK_STATE_LINKED ||
                     (cursor && is_announced(sq, place.position, producer));

    return is_posted ? UINT32_MAX : 0;
}

/* A producer that claims more than the ring holds has posted nothing that can be trusted. */
static uint32_t receives_between(const struct vb_ring *rq, cursor_t cursor, cursor_t producer)
{
    uint32_t posted = distance(rq, (uint16_t)cursor, (uint16_t)producer);

    return posted <= rq->slots ? posted : 0;
}

static uint32_t read_link(const struct vb_ring *ring, const uint8_t *word)
{
    return ring->kind == VB_RING_KIND_SHARED ? vb_mthca_linked_slot(ring, word)
                                             : vb_mthca_next_unpack(word).next_size;
}

static cursor_t next_receive(const struct vb_ring *ring, cursor_t cursor, uint32_t link)
{
    uint16_t position = moved_on(ring, (uint16_t)cursor, 1);

    if (ring->kind == VB_RING_KIND_SHARED)
        return link;
    return link ? receive_at(position, link) : unlinked_at(position);
}

const struct format vb_format_tavor = {
    .decoder = {offset, open_wqe, read_unit},
    .receives =
        {
            .own = ANNOUNCED_BY_DOORBELL,
            .shared = ANNOUNCED_BY_DOORBELL,
            .between = receives_between,
            .read_link = read_link,
            .next = next_receive,
        },
    .cq = &vb_tavor_cq_encoder,
    .links = &vb_mthca_links,
    .flush = FLUSH_COUNTED,
    .has_any_depth = true,
    .objection_to_qp = objection_to_qp,
    .decode_doorbell = decode_doorbell,
    .take_doorbell = take_doorbell,
    .posted_beats = posted_beats,
    .read_vector = read_vector,
    .wqe_index = vb_mthca_wqe_index,
};
