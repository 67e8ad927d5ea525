/* The arbel work queues. A position counts WQEs, as the doorbell and the records do. */
#include "model/format_mthca.h"

static uint32_t offset(const struct vb_ring *ring, cursor_t cursor)
{
    struct vb_linked_cursor place = unpack_cursor(cursor);

    return counted_offset(ring, ring->stride_log,
                          place.position - (place.state == VB_LINK_STATE_UNLINKED));
}

static void open_wqe(struct wqe *wqe, const struct vb_fetch *fetch, const uint8_t *bytes)
{
    const struct vb_ring *ring = &fetch->ring;
    struct vb_linked_cursor self = unpack_cursor(wqe->descriptor.cursor);
    struct vb_mthca_next link = vb_mthca_next_unpack(bytes);
    uint16_t next = self.position + (self.state == VB_LINK_STATE_LINKED);

    if (ring->kind != VB_RING_KIND_SEND)
        open_counted_receive(wqe, ring, 1);
    else if (counted_between(ring, ring->stride_log, next, fetch->producer))
        vb_mthca_open_send(wqe, ring, bytes, pack_cursor(linked_at(next, &link)));
    else
        vb_mthca_open_send(wqe, ring, bytes, unlinked_at(next));
}

static const char *objection_to_qp(const struct vb_create_qp_command *command)
{
    return command->record_address % VB_ARBEL_RECORD_BYTES ? "record_address is not aligned"
                                                           : vb_mthca_objection_to_rings(command);
}

static void decode_doorbell(struct vb_doorbell *doorbell, unsigned page_offset, uint8_t strobes)
{
    if (strobes != WHOLE_STORE)
        return;
    if (page_offset == VB_MTHCA_SQ_DOORBELL) {
        doorbell->kind = VB_DOORBELL_KIND_SEND;
        doorbell->number = vb_arbel_send_doorbell_unpack(doorbell->store).qpn;
    } else if (page_offset == VB_MELLANOX_CQ_DOORBELL) {
        vb_mellanox_decode_arm(doorbell);
    }
}

static struct posting take_doorbell(const struct vb_ring *ring, uint64_t user_tag,
                                    cursor_t producer, const uint8_t *store)
{
    struct vb_arbel_send_doorbell post = vb_arbel_send_doorbell_unpack(store);
    struct vb_linked_cursor first = {
        .position = post.index,
        .op = post.op,
        .fence = post.fence,
        .size = post.size,
        .state = VB_LINK_STATE_LINKED,
    };

    (void)ring, (void)user_tag, (void)producer;
    return (struct posting){counted_on(post.index, post.count), pack_cursor(first)};
}

static uint32_t posted_beats(const struct vb_ring *sq, cursor_t cursor, cursor_t producer)
{
    uint32_t wqes = counted_between(sq, sq->stride_log, cursor, producer);

    if (!cursor || !wqes)
        return 0;
    return ((wqes + !vb_mthca_links.is_linked(cursor)) << sq->stride_log) / VB_BEAT_BYTES;
}

const struct format vb_format_arbel = {
    .decoder = {offset, open_wqe, vb_mthca_read_unit},
    .receives =
        {
            .own = ANNOUNCED_BY_RECORD,
            .shared = ANNOUNCED_BY_RECORD,
            .is_posted = vb_mellanox_is_posted,
            .read_count = vb_mellanox_read_count,
            .read_link = vb_mthca_linked_slot,
            .next = vb_mellanox_next_receive,
        },
    .cq = &vb_arbel_cq_encoder,
    .links = &vb_mthca_links,
    .objection_to_qp = objection_to_qp,
    .decode_doorbell = decode_doorbell,
    .take_doorbell = take_doorbell,
    .posted_beats = posted_beats,
    .wqe_index = vb_mthca_wqe_index,
};
