/* What the files of the mlx5 format share. */
#ifndef VB_DRIVER_MLX5_H
#define VB_DRIVER_MLX5_H

#include "driver/mellanox.h"

/* A byte of the WQE at the SQ's head, which may wrap. */
static inline uint8_t *vb_mlx5_wqe_byte(const struct vb_work_queue *sq, uint32_t offset)
{
    return vb_queue_slot(sq, sq->head + offset / VB_MLX5_BLOCK_BYTES) +
           offset % VB_MLX5_BLOCK_BYTES;
}

/* mlx5_umr.c: the WQEs that bind, register and invalidate keys. */

int vb_mlx5_check_mapping(const struct vb_qp *qp, const struct vb_send_wr *wr);
uint32_t vb_mlx5_umr_bytes(const struct vb_send_wr *wr);
/* Writes all but the control segment, and returns the key that goes there. */
uint32_t vb_mlx5_write_umr(const struct vb_qp *qp, const struct vb_send_wr *wr);

#endif
