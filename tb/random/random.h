/*
 * The test `random`. Workers take idle pairs in turn and run one burst of requests on each, in both
 * directions. Some bursts meet a mishap, after which the pair is rebuilt. Nothing here predicts a
 * status: the scoreboard judges each, and the test only counts the successes.
 *
 * Pairs, requests and mishaps are steps (tb/steps.h). A burst is drawn from its pair's share alone,
 * so it is the same whichever worker runs it, and when.
 */
#ifndef VB_TB_RANDOM_H
#define VB_TB_RANDOM_H

#include "tb/test.h"

enum {
    VB_MAX_BURST = 24,    /* requests in one direction */
    VB_SHARED_CQS = 2,    /* on each host */
    VB_SAFE_TIMEOUT = 10, /* the tick is chosen to suit this timeout and the one below */
};

/* ---- Numbers that make a cache evict (numbers.c) ---- */

enum vb_cache { VB_QP_CACHE, VB_CQ_CACHE, VB_KEY_CACHE, VB_CACHES };

/* The first numbers given out share one cache set, and outnumber its ways. */
struct vb_numbers {
    uint32_t table_size;
    uint32_t sets;
    uint32_t colliders;
    uint32_t first_collider;
    uint32_t given;
    uint32_t next;
    struct vb_rule *fetches; /* of the colliders' contexts */
};

void vb_plan_numbers(struct vb_numbers *numbers, struct vb_host *host, enum vb_cache cache,
                     unsigned table_log);
uint32_t vb_next_number(struct vb_numbers *numbers);

/* ---- Hosts and pairs (world.c) ---- */

struct vb_random_host {
    struct vb_host *host;
    struct vb_numbers numbers[VB_CACHES];
    struct vb_cq *shared_cqs[VB_SHARED_CQS];
};

struct vb_couple {
    struct vb_end *ends[2];
    uint32_t depth; /* of all four queues, at least */
    bool is_steady; /* it is busy and spared every mishap, so that its rings wrap */
    /* Its share of the requests, which are numbered from 1 as steps. */
    uint32_t next_request;
    uint32_t requests_left;
};

struct vb_world {
    struct vb_random_host hosts[VB_HOSTS];
    uint32_t workers;
    uint32_t couple_count;
    uint32_t couples_begun;
    struct vb_couple *couples;
    struct vb_couple **idle; /* a ring of couple_count places */
    uint32_t first_idle;
    uint32_t idle_count;
    uint64_t risk_left; /* requests that mishaps may yet cost */
    /* Knobs. */
    uint32_t max_length;
    uint32_t loopback;
    uint32_t late_receives;
    uint32_t errors;
    uint32_t upsets;
    uint32_t bus_errors;
};

void vb_build_hosts(struct vb_world *world);
void vb_build_couple(struct vb_world *world, struct vb_couple *couple);

/* Both connect the pair again with new attributes, whatever it was doing. */
void vb_reset_couple(struct vb_couple *couple);
void vb_replace_couple(struct vb_couple *couple); /* by new QPs with the same numbers */

/* ---- Bursts (burst.c) and their mishaps (mishaps.c) ---- */

struct vb_exchange {
    struct vb_work send;
    struct vb_work receive; /* if the send needs one */
    bool withholds_receive; /* this one and all after it */
};

struct vb_mishap;

struct vb_round {
    struct vb_couple *couple;
    const struct vb_mishap *mishap; /* or NULL */
    struct vb_end *victim;          /* the requester that meets it */
    bool is_cut_short;              /* the pair has been rebuilt under the requests */
    /* What the mishap has made, to be removed at the end. */
    struct vb_region *region;
    struct vb_rule *rule;
    struct vb_sge entry;
};

/* Any of the three steps may be NULL. */
struct vb_mishap {
    const char *name;
    void (*before)(struct vb_round *round);
    void (*spoil)(struct vb_round *round, struct vb_exchange *exchange);
    void (*during)(struct vb_round *round);
};

/* For a burst of so many requests; usually NULL. */
const struct vb_mishap *vb_draw_mishap(struct vb_world *world, uint32_t requests);

void vb_run_burst(struct vb_world *world, struct vb_couple *couple);

static inline uint32_t vb_at_most(uint64_t value, uint32_t limit)
{
    return value < limit ? (uint32_t)value : limit;
}

#endif
