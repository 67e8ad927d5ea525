#include "decode/entry.h"

enum { UNIT_BYTES = 16, INLINE_HEADER_BYTES = 4 };

static const struct vb_coded_field CODES[] = {
    {&vb_mlx5_control_layout, "op", vb_mlx5_op_name},
    {&vb_mlx5_cqe_layout, "op", vb_mlx5_op_name},
    {&vb_mlx5_cqe_layout, "kind", vb_mlx5_cqe_kind_name},
    {&vb_mlx5_cqe_layout, "syndrome", vb_mlx5_syndrome_name},
    {0},
};

static void show_gather_list(struct vb_decode_entry *entry, size_t offset, size_t end)
{
    for (; offset < end; offset += UNIT_BYTES) {
        struct vb_mlx5_data data = vb_mlx5_data_unpack(entry->bytes + offset);
        size_t room = end - offset - INLINE_HEADER_BYTES;
        size_t length = data.length < room ? data.length : room;

        vb_show_layout(entry, &vb_mlx5_data_layout, offset, data.is_inline ? "key address" : "");
        if (data.is_inline) {
            vb_show_bytes(entry, "inline data", offset + INLINE_HEADER_BYTES, length);
            offset += (INLINE_HEADER_BYTES + length - 1) / UNIT_BYTES * UNIT_BYTES;
        }
    }
}

static void show_wqe(struct vb_decode_entry *entry)
{
    entry->stride = VB_MLX5_BLOCK_BYTES;
    if (!vb_show_layout(entry, &vb_mlx5_control_layout, 0, ""))
        return;

    struct vb_mlx5_control control = vb_mlx5_control_unpack(entry->bytes);
    size_t end = (size_t)control.size * UNIT_BYTES;

    if (!vb_entry_reaches(entry, end) || end <= UNIT_BYTES)
        return;
    switch (control.op) {
    case VB_MLX5_OP_WRITE:
    case VB_MLX5_OP_WRITE_IMMEDIATE:
    case VB_MLX5_OP_READ:
        vb_show_layout(entry, &vb_mlx5_remote_layout, UNIT_BYTES, "");
        show_gather_list(entry, 2 * UNIT_BYTES, end);
        break;
    case VB_MLX5_OP_SEND:
    case VB_MLX5_OP_SEND_IMMEDIATE:
        show_gather_list(entry, UNIT_BYTES, end);
        break;
    default:
        vb_show_bytes(entry, "segments", UNIT_BYTES, end - UNIT_BYTES);
    }
}

/* Only the QP knows where a receive ends, so each of its segments counts as an entry. */
static void show_rqe(struct vb_decode_entry *entry)
{
    if (vb_show_layout(entry, &vb_mlx5_data_layout, 0, "is_inline") &&
        vb_mlx5_data_unpack(entry->bytes).key == VB_MLX5_END_KEY)
        fputs("  this key ends the list\n", entry->out);
}

static const char *fields_without_meaning(unsigned kind)
{
    switch (kind) {
    case VB_MLX5_CQE_KIND_REQUEST_ERROR:
        return "source_qpn immediate length";
    case VB_MLX5_CQE_KIND_RECEIVE_ERROR:
        return "source_qpn immediate length op";
    case VB_MLX5_CQE_KIND_REQUEST:
        return "source_qpn immediate syndrome";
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

const struct vb_decode_format vb_decode_mlx5 = {show_wqe, show_rqe, show_cqe, CODES};
