#include "decode/mellanox.h"

#include <string.h>

enum { CHUNK = VB_MLX4_CHUNK_BYTES };

static const struct vb_coded_field SEND_CODES[] = {
    {&vb_mlx4_control_layout, "op", vb_mlx4_op_name},
    {&vb_mlx4_cqe_layout, "op", vb_mlx4_op_name},
    {0},
};

static const struct vb_coded_field KIND_CODES[] = {
    {&vb_mlx4_cqe_layout, "op", vb_mlx4_cqe_kind_name},
    {&vb_mlx4_cqe_layout, "syndrome", vb_mellanox_syndrome_name},
    {0},
};

static const struct vb_headers BIND = {2, {&vb_mlx4_bind_layout, &vb_mlx4_bind_range_layout}};
static const struct vb_headers INVALIDATE = {2, {&vb_mlx4_invalidate_layout, NULL}};

static const struct vb_headers *headers_of(unsigned op, const struct vb_headers *of_sends)
{
    switch (op) {
    case VB_MLX4_OP_SEND_INVALIDATE:
        return of_sends;
    case VB_MLX4_OP_BIND:
        return &BIND;
    case VB_MLX4_OP_LOCAL_INVALIDATE:
        return &INVALIDATE;
    default:
        return vb_headers_of(op, of_sends);
    }
}

static bool is_stamped(const struct vb_decode_entry *entry, size_t offset)
{
    const uint32_t stamp = VB_MLX4_STAMP;

    return offset + sizeof stamp <= entry->available &&
           memcmp(entry->bytes + offset, &stamp, sizeof stamp) == 0;
}

static void show_send(struct vb_decode_entry *entry, const struct vb_headers *of_sends)
{
    entry->stride = CHUNK;
    if (is_stamped(entry, 0)) {
        vb_show_bytes(entry, "stamp", 0, sizeof(uint32_t));
        vb_show_note(entry, "these 64 bytes are an unused part of a slot");
        return;
    }
    if (!vb_show_layout(entry, &vb_mlx4_control_layout, 0, ""))
        return;

    struct vb_mlx4_control control = vb_mlx4_control_unpack(entry->bytes);
    size_t end = (size_t)control.size * VB_SEGMENT_BYTES;
    size_t intact = CHUNK;

    while (intact < end && !is_stamped(entry, intact))
        intact += CHUNK;
    vb_show_segments(entry, headers_of(control.op, of_sends), intact < end ? intact : end);
    if (intact < end)
        vb_show_note(entry, "a stamp cuts it short: it is from an earlier lap, or not yet posted");
}

static void show_wqe(struct vb_decode_entry *entry)
{
    show_send(entry, &vb_no_headers);
}

static void show_ud_wqe(struct vb_decode_entry *entry)
{
    show_send(entry, &vb_vector_headers);
}

#define RECEIVE_FIELDS "immediate has_grh source_qpn source_lid "

static void show_cqe(struct vb_decode_entry *entry)
{
    size_t offset = entry->slot_bytes > VB_MLX4_CQE_BYTES ? VB_MLX4_CQE_BYTES : 0;

    if (!vb_entry_reaches(entry, offset + VB_MLX4_CQE_BYTES) ||
        vb_show_if_zero(entry, "unused, or the first half of a wide slot"))
        return;

    struct vb_mlx4_cqe cqe = vb_mlx4_cqe_unpack(entry->bytes + offset);
    bool failed = cqe.op == VB_MLX4_CQE_KIND_ERROR;
    const char *omitted = cqe.is_send ? RECEIVE_FIELDS "syndrome" : "syndrome";

    if (failed || !cqe.is_send || cqe.op == VB_MLX4_CQE_KIND_RESIZE)
        entry->codes = KIND_CODES;
    vb_show_layout(entry, &vb_mlx4_cqe_layout, offset, failed ? RECEIVE_FIELDS "length" : omitted);
}

const struct vb_decode_format vb_decode_mlx4 = {
    .printers = {[VB_ENTRY_WQE] = show_wqe,
                 [VB_ENTRY_UD_WQE] = show_ud_wqe,
                 [VB_ENTRY_RQE] = vb_show_mellanox_rqe,
                 [VB_ENTRY_SRQ_WQE] = vb_show_mellanox_srq_wqe,
                 [VB_ENTRY_CQE] = show_cqe},
    .codes = SEND_CODES,
};
