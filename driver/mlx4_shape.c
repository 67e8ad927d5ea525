/* mlx4's sizing rules. */
#include "driver/mlx4.h"

enum { MIN_SRQ_STRIDE = 32 };

/* Each chunk needs a header. The provider counts the part of the first that other segments take. */
static uint64_t inline_with_headers(uint32_t overhead, uint32_t length)
{
    uint32_t per_chunk = VB_MLX4_CHUNK_BYTES - VB_INLINE_HEADER_BYTES;
    uint32_t counted = vb_smaller(length, VB_MELLANOX_MAX_STRIDE); /* more fits in no slot */
    uint32_t headers = (counted + overhead % VB_MLX4_CHUNK_BYTES + per_chunk - 1) / per_chunk;

    return length + (uint64_t)headers * VB_INLINE_HEADER_BYTES;
}

static int size_sq(const struct vb_qp_config *config, struct vb_qp_shape *shape)
{
    const struct vb_qp_caps *asked = &config->caps;
    uint32_t overhead = vb_mellanox_overhead(config->type);
    int result = vb_mellanox_size_slot(overhead, asked->send_sges,
                                       inline_with_headers(overhead, asked->inline_bytes), shape);

    if (result)
        return result;

    uint64_t slots = (uint64_t)asked->send_wrs + vb_mlx4_spare_slots(shape->sq);
    uint32_t chunks =
        ((1U << shape->sq.stride_log) - overhead + VB_MLX4_CHUNK_BYTES - 1) / VB_MLX4_CHUNK_BYTES;

    if (slots > VB_MAX_RING_SLOTS)
        return VB_ERROR_DEPTH;
    shape->sq.slots = 1U << vb_log_up(slots);
    shape->granted.send_wrs = shape->sq.slots - vb_mlx4_spare_slots(shape->sq);
    shape->granted.inline_bytes =
        shape->granted.send_sges * VB_SEGMENT_BYTES - chunks * VB_INLINE_HEADER_BYTES;
    return 0;
}

int vb_mlx4_size_qp(const struct vb_qp_config *config, struct vb_qp_shape *shape)
{
    const struct vb_qp_caps *asked = &config->caps;

    if (asked->receive_wrs > VB_MAX_RING_SLOTS)
        return VB_ERROR_DEPTH;
    if (asked->receive_sges > VB_MAX_RECEIVE_SGES)
        return VB_ERROR_SGES;
    if (!config->srq) {
        shape->rq = vb_binary_ring(asked->receive_wrs,
                                   vb_larger(asked->receive_sges, 1) * VB_SEGMENT_BYTES);
        shape->granted.receive_wrs = shape->rq.slots;
        shape->granted.receive_sges = (1U << shape->rq.stride_log) / VB_SEGMENT_BYTES;
    }
    return size_sq(config, shape);
}

int vb_mlx4_size_srq(const struct vb_srq_config *asked, struct vb_srq_shape *shape)
{
    return vb_mellanox_size_srq(asked, MIN_SRQ_STRIDE, shape);
}

void vb_mlx4_describe(const struct vb_qp_shape *shape, struct vb_create_qp_command *create)
{
    create->sq_stride_log = (uint8_t)shape->sq.stride_log;
}
