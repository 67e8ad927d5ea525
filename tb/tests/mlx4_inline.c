#include "tb/test.h"

enum { SEGMENT = VB_MELLANOX_DATA_BYTES, MARK_BYTES = 4, MOST_INLINE = 1024 };

static uint32_t data_offset(const struct vb_end *end, enum vb_wr_opcode opcode)
{
    if (end->qp.type == VB_QP_TYPE_UD)
        return 4 * SEGMENT;
    return opcode == VB_WR_WRITE ? 2 * SEGMENT : SEGMENT;
}

static void check_segments(const uint8_t *wqe, uint32_t offset, uint32_t length)
{
    while (length > 0) {
        struct vb_mellanox_data segment = vb_mellanox_data_unpack(wqe + offset);
        VB_CHECK(segment.is_inline && segment.length > 0 && segment.length <= length);
        VB_CHECK(offset % VB_MLX4_CHUNK_BYTES + MARK_BYTES + segment.length <= VB_MLX4_CHUNK_BYTES);
        offset += MARK_BYTES + segment.length;
        length -= segment.length;
    }
}

static void sweep(enum vb_qp_type type, enum vb_wr_opcode opcode)
{
    struct vb_qp_caps caps = {.send_wrs = 1, .inline_bytes = MOST_INLINE};
    struct vb_qp_shape shape;

    while (vb_size_qp(VB_FORMAT_MLX4, type, &caps, &shape) != 0)
        caps.inline_bytes--;
    struct vb_end *end = vb_make_pair(VB_QP(.type = type, .inline_bytes = caps.inline_bytes)).a;
    for (uint32_t length = 1; length <= end->qp.shape.granted.inline_bytes; length++) {
        vb_start(end, VB_WORK(.opcode = opcode, .length = length, .sges = 1 + length % 3,
                              .is_inline = true));
        check_segments(vb_last_wqe(&end->qp), data_offset(end, opcode), length);
    }
    vb_finish(end);
}

VB_TEST(mlx4_inline, "Inline data of every length is cut at each 64 bytes, and arrives joined",
        .formats = VB_ONLY(MLX4))
{
    sweep(VB_QP_TYPE_RC, VB_WR_SEND);
    sweep(VB_QP_TYPE_RC, VB_WR_WRITE);
    sweep(VB_QP_TYPE_UD, VB_WR_SEND);
}
