#include "scoreboard/cq.h"

#include "scoreboard/coverage_samples.h"
#include "scoreboard/qp.h"

#include <stdlib.h>

void vb_sb_add_cq(struct vb_sb_engine *engine, const struct vb_sb_cq *cq)
{
    if (!sb_observe(engine))
        return;
    if (sb_map_get(&engine->cq_by_number, cq->cqn)) {
        sb_fail(SB_ABOUT(.engine = engine), "CQ %#x is created while it exists", cq->cqn);
        return;
    }
    struct sb_cq *kept = sb_allocate(sizeof *kept);
    kept->engine = engine;
    kept->number = cq->cqn;
    kept->entries = cq->entries;
    kept->event_queue = cq->event_queue;
    LIST_INSERT_HEAD(&engine->cqs, kept, link);
    sb_map_put(&engine->cq_by_number, cq->cqn, kept);
}

struct sb_cq *sb_observe_cq(struct vb_sb_engine *engine, uint32_t cqn)
{
    if (!sb_observe(engine))
        return NULL;
    struct sb_cq *cq = sb_map_get(&engine->cq_by_number, cqn);
    if (!cq)
        sb_fail(SB_ABOUT(.engine = engine), "CQ %#x does not exist", cqn);
    return cq;
}

void sb_free_cq(struct vb_sb_engine *engine, struct sb_cq *cq)
{
    sb_free_ranges(engine, &cq->ring);
    sb_map_remove(&engine->cq_by_number, cq->number);
    LIST_REMOVE(cq, link);
    free(cq);
}

static bool check_error_reported(struct vb_sb_engine *engine, const struct sb_cq *cq)
{
    const struct sb_subject *about = SB_ABOUT(.engine = engine);

    if (cq->failed)
        return true;
    if (cq->owes_error)
        return sb_fail(about, "only an error of CQ %#x explains a QP's failure, but it raised none",
                       cq->number);
    return !cq->ring.write_failed ||
           sb_fail(about, "a write to CQ %#x failed, but it raised no error", cq->number);
}

void vb_sb_remove_cq(struct vb_sb_engine *engine, uint32_t cqn)
{
    struct sb_cq *cq = sb_observe_cq(engine, cqn);
    if (!cq)
        return;
    if (cq->queues)
        sb_fail(SB_ABOUT(.engine = engine), "CQ %#x is destroyed before its QPs", cqn);
    else if (check_error_reported(engine, cq))
        sb_free_cq(engine, cq);
}

static bool wakes(enum sb_arm arm, bool solicited)
{
    return arm == SB_ARMED_FOR_ANY || (arm == SB_ARMED_FOR_SOLICITED && solicited);
}

/* Doorbells take time, so each unanswered arm may yet be seen on its own, and as the widest. */
static void offer_event(struct sb_cq *cq, bool solicited)
{
    if (!wakes(cq->waiting, solicited))
        return;
    cq->waiting = SB_UNARMED;
    cq->possible_events = cq->arms;
}

static uint64_t count_unreleased(const struct sb_cq *cq)
{
    return sb_may_be_ringing(cq->engine, cq->rung_at) ? cq->unreleased : 0;
}

void sb_cq_await_doorbell(struct sb_cq *cq, uint64_t completions)
{
    cq->unreleased = count_unreleased(cq) + completions;
    cq->rung_at = cq->engine->board->now;
}

void sb_cq_add_request(struct sb_cq *cq)
{
    cq->outstanding++;
    cq->most_outstanding = MAX(cq->most_outstanding, cq->outstanding + count_unreleased(cq));
}

void sb_cq_make_due(struct sb_cq *cq, bool solicited)
{
    cq->due++;
    cq->most_due = MAX(cq->most_due, cq->due + count_unreleased(cq));
    offer_event(cq, solicited);
}

void sb_cq_remove_request(struct sb_cq *cq, bool was_due)
{
    cq->outstanding--;
    cq->due -= was_due;
}

void sb_cq_demand_event(struct sb_cq *cq, uint64_t written_after, bool solicited)
{
    if (written_after > cq->promised_at && wakes(cq->promise, solicited))
        cq->owes_event = true;
}

void vb_sb_arm_cq(struct vb_sb_engine *engine, uint32_t cqn, bool solicited_only)
{
    struct sb_cq *cq = sb_observe_cq(engine, cqn);
    enum sb_arm arm = solicited_only ? SB_ARMED_FOR_SOLICITED : SB_ARMED_FOR_ANY;

    if (!cq)
        return;
    sb_cover_arm(engine, cq, solicited_only);
    if (!cq->due && !cq->possible_events && !cq->troubled)
        cq->empty_at = engine->board->now;
    cq->arms++;
    cq->waiting = MAX(cq->waiting, arm);
    if (cq->due) /* An engine need not remember what kind its unpolled completions are. */
        offer_event(cq, true);
    /* A request for any completion is not narrowed by a later one for solicited completions. */
    if (arm > cq->promise) {
        cq->promise = arm;
        cq->promised_at = engine->board->now;
        cq->promise_arrived = false;
    }
}

