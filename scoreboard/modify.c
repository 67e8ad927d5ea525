/* The QP state machine, and queries. What a move permits holds from its begin, and what it
 * forbids from its end. */
#include "scoreboard/coverage_samples.h"
#include "scoreboard/qp.h"

enum {
    TO_RTR =
        VB_SB_SET_PATH | VB_SB_SET_RECEIVE_PSN | VB_SB_SET_MAX_READS_IN | VB_SB_SET_MIN_RNR_TIMER,
    TO_RTS = VB_SB_SET_SEND_PSN | VB_SB_SET_TIMEOUT | VB_SB_SET_RETRY_COUNT | VB_SB_SET_RNR_RETRY |
             VB_SB_SET_MAX_READS_OUT,
    IN_RTS = VB_SB_SET_ACCESS | VB_SB_SET_MIN_RNR_TIMER,
    REMOTE_RIGHTS = VB_SB_REMOTE_WRITE | VB_SB_REMOTE_READ,
    READS_ALWAYS_GRANTED = 16,
};

/* Besides these, any state may move to RESET or ERR, with no attribute. */
static const struct {
    enum vb_sb_qp_state from;
    enum vb_sb_qp_state to;
    unsigned required;
    unsigned optional;
} moves[] = {
    {VB_SB_RESET, VB_SB_INIT, VB_SB_SET_ACCESS, 0},
    {VB_SB_INIT, VB_SB_INIT, 0, VB_SB_SET_ACCESS},
    {VB_SB_INIT, VB_SB_RTR, TO_RTR, VB_SB_SET_ACCESS},
    {VB_SB_RTR, VB_SB_RTS, TO_RTS, IN_RTS},
    {VB_SB_RTS, VB_SB_RTS, 0, IN_RTS},
};

static const char *state_name(enum vb_sb_qp_state state)
{
    static const char *const names[] = {"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"};
    return state <= VB_SB_ERR ? names[state] : "no state";
}

static enum vb_sb_qp_state known_state(const struct sb_qp *qp)
{
    return qp->life.failed ? VB_SB_ERR : qp->attributes.state;
}

static bool ends_work(enum vb_sb_qp_state state)
{
    return state == VB_SB_RESET || state == VB_SB_ERR;
}

static enum sb_legality judge_values(unsigned mask, const struct vb_sb_qp_attributes *wanted)
{
    uint32_t mtu = wanted->path.mtu;

    if (mask & VB_SB_SET_PATH && (mtu < 256 || mtu > 4096 || !powerof2(mtu)))
        return SB_ILLEGAL;
    if ((mask & VB_SB_SET_MAX_READS_IN && wanted->max_reads_in > READS_ALWAYS_GRANTED) ||
        (mask & VB_SB_SET_MAX_READS_OUT && wanted->max_reads_out > READS_ALWAYS_GRANTED) ||
        (mask & VB_SB_SET_ACCESS && wanted->access & ~REMOTE_RIGHTS))
        return SB_DEVICES_CHOICE;
    return SB_LEGAL;
}

static enum sb_legality judge_move(enum vb_sb_qp_state from, enum vb_sb_qp_state to, unsigned mask,
                                   const struct vb_sb_qp_attributes *wanted)
{
    mask &= ~VB_SB_SET_STATE;
    if (ends_work(to) && mask)
        return SB_ILLEGAL;
    if (ends_work(to))
        return from == VB_SB_RESET && to == VB_SB_ERR ? SB_DEVICES_CHOICE : SB_LEGAL;
    for (size_t i = 0; i < sizeof moves / sizeof *moves; i++)
        if (moves[i].from == from && moves[i].to == to &&
            (mask & ~moves[i].optional) == moves[i].required)
            return judge_values(mask, wanted);
    return SB_ILLEGAL;
}

static void copy_attributes(struct vb_sb_qp_attributes *to, const struct vb_sb_qp_attributes *from,
                            unsigned mask)
{
    if (mask & VB_SB_SET_ACCESS)
        to->access = from->access & REMOTE_RIGHTS;
    if (mask & VB_SB_SET_MIN_RNR_TIMER)
        to->min_rnr_timer = from->min_rnr_timer;
    /* The rest come only in these two groups. */
    if (mask & VB_SB_SET_PATH) {
        to->path = from->path;
        to->receive_psn = sb_wire_psn(from->receive_psn);
        to->max_reads_in = from->max_reads_in;
    }
    if (mask & VB_SB_SET_SEND_PSN) {
        to->send_psn = sb_wire_psn(from->send_psn);
        to->timeout = from->timeout;
        to->retry_count = from->retry_count;
        to->rnr_retry = from->rnr_retry;
        to->max_reads_out = from->max_reads_out;
    }
}

static void begin_effects(struct sb_qp *qp, const struct vb_sb_qp_attributes *wanted)
{
    const struct sb_modify *modify = &qp->modify;

    copy_attributes(&qp->attributes, wanted, modify->mask);
    sb_set_rights(qp, modify->before.access | qp->attributes.access,
                  modify->before.access & qp->attributes.access);
    if (modify->mask & VB_SB_SET_MIN_RNR_TIMER)
        qp->responder.rnr_timers |= 1U << (wanted->min_rnr_timer & 0x1f);
    if (modify->mask & VB_SB_SET_PATH) {
        sb_connect_qp(qp);
        sb_start_responder(qp);
    }
    if (modify->mask & VB_SB_SET_SEND_PSN)
        sb_start_requester(qp);
    if (ends_work(modify->state))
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
    enum vb_sb_qp_state to = mask & VB_SB_SET_STATE ? attributes->state : known_state(qp);
    qp->modify = (struct sb_modify){
        .pending = true,
        .legality = judge_move(known_state(qp), to, mask, attributes),
        .mask = mask,
        .from = known_state(qp),
        .state = to,
        .before = qp->attributes,
    };
    if (qp->modify.legality != SB_ILLEGAL)
        begin_effects(qp, attributes);
}

