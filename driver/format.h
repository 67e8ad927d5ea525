/* The seam between the driver and its ring formats. Only a format's own files know its bytes. */
#ifndef VB_DRIVER_FORMAT_H
#define VB_DRIVER_FORMAT_H

#include "driver/internal.h"

enum {
    VB_NO_OP = -1,
    VB_SEGMENT_BYTES = 16,    /* of an SGE, on any format */
    VB_MAX_RECEIVE_SGES = 32, /* unless the format has a lower limit */
};

/* The half of a format that writes work. */
struct vb_posting_format {
    uint32_t record_bytes; /* of a QP or an SRQ */
    uint64_t user_tag_mask;
    bool big_endian_key_pages;

    int (*size_qp)(const struct vb_qp_config *asked, struct vb_qp_shape *shape);
    /* Optional: what a command says of a shape, besides the rings' bytes and the RQ's stride. */
    void (*describe)(const struct vb_qp_shape *shape, struct vb_create_qp_command *create);
    void (*prepare_qp)(struct vb_qp *qp); /* optional; its rings and record have been zeroed */

    /* The format's code for an opcode, or VB_NO_OP. */
    int (*op_of)(enum vb_wr_opcode opcode);
    /* Refuses a request that has passed the common checks, but that no WQE can hold. */
    int (*check_send)(const struct vb_qp *qp, const struct vb_send_wr *wr);
    /*
     * Writes a request that has passed all checks, with any padding before it, moves sq.head past
     * it and returns its first slot; or returns NULL if the SQ is full.
     */
    uint8_t *(*write_send)(struct vb_qp *qp, const struct vb_send_wr *wr, uint32_t length);
    void (*replace_op)(struct vb_qp *qp, uint8_t op); /* of the WQE written last */
    void (*ring_send)(struct vb_qp *qp); /* for the last sq.unrung WQEs; that may be none */

    /* Fills the slot at rq.head. */
    void (*write_receive)(struct vb_qp *qp, const struct vb_receive_wr *wr);
    void (*publish_receives)(struct vb_qp *qp); /* optional; for the last rq.unrung */
    /* The most that one doorbell announces, for an SRQ too; 0 if an RQ has no doorbell. */
    uint32_t receives_per_doorbell;

    /*
     * With VB_FEATURE_SRQ. Common code chooses the slots: from a list, of which it reports each
     * link that it makes; or, if the SRQ's record is a ring of indices, the lowest that is free.
     */
    uint32_t index_entry_bytes;
    int (*size_srq)(const struct vb_srq_config *asked, struct vb_srq_shape *shape);
    void (*prepare_srq)(struct vb_srq *srq); /* for a list, whose slots start linked in order */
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
    uint32_t wqe_index;
    uint32_t index_unit; /* in bytes; or 0 if the index counts slots, perhaps of earlier laps too */
    uint32_t slots;
    bool unknown_opcode;
    bool length_as_posted; /* the CQE does not give the length */
    bool is_key_work;      /* nor whether it was a bind, a registration or an invalidation */
    bool expands;          /* it may stand for later requests too; see continue_flush */
    bool covers_queue;     /* it stands for every outstanding one, whatever its index */
    bool ends_ring;        /* the mark of a resize; its opcode counts as unknown */
};

/* The half that reads completions. `ahead` counts slots from the next to poll. */
struct vb_polling_format {
    uint32_t record_bytes;
    uint32_t cqe_bytes; /* of a slot that is not wide */

    /* Fills in the ring's slots from its slot_bytes. */
    int (*size_cq)(uint32_t entries, struct vb_cq_ring *ring, uint32_t *capacity);
    /* Both are optional. The ring is not cq->ring if it is to take that one's place. */
    void (*prepare_ring)(const struct vb_cq *cq, struct vb_cq_ring *ring);
    void (*prepare_record)(struct vb_cq *cq);

    /* False if the CQE is not all there yet. */
    bool (*read_cqe)(const struct vb_cq *cq, const struct vb_cq_ring *ring, uint32_t ahead,
                     struct vb_parsed_cqe *cqe);
    /* Optional: software has copied a CQE into this slot, which must pass for written on its lap.
     */
    void (*mark_written)(struct vb_cq_ring *ring, uint32_t ahead);
    void (*mark_polled)(struct vb_cq_ring *ring, uint32_t ahead); /* optional */
    /* The next CQE expands, and has just completed a request. True if it stays for another. */
    bool (*continue_flush)(struct vb_cq_ring *ring, const struct vb_work_queue *queue);
    bool flush_covers_later_posts;
    void (*publish_consumer)(struct vb_cq *cq); /* for the last cq->unpublished slots */
    void (*publish_purge)(struct vb_cq *cq);    /* optional: in its place, after a purge */
    void (*arm)(struct vb_cq *cq, bool solicited_only);

