#include "decode/entry.h"

enum { UNIT_BYTES = 16, INLINE_HEADER_BYTES = 4, MAX_HEADERS = 7 };

static const struct vb_coded_field CODES[] = {
    {&vb_mlx5_control_layout, "op", vb_mlx5_op_name},
    {&vb_mlx5_control_layout, "fence", vb_mlx5_fence_name},
    {&vb_mlx5_cqe_layout, "op", vb_mlx5_op_name},
    {&vb_mlx5_cqe_layout, "kind", vb_mlx5_cqe_kind_name},
    {&vb_mlx5_cqe_layout, "syndrome", vb_mellanox_syndrome_name},
    {0},
};

/* The segments between a WQE's control segment and its gather list. NULL is an unused one. */
struct headers {
    size_t count;
    const struct vb_layout *layouts[MAX_HEADERS];
};

static const struct headers NO_HEADERS = {0};
static const struct headers REMOTE = {1, {&vb_mellanox_remote_layout}};
static const struct headers ATOMIC = {2, {&vb_mellanox_remote_layout, &vb_mellanox_atomic_layout}};
static const struct headers DATAGRAM = {
    3, {&vb_mlx5_destination_layout, &vb_mlx5_route_layout, &vb_gid_layout}};
static const struct headers UMR = {7,
                                   {&vb_mlx5_umr_layout, NULL, NULL, &vb_mlx5_key_rights_layout,
                                    &vb_mlx5_key_range_layout, NULL, &vb_mlx5_key_pages_layout}};

static const struct headers *headers_of(unsigned op, const struct headers *of_sends)
{
    switch (op) {
    case VB_MLX5_OP_SEND:
    case VB_MLX5_OP_SEND_IMMEDIATE:
    case VB_MLX5_OP_SEND_INVALIDATE:
        return of_sends;
    case VB_MLX5_OP_WRITE:
    case VB_MLX5_OP_WRITE_IMMEDIATE:
    case VB_MLX5_OP_READ:
        return &REMOTE;
    case VB_MLX5_OP_COMPARE_SWAP:
    case VB_MLX5_OP_FETCH_ADD:
        return &ATOMIC;
    case VB_MLX5_OP_UMR:
        return &UMR;
    default:
        return NULL;
    }
}

static void show_gather_list(struct vb_decode_entry *entry, size_t offset, size_t end)
{
    for (; offset < end; offset += UNIT_BYTES) {
        struct vb_mellanox_data data = vb_mellanox_data_unpack(entry->bytes + offset);
        size_t room = end - offset - INLINE_HEADER_BYTES;
        size_t length = data.length < room ? data.length : room;

        vb_show_layout(entry, &vb_mellanox_data_layout, offset, data.is_inline ? "key address" : "");
        if (data.is_inline) {
            vb_show_bytes(entry, "inline data", offset + INLINE_HEADER_BYTES, length);
            offset += (INLINE_HEADER_BYTES + length - 1) / UNIT_BYTES * UNIT_BYTES;
        }
    }
}

static void show_send(struct vb_decode_entry *entry, const struct headers *of_sends)
{
    entry->stride = VB_MLX5_BLOCK_BYTES;
    if (!vb_show_layout(entry, &vb_mlx5_control_layout, 0, ""))
        return;

    struct vb_mlx5_control control = vb_mlx5_control_unpack(entry->bytes);
    const struct headers *headers = headers_of(control.op, of_sends);
    size_t end = (size_t)control.size * UNIT_BYTES;
    size_t offset = UNIT_BYTES;

    if (!vb_entry_reaches(entry, end) || end <= offset)
        return;
    if (!headers) {
        vb_show_bytes(entry, "segments", offset, end - offset);
        return;
    }
    for (size_t i = 0; i < headers->count && offset < end; i++, offset += UNIT_BYTES)
        if (headers->layouts[i])
            vb_show_layout(entry, headers->layouts[i], offset, "");
    show_gather_list(entry, offset, end);
}

static void show_wqe(struct vb_decode_entry *entry)
{
    show_send(entry, &NO_HEADERS);
}

static void show_ud_wqe(struct vb_decode_entry *entry)
{
    show_send(entry, &DATAGRAM);
}

static void show_scatter_entry(struct vb_decode_entry *entry, size_t offset)
{
    if (vb_show_layout(entry, &vb_mellanox_data_layout, offset, "is_inline") &&
        vb_mellanox_data_unpack(entry->bytes + offset).key == VB_MELLANOX_END_KEY)
        fputs("  this key ends the list\n", entry->out);
}

/* Only the QP knows where a receive ends, so each of its segments counts as an entry. */
static void show_rqe(struct vb_decode_entry *entry)
{
    show_scatter_entry(entry, 0);
}

/* And here all the bytes count as one. */
static void show_srq_wqe(struct vb_decode_entry *entry)
{
    vb_show_layout(entry, &vb_mellanox_srq_link_layout, 0, "");
    for (size_t offset = UNIT_BYTES; offset < entry->available; offset += UNIT_BYTES)
        show_scatter_entry(entry, offset);
}

static const char *fields_without_meaning(unsigned kind)
{
    switch (kind) {
    case VB_MLX5_CQE_KIND_REQUEST_ERROR:
        return "grh source_qpn immediate length";
    case VB_MLX5_CQE_KIND_RECEIVE_ERROR:
        return "grh source_qpn immediate length op";
    case VB_MLX5_CQE_KIND_REQUEST:
        return "grh source_qpn immediate syndrome";
    default:
        return "syndrome op";
    }
}

static void show_cqe(struct vb_decode_entry *entry)
{
    if (vb_entry_reaches(entry, VB_MLX5_CQE_BYTES))
        vb_show_layout(entry, &vb_mlx5_cqe_layout, 0,
                       fields_without_meaning(vb_mlx5_cqe_unpack(entry->bytes).kind));
}

const struct vb_decode_format vb_decode_mlx5 = {
    .printers = {[VB_ENTRY_WQE] = show_wqe,
                 [VB_ENTRY_UD_WQE] = show_ud_wqe,
                 [VB_ENTRY_RQE] = show_rqe,
                 [VB_ENTRY_SRQ_WQE] = show_srq_wqe,
                 [VB_ENTRY_CQE] = show_cqe},
    .codes = CODES,
};
