/* Events: each needs its cause, and those that are owed must have come when all is quiet. */
#include "scoreboard/coverage_samples.h"
#include "scoreboard/qp.h"
#include "scoreboard/srq.h"

static const struct {
    const char *name;
    unsigned causes;    /* Of those that a QP raises as it fails. */
    const char *reason; /* For the others. */
} events[] = {
    [VB_SB_EVENT_QP_FAILED] = {"QP_FAILED", SB_CAUSE_SEND_REQUEST | SB_CAUSES_IN_RECEIVE},
    [VB_SB_EVENT_QP_FATAL] = {"QP_FATAL", SB_CAUSE_REMOTE_BUS_ERROR | SB_CAUSES_CATASTROPHIC},
    [VB_SB_EVENT_QP_REQUEST_ERROR] = {"QP_REQUEST_ERROR", SB_CAUSE_INVALID_REQUEST},
    [VB_SB_EVENT_QP_ACCESS_ERROR] = {"QP_ACCESS_ERROR", SB_CAUSE_REMOTE_ACCESS},
    [VB_SB_EVENT_ESTABLISHED] = {"ESTABLISHED", .reason = "a first packet in RTR"},
    [VB_SB_EVENT_MIGRATED] = {"MIGRATED", .reason = "a migration while it was armed"},
    [VB_SB_EVENT_MIGRATION_ERROR] =
        {"MIGRATION_ERROR", .reason = "a request to migrate that does not fit the alternate path"},
    [VB_SB_EVENT_SQ_FAILED] = {"SQ_FAILED", .reason = "a send that fails on a QP that has SQE"},
    [VB_SB_EVENT_SQ_DRAINED] = {"SQ_DRAINED", .reason = "a move to SQD that asks for it"},
    [VB_SB_EVENT_LAST_WQE] = {"LAST_WQE", .reason = "the failure of a QP on an SRQ"},
};

static void check_failure_event(struct sb_qp *qp, enum vb_sb_event event)
{
    /* A bus error may stop a flush, or its resumption, and each time there is an event. */
    bool may_repeat = event == VB_SB_EVENT_QP_FATAL && sb_has_ring_fault(qp);

    if (!sb_may_have_failed(qp, events[event].causes))
        sb_fail(SB_ABOUT(.qp = qp), "it raises %s, for which no cause was seen",
                events[event].name);
    else if (qp->life.raised_event && !may_repeat)
        sb_fail(SB_ABOUT(.qp = qp), "it raises %s, but it has failed before", events[event].name);
    qp->life.raised_event = true;
    qp->life.promised_status |= event == VB_SB_EVENT_QP_FAILED;
    qp->engine->qp_was_fatal |= event == VB_SB_EVENT_QP_FATAL;
    sb_note_failure(qp);
}

/* Some events are the first sign of what causes them. */
static bool is_first_sign(struct sb_qp *qp, enum vb_sb_event event)
{
    struct sb_life *life = &qp->life;

    if (event == VB_SB_EVENT_MIGRATED)
        return sb_take_migration(qp);
    if (event == VB_SB_EVENT_SQ_FAILED && !life->announced_sq_error && sb_may_enter_sqe(qp)) {
        life->announced_sq_error = life->sq_failed = qp->send_cq->troubled = true;
        return true;
    }
    if (event == VB_SB_EVENT_LAST_WQE && qp->pool->srq && !life->gave_back_receives &&
        sb_may_have_failed(qp, SB_ANY_CAUSE)) {
        sb_note_failure(qp);
        return true;
    }
    return false;
}

static void check_drained(struct sb_qp *qp)
{
    const struct sb_request *oldest = qp->requester.unacked;
    bool is_latest = !qp->life.events[VB_SB_EVENT_SQ_DRAINED].allowed;
    bool has_begun =
        qp->modify.pending && qp->modify.from == VB_SB_RTS && qp->modify.state == VB_SB_SQD;

    if (!is_latest || !(has_begun || qp->requester.paused))
        return;
    if (sb_is_draining(qp) && !qp->life.sq_failed && !sb_may_enter_sqe(qp) &&
        !sb_may_have_failed(qp, SB_ANY_CAUSE))
        sb_fail(SB_ABOUT(.qp = qp, .request = oldest),
                "it is under way, but the QP raises SQ_DRAINED");
    qp->life.drained_at = sb_now(qp);
    sb_pause_requester(qp, true);
}

