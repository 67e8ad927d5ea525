/*
 * The seam between the core and the ring formats. The core never asks which format it serves;
 * it passes cursors and bytes through these functions.
 */
#ifndef VB_MODEL_FORMAT_H
#define VB_MODEL_FORMAT_H

#include "model/format_cq.h"

/* A decoder takes a WQE one unit a cycle. */
enum { UNIT_BYTES = 16, UNIT_LOG = 4, UNITS_PER_BEAT = VB_BEAT_BYTES / UNIT_BYTES };

/* A place in a ring. Only the ring's format knows its meaning; 0 is where a ring starts. */
typedef uint32_t cursor_t;

/* The WQE that is being decoded. */
struct wqe {
    struct vb_descriptor descriptor;
    uint8_t unit;            /* the next one */
    uint8_t units;           /* to the start of the next WQE */
    uint8_t used_units;      /* those that hold anything */
    uint8_t header_units;    /* those before the first that can hold data */
    uint8_t extension_units; /* they follow `units`, and come from the ring's extension */
    bool has_mac;
    bool has_gid;
    uint32_t first_entry;   /* in the extension */
    uint32_t stated_length; /* what its header says; a WQE with extension units must give it */
    uint32_t inline_left;
};

struct ring_decoder {
    /* Where in its ring the WQE at a cursor starts. */
    uint32_t (*offset)(const struct vb_ring *ring, cursor_t cursor);

    /*
     * Reads a WQE's first unit, and the rest of that beat if it needs to. Sets the header fields
     * of the descriptor, `found`, `next_cursor` and the counts of units.
     */
    void (*open)(struct wqe *wqe, const struct vb_fetch *fetch, const uint8_t *bytes);

    /*
     * Reads each unit in turn, the first included; gives the segment in it, or leaves the length
     * at 0. It may change `found` to MALFORMED, or to NOTHING if the WQE is not all there yet.
     */
    void (*read_unit)(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                      struct vb_segment *segment);
};

/* What a doorbell does to a ring. */
struct posting {
    cursor_t producer;
    cursor_t first; /* on formats with links, that of the first WQE posted */
};

/* For formats whose cursors carry what the previous WQE or the doorbell said of a WQE. */
struct links {
    bool (*is_linked)(cursor_t cursor);
    bool (*opens_post)(cursor_t cursor);
    /* `known` if it tells what the cursor lacks, and else the cursor. */
    cursor_t (*follow)(cursor_t cursor, cursor_t known);
};

enum flush_style {
    FLUSH_EACH_WQE,
    FLUSH_WHOLE_QUEUE, /* one CQE for all that software holds, so there is no way back from SQE */
    FLUSH_COUNTED,     /* one CQE, which says how far software is to go on */
};

/* What tells that a receive is posted. */
enum announcement { ANNOUNCED_IN_RING, ANNOUNCED_BY_RECORD, ANNOUNCED_BY_DOORBELL };

struct receives {
    enum announcement own;
    enum announcement shared;
    bool has_index_ring; /* an SRQ's link names the receive at its cursor, and not the next */

    /* Reads the word at probe_location. */
    bool (*is_posted)(const struct vb_ring *rq, cursor_t cursor, const uint8_t *word);
    /* For an RQ with a doorbell. */
    uint32_t (*between)(const struct vb_ring *rq, cursor_t cursor, cursor_t producer);
    /* Of an SRQ's record. */
    uint16_t (*read_count)(const uint8_t *record);
    /* Reads the word at link_location. */
    uint32_t (*read_link)(const struct vb_ring *ring, const uint8_t *word);
    /* The link is 0 if none was read. */
    cursor_t (*next)(const struct vb_ring *ring, cursor_t cursor, uint32_t link);
};

struct format {
    struct ring_decoder decoder;
    struct receives receives;
    const struct cq_encoder *cq;
    const struct links *links; /* or NULL */
    enum flush_style flush;
    bool has_any_depth;
    bool has_extension;

