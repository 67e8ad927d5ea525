/*
 * A crowd: pairs of every kind whose traffic makes every kind of DMA but that of the work lists.
 * Any of its requests may fail, so it suits a test that upsets a whole engine.
 */
#ifndef VB_TB_HOSTILE_CROWD_H
#define VB_TB_HOSTILE_CROWD_H

#include "tb/test.h"

enum { VB_CROWD_PAIRS = 10, VB_CROWD_ENDS = VB_HOSTS * VB_CROWD_PAIRS };

struct vb_crowd_options {
    uint32_t cq_entries; /* 0: enough */
    unsigned cqs;        /* on each host; 0: one for each end */
    unsigned extra_event_queues;
};

struct vb_crowd {
    struct vb_crowd_options options;
    struct vb_end *ends[VB_CROWD_ENDS]; /* host A's are the even ones; NULL once it is gone */
    struct vb_cq *cqs[VB_CROWD_ENDS];
    bool cq_has_failed[VB_CROWD_ENDS];
    struct vb_shared *srq;
    uint32_t successes; /* completions so far */
};

/* Gives a host the pool that a crowd needs. Call it once after each bring-up. */
void vb_furnish(struct vb_host *host);

struct vb_crowd vb_gather_crowd(struct vb_crowd_options options);

/* Posts requests on every end, and commands on host A. It never waits. */
void vb_stir(struct vb_crowd *crowd);

/* Polls once. True if each send has completed, or is excused by the reported failure of its CQ. */
bool vb_crowd_is_done(struct vb_crowd *crowd);

/* Those that have reported an error so far. It does not poll. */
uint32_t vb_count_failed_cqs(struct vb_crowd *crowd);

/* For a host that has been reset. */
void vb_lose_ends(struct vb_crowd *crowd, const struct vb_host *host);

/* Waits until it is done, has the scoreboard look for leftovers, flushes it and destroys it. */
void vb_disperse(struct vb_crowd *crowd);

#endif
