/* How far a send queue may have got: through its barriers, in SQD, and into and out of SQE. */
#include "scoreboard/coverage_samples.h"
#include "scoreboard/qp.h"

static bool is_barrier(const struct sb_request *request)
{
    return sb_is_local(request) || request->local_fence;
}

static bool may_reach(const struct sb_qp *qp, const struct sb_request *request)
{
    const struct sb_requester *requester = &qp->requester;
    const struct sb_request *before = TAILQ_PREV(request, sb_requests, link);
    bool follows_open_local = before && sb_is_local(before) && !before->done && !before->condemned;

    if (follows_open_local || (sb_is_local(request) && requester->paused))
        return false;
    return !is_barrier(request) || requester->unacked == request;
}

static void reach(struct sb_qp *qp, struct sb_request *request)
{
    struct sb_requester *requester = &qp->requester;

    request->reached = true;
    if (is_barrier(request))
        requester->barrier =
            (struct sb_barrier){request->posted_at - !sb_is_local(request), request->first_psn};
    request->barrier = requester->barrier;
    request->fence_held = request->posted_at < sb_now(qp);
    if (qp->config.type == VB_SB_UD && request->operation->kind == SB_SEND) {
        request->has_address = sb_resolve_address(qp, &request->destination);
        request->lacked_address = !request->has_address;
        sb_open_buffer(&request->vector, requester);
    }
    sb_open_buffer(&request->buffer, requester);
    if (sb_is_local(request) && request->change && !sb_request_defects(qp, request))
        sb_begin_change(request->change);
}

static void finish(struct sb_qp *qp, struct sb_request *request)
{
    struct sb_requester *requester = &qp->requester;

    request->done = true;
    requester->open_reads -= sb_is_fetch(request);
    if (request->signalled && !request->polled_at) {
        request->due_at = sb_now(qp);
        sb_cq_make_due(qp->send_cq, false);
    }
    requester->unacked = TAILQ_NEXT(request, link);
    if (requester->unacked)
        requester->unacked->retries_at_start = requester->retries;
}

static bool may_have_run(const struct sb_qp *qp, const struct sb_request *request)
{
    return sb_is_local(request) && request->reached && !sb_request_defects(qp, request) &&
           sb_change_may_succeed(request->change);
}

static bool take_a_step(struct sb_qp *qp)
{
    struct sb_requester *requester = &qp->requester;
    struct sb_request *oldest = requester->unacked;
    struct sb_request *next = requester->unreached;

    if (oldest && oldest->condemned) {
        requester->unacked = TAILQ_NEXT(oldest, link);
    } else if (oldest && may_have_run(qp, oldest)) {
        finish(qp, oldest);
    } else if (next && (next->condemned || may_reach(qp, next))) {
        requester->unreached = TAILQ_NEXT(next, link);
        if (!next->condemned)
            reach(qp, next);
    } else {
        return false;
    }
    return true;
}

void sb_advance_requests(struct sb_qp *qp)
{
    while (qp->requester.started_at && !qp->life.failed && take_a_step(qp))
        continue;
}

void sb_progress_to(struct sb_qp *qp, int64_t end_psn)
{
    struct sb_requester *requester = &qp->requester;
    struct sb_request *request = requester->unacked;

    requester->acked_end = end_psn;
    requester->stall = (struct sb_stall){0};
    if (end_psn < request->end_psn)
        return;
    finish(qp, request);
    if (request->change && !request->polled_at)
        sb_begin_change(request->change);
    sb_advance_requests(qp);
}

void sb_settle_requests(struct sb_qp *qp, uint64_t posted_until)
{
    struct sb_request *request = qp->requester.unsettled;

    for (; request && request->posted_at <= posted_until && (request->done || request->condemned);
         request = TAILQ_NEXT(request, link))
        if (!request->condemned && !request->polled_at && sb_change_may_succeed(request->change))
            sb_end_change(request->change, SB_TOOK_EFFECT);
    qp->requester.unsettled = request;
}

/* The first attempt on the new path looks like a retry. */
void sb_count_retries_afresh(struct sb_qp *qp)
{
    qp->requester.stall = (struct sb_stall){.began_with_nak = true};
    qp->requester.unused_naks++;
}

/* ---- SQD ---- */

void sb_pause_requester(struct sb_qp *qp, bool paused)
{
    qp->requester.paused = paused;
    if (paused)
        qp->requester.paused_at = sb_now(qp);
    sb_advance_requests(qp);
}

bool sb_is_draining(const struct sb_qp *qp)
{
    return qp->requester.unacked && qp->requester.unacked->started_at;
}

/* ---- SQE ---- */

static void condemn_from(struct sb_qp *qp, struct sb_request *faulty)
{
    if (faulty)
        qp->requester.faulty = faulty;
    for (struct sb_request *request = faulty; request; request = TAILQ_NEXT(request, link)) {
        request->condemned = true;
        request->must_flush |= request != faulty;
        sb_end_change(request->change, SB_HAD_NO_EFFECT);
    }
    sb_advance_requests(qp);
}

void sb_fail_send_queue(struct sb_qp *qp, struct sb_request *request)
{
    struct sb_life *life = &qp->life;

    if (!life->announced_sq_error)
        life->events[VB_SB_EVENT_SQ_FAILED] =
            (struct sb_debt){life->events[VB_SB_EVENT_SQ_FAILED].allowed + 1, true};
    life->announced_sq_error = false;
    life->events[VB_SB_EVENT_SQ_DRAINED].owed = false;
    qp->send_cq->troubled = true;
    if (request->condemned)
        return; /* The QP has recovered already. */
    life->sq_failed = true;
    qp->requester.reported_error = true;
    condemn_from(qp, request);
}

/* A bus error in the rings could fail any request, but one that was sent whole is least likely. */
static struct sb_request *find_faulty(struct sb_qp *qp)
{
    struct sb_request *found = NULL;

    for (struct sb_request *request = qp->requester.unpolled; request;
         request = TAILQ_NEXT(request, link)) {
        if (request->condemned || !sb_send_errors(qp, request))
            continue;
        if (!request->done || sb_change_may_fail(request->change))
            return request;
        found = request;
    }
    return found;
}

void sb_recover_requester(struct sb_qp *qp)
{
    struct sb_requester *requester = &qp->requester;
    struct sb_request *faulty = requester->reported_error ? NULL : find_faulty(qp);

    sb_cover_recovery(qp);
    qp->life.sq_failed = qp->life.may_have_recovered = false;
    requester->reported_error = false;
    requester->paused = false;
    condemn_from(qp, faulty);
}