    /* NULL, or what is wrong in words. */
    const char *(*objection_to_qp)(const struct vb_create_qp_command *command);

    /* Decodes doorbell->store, an aligned 8 bytes of a page with the doorbell's owner. */
    void (*decode_doorbell)(struct vb_doorbell *doorbell, unsigned offset, uint8_t strobes);
    struct posting (*take_doorbell)(const struct vb_ring *ring, uint64_t user_tag,
                                    cursor_t producer, const uint8_t *store);

    /* Beats of posted work from a cursor on; UINT32_MAX if only the ring itself can tell. */
    uint32_t (*posted_beats)(const struct vb_ring *sq, cursor_t cursor, cursor_t producer);

    /* For a descriptor that is by_vector. */
    struct vb_route (*read_vector)(const uint8_t *vector);

    /* How a CQE names the WQE at a cursor. */
    uint32_t (*wqe_index)(const struct vb_ring *ring, cursor_t cursor);
};

extern const struct format vb_format_irdma;
extern const struct format vb_format_mlx5;
extern const struct format vb_format_mlx4;
extern const struct format vb_format_tavor;
extern const struct format vb_format_arbel;
extern const struct format vb_format_hns;
extern const struct ring_decoder vb_inbound_decoder;

static inline bool format_is_built(unsigned format)
{
    return VB_FORMATS_BUILT >> format & 1;
}

/* A context that is not in use has format 0; commands and doorbell pages check all others. */
static inline const struct format *format_of(unsigned format)
{
    static const struct format *const formats[] = {
        [VB_FORMAT_IRDMA] = &vb_format_irdma, [VB_FORMAT_MLX5] = &vb_format_mlx5,
        [VB_FORMAT_MLX4] = &vb_format_mlx4,   [VB_FORMAT_TAVOR] = &vb_format_tavor,
        [VB_FORMAT_ARBEL] = &vb_format_arbel, [VB_FORMAT_HNS] = &vb_format_hns,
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

static inline const struct receives *receives_of(const struct vb_ring *ring)
{
    return &format_of(ring->format)->receives;
}

static inline enum announcement announcement_of(const struct vb_ring *ring)
{
    return ring->kind == VB_RING_KIND_SHARED ? receives_of(ring)->shared : receives_of(ring)->own;
}

/* Of a ring whose slots have its stride. */
static inline uint32_t ring_slots(const struct vb_ring *ring)
{
    return ring->slots ? ring->slots : 1U << (ring->size_log - ring->stride_log);
}

/* A ring that is smaller than a beat is read as one. */
static inline uint32_t ring_bytes(const struct vb_ring *ring)
{
    return ring->slots ? (uint32_t)ring->slots << ring->stride_log
                       : larger(1U << ring->size_log, VB_BEAT_BYTES);
}

static inline struct vb_location locate_in(const struct vb_ring *ring, uint32_t offset)
{
    return locate(ring->address, ring->paged, ring->first_beat * VB_BEAT_BYTES + offset);
}

static inline struct vb_location locate_wqe(const struct vb_ring *ring, cursor_t cursor)
{
    return locate_in(ring, decoder_of(ring)->offset(ring, cursor));
}

/* The word that tells whether the receive at a cursor is posted. */
static inline struct vb_location probe_location(const struct vb_ring *rq, cursor_t cursor,
                                                uint64_t record_address)
{
    return announcement_of(rq) == ANNOUNCED_BY_RECORD ? plain_location(record_address)
                                                      : locate_wqe(rq, cursor);
}

/* The word that leads on from the first receive. */
static inline struct vb_location link_location(const struct vb_ring *ring, cursor_t cursor,
                                               uint64_t record_address)
{
    uint32_t entry = cursor & (ring_slots(ring) - 1);

    return receives_of(ring)->has_index_ring
               ? plain_location(record_address + entry * sizeof(uint32_t))
               : locate_wqe(ring, cursor);
}

#endif
