/*
 * The test `random`. Workers take idle pairs in turn and run one burst of requests on each, in both
 * directions. Some bursts meet a mishap, after which the pair is rebuilt. Nothing here predicts a
 * status: the scoreboard judges each, and the test only counts the successes.
 *
 * Pairs, requests, mishaps, views and interludes are steps (tb/steps.h). A burst is drawn from its
 * pair's share alone, so it is the same whichever worker runs it, and when.
 */
#ifndef VB_TB_RANDOM_H
#define VB_TB_RANDOM_H

#include "tb/test.h"

enum {
    VB_MAX_BURST = 24,       /* requests in one direction */
    VB_SHARED_CQS = 2,       /* on each host */
    VB_SRQS = 2,             /* on each host whose format has them */
    VB_COUPLES_ON_SRQS = 12, /* only the first pairs use them, so that they cannot be crowded out */
    VB_ROOMY_COUPLES = 512,  /* later pairs ask for the smallest rings, to spare memory */
    VB_MAX_NEGLECT_CYCLES = 600, /* before a CQ is first polled, or a failed pair attended to */
    VB_SAFE_TIMEOUT = 10,        /* the tick is chosen to suit this timeout and the one below */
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
uint32_t vb_next_uncontested_number(struct vb_numbers *numbers);

/* ---- Hosts and pairs (world.c) ---- */

struct vb_random_host {
    struct vb_host *host;
    struct vb_numbers numbers[VB_CACHES];
    struct vb_cq *shared_cqs[VB_SHARED_CQS];
    struct vb_shared *srqs[VB_SRQS]; /* or NULL */
    bool srq_is_busy[VB_SRQS];       /* with a command */
    unsigned event_queues;
};

struct vb_couple {
    struct vb_end *ends[2];
    uint32_t depth; /* of all four queues, at least */
    bool is_steady; /* it is busy and spared every mishap, so that its rings wrap */
    bool is_roomy;
    /* Its share of the requests, which are numbered from 1 as steps. */
    uint32_t next_request;
    uint32_t requests_left;
};

struct vb_world {
    struct vb_random_host hosts[VB_HOSTS];
    uint16_t partitions[VB_PKEYS];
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
    uint32_t unreliable;
    uint32_t shared_receives;
    uint32_t views;
    uint32_t interludes;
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

static inline bool vb_is_reliable(const struct vb_couple *couple)
{
    return couple->ends[0]->qp.type == VB_QP_TYPE_RC;
}

uint32_t vb_cq_entries_for(uint32_t depth); /* for one end */
bool vb_cq_is_shared(const struct vb_world *world, const struct vb_end *end,
                     const struct vb_cq *cq);

/* ---- Seeing a burst out (recovery.c) ---- */

bool vb_pair_has_failed(const struct vb_couple *couple);

/* Returns once the pair's requests are done, or it has failed. */
void vb_wait_for_burst(struct vb_couple *couple);

/* Revives the pair where it can, and else flushes and rebuilds it. */
void vb_recover(struct vb_couple *couple);
void vb_rebuild(struct vb_couple *couple);

/* What must come before a reset or a destroy, or an SRQ would lose the receives that they hold. */
void vb_release_srqs(struct vb_couple *couple);

/* Keeps a receive in the pair's SRQs for every QP that may want one. */
void vb_stock_srqs(const struct vb_couple *couple);

/* ---- Bursts (burst.c), and what they are made of ---- */

struct vb_exchange {
    struct vb_work send;
    struct vb_work receive; /* if the send needs one */
    bool withholds_receive; /* this one and all after it */
    struct vb_sge entry;    /* if the send's .local points here */
};

/* One of the end's opcodes that has all the `wanted` traits and none of the `unwanted`. */
enum vb_wr_opcode vb_draw_opcode(const struct vb_end *end, unsigned wanted, unsigned unwanted);

/* Cuts a send to what its opcode and both ends allow, and draws a receive for it. */
void vb_fit_exchange(const struct vb_end *from, struct vb_exchange *exchange);

/* The views that one end has for a burst (staging.c). */
struct vb_stage {
    struct vb_region *region; /* NULL if it has none */
    struct vb_view *lent;     /* shown before the burst, and used by its requests */
    struct vb_view *spare;    /* shown and invalidated by them */
    bool is_for_peer;         /* else the end itself uses `lent`, as a local key */
    bool lent_is_shown;
    bool spare_is_shown;
    uint32_t bytes_lent;
};

void vb_set_stage(struct vb_stage *stage, struct vb_end *end);
/* May turn a request from `end` into one that uses, shows or invalidates a view. */
void vb_involve_views(struct vb_stage *near, struct vb_stage *far, const struct vb_end *end,
                      struct vb_exchange *exchange);
void vb_clear_stage(struct vb_stage *stage);
/* Turns a request into the bind or registration of a view, and keeps its flags. */
void vb_make_showing(struct vb_work *work, struct vb_view *view, struct vb_sge slice);

struct vb_mishap;

struct vb_round {
    struct vb_couple *couple;
    const struct vb_mishap *mishap; /* or NULL */
    struct vb_end *victim;          /* the requester that meets it */
    struct vb_stage stages[2];      /* of the victim and its peer */
    /* What the mishap has made, to be removed at the end. */
    struct vb_region *region;
    struct vb_view *view;
    struct vb_rule *rule;
    struct vb_sge entry;
};

enum {
    VB_ON_RC = 1 << VB_QP_TYPE_RC,
    VB_ON_UC = 1 << VB_QP_TYPE_UC,
    VB_ON_UD = 1 << VB_QP_TYPE_UD
};

/* Any of the three steps may be NULL. */
struct vb_mishap {
    const char *name;
    unsigned types;   /* VB_ON_ bits; 0 for all */
    uint32_t opcodes; /* bit N: the victim must have the vb_wr_opcode N */
    void (*before)(struct vb_round *round);
    void (*spoil)(struct vb_round *round, struct vb_exchange *exchange);
    void (*during)(struct vb_round *round);
};

/* For a burst of so many requests; usually NULL. */
const struct vb_mishap *vb_draw_mishap(struct vb_world *world, const struct vb_end *victim,
                                       uint32_t requests);

/* Something that software does under a burst's traffic, and that must do it no harm. */
void vb_play_interlude(struct vb_world *world, struct vb_couple *couple);

void vb_run_burst(struct vb_world *world, struct vb_couple *couple);

static inline uint32_t vb_at_most(uint64_t value, uint32_t limit)
{
    return value < limit ? (uint32_t)value : limit;
}

#endif