static void end_effects(struct sb_qp *qp)
{
    sb_cover_modify(qp, true);
    qp->attributes.state = qp->modify.state;
    if (qp->modify.state == VB_SB_RESET) {
        sb_reset_qp(qp);
    } else if (qp->modify.state == VB_SB_RTR) {
        qp->life.ready_at = sb_now(qp);
    } else if (qp->modify.state == VB_SB_ERR) {
        sb_note_failure(qp);
        qp->life.drained = true;
        sb_close_requester(qp);
        sb_close_responder(qp);
    }
}

static void undo_effects(struct sb_qp *qp)
{
    if (qp->modify.mask & VB_SB_SET_PATH)
        sb_disconnect_qp(qp);
    if (qp->modify.mask & VB_SB_SET_SEND_PSN)
        qp->requester.started_at = 0;
    qp->attributes = qp->modify.before;
}

/* A legal move is refused only when the QP has failed on its own, and so is in ERR. */
static void judge_refusal(struct sb_qp *qp)
{
    const struct sb_modify *modify = &qp->modify;

    if (modify->legality == SB_LEGAL) {
        if (ends_work(modify->state) || !sb_may_have_failed(qp, SB_ANY_CAUSE))
            sb_fail(SB_ABOUT(.qp = qp), "the legal move from %s to %s (attributes %#x) is refused",
                    state_name(modify->before.state), state_name(modify->state), modify->mask);
        sb_note_failure(qp);
    }
    sb_cover_modify(qp, false);
    if (modify->legality != SB_ILLEGAL)
        undo_effects(qp);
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
    else if (!accepted)
        judge_refusal(qp);
    else if (qp->modify.legality == SB_ILLEGAL)
        sb_fail(SB_ABOUT(.qp = qp), "the illegal move from %s to %s (attributes %#x) is accepted",
                state_name(known_state(qp)), state_name(qp->modify.state), qp->modify.mask);
    else
        end_effects(qp);
    sb_set_rights(qp, qp->attributes.access, qp->attributes.access);
    qp->modify.pending = false;
    qp->modify.ended_at = sb_now(qp);
}

void vb_sb_begin_query_qp(struct vb_sb_engine *engine, uint32_t qpn)
{
    struct sb_qp *qp = sb_observe_qp(engine, qpn);

    if (!qp || qp->queries.pending++)
        return;
    qp->queries.began_at = sb_now(qp);
    qp->queries.had_failed = qp->life.failed;
    qp->queries.receive_psn = qp->responder.answered_end;
    qp->queries.send_psn =
        qp->requester.unpolled ? qp->requester.unpolled->first_psn : qp->requester.posted_end;
}

static bool expect_psn(const struct sb_subject *about, const char *field, uint32_t psn,
                       int64_t lowest, int64_t highest)
{
    return sb_wire_psn(psn - lowest) <= highest - lowest ||
           sb_fail(about, "%s is %#x, expected %#x to %#x", field, psn, sb_wire_psn(lowest),
                   sb_wire_psn(highest));
}

static void check_answer(struct sb_qp *qp, const struct vb_sb_qp_attributes *answer)
{
    const struct sb_subject *about = SB_ABOUT(.qp = qp);
    const struct vb_sb_qp_attributes *set = &qp->attributes;

    sb_expect(about, "queried access", answer->access & REMOTE_RIGHTS, set->access);
    if (answer->state >= VB_SB_RTR) {
        sb_expect(about, "queried peer QP", answer->path.peer_qpn, set->path.peer_qpn);
        sb_expect(about, "queried MTU", answer->path.mtu, set->path.mtu);
        sb_expect(about, "queried min_rnr_timer", answer->min_rnr_timer, set->min_rnr_timer);
        sb_expect(about, "queried max_reads_in", answer->max_reads_in, set->max_reads_in);
        /* An engine may count past an invalid request before it fails over it. */
        if (!qp->responder.refusing)
            expect_psn(about, "queried receive PSN", answer->receive_psn, qp->queries.receive_psn,
                       qp->responder.maybe_taken_end);
    }
    if (answer->state == VB_SB_RTS) {
        sb_expect(about, "queried timeout", answer->timeout, set->timeout);
        sb_expect(about, "queried retry_count", answer->retry_count, set->retry_count);
        sb_expect(about, "queried rnr_retry", answer->rnr_retry, set->rnr_retry);
        sb_expect(about, "queried max_reads_out", answer->max_reads_out, set->max_reads_out);
        expect_psn(about, "queried send PSN", answer->send_psn, qp->queries.send_psn,
                   qp->requester.posted_end);
    }
}

void vb_sb_end_query_qp(struct vb_sb_engine *engine, uint32_t qpn,
                        const struct vb_sb_qp_attributes *answer)
{
    struct sb_qp *qp = sb_observe_qp(engine, qpn);
    if (!qp)
        return;
    qp->queries.pending--;
    if (qp->modify.pending || qp->modify.ended_at > qp->queries.began_at)
        return; /* It raced with a modify. */

    enum vb_sb_qp_state expected = qp->queries.had_failed ? VB_SB_ERR : qp->attributes.state;
    if (answer->state == VB_SB_ERR && sb_may_have_failed(qp, SB_ANY_CAUSE))
        sb_note_failure(qp);
    else if (answer->state != expected)
        sb_fail(SB_ABOUT(.qp = qp), "queried state is %s, expected %s", state_name(answer->state),
                state_name(expected));
    else if (answer->state != VB_SB_RESET) /* In RESET and ERR, verbs promises only the state. */
        check_answer(qp, answer);
}
