/* Posting requests and taking their completions. The scoreboard checks every field and byte. */
#ifndef VB_TB_SEQUENCES_WORK_H
#define VB_TB_SEQUENCES_WORK_H

#include "tb/sequences/ends.h"

enum { VB_MAX_SGES = 64 };

/*
 * A request for either queue. Buffers that it does not name come from the pool, at random
 * alignments and with fresh random bytes, and go back when it completes.
 */
struct vb_work {
    enum vb_wr_opcode opcode;
    uint32_t length;            /* ignored if local is given */
    uint32_t sges;              /* entries, cut at random, some perhaps empty; 0 needs length 0 */
    const struct vb_sge *local; /* if not NULL, those entries; also with inline data */
    struct vb_sge remote;       /* of a write or read, if its key is not 0; its length is ignored */
    uint64_t immediate;         /* 32 bits; drawn unless given */
    bool unsignalled;
    bool solicited;
    bool fence;
    bool is_inline;
    bool no_doorbell; /* the next request's doorbell, or vb_ring, covers it */
    uint64_t step;    /* its number as a step (tb/steps.h), or 0; link faults are drawn for it */
    /* Faults. */
    bool bad_local_key;  /* the last entry that has bytes gets a wrong key byte */
    bool bad_remote_key; /* likewise */
    bool malformed;      /* the WQE gets raw_opcode in place of its own */
    uint8_t raw_opcode;  /* the default is one that no format has */
};

#define VB_WORK(...)                                                                               \
    (&(struct vb_work){.opcode = VB_WR_SEND,                                                       \
                       .length = 64,                                                               \
                       .sges = 1,                                                                  \
                       .immediate = UINT64_MAX,                                                    \
                       .raw_opcode = 0x3d,                                                         \
                       __VA_ARGS__})

/* Among the fields of VB_WORK: VB_LOCAL(vb_slice(region, 0, 10), vb_slice(region, 99, 1)). */
#define VB_LOCAL(...)                                                                              \
    .local = (const struct vb_sge[]){__VA_ARGS__},                                                 \
    .sges = sizeof((const struct vb_sge[]){__VA_ARGS__}) / sizeof(struct vb_sge)

static inline bool vb_needs_receive(enum vb_wr_opcode opcode)
{
    return opcode != VB_WR_WRITE && opcode != VB_WR_READ;
}

/* ---- Whole transfers ---- */

/* Posts the request, and the peer's receive if it needs one. Waits for room in either queue. */
void vb_start(struct vb_end *from, const struct vb_work *work);

/* Takes the completions of all that the end has sent, and of the receives that those used. The last
 * must be signalled. */
void vb_finish(struct vb_end *from);

/* vb_start, then vb_finish. All three demand success, and leave no completion to be taken. */
void vb_transfer(struct vb_end *from, const struct vb_work *work);

/* ---- One request at a time ---- */

/* Both wait for room in the queue, and return the request's id. Ids count up over the whole run. */
uint64_t vb_post(struct vb_end *end, const struct vb_work *work);
uint64_t vb_receive(struct vb_end *end, const struct vb_work *work); /* its length and entries */
void vb_ring(struct vb_end *end);

/* The queue's next completion. They come in order; unsignalled successes have none. */
struct vb_wc vb_next_send(struct vb_end *end);
struct vb_wc vb_next_receive(struct vb_end *end);

/* Likewise, and it must have this status, or the one that the end's format reports in its place. */
struct vb_wc vb_expect_send(struct vb_end *end, enum vb_wc_status status);
struct vb_wc vb_expect_receive(struct vb_end *end, enum vb_wc_status status);

/* All that is outstanding on both queues must complete as flushed. Returns how many did. */
unsigned vb_expect_flush(struct vb_end *end);

/* Lets the cycles pass; the end must then have no completion to take. */
void vb_expect_nothing(struct vb_end *end, uint64_t cycles);

/* Without waiting or polling: the next completion of either queue, if one has been polled. */
bool vb_take_completion(struct vb_end *end, struct vb_wc *completion);

/* Requests posted whose completion has not been polled. */
uint32_t vb_sends_outstanding(const struct vb_end *end);
uint32_t vb_receives_outstanding(const struct vb_end *end);

#endif