    /*
     * With VB_FEATURE_CQ_RESIZE: after a resize, when cq->ring is the new ring. It either moves the
     * unpolled CQEs there, or leaves them in the old ring, which is then polled first.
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
extern const struct vb_posting_format vb_mlx4_posting;
extern const struct vb_polling_format vb_mlx4_polling;
extern const struct vb_posting_format vb_tavor_posting;
extern const struct vb_polling_format vb_tavor_polling;
extern const struct vb_posting_format vb_arbel_posting;
extern const struct vb_polling_format vb_arbel_polling;
extern const struct vb_posting_format vb_hns_posting;
extern const struct vb_polling_format vb_hns_polling;

/* NULL if the driver has no such format. */
const struct vb_ring_format *vb_find_ring_format(unsigned format);

/* Barrier, then stores of the 4 bytes, or of each 8. */
void vb_ring_doorbell(const struct vb_doorbell_page *page, uint32_t offset, const uint8_t *bytes,
                      unsigned count);

/* Copies in whole 4-byte stores, so that the engine never reads half of a counter. */
void vb_store_words(uint8_t *place, const uint8_t *bytes, size_t count);

/* Barrier, then such a store into a part of a record. */
void vb_store_record(const struct vb_device *device, const struct vb_block *record, size_t offset,
                     const uint8_t *bytes, size_t count);

/* The GID that maps the address's IPv4 address; zero if WQEs are to carry none. */
void vb_pack_gid(const struct vb_address *address, uint8_t *bytes);

/* The address vector of VB_FEATURE_VECTORS_IN_MEMORY. */
enum { VB_ADDRESS_VECTOR_BYTES = 32 };

void vb_pack_address_vector(const struct vb_address *address, uint8_t *bytes);

/* Reads a request's inline data in order, in pieces that need not match its buffers. */
struct vb_inline_reader {
    const struct vb_sge *sge;
    uint32_t offset;
};

void vb_read_inline(struct vb_inline_reader *reader, uint8_t *destination, uint32_t bytes);

/* cqe.c: steps that parsers share. */

/* A request that succeeded, by the format's code. The length counts for a read or an atomic. */
void vb_parse_request(const struct vb_cq *cq, unsigned op, uint32_t length,
                      struct vb_parsed_cqe *parsed);

/* What a received message brought besides its data. */
struct vb_arrival {
    bool is_write;
    bool has_immediate; /* a write always has */
    bool invalidates;
    uint32_t word;       /* the immediate or the key */
    uint16_t pkey_index; /* it counts if there is neither */
};

void vb_parse_arrival(struct vb_arrival arrival, uint32_t length, struct vb_wc *wc);

/* The status of an error, from a table in which VB_WC_SUCCESS marks a gap. */
enum vb_wc_status vb_listed_status(const enum vb_wc_status *statuses, size_t count, unsigned code);

/* The sizing rule of a CQ whose slots are a power of two, of which one stays free. */
int vb_size_binary_cq(uint32_t entries, struct vb_cq_ring *ring, uint32_t *capacity);

static inline void vb_replace_bits(uint8_t *byte, uint8_t mask, uint8_t bits)
{
    *byte = (*byte & ~mask) | (bits & mask);
}

static inline bool vb_is_atomic(enum vb_wr_opcode opcode)
{
    return opcode == VB_WR_COMPARE_SWAP || opcode == VB_WR_FETCH_ADD;
}

/* A NOP that never completes. */
static inline bool vb_is_padding(const struct vb_send_wr *wr)
{
    return wr->opcode == VB_WR_NOP && !(wr->flags & (VB_WR_SIGNALLED | VB_WR_FLUSHABLE));
}

static inline uint32_t vb_mapped_key(const struct vb_mapping *mapping)
{
    return (mapping->key & ~0xffU) | mapping->key_byte;
}

/* The slot of the queue that a CQE names: perhaps with earlier laps, or else outside the ring. */
static inline uint32_t vb_slot_named(const struct vb_parsed_cqe *cqe,
                                     const struct vb_work_queue *queue)
{
    return cqe->index_unit
               ? (cqe->wqe_index * cqe->index_unit - queue->shape.origin) >> queue->shape.stride_log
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

/* The slots polled since the start, modulo 2^32. */
static inline uint32_t vb_cq_consumed(const struct vb_cq_ring *ring)
{
    return ring->lap * ring->slots + ring->next_slot;
}

static inline void vb_set_cq_consumed(struct vb_cq_ring *ring, uint32_t count)
{
    ring->next_slot = count % ring->slots;
    ring->lap = count / ring->slots;
}

#endif
