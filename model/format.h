/*
 * The seam between the core and the ring formats. The core never asks which format it serves;
 * it passes cursors and bytes through these functions.
 */
#ifndef VB_MODEL_FORMAT_H
#define VB_MODEL_FORMAT_H

#include "model/roce.h"

/* A decoder takes a WQE one unit a cycle. */
enum { UNIT_BYTES = 16, UNITS_PER_BEAT = VB_BEAT_BYTES / UNIT_BYTES };

/* The WQE that is being decoded. */
struct wqe {
    struct vb_descriptor descriptor;
    uint8_t unit;       /* the next one */
    uint8_t units;      /* to the start of the next WQE */
    uint8_t used_units; /* those that hold anything */
    uint32_t inline_left;
};

struct ring_decoder {
    /* Where in its ring the WQE at a cursor starts. */
    uint32_t (*offset)(const struct vb_ring *ring, uint16_t cursor);

    /*
     * Reads a WQE's first unit, and the rest of that beat if it needs to. Sets the header fields
     * of the descriptor, `found`, `next_cursor` and the counts of units.
     */
    void (*open)(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes);

    /*
     * Reads each unit in turn, the first included; gives the segment in it, or leaves the length
     * at 0. It may change `found` to MALFORMED, or to NOTHING if the WQE is not all there yet.
     */
    void (*read_unit)(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                      struct vb_segment *segment);
};

/* How a format fills a CQ. */
struct cq_encoder {
    /* Whether a resize ends the old ring with a CQE and counts on, or starts the new one afresh. */
    bool marks_resize;

    /* This and objection_to_qp give NULL or what is wrong in words. */
    const char *(*objection_to_cq)(const struct vb_create_cq_command *command);

    /* Beats of the record to read for an errand, and where each is. They are read in this order. */
    unsigned (*record_beats)(enum vb_cq_errand errand);
    unsigned (*record_offset)(unsigned beat_index);
    void (*read_record)(struct vb_cq_record *record, uint64_t address, unsigned beat_index,
                        const uint8_t *beat);

    unsigned (*slot_beats)(bool wide);
    unsigned (*cqe_slots)(const struct vb_completion *completion, bool wide);
    /* Slots from a consumer index up to the producer. */
    uint32_t (*backlog)(const struct vb_cq_context *cq, uint32_t consumer);
    /* Moves the producer on by a slot. Returns the slot, and whether it is on an odd lap. */
    uint32_t (*take_slot)(struct vb_cq_context *cq, bool *odd_lap);
    /* Beats count through all the slots of a CQE. */
    void (*encode_beat)(const struct vb_completion *completion, unsigned beat_index, bool odd_lap,
                        uint8_t *beat);
};

struct format {
    struct ring_decoder decoder;
    const struct cq_encoder *cq;

    /* One error CQE stands for every request in the queue, so there is no way back from SQE. */
    bool flushes_in_software;

    /* Whether the doorbell record tells which receives are posted, or the RQ itself. */
    bool counts_receives;

    const char *(*objection_to_qp)(const struct vb_create_qp_command *command);

    /* Decodes a store to an aligned 8 bytes of a doorbell page, given its owner and format. */
    void (*decode_doorbell)(struct vb_doorbell *doorbell, unsigned offset, const uint8_t *bytes,
                            uint8_t strobes);

    /* Beats of posted work from a cursor on; UINT32_MAX if only the ring itself can tell. */
    uint32_t (*posted_beats)(const struct vb_ring *sq, uint16_t cursor, uint16_t producer);

    /* Reads the word at probe_location. */
    bool (*receive_is_posted)(const struct vb_ring *rq, uint16_t cursor, const uint8_t *word);
    uint16_t (*next_receive)(uint16_t cursor);

    /* For SRQs: the count of posts in the record, and the link at the start of a WQE. */
    uint16_t (*receives_posted)(const uint8_t *record);
    uint16_t (*next_shared)(const uint8_t *wqe);

    /* How a CQE names the WQE at a cursor. */
    uint16_t (*wqe_index)(const struct vb_ring *ring, uint16_t cursor);
};

extern const struct format vb_format_irdma;
extern const struct format vb_format_mlx5;
extern const struct cq_encoder vb_irdma_cq_encoder;
extern const struct cq_encoder vb_mlx5_cq_encoder;
extern const struct ring_decoder vb_inbound_decoder;

static inline bool format_is_built(unsigned format)
{
    return VB_FORMATS_BUILT >> format & 1;
}

/* The format must be one that is built; commands and doorbell pages see to that. */
static inline const struct format *format_of(unsigned format)
{
    static const struct format *const formats[] = {
        [VB_FORMAT_IRDMA] = &vb_format_irdma,
        [VB_FORMAT_MLX5] = &vb_format_mlx5,
    };

    return formats[format];
}

static inline const struct cq_encoder *encoder_of(unsigned format)
{
    return format_of(format)->cq;
}

static inline const struct ring_decoder *decoder_of(const struct vb_ring *ring)
{
    return ring->kind == VB_RING_KIND_INBOUND ? &vb_inbound_decoder
                                              : &format_of(ring->format)->decoder;
}

static inline struct vb_location locate_in(const struct vb_ring *ring, uint32_t offset)
{
    return locate(ring->address, ring->paged, ring->first_beat * VB_BEAT_BYTES + offset);
}

static inline struct vb_location locate_wqe(const struct vb_ring *ring, uint16_t cursor)
{
    return locate_in(ring, decoder_of(ring)->offset(ring, cursor));
}

/* The word that tells whether the receive at a cursor is posted. */
static inline struct vb_location probe_location(const struct vb_ring *rq, uint16_t cursor,
                                                uint64_t record_address)
{
    return format_of(rq->format)->counts_receives ? plain_location(record_address)
                                                  : locate_wqe(rq, cursor);
}

#endif
