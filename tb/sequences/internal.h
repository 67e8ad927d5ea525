/* What the sequences keep behind the structures that tests see. Each begins with the public one. */
#ifndef VB_TB_SEQUENCES_INTERNAL_H
#define VB_TB_SEQUENCES_INTERNAL_H

#include "tb/state.h"
#include "tb/test.h"

/* ---- Regions and the pool ---- */

struct vb_region_state {
    struct vb_region region;
    struct vb_area *area;
    uint64_t page_offset;
    /* In the pool: */
    uint8_t *taken; /* a flag for each granule */
    uint64_t granules;
    uint64_t free_granules;
    uint64_t next_granule;
};

struct vb_buffer {
    struct vb_sge sge;
    struct vb_region_state *pool; /* NULL if the test supplied it */
};

/* Waits if the pool has to grow. */
struct vb_buffer vb_take_buffer(struct vb_host *host, uint32_t length);
void vb_return_buffer(struct vb_buffer *buffer);

/* The bytes that an entry names. They must lie in a region of the host. */
uint8_t *vb_bytes_of(const struct vb_host *host, const struct vb_sge *sge);

/* ---- CQs ---- */

struct vb_cq_state {
    struct vb_cq cq;
    struct vb_host *host;
    struct vb_signal *changed; /* raised when a CQE is written, or polled */
    LIST_ENTRY(vb_cq_state) link;
};

/* ---- Ends and their requests ---- */

struct vb_request {
    STAILQ_ENTRY(vb_request) link;
    uint64_t id;
    enum vb_wr_opcode opcode; /* of a send */
    uint64_t length;
    uint32_t psn_offset; /* from the end's first PSN */
    uint32_t psns;
    uint64_t step;   /* or 0 */
    uint64_t frames; /* of a step: its packets and their responses so far */
    bool signalled;
    bool must_succeed; /* and nobody takes its completion */
    struct vb_wc completion;
    struct vb_buffer remote;
    uint32_t buffer_count;
    struct vb_buffer buffers[];
};

STAILQ_HEAD(vb_requests, vb_request);

struct vb_queue {
    struct vb_requests outstanding;
    struct vb_requests completed; /* polled, and not yet taken */
    uint32_t count;               /* of the outstanding */
    uint32_t must_succeed;        /* among them */
    bool ends_unsignalled;
};

struct vb_end_state {
    struct vb_end end;
    struct vb_queue sq;
    struct vb_queue rq;
    /* Failed requests of the peer, whose remote buffers this QP may touch until it is reset. */
    struct vb_requests lent;
    struct vb_cq *own_cq;
    uint32_t psns_posted;
    LIST_ENTRY(vb_end_state) link;
};

static inline struct vb_end_state *vb_state_of(const struct vb_end *end)
{
    return (struct vb_end_state *)end;
}

static inline struct vb_signal *vb_signal_of(const struct vb_cq *cq)
{
    return ((const struct vb_cq_state *)cq)->changed;
}

/* Both give NULL if there is none. */
const struct vb_end_state *vb_find_end(const struct vb_machine *machine, uint64_t number);
struct vb_request *vb_owner_of_psn(const struct vb_end *requester, uint32_t psn);

/* Draws the PSN at which the end starts its next connection. */
void vb_choose_first_psn(struct vb_end *end);

/* Puts a request that has been posted among the outstanding. */
void vb_track_request(struct vb_end *end, bool is_send, struct vb_request *request);

/* Hands a polled completion to its request. */
void vb_complete_request(struct vb_end *end, const struct vb_wc *completion);

void vb_demand_status(const struct vb_end *end, const struct vb_wc *completion,
                      enum vb_wc_status status);

/* For a QP that has been reset or destroyed. */
void vb_forget_requests(struct vb_end *end);

#endif
