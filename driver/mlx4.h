/* What the files of the mlx4 format share. */
#ifndef VB_DRIVER_MLX4_H
#define VB_DRIVER_MLX4_H

#include "driver/mellanox.h"

/* The slots that stay stamped ahead of the posts. */
static inline uint32_t vb_mlx4_spare_slots(struct vb_ring_shape sq)
{
    return (VB_MLX4_HEADROOM_BYTES >> sq.stride_log) + 1;
}

/* mlx4_shape.c */

int vb_mlx4_size_qp(const struct vb_qp_config *config, struct vb_qp_shape *shape);
int vb_mlx4_size_srq(const struct vb_srq_config *asked, struct vb_srq_shape *shape);
void vb_mlx4_describe(const struct vb_qp_shape *shape, struct vb_create_qp_command *create);

#endif