/* The search is needed only when an event is the first sign of a QP's failure. */
static bool is_troubled(struct vb_sb_engine *engine, struct sb_cq *cq)
{
    for (struct sb_qp *qp = TAILQ_FIRST(&engine->qps); qp && !cq->troubled;
         qp = TAILQ_NEXT(qp, link))
        if (qp->send_cq == cq || qp->receive_cq == cq)
            cq->troubled =
                sb_may_have_failed(qp, SB_ANY_CAUSE & ~SB_CAUSE_CQ) || sb_may_fail_alone(qp);
    return cq->troubled;
}

void sb_cq_completion_event(struct vb_sb_engine *engine, struct sb_cq *cq)
{
    const struct sb_subject *about = SB_ABOUT(.engine = engine);

    if (!cq->arms)
        sb_fail(about, "CQ %#x raises a completion event, but it is not armed", cq->number);
    else if (!cq->possible_events && !is_troubled(engine, cq))
        sb_fail(about,
                "CQ %#x raises a completion event, but has had no completion of the kind "
                "that it is armed for",
                cq->number);
    else if (cq->ring.written_at < cq->empty_at && !is_troubled(engine, cq))
        sb_fail(about, "CQ %#x raises a completion event before the entry is in memory",
                cq->number);
    if (engine->board->failed)
        return;

    sb_cover_cq_event(engine, cq, false);
    cq->arms--;
    cq->possible_events -= cq->possible_events != 0;
    cq->promise = SB_UNARMED;
    cq->owes_event = false;
}

static uint64_t most_held(const struct sb_cq *cq)
{
    return cq->troubled ? cq->most_outstanding : cq->most_due;
}

bool sb_cq_may_have_failed(const struct sb_cq *cq)
{
    uint32_t entries = cq->resizing ? MIN(cq->entries, cq->new_entries) : cq->entries;

    return cq->failed || cq->ring.read_failed || cq->ring.write_failed || cq->may_have_overflowed ||
           most_held(cq) > entries;
}

void sb_cq_error_event(struct vb_sb_engine *engine, struct sb_cq *cq)
{
    if (!sb_cq_may_have_failed(cq) && !(is_troubled(engine, cq) && sb_cq_may_have_failed(cq)))
        sb_fail(SB_ABOUT(.engine = engine),
                "CQ %#x raises an error, but it has met no bus error and held at most %" PRIu64
                " of its %u completions",
                cq->number, most_held(cq), cq->entries);
    sb_cover_cq_event(engine, cq, true);
    cq->failed = true;
}

static void forget_peaks(struct sb_cq *cq)
{
    cq->most_due = cq->due;
    cq->most_outstanding = cq->outstanding;
}

void vb_sb_begin_resize_cq(struct vb_sb_engine *engine, uint32_t cqn, uint32_t entries)
{
    struct sb_cq *cq = sb_observe_cq(engine, cqn);

    if (!cq)
        return;
    cq->may_have_overflowed |= most_held(cq) > cq->entries;
    forget_peaks(cq);
    cq->resizing = true;
    cq->new_entries = entries;
}

void vb_sb_end_resize_cq(struct vb_sb_engine *engine, uint32_t cqn, bool accepted)
{
    struct sb_cq *cq = sb_observe_cq(engine, cqn);

    if (!cq)
        return;
    if (!accepted && !sb_cq_may_have_failed(cq) &&
        !(is_troubled(engine, cq) && sb_cq_may_have_failed(cq)))
        sb_fail(SB_ABOUT(.engine = engine),
                "the resize of CQ %#x to %u completions is refused, but it held at most %" PRIu64,
                cqn, cq->new_entries, most_held(cq));
    sb_cover_resize(engine, cq, accepted, most_held(cq) != 0);
    cq->resizing = false;
    if (accepted) {
        cq->may_have_overflowed |= most_held(cq) > cq->entries;
        cq->entries = cq->new_entries;
    }
}

void vb_sb_moderate_cq(struct vb_sb_engine *engine, uint32_t cqn, unsigned count, unsigned period)
{
    struct sb_cq *cq = sb_observe_cq(engine, cqn);

    if (cq)
        cq->moderated = count > 1 && period;
}

void sb_check_cq_quiet(struct vb_sb_engine *engine, struct sb_cq *cq)
{
    check_error_reported(engine, cq);
    if (cq->owes_event && !cq->failed)
        sb_fail(SB_ABOUT(.engine = engine),
                "CQ %#x got a completion while it was armed, but raised no event", cq->number);

    /* Nothing is under way, so old doubts end here. */
    cq->troubled = false;
    cq->promise_arrived = true;
    cq->arms = MIN(cq->arms, 1);
    cq->possible_events = MIN(cq->possible_events, 1);
    cq->may_have_overflowed = false;
    forget_peaks(cq);
}
