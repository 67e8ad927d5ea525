/* A shared receive queue, and its limit. */
#ifndef VB_SCOREBOARD_SRQ_H
#define VB_SCOREBOARD_SRQ_H

#include "scoreboard/pool.h"

struct sb_limit {
    uint32_t value;    /* 0 if it is not armed. */
    uint64_t armed_at; /* The end of its command; SB_STILL if its event may have come. */
    struct sb_debt event;
};

struct sb_srq {
    LIST_ENTRY(sb_srq) link;
    struct vb_sb_srq config;
    struct sb_owner ring;
    struct sb_pool pool;
    size_t qps;
    bool failed;

    struct sb_limit limit;
    struct sb_limit replaced; /* Its event may still be on the way. */
    bool modifying;
    uint32_t limit_at_query; /* At the begin of the oldest that is unanswered. */
    unsigned queries;
};

/* Starts an observation about an SRQ. NULL if a check has failed, this one included. */
struct sb_srq *sb_observe_srq(struct vb_sb_engine *engine, uint32_t number);
void sb_free_srq(struct sb_srq *srq);

/* Call it whenever a receive may be taken. */
void sb_review_srq_limit(struct sb_srq *srq);
/* The message has surely taken the receive. */
void sb_note_srq_take(struct sb_srq *srq, const struct sb_receive *receive,
                      const struct sb_message *message);

void sb_srq_limit_event(struct sb_srq *srq);
void sb_srq_error_event(struct sb_srq *srq);
void sb_check_srq_quiet(struct sb_srq *srq);

#endif