static void check_notice(struct sb_qp *qp, enum vb_sb_event event)
{
    struct sb_life *life = &qp->life;
    struct sb_debt *debt = &life->events[event];

    if (!debt->allowed && !is_first_sign(qp, event)) {
        sb_fail(SB_ABOUT(.qp = qp), "it raises %s, which needs %s", events[event].name,
                events[event].reason);
        return;
    }
    *debt = (struct sb_debt){.allowed = debt->allowed ? debt->allowed - 1 : 0};

    if (event == VB_SB_EVENT_SQ_DRAINED)
        check_drained(qp);
    if (event == VB_SB_EVENT_MIGRATED && !qp->modify.pending)
        sb_note_route_changed(qp);
    life->established |= event == VB_SB_EVENT_ESTABLISHED;
    life->gave_back_receives |= event == VB_SB_EVENT_LAST_WQE;
}

static void check_qp_event(struct vb_sb_engine *engine, enum vb_sb_event event, uint32_t qpn)
{
    struct sb_qp *qp = sb_observe_qp(engine, qpn);

    if (!qp)
        return;
    if (events[event].causes)
        check_failure_event(qp, event);
    else
        check_notice(qp, event);
    sb_cover_qp_event(qp, event);
}

/* Software must learn why a QP failed, unless it asked for that itself. */
static void check_failure_reported(struct sb_qp *qp)
{
    const struct sb_life *life = &qp->life;
    const struct sb_subject *about = SB_ABOUT(.qp = qp);
    bool cqs_work = !qp->send_cq->failed && !qp->receive_cq->failed;

    if (qp->pool->srq && !life->gave_back_receives && cqs_work && !sb_has_ring_fault(qp))
        sb_fail(about, "it is in ERR, but raised no LAST_WQE");
    if (life->causes & SB_CAUSE_COMMAND)
        return;
    if (!life->raised_event)
        sb_fail(about, "it entered ERR by itself, but raised no event");
    if (life->promised_status && !life->gave_status && cqs_work)
        sb_fail(about, "it raised QP_FAILED, but no completion gave the cause");
}

void sb_check_events_quiet(struct sb_qp *qp)
{
    struct sb_life *life = &qp->life;

    if (life->failed) {
        check_failure_reported(qp);
        return;
    }
    if (life->announced_sq_error && !qp->send_cq->failed)
        sb_fail(SB_ABOUT(.qp = qp), "it raised SQ_FAILED, but no completion gave the cause");
    if (life->sq_failed || sb_is_draining(qp))
        life->events[VB_SB_EVENT_SQ_DRAINED].owed = false;
    else if (!life->drained_at)
        life->drained_at = sb_now(qp);

    for (enum vb_sb_event event = VB_SB_EVENT_ESTABLISHED; event < SB_QP_EVENTS; event++) {
        if (life->events[event].owed)
            sb_fail(SB_ABOUT(.qp = qp), "it raised no %s after %s", events[event].name,
                    events[event].reason);
        if (event != VB_SB_EVENT_SQ_DRAINED || !sb_is_draining(qp))
            life->events[event].allowed = 0;
    }
}

static void check_engine_fatal(struct vb_sb_engine *engine)
{
    if (sb_observe(engine) && !sb_has_table_fault(engine))
        sb_fail(SB_ABOUT(.engine = engine), "it stops, but its tables have met no bus error");
    engine->stopped = true;
}

static void check_completion_event(struct vb_sb_engine *engine, unsigned queue, uint32_t cqn)
{
    struct sb_cq *cq = sb_observe_cq(engine, cqn);

    if (cq && sb_expect(SB_ABOUT(.engine = engine), "the queue of a completion event", queue,
                        cq->event_queue))
        sb_cq_completion_event(engine, cq);
}

void vb_sb_event(struct vb_sb_engine *engine, unsigned queue, enum vb_sb_event event,
                 uint32_t number)
{
    struct sb_cq *cq;
    struct sb_srq *srq;

    if (event == VB_SB_EVENT_COMPLETION)
        check_completion_event(engine, queue, number);
    else if (!sb_expect(SB_ABOUT(.engine = engine), "the queue of an asynchronous event", queue, 0))
        return;
    else if (event == VB_SB_EVENT_CQ_ERROR && (cq = sb_observe_cq(engine, number)))
        sb_cq_error_event(engine, cq);
    else if (event >= VB_SB_EVENT_QP_FAILED && event < SB_QP_EVENTS)
        check_qp_event(engine, event, number);
    else if (event == VB_SB_EVENT_SRQ_LIMIT && (srq = sb_observe_srq(engine, number)))
        sb_srq_limit_event(srq);
    else if (event == VB_SB_EVENT_SRQ_ERROR && (srq = sb_observe_srq(engine, number)))
        sb_srq_error_event(srq);
    else if (event == VB_SB_EVENT_ENGINE_FATAL)
        check_engine_fatal(engine);
}
