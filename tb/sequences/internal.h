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

/* Both wait if the pool has to grow. A word is the aligned target of an atomic. */
struct vb_buffer vb_take_buffer(struct vb_host *host, uint32_t length);
struct vb_buffer vb_take_word(struct vb_host *host);
void vb_return_buffer(struct vb_buffer *buffer);
/* For the target of a UC write, which may land long after its completion. */
void vb_return_buffer_late(struct vb_buffer *buffer);

/* The region of the host that an entry lies in. There must be one. */
const struct vb_region_state *vb_region_holding(const struct vb_host *host,
                                                const struct vb_sge *sge);

uint64_t vb_draw_virtual_page(unsigned page_log);
uint64_t vb_count_pages(uint64_t offset_in_page, uint64_t length, unsigned page_log);
/* The bus addresses of the pages from an offset in the region on. The caller frees them. */
uint64_t *vb_list_bus_pages(const struct vb_region *region, uint64_t offset, uint64_t count,
                            unsigned page_log);

/* Returns the engine's vb_command_status. */
int vb_remove_key(struct vb_host *host, struct vb_key *key);

static inline uint32_t vb_pd_of(const struct vb_host *host, uint32_t option)
{
    return option == VB_HOST_PD ? host->pd : option;
}

/* ---- CQs ---- */

/* A ring as the scoreboard knows it. */
struct vb_declared_ring {
    struct vb_ranges *memory;
    struct vb_ranges *page_list; /* or NULL */
};

struct vb_cq_state {
    struct vb_cq cq;
    struct vb_host *host;
    struct vb_signal changed; /* raised when a CQE is written, or polled */
    struct vb_declared_ring ring;
    struct vb_declared_ring next_ring; /* during a resize */
    uint32_t next_entries;
    uint16_t period; /* of its moderation, in ticks */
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
    bool malformed;    /* of a receive */
    bool has_left;     /* for the timeline: its first packet has been sent */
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
    uint32_t must_succeed;        /* receives that vb_start has posted for it, also to an SRQ */
    bool ends_unsignalled;
};

struct vb_end_state {
    struct vb_end end;
    struct vb_queue sq;
    struct vb_queue rq;
    /* Failed requests of the peer, whose remote buffers this QP may touch until it is reset. */
    struct vb_requests lent;
    struct vb_cq *own_cq;
    struct vb_address *address; /* of a UD end's peer */
    uint32_t psns_posted;
    LIST_ENTRY(vb_end_state) link;
};

static inline struct vb_end_state *vb_state_of(const struct vb_end *end)
{
    return (struct vb_end_state *)end;
}

struct vb_shared_state {
    struct vb_shared shared;
    struct vb_requests outstanding;
    uint32_t count;
};

static inline struct vb_shared_state *vb_shared_state_of(const struct vb_shared *shared)
{
    return (struct vb_shared_state *)shared;
}

static inline struct vb_doorbell_page *vb_page_of(const struct vb_end *end)
{
    return end->options.page ? end->options.page : &end->host->page;
}

static inline struct vb_signal *vb_signal_of(const struct vb_cq *cq)
{
    return &((struct vb_cq_state *)cq)->changed;
}

/* Both give NULL if there is none. */
const struct vb_end_state *vb_find_end(const struct vb_machine *machine, uint64_t number);
struct vb_request *vb_owner_of_psn(const struct vb_end *requester, uint32_t psn);

/* The send that a frame is part of, or answers. */
struct vb_owner {
    const struct vb_end *end;
    struct vb_request *request; /* NULL if there is none */
};

struct vb_owner vb_owner_of_frame(const struct vb_link_frame *frame);

/* Sets the end's path. It waits if a UD end needs a new address handle for that. */
void vb_aim(struct vb_end *end, const struct vb_path *path);

/* Draws the PSN at which the end starts its next connection. */
void vb_choose_first_psn(struct vb_end *end);

/* Puts a request that has been posted among the outstanding. */
void vb_track_request(struct vb_end *end, bool is_send, struct vb_request *request);
void vb_track_shared_request(struct vb_shared *shared, struct vb_request *request);

/* Frees one that is not tracked, and returns its buffers. */
void vb_discard_request(struct vb_request *request);

/* Hands a polled completion to its request. */
void vb_complete_request(struct vb_end *end, const struct vb_wc *completion);

void vb_demand_status(const struct vb_end *end, const struct vb_wc *completion,
                      enum vb_wc_status status);

/* For a QP that has been reset or destroyed. */
void vb_forget_requests(struct vb_end *end);
void vb_forget_shared_requests(struct vb_shared *shared);

/* ---- Posting ---- */

/* Both wait if the pool has to grow. */
struct vb_request *vb_prepare_send(const struct vb_end *end, const struct vb_work *work);
struct vb_request *vb_prepare_receive(struct vb_host *host, const struct vb_work *work);

/* One list in the words of the driver and in those of the scoreboard. */
struct vb_entries {
    struct vb_sge posted[VB_MAX_SGES];
    struct vb_sb_sge judged[VB_MAX_SGES];
};

/* With `spoil`, the last entry that has bytes gets a wrong key byte. */
void vb_list_entries(const struct vb_request *request, bool spoil, struct vb_entries *entries);
uint32_t vb_spoiled_key(uint32_t key);

/* Likewise, one send. */
struct vb_wording {
    struct vb_send_wr posted;
    struct vb_sb_send judged;
    struct vb_entries entries;
    uint64_t *pages; /* of a fast registration; freed after the post */
};

void vb_word_mapping(const struct vb_end *end, const struct vb_work *work,
                     struct vb_wording *wording);
void vb_word_destination(const struct vb_end *end, const struct vb_work *work,
                         struct vb_wording *wording);

void vb_wait_to_receive(struct vb_end *end);
uint64_t vb_submit_receive(struct vb_end *end, bool bad_key, struct vb_request *request);

#endif
