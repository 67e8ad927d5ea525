/* A completion queue: how full it may be, and which events it may and must raise. */
#ifndef VB_SCOREBOARD_CQ_H
#define VB_SCOREBOARD_CQ_H

#include "scoreboard/board.h"

enum sb_arm { SB_UNARMED, SB_ARMED_FOR_SOLICITED, SB_ARMED_FOR_ANY };

struct sb_cq {
    LIST_ENTRY(sb_cq) link;
    const struct vb_sb_engine *engine;
    uint32_t number;
    uint32_t entries;
    unsigned event_queue;
    size_t queues;
    struct sb_owner ring;

    uint64_t outstanding; /* Posted and not yet polled. */
    uint64_t due;         /* Of those, the successes that the engine may have written. */
    uint64_t unreleased;  /* Completions that are gone, but whose doorbell may be on its way. */
    uint64_t rung_at;
    uint64_t most_due; /* These two include them. */
    uint64_t most_outstanding;
    bool troubled;            /* A QP or a request has failed, so any request may complete. */
    bool may_have_overflowed; /* At an earlier size. */
    bool failed;
    bool owes_error;

    /* A resize that is under way. */
    bool resizing;
    uint32_t new_entries;

    /* What may happen: an arm turns into a possible event once it has a cause. */
    uint64_t arms;
    uint64_t possible_events;
    enum sb_arm waiting;
    uint64_t empty_at; /* An arm that found it surely empty. */

    /* What must happen. */
    enum sb_arm promise;
    uint64_t promised_at;
    bool promise_arrived; /* All has been quiet since, so the engine has seen the arm. */
    bool owes_event;

    /* For coverage. */
    enum vb_sb_format format;
    uint32_t slots;
    bool moderated;
    uint64_t successes;
};

/* Starts an observation about a CQ. NULL if a check has failed, this one included. */
struct sb_cq *sb_observe_cq(struct vb_sb_engine *engine, uint32_t cqn);
void sb_free_cq(struct vb_sb_engine *engine, struct sb_cq *cq);

void sb_cq_add_request(struct sb_cq *cq);
void sb_cq_make_due(struct sb_cq *cq, bool solicited);
void sb_cq_remove_request(struct sb_cq *cq, bool was_due);
/* Software has taken out up to so many completions, and says so only by a doorbell. */
void sb_cq_await_doorbell(struct sb_cq *cq, uint64_t completions);
/* An event is owed if the CQ was armed for such a completion before `written_after`. */
void sb_cq_demand_event(struct sb_cq *cq, uint64_t written_after, bool solicited);

bool sb_cq_may_have_failed(const struct sb_cq *cq);
void sb_cq_completion_event(struct vb_sb_engine *engine, struct sb_cq *cq);
void sb_cq_error_event(struct vb_sb_engine *engine, struct sb_cq *cq);
void sb_check_cq_quiet(struct vb_sb_engine *engine, struct sb_cq *cq);

#endif
