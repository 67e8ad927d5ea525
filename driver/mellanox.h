/* What the Mellanox formats share: mlx5, mlx4, tavor and arbel. */
#ifndef VB_DRIVER_MELLANOX_H
#define VB_DRIVER_MELLANOX_H

#include "driver/format.h"

enum {
    VB_INLINE_HEADER_BYTES = 4,
    /* These hold for the formats whose WQEs each have one slot: all but mlx5. */
    VB_MELLANOX_MIN_STRIDE = 64,
    VB_MELLANOX_MAX_STRIDE = 1024,
    VB_MELLANOX_MAX_WQE_BYTES = 63 * VB_SEGMENT_BYTES,
    VB_MELLANOX_DATAGRAM_BYTES = 3 * VB_SEGMENT_BYTES, /* the segments that address a UD send */
};

/* Sizing */

/* The bytes before the list in a WQE, for all that a QP of this type sends but atomics. */
static inline uint32_t vb_mellanox_overhead(enum vb_qp_type type)
{
    return VB_SEGMENT_BYTES +
           (type == VB_QP_TYPE_UD ? VB_MELLANOX_DATAGRAM_BYTES : VB_MELLANOX_REMOTE_BYTES);
}

static inline uint32_t vb_mellanox_wqe_room(struct vb_ring_shape sq)
{
    return vb_smaller(1U << sq.stride_log, VB_MELLANOX_MAX_WQE_BYTES);
}

/* Chooses the SQ's stride, and grants the SGEs that it holds. inline_bytes includes its headers. */
int vb_mellanox_size_slot(uint32_t overhead, uint32_t sges, uint64_t inline_bytes,
                          struct vb_qp_shape *shape);
/* An SRQ whose WQEs start with a link, and of which one slot stays free. */
int vb_mellanox_size_srq(const struct vb_srq_config *asked, uint32_t min_stride,
                         struct vb_srq_shape *shape);

/* Sends */

void vb_mellanox_pack_sge(const struct vb_sge *sge, uint8_t *segment);
void vb_mellanox_write_inline_header(uint8_t *header, uint32_t length);
/* The remote segment, and an atomic's operands after it. Returns their bytes. */
uint32_t vb_mellanox_write_remote(uint8_t *segment, const struct vb_send_wr *wr);
/* Whether a request's gather list fits in a slot after so many bytes, and its atomic segment. */
int vb_mellanox_check_list(const struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t overhead);
/* The first half of an address vector, for the LID that the handle's number is. */
struct vb_mellanox_route vb_mellanox_route_to(const struct vb_address *address);

/* Receives */

/* It keeps empty SGEs, and ends a list that leaves some of room entries unused. */
void vb_mellanox_write_scatter(uint8_t *list, uint32_t room, const struct vb_receive_wr *wr);
/* Puts the end key into every entry of a ring whose WQEs start with a link. */
void vb_mellanox_end_lists(const struct vb_work_queue *queue);
void vb_mellanox_link_shared(struct vb_srq *srq, uint32_t slot, uint32_t next);

/* Completions */

enum vb_wc_status vb_mellanox_status_of(uint8_t syndrome);
/* For mlx4 and arbel, whose sequence starts at 1. */
struct vb_mellanox_cq_command vb_mellanox_arm_command(const struct vb_cq *cq, bool solicited_only);
void vb_mellanox_ring_cq(const struct vb_cq *cq, struct vb_mellanox_cq_command command);
/* After a resize that marks the end of the old ring. */
int vb_mellanox_take_over(struct vb_cq *cq, struct vb_cq_ring *old);

#endif
