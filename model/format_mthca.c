#include "model/format_mthca.h"

enum { MIN_STRIDE_LOG = 6, MAX_STRIDE_LOG = 10 };

static const enum vb_operation operations[1 << 5] = {
    [VB_MTHCA_OP_SEND] = VB_OPERATION_SEND,
    [VB_MTHCA_OP_SEND_IMMEDIATE] = VB_OPERATION_SEND,
    [VB_MTHCA_OP_WRITE] = VB_OPERATION_WRITE,
    [VB_MTHCA_OP_WRITE_IMMEDIATE] = VB_OPERATION_WRITE,
    [VB_MTHCA_OP_READ] = VB_OPERATION_READ,
    [VB_MTHCA_OP_COMPARE_SWAP] = VB_OPERATION_COMPARE_SWAP,
    [VB_MTHCA_OP_FETCH_ADD] = VB_OPERATION_FETCH_ADD,
};

static bool is_linked(cursor_t cursor)
{
    return unpack_cursor(cursor).state == VB_LINK_STATE_LINKED;
}

static bool opens_post(cursor_t cursor)
{
    return unpack_cursor(cursor).opens_post;
}

static cursor_t follow(cursor_t cursor, cursor_t known)
{
    bool lacks_it = !cursor || cursor == unlinked_at(unpack_cursor(known).position);

    return lacks_it && is_linked(known) ? known : cursor;
}

const struct links vb_mthca_links = {is_linked, opens_post, follow};

void vb_mthca_open_send(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                        cursor_t next)
{
    struct vb_descriptor *descriptor = &wqe->descriptor;
    struct vb_linked_cursor self = unpack_cursor(descriptor->cursor);
    struct vb_mthca_next first = vb_mthca_next_unpack(bytes);

    descriptor->next_cursor = next;
    wqe->units = units_per_slot(ring);
    /* Further on in a fetch, the reader is already past the slot with the link. */
    if (self.state != VB_LINK_STATE_LINKED) {
        descriptor->found =
            descriptor->first_of_fetch && is_linked(next) ? VB_FOUND_PADDING : VB_FOUND_NOTHING;
        return;
    }
    descriptor->code = self.op;
    descriptor->operation = (uint8_t)operations[self.op];
    descriptor->immediate = first.immediate;
    descriptor->has_immediate =
        self.op == VB_MTHCA_OP_SEND_IMMEDIATE || self.op == VB_MTHCA_OP_WRITE_IMMEDIATE;
    descriptor->signalled = first.signalled;
    descriptor->solicited = first.solicited;
    descriptor->fenced = self.fence;
    wqe->used_units = self.size;
    wqe->header_units = vb_mellanox_header_units(descriptor->operation, ring);
    if (!descriptor->operation || self.size < wqe->header_units || self.size > wqe->units)
        descriptor->found = VB_FOUND_MALFORMED;
}

void vb_mthca_read_unit(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                        struct vb_segment *segment)
{
    if (wqe->descriptor.found != VB_FOUND_WQE || wqe->unit == 0 || wqe->unit >= wqe->used_units)
        return;
    if (ring->role)
        vb_mthca_read_special(wqe, ring, bytes, segment);
    else if (wqe->unit < wqe->header_units)
        vb_mellanox_read_header(wqe, ring, bytes);
    else
        vb_mellanox_read_data(wqe, ring, bytes, segment);
}

uint32_t vb_mthca_linked_slot(const struct vb_ring *ring, const uint8_t *word)
{
    uint32_t slot = vb_mthca_next_unpack(word).next_address >> (ring->stride_log - MIN_STRIDE_LOG);

    return slot < ring_slots(ring) ? slot : 0;
}

uint32_t vb_mthca_wqe_index(const struct vb_ring *ring, cursor_t cursor)
{
    return decoder_of(ring)->offset(ring, cursor) / VB_MTHCA_ADDRESS_UNIT;
}

const char *vb_mthca_objection_to_rings(const struct vb_create_qp_command *command)
{
    bool is_shared = command->qp_type == VB_QP_TYPE_SRQ || command->on_srq;

    if (command->sq_log &&
        !ring_fits(command->sq_log, command->sq_stride_log, MIN_STRIDE_LOG, MAX_STRIDE_LOG))
        return "sq_log or sq_stride_log is out of range";
    if ((command->rq_log || is_shared) &&
        !ring_fits(command->rq_log, command->rq_stride_log, MIN_STRIDE_LOG, MAX_STRIDE_LOG))
        return "rq_log or rq_stride_log is out of range";
    if ((command->user_tag | command->user_tag >> 32) % VB_MTHCA_ADDRESS_UNIT)
        return "an address in user_tag is not aligned";
    return NULL;
}
