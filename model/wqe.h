/*
 * A WQE reader: it fetches stretches of rings and turns them into descriptors and segments.
 * A WQE's segments are queued before its descriptor, which therefore knows the total length.
 * Every fetch ends with a descriptor that is marked as its last.
 */
#ifndef VB_MODEL_WQE_H
#define VB_MODEL_WQE_H

#include "model/format.h"
#include "model/ring_pages.h"

enum reader_phase { READER_IDLE, READER_DECODING, READER_DISCARDING, READER_EXTENDING };

/* How a reader reaches memory. One that keeps no segments has no use for an extension. */
struct reader_ports {
    enum vb_read_client client;
    enum vb_ring_user user;
    bool keeps_segments;
    enum vb_read_client extension_client;
    enum vb_ring_user extension_user;
};

typedef FIFO(struct vb_segment, VB_SEGMENT_DEPTH) segment_fifo;

struct wqe_reader {
    unsigned beats_requested;
    uint32_t next_offset; /* once a burst of the fetch has been requested */
    enum reader_phase phase;
    unsigned beats_left;
    unsigned unit_in_beat;
    unsigned entries_requested; /* of the extension, and not yet decoded */
    struct wqe wqe;
    FIFO(struct vb_descriptor, VB_LINK_DEPTH) descriptors;
    FIFO(struct vb_fetch, VB_WAIT_DEPTH) fetches;
    FIFO(struct vb_fetch, VB_WAIT_DEPTH) waiting;
    segment_fifo segments; /* stays empty in the retire reader, which needs none */
};

void vb_wqe_step(struct wqe_reader *reader, const struct reader_ports *ports, struct dma *dma,
                 struct ring_pages *pages, struct clock *clock);

static inline bool wqe_reader_is_idle(const struct wqe_reader *reader)
{
    return !HOLDS_ANY(&reader->fetches) && !HOLDS_ANY(&reader->waiting);
}

/* A place in the segments of the descriptor at the head of a reader. */
struct segment_walk {
    uint32_t offset; /* from the start of the first segment still queued */
    unsigned segments_left;
};

/*
 * One cycle of a walk: cuts a piece of at most `wanted` bytes and returns true, or steps over a
 * segment that lies before the offset and returns false. Sets the piece's place and length.
 */
bool vb_wqe_cut_piece(struct wqe_reader *reader, struct segment_walk *walk, uint32_t wanted,
                      struct vb_piece *piece, struct clock *clock);

/* One cycle of dropping the segments left and then the descriptor; true once that is gone. */
bool vb_wqe_close(struct wqe_reader *reader, struct segment_walk *walk, struct clock *clock);

#endif
