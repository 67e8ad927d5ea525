/* The QP state machine. What a move permits holds from its begin, and what it forbids from its
 * end. */
#include "scoreboard/coverage_samples.h"
#include "scoreboard/qp.h"

enum vb_sb_qp_state sb_known_state(const struct sb_qp *qp)
{
    if (qp->life.failed)
        return VB_SB_ERR;
    return qp->life.sq_failed ? VB_SB_SQE : qp->attributes.state;
}

static bool moves(const struct sb_qp *qp, enum vb_sb_qp_state from, enum vb_sb_qp_state to)
{
    return qp->modify.from == from && qp->modify.state == to;
}

static void begin_drain(struct sb_qp *qp)
{
    bool notify = qp->modify.mask & VB_SB_SET_NOTIFY_DRAINED && qp->attributes.notify_drained;

    qp->attributes.notify_drained = notify;
    qp->life.events[VB_SB_EVENT_SQ_DRAINED].allowed += notify;
    qp->life.drained_at = 0;
}

static void begin_effects(struct sb_qp *qp)
{
    const struct sb_modify *modify = &qp->modify;
    const struct vb_sb_qp_attributes *wanted = &modify->wanted;

    sb_keep_former_route(qp);
    sb_copy_attributes(&qp->attributes, wanted, modify->mask);
    sb_begin_route_change(qp, wanted);
    sb_set_rights(qp, modify->before.access | qp->attributes.access,
                  modify->before.access & qp->attributes.access);
    if (modify->mask & VB_SB_SET_MIN_RNR_TIMER)
        qp->responder.rnr_timers |= 1U << (wanted->min_rnr_timer & 0x1f);
    qp->life.events[VB_SB_EVENT_ESTABLISHED].owed = false; /* The move may overtake the packet. */

    if (moves(qp, VB_SB_INIT, VB_SB_RTR)) {
        sb_connect_qp(qp);
        sb_start_responder(qp);
    } else if (qp->config.type == VB_SB_UD &&
               modify->mask & (VB_SB_SET_QKEY | VB_SB_SET_PKEY_INDEX) && qp->life.connected) {
        sb_doubt_claims(qp);
        sb_replay_backlog(qp);
    }
    if (moves(qp, VB_SB_RTR, VB_SB_RTS))
        sb_start_requester(qp);
    if (moves(qp, VB_SB_RTS, VB_SB_SQD))
        begin_drain(qp);
    if (moves(qp, VB_SB_SQD, VB_SB_RTS))
        sb_pause_requester(qp, false);
    if (sb_ends_work(modify->state))
        qp->life.causes |= SB_CAUSE_COMMAND;
}

void vb_sb_begin_modify_qp(struct vb_sb_engine *engine, uint32_t qpn, unsigned mask,
                           const struct vb_sb_qp_attributes *attributes)
{
    struct sb_qp *qp = sb_map_get(&engine->qp_by_number, qpn);

    if (!sb_observe(engine) || !qp)
        return;
    if (qp->modify.pending) {
        sb_fail(SB_ABOUT(.qp = qp), "a modify begins before the last one has ended");
        return;
    }
    enum vb_sb_qp_state from = sb_known_state(qp);
    qp->modify = (struct sb_modify){
        .pending = true,
        .legality = sb_judge_move(qp, from, mask, attributes),
        .mask = mask,
        .from = from,
        .state = mask & VB_SB_SET_STATE ? attributes->state : from,
        .wanted = *attributes,
        .before = qp->attributes,
        .routing_before = qp->life.routing,
        .may_be_draining = from == VB_SB_SQD && !qp->life.drained_at,
        .was_draining = from == VB_SB_SQD && sb_is_draining(qp),
    };
    if (qp->modify.legality != SB_ILLEGAL)
        begin_effects(qp);
}

/* A move to RTS serves SQE too, so it may have come just after a failure, or just before. */
static bool may_have_recovered(struct sb_qp *qp)
{
    const struct sb_modify *modify = &qp->modify;

    return modify->from != VB_SB_SQE && qp->life.sq_failed && modify->state == VB_SB_RTS &&
           sb_judge_move(qp, VB_SB_SQE, modify->mask, &modify->wanted) != SB_ILLEGAL;
}

