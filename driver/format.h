/* The seam between the driver and its ring formats. Only a format's own files know its bytes. */
#ifndef VB_DRIVER_FORMAT_H
#define VB_DRIVER_FORMAT_H

#include "driver/internal.h"

enum { VB_NO_OP = -1 };

/* Some bits of one byte of a WQE. */
struct vb_slot_field {
    uint8_t offset;
    uint8_t mask;
};

/* The half of a format that writes work. */
struct vb_posting_format {
    uint32_t record_bytes; /* of a QP or an SRQ */
    uint64_t user_tag_mask;
    bool big_endian_key_pages;
    struct vb_slot_field wqe_opcode;

    int (*size_qp)(enum vb_qp_type type, const struct vb_qp_caps *asked, struct vb_qp_shape *shape);

    /* The format's code for an opcode, or VB_NO_OP. */
    int (*op_of)(enum vb_wr_opcode opcode);
    /* Whether the WQE has room for the mapping of a bind or a registration. */
    bool (*can_map)(const struct vb_send_wr *wr);
    /*
     * Writes a request that has passed the common checks, with any padding before it, moves sq.head
     * past it and returns its first slot; or returns NULL if the SQ is full.
     */
    uint8_t *(*write_send)(struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t length);
    void (*ring_send)(struct vb_qp *qp); /* for the last qp->unrung WQEs; that may be none */

    /* Fills the slot at rq.head. */
    void (*write_receive)(struct vb_qp *qp, const struct vb_receive_wr *wr);
    void (*publish_receives)(struct vb_qp *qp); /* optional */

    /* With VB_FEATURE_SRQ. The free list itself is common code, which reports each link it makes.
     */
    int (*size_srq)(const struct vb_srq_config *asked, struct vb_srq_shape *shape);
    void (*prepare_srq)(struct vb_srq *srq); /* its slots start linked in order */
    void (*link_shared)(struct vb_srq *srq, uint32_t slot, uint32_t next);
    void (*write_shared)(struct vb_srq *srq, uint32_t slot, const struct vb_receive_wr *wr);
    void (*publish_shared)(struct vb_srq *srq);
};

/*
 * A CQE, whatever its format. A parser does not know the QP's type, so it gives both what a UD
 * receive would mean and what any other would.
 */
struct vb_parsed_cqe {
    struct vb_wc wc; /* all but the id */
    uint64_t user_tag;
    uint32_t wqe_index;  /* it may count earlier laps of the ring too */
    uint32_t index_unit; /* in bytes, or 0 if the index counts slots */
    uint32_t slots;
    bool unknown_opcode;
    bool length_as_posted; /* the CQE does not give the length */
    bool is_key_work;      /* nor whether it was a bind, a registration or an invalidation */
    bool covers_queue;     /* it stands for every outstanding request of its queue */
};

/* The half that reads completions. `ahead` counts slots from the next to poll. */
struct vb_polling_format {
    uint32_t record_bytes;
    uint32_t cqe_bytes; /* of a slot that is not wide */

    /* Fills in the ring's slots from its slot_bytes. */
    int (*size_cq)(uint32_t entries, struct vb_cq_ring *ring, uint32_t *capacity);
    void (*prepare_ring)(struct vb_cq_ring *ring); /* optional */

    /* False if the CQE is not all there yet. */
    bool (*read_cqe)(const struct vb_cq *cq, const struct vb_cq_ring *ring, uint32_t ahead,
                     struct vb_parsed_cqe *cqe);
    /* Software has copied a CQE into this slot, which must now pass for written on its lap. */
    void (*mark_written)(struct vb_cq_ring *ring, uint32_t ahead);
    /* Only for formats that flush in software: the next CQE has just completed a request. */
    void (*continue_flush)(struct vb_cq_ring *ring, const struct vb_work_queue *queue);
    void (*publish_consumer)(struct vb_cq *cq);
    void (*arm)(struct vb_cq *cq, bool solicited_only);

    /*
     * After a resize, when cq->ring is the new ring. It either moves the unpolled CQEs there, or
     * leaves them in the old ring, which is then polled first.
     */
    int (*take_over)(struct vb_cq *cq, struct vb_cq_ring *old);
    bool drains_old_rings;
};

struct vb_ring_format {
    unsigned features; /* vb_feature bits */
    const struct vb_posting_format *posting;
    const struct vb_polling_format *polling;
};

extern const struct vb_posting_format vb_irdma_posting;
extern const struct vb_polling_format vb_irdma_polling;
extern const struct vb_posting_format vb_mlx5_posting;
extern const struct vb_polling_format vb_mlx5_polling;

/* NULL if the driver has no such format. */
const struct vb_ring_format *vb_find_ring_format(unsigned format);

/* Barrier, then stores of the 4 bytes, or of each 8. */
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

static inline uint32_t vb_mapped_key(const struct vb_mapping *mapping)
{
    return (mapping->key & ~0xffU) | mapping->key_byte;
}

/* The slot of the queue that a CQE names, perhaps with earlier laps of the ring. */
static inline uint32_t vb_slot_named(const struct vb_parsed_cqe *cqe,
                                     const struct vb_work_queue *queue)
{
    return cqe->index_unit ? cqe->wqe_index * cqe->index_unit >> queue->shape.stride_log
                           : cqe->wqe_index;
}

/* The SQ slot where the WQE that was staged last begins. */
static inline uint32_t vb_last_wqe_slot(const struct vb_qp *qp)
{
    return (uint32_t)((qp->last_wqe - qp->sq.ring.host) >> qp->sq.shape.stride_log);
}

/* The slot that lies fewer than ring->slots past the next to poll, and whether its lap is odd. */
static inline uint8_t *vb_cq_slot(const struct vb_cq_ring *ring, uint32_t ahead)
{
    uint32_t slot = ring->next_slot + ahead;

    if (slot >= ring->slots)
        slot -= ring->slots;
    return ring->memory.host + (size_t)slot * ring->slot_bytes;
}

static inline bool vb_cq_lap_is_odd(const struct vb_cq_ring *ring, uint32_t ahead)
{
    return (ring->lap + (ring->next_slot + ahead >= ring->slots)) & 1;
}

#endif
