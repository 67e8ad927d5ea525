#include "decode/mellanox.h"

static const struct vb_coded_field CODES[] = {
    {&vb_mlx5_control_layout, "op", vb_mlx5_op_name},
    {&vb_mlx5_control_layout, "fence", vb_mlx5_fence_name},
    {&vb_mlx5_cqe_layout, "op", vb_mlx5_op_name},
    {&vb_mlx5_cqe_layout, "kind", vb_mlx5_cqe_kind_name},
    {&vb_mlx5_cqe_layout, "syndrome", vb_mellanox_syndrome_name},
    {0},
};

static const struct vb_headers DATAGRAM = {
    3, {&vb_mlx5_destination_layout, &vb_mlx5_route_layout, &vb_gid_layout}};
static const struct vb_headers UMR = {7,
                                      {&vb_mlx5_umr_layout, NULL, NULL, &vb_mlx5_key_rights_layout,
                                       &vb_mlx5_key_range_layout, NULL, &vb_mlx5_key_pages_layout}};

static const struct vb_headers *headers_of(unsigned op, const struct vb_headers *of_sends)
{
    if (op == VB_MLX5_OP_UMR)
        return &UMR;
    return op == VB_MLX5_OP_SEND_INVALIDATE ? of_sends : vb_headers_of(op, of_sends);
}

static void show_send(struct vb_decode_entry *entry, const struct vb_headers *of_sends)
{
    entry->stride = VB_MLX5_BLOCK_BYTES;
    if (!vb_show_layout(entry, &vb_mlx5_control_layout, 0, ""))
        return;

    struct vb_mlx5_control control = vb_mlx5_control_unpack(entry->bytes);

    vb_show_segments(entry, headers_of(control.op, of_sends),
                     (size_t)control.size * VB_SEGMENT_BYTES);
}

static void show_wqe(struct vb_decode_entry *entry)
{
    show_send(entry, &vb_no_headers);
}

static void show_ud_wqe(struct vb_decode_entry *entry)
{
    show_send(entry, &DATAGRAM);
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
                 [VB_ENTRY_RQE] = vb_show_mellanox_rqe,
                 [VB_ENTRY_SRQ_WQE] = vb_show_mellanox_srq_wqe,
                 [VB_ENTRY_CQE] = show_cqe},
    .codes = CODES,
};
