#include "decode/mellanox.h"

enum { INLINE_HEADER_BYTES = 4 };

const struct vb_headers vb_no_headers = {0};
const struct vb_headers vb_vector_headers = {
    3, {&vb_mellanox_route_layout, &vb_gid_layout, &vb_mellanox_destination_layout}};

static const struct vb_headers REMOTE = {1, {&vb_mellanox_remote_layout}};
static const struct vb_headers ATOMIC = {2,
                                         {&vb_mellanox_remote_layout, &vb_mellanox_atomic_layout}};

/* The later formats kept mthca's numbers. */
const struct vb_headers *vb_headers_of(unsigned op, const struct vb_headers *of_sends)
{
    switch (op) {
    case VB_MTHCA_OP_SEND:
    case VB_MTHCA_OP_SEND_IMMEDIATE:
        return of_sends;
    case VB_MTHCA_OP_WRITE:
    case VB_MTHCA_OP_WRITE_IMMEDIATE:
    case VB_MTHCA_OP_READ:
        return &REMOTE;
    case VB_MTHCA_OP_COMPARE_SWAP:
    case VB_MTHCA_OP_FETCH_ADD:
        return &ATOMIC;
    default:
        return NULL;
    }
}

static void show_gather_list(struct vb_decode_entry *entry, size_t offset, size_t end)
{
    for (; offset < end; offset += VB_SEGMENT_BYTES) {
        struct vb_mellanox_data data = vb_mellanox_data_unpack(entry->bytes + offset);
        size_t room = end - offset - INLINE_HEADER_BYTES;
        size_t length = data.length < room ? data.length : room;

        vb_show_layout(entry, &vb_mellanox_data_layout, offset,
                       data.is_inline ? "key address" : "");
        if (data.is_inline && length > 0) {
            vb_show_bytes(entry, "inline data", offset + INLINE_HEADER_BYTES, length);
            offset += (INLINE_HEADER_BYTES + length - 1) / VB_SEGMENT_BYTES * VB_SEGMENT_BYTES;
        }
    }
}

void vb_show_segments(struct vb_decode_entry *entry, const struct vb_headers *headers, size_t end)
{
    size_t offset = VB_SEGMENT_BYTES;

    if (!vb_entry_reaches(entry, end) || end <= offset)
        return;
    if (!headers) {
        vb_show_bytes(entry, "segments", offset, end - offset);
        return;
    }
    for (size_t i = 0; i < headers->count && offset < end; i++, offset += VB_SEGMENT_BYTES)
        if (headers->layouts[i])
            vb_show_layout(entry, headers->layouts[i], offset, "");
    show_gather_list(entry, offset, end);
}

static void show_scatter_entry(struct vb_decode_entry *entry, size_t offset)
{
    if (vb_show_layout(entry, &vb_mellanox_data_layout, offset, "is_inline") &&
        vb_mellanox_data_unpack(entry->bytes + offset).key == VB_MELLANOX_END_KEY)
        vb_show_note(entry, "this key ends the list");
}

void vb_show_scatter_list(struct vb_decode_entry *entry, size_t end)
{
    for (size_t offset = VB_SEGMENT_BYTES; offset < end; offset += VB_SEGMENT_BYTES)
        show_scatter_entry(entry, offset);
}

/* Only the QP knows where a receive ends, so without a slot's size each segment is an entry. */
void vb_show_mellanox_rqe(struct vb_decode_entry *entry)
{
    show_scatter_entry(entry, 0);
    vb_show_scatter_list(entry, entry->slot_bytes);
}

void vb_show_mellanox_srq_wqe(struct vb_decode_entry *entry)
{
    vb_show_layout(entry, &vb_mellanox_srq_link_layout, 0, "");
    vb_show_scatter_list(entry, vb_slot_end(entry));
}
