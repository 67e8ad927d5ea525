/*
 * What tavor and arbel have in common. A WQE's opcode, size and fence are in the previous WQE, or
 * in the doorbell, so a cursor carries them: see linked_cursor. A cursor that is UNLINKED points to
 * the previous slot, which is read as padding for the sake of its link.
 */
#ifndef VB_MODEL_FORMAT_MTHCA_H
#define VB_MODEL_FORMAT_MTHCA_H

#include "model/format_mellanox.h"

extern const struct links vb_mthca_links;

static inline struct vb_linked_cursor unpack_cursor(cursor_t cursor)
{
    uint32_t bytes = htole32(cursor);

    return vb_linked_cursor_unpack((const uint8_t *)&bytes);
}

static inline cursor_t pack_cursor(struct vb_linked_cursor cursor)
{
    uint32_t bytes;

    vb_linked_cursor_pack(&cursor, (uint8_t *)&bytes);
    return le32toh(bytes);
}

static inline struct vb_linked_cursor linked_at(uint16_t position, const struct vb_mthca_next *link)
{
    return (struct vb_linked_cursor){
        .position = position,
        .op = link->next_op,
        .fence = link->next_fence,
        .size = link->next_size,
        .state = VB_LINK_STATE_LINKED,
    };
}

static inline cursor_t unlinked_at(uint16_t position)
{
    return pack_cursor(
        (struct vb_linked_cursor){.position = position, .state = VB_LINK_STATE_UNLINKED});
}

/* Opens a slot of an SQ, given the cursor that its link leads to. */
void vb_mthca_open_send(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                        cursor_t next);
void vb_mthca_read_unit(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                        struct vb_segment *segment);

/* format_mthca_special.c: each unit of a send on QP 0 or 1, from the second on. */
void vb_mthca_read_special(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                           struct vb_segment *segment);

/* The slot that an SRQ's link names. */
uint32_t vb_mthca_linked_slot(const struct vb_ring *ring, const uint8_t *word);
uint32_t vb_mthca_wqe_index(const struct vb_ring *ring, cursor_t cursor);
const char *vb_mthca_objection_to_rings(const struct vb_create_qp_command *command);

#endif
