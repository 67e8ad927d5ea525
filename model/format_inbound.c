/* The read table as one more ring, so that responses are cut like any other message. */
#include "model/format_steps.h"

static uint32_t offset(const struct vb_ring *ring, cursor_t cursor)
{
    return (uint32_t)low_bits((uint64_t)cursor * VB_INBOUND_READ_BYTES, ring->size_log);
}

static void open_request(struct wqe *wqe, const struct vb_fetch *fetch, const uint8_t *bytes)
{
    struct vb_inbound_read request = vb_inbound_read_unpack(bytes);
    struct vb_descriptor *descriptor = &wqe->descriptor;

    (void)fetch;
    wqe->units = VB_INBOUND_READ_BYTES / UNIT_BYTES;
    descriptor->next_cursor = counted_on(descriptor->cursor, 1);
    descriptor->operation =
        request.atomic ? VB_OPERATION_ATOMIC_RESPONSE : VB_OPERATION_READ_RESPONSE;
    descriptor->remote_address = request.address;
    descriptor->unanswered = request.unanswered;
    descriptor->psn = request.psn;
    descriptor->immediate = request.msn;
    descriptor->duplicate = request.duplicate;
}

static void read_unit(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                      struct vb_segment *segment)
{
    (void)ring;
    if (wqe->unit != 0)
        return;

    struct vb_inbound_read request = vb_inbound_read_unpack(bytes);
    segment->address = request.address;
    segment->key = request.key;
    segment->length = request.length;
}

const struct ring_decoder vb_inbound_decoder = {offset, open_request, read_unit};