static void end_effects(struct sb_qp *qp)
{
    const struct sb_modify *modify = &qp->modify;

    sb_cover_modify(qp, true);
    sb_end_route_change(qp, &modify->wanted);
    qp->life.may_have_recovered = may_have_recovered(qp);
    if (moves(qp, VB_SB_SQE, VB_SB_RTS))
        sb_recover_requester(qp);
    if (modify->from == VB_SB_SQD && !sb_ends_work(modify->state) && !qp->life.drained_at)
        qp->life.drained_at = sb_now(qp);
    qp->attributes.state = modify->state;

    if (modify->state == VB_SB_RESET) {
        sb_reset_qp(qp);
    } else if (modify->state == VB_SB_RTR) {
        qp->life.ready_at = sb_now(qp);
    } else if (moves(qp, VB_SB_RTS, VB_SB_SQD)) {
        struct sb_debt *event = &qp->life.events[VB_SB_EVENT_SQ_DRAINED];
        event->owed |= event->allowed && qp->attributes.notify_drained && !qp->life.sq_failed;
        sb_pause_requester(qp, true);
    } else if (modify->state == VB_SB_ERR) {
        sb_note_failure(qp);
        qp->life.stopped = true;
        sb_close_requester(qp);
        sb_close_responder(qp);
    }
}

static void undo_effects(struct sb_qp *qp)
{
    const struct sb_modify *modify = &qp->modify;

    if (moves(qp, VB_SB_INIT, VB_SB_RTR))
        sb_disconnect_qp(qp);
    if (moves(qp, VB_SB_RTR, VB_SB_RTS))
        qp->requester.started_at = 0;
    if (moves(qp, VB_SB_SQD, VB_SB_RTS))
        sb_pause_requester(qp, true);
    if (moves(qp, VB_SB_RTS, VB_SB_SQD))
        qp->life.events[VB_SB_EVENT_SQ_DRAINED].allowed -= qp->attributes.notify_drained;
    sb_copy_attributes(&qp->attributes, &modify->before, modify->mask);
    if (modify->mask & (VB_SB_SET_MIGRATION | VB_SB_SET_ALTERNATE_PATH))
        qp->life.routing = modify->routing_before;
}

/* A legal move is refused only when the QP still drains, or has left its state on its own. */
static void judge_refusal(struct sb_qp *qp)
{
    const struct sb_modify *modify = &qp->modify;
    bool may_be_in_sqe = (qp->life.sq_failed || sb_may_enter_sqe(qp)) &&
                         sb_judge_move(qp, VB_SB_SQE, modify->mask, &modify->wanted) != SB_LEGAL;
    bool is_excused = !sb_ends_work(modify->state) && (modify->may_be_draining || may_be_in_sqe);

    if (modify->legality == SB_LEGAL && !is_excused) {
        if (sb_ends_work(modify->state) || !sb_may_have_failed(qp, SB_ANY_CAUSE))
            sb_fail(SB_ABOUT(.qp = qp), "the legal move from %s to %s (attributes %#x) is refused",
                    sb_state_name(modify->from), sb_state_name(modify->state), modify->mask);
        sb_note_failure(qp);
    }
    sb_cover_modify(qp, false);
    if (modify->legality != SB_ILLEGAL)
        undo_effects(qp);
}

/* Once a move to RTS has let later requests start, they hide whether the drain was over. */
static bool was_still_draining(const struct sb_qp *qp)
{
    const struct sb_request *oldest = qp->requester.unacked;

    return qp->modify.was_draining && !sb_ends_work(qp->modify.state) && !qp->life.sq_failed &&
           sb_is_draining(qp) && oldest->started_at < qp->requester.paused_at;
}

static void judge_acceptance(struct sb_qp *qp)
{
    const struct sb_modify *modify = &qp->modify;

    if (modify->legality == SB_ILLEGAL)
        sb_fail(SB_ABOUT(.qp = qp), "the illegal move from %s to %s (attributes %#x) is accepted",
                sb_state_name(modify->from), sb_state_name(modify->state), modify->mask);
    else if (was_still_draining(qp))
        sb_fail(SB_ABOUT(.qp = qp, .request = qp->requester.unacked),
                "the move from SQD to %s is accepted while this is under way",
                sb_state_name(modify->state));
    else
        end_effects(qp);
}

void vb_sb_end_modify_qp(struct vb_sb_engine *engine, uint32_t qpn, bool accepted)
{
    if (!accepted && !sb_map_get(&engine->qp_by_number, qpn))
        return;
    struct sb_qp *qp = sb_observe_qp(engine, qpn);
    if (!qp)
        return;

    if (!qp->modify.pending)
        sb_fail(SB_ABOUT(.qp = qp), "a modify ends that never began");
    else if (accepted)
        judge_acceptance(qp);
    else
        judge_refusal(qp);
    sb_set_rights(qp, qp->attributes.access, qp->attributes.access);
    qp->modify.pending = false;
    qp->modify.ended_at = sb_now(qp);
}
