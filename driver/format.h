/* The seam between the driver and its ring formats. Only a format's own file knows its bytes. */
#ifndef VB_DRIVER_FORMAT_H
#define VB_DRIVER_FORMAT_H

#include "driver/internal.h"

/* Some bits of one byte of a WQE or CQE slot. */
struct vb_slot_field {
    uint8_t offset;
    uint8_t mask;
};

/* A CQE, whatever its format. */
struct vb_parsed_cqe {
    struct vb_wc wc; /* all but the id */
    uint64_t user_tag;
    uint32_t wqe_index;  /* it may count earlier laps of the ring too */
    uint32_t index_unit; /* in bytes, or 0 if the index counts slots */
    uint32_t slots;
    bool unknown_opcode;
    bool length_as_posted; /* the CQE does not give the length */
    bool covers_queue;     /* it stands for every outstanding request of its queue */
};

struct vb_ring_format {
    uint32_t cqe_bytes;
    uint32_t cq_record_bytes;
    uint32_t qp_record_bytes;
    uint64_t user_tag_mask;
    struct vb_slot_field cqe_ownership;
    struct vb_slot_field wqe_opcode;

    int (*size_qp)(const struct vb_qp_caps *asked, struct vb_qp_shape *shape);
    int (*size_cq)(uint32_t entries, uint32_t *slots, uint32_t *capacity);

    /*
     * Writes a request that has passed the common checks, with any padding before it, moves sq.head
     * past it and returns its first slot; or returns NULL if the SQ is full.
     */
    uint8_t *(*write_send)(struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t length);
    void (*ring_send)(struct vb_qp *qp);
    /* Fills the slot at rq.head. */
    void (*write_receive)(struct vb_qp *qp, const struct vb_receive_wr *wr);
    void (*publish_receives)(struct vb_qp *qp); /* optional */

    void (*prepare_cq)(struct vb_cq *cq); /* optional */
    /* Parses the CQE that many slots past the next to poll; false if it is not all there yet. */
    bool (*read_cqe)(const struct vb_cq *cq, uint32_t ahead, struct vb_parsed_cqe *cqe);
    /* Only for formats that flush in software: the next CQE has just completed a request. */
    void (*continue_flush)(struct vb_cq *cq, const struct vb_work_queue *queue);
    void (*publish_consumer)(struct vb_cq *cq);
    void (*arm)(struct vb_cq *cq, bool solicited_only);
};

extern const struct vb_ring_format vb_irdma_ring_format;
extern const struct vb_ring_format vb_mlx5_ring_format;

/* NULL if the driver has no such format. */
const struct vb_ring_format *vb_find_ring_format(unsigned format);

/* Barrier, then one store of the 4 or 8 bytes. */
void vb_ring_doorbell(const struct vb_doorbell_page *page, uint32_t offset, const uint8_t *bytes,
                      unsigned count);

/* Copies in whole 4-byte stores, so that the engine never reads half of a counter. */
void vb_store_record(const struct vb_block *record, const uint8_t *bytes, size_t count);

/* Reads a request's inline data in order, in pieces that need not match its buffers. */
struct vb_inline_reader {
    const struct vb_sge *sge;
    uint32_t offset;
};

void vb_read_inline(struct vb_inline_reader *reader, uint8_t *destination, uint32_t bytes);

static inline bool vb_wr_has_immediate(const struct vb_send_wr *wr)
{
    return wr->opcode == VB_WR_SEND_IMMEDIATE || wr->opcode == VB_WR_WRITE_IMMEDIATE;
}

static inline bool vb_wr_is_send(const struct vb_send_wr *wr)
{
    return wr->opcode == VB_WR_SEND || wr->opcode == VB_WR_SEND_IMMEDIATE;
}

static inline bool vb_wr_is_signalled(const struct vb_qp *qp, const struct vb_send_wr *wr)
{
    return qp->signal_all || (wr->flags & VB_WR_SIGNALLED);
}

/* The CQ slot that lies fewer than cq->slots past the next to poll, and whether its lap is odd. */
static inline uint8_t *vb_cq_slot(const struct vb_cq *cq, uint32_t ahead)
{
    uint32_t slot = cq->next_slot + ahead;

    if (slot >= cq->slots)
        slot -= cq->slots;
    return cq->ring.host + (size_t)slot * cq->format->cqe_bytes;
}

static inline bool vb_cq_lap_is_odd(const struct vb_cq *cq, uint32_t ahead)
{
    return (cq->lap + (cq->next_slot + ahead >= cq->slots)) & 1;
}

#endif
