/* What the files of the tavor and arbel formats share. */
#ifndef VB_DRIVER_MTHCA_H
#define VB_DRIVER_MTHCA_H

#include "driver/mellanox.h"

/* Where arbel's doorbell records lie in the block of a QP, an SRQ or a CQ. */
enum {
    VB_ARBEL_ENGINE_RECORD = 0, /* the one that the engine reads */
    VB_ARBEL_SECOND_RECORD = VB_ARBEL_RECORD_BYTES,
    VB_ARBEL_RECORDS_BYTES = 2 * VB_ARBEL_RECORD_BYTES,
};

static inline void vb_arbel_store_record(const struct vb_device *device,
                                         const struct vb_block *block, size_t offset,
                                         struct vb_arbel_record record)
{
    uint8_t bytes[VB_ARBEL_RECORD_BYTES];

    vb_arbel_record_pack(&record, bytes);
    vb_store_record(device, block, offset, bytes, sizeof bytes);
}

/* The address by which links, doorbells and CQEs name a slot, in their unit. */
static inline uint32_t vb_mthca_address(const struct vb_work_queue *queue, uint32_t count)
{
    return (queue->shape.origin + (count % queue->shape.slots << queue->shape.stride_log)) /
           VB_MTHCA_ADDRESS_UNIT;
}

/* The slot before the one that a count leads to. It holds the link to that one. */
static inline uint8_t *vb_mthca_slot_before(const struct vb_work_queue *queue, uint32_t count)
{
    return vb_queue_slot(queue, count + queue->shape.slots - 1);
}

/* mthca_shape.c */

int vb_tavor_size_qp(const struct vb_qp_config *config, struct vb_qp_shape *shape);
int vb_arbel_size_qp(const struct vb_qp_config *config, struct vb_qp_shape *shape);
int vb_tavor_size_srq(const struct vb_srq_config *asked, struct vb_srq_shape *shape);
int vb_arbel_size_srq(const struct vb_srq_config *asked, struct vb_srq_shape *shape);
void vb_tavor_describe(const struct vb_qp_shape *shape, struct vb_create_qp_command *create);
void vb_arbel_describe(const struct vb_qp_shape *shape, struct vb_create_qp_command *create);

/* mthca_post.c */

/* Stores the link of a WQE that the engine may be reading: the size, which makes it count, last. */
void vb_mthca_store_link(const struct vb_device *device, uint8_t *wqe,
                         const struct vb_mthca_next *link);

int vb_mthca_op_of(enum vb_wr_opcode opcode);
int vb_mthca_check_send(const struct vb_qp *qp, const struct vb_send_wr *wr);
/* Writes all of the WQE at the SQ's head but its link, and returns the link that leads to it. */
struct vb_mthca_next vb_mthca_write_send(struct vb_qp *qp, const struct vb_send_wr *wr,
                                         uint32_t length);
void vb_mthca_replace_op(struct vb_qp *qp, uint8_t op);

void vb_mthca_prepare_list(struct vb_srq *srq);
void vb_mthca_link_shared(struct vb_srq *srq, uint32_t slot, uint32_t next);
void vb_mthca_write_shared(struct vb_srq *srq, uint32_t slot, const struct vb_receive_wr *wr);

/* mthca_headers.c: the sends of QPs 0 and 1. */

/* What their WQEs hold besides the gather list. */
uint32_t vb_mthca_special_overhead(bool has_grh, bool has_immediate);
bool vb_mthca_has_grh(const struct vb_qp *qp, const struct vb_address *address);
/* Writes the inline headers, and returns their segment's bytes. */
uint32_t vb_mthca_write_headers(const struct vb_qp *qp, const struct vb_send_wr *wr,
                                uint32_t length, uint8_t *segment);

#endif
