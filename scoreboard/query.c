/* A query gives what was set, and what the traffic allows of the rest. */
#include "scoreboard/coverage_samples.h"
#include "scoreboard/qp.h"

static int64_t lowest_send_psn(const struct sb_qp *qp)
{
    const struct sb_requester *requester = &qp->requester;

    if (qp->config.type != VB_SB_RC)
        return requester->sent_end;
    return requester->unpolled ? requester->unpolled->first_psn : requester->posted_end;
}

void vb_sb_begin_query_qp(struct vb_sb_engine *engine, uint32_t qpn)
{
    struct sb_qp *qp = sb_observe_qp(engine, qpn);

    if (!qp || qp->queries.pending++)
        return;
    qp->queries.began_at = sb_now(qp);
    qp->queries.state = sb_known_state(qp);
    qp->queries.migration_states = qp->life.routing.states;
    qp->queries.was_migrating = qp->life.events[VB_SB_EVENT_MIGRATED].allowed;
    qp->queries.receive_psn = qp->responder.answered_end;
    qp->queries.send_psn = lowest_send_psn(qp);
}

static bool expect_psn(const struct sb_subject *about, const char *field, uint32_t psn,
                       int64_t lowest, int64_t highest)
{
    return sb_wire_psn(psn - lowest) <= highest - lowest ||
           sb_fail(about, "%s is %#x, expected %#x to %#x", field, psn, sb_wire_psn(lowest),
                   sb_wire_psn(highest));
}

static void check_path(const struct sb_qp *qp, const char *name, const struct vb_sb_path *answer,
                       const struct vb_sb_path *set, bool has_timeout)
{
    const struct sb_difference fields[] = {
        {"MAC", answer->address.mac, set->address.mac},
        {"IP address", answer->address.ipv4, set->address.ipv4},
        {"traffic class", answer->address.traffic_class, set->address.traffic_class},
        {"hop limit", answer->address.hop_limit, set->address.hop_limit},
        {"P_Key index", answer->pkey_index, set->pkey_index},
        {"timeout", answer->timeout, has_timeout ? set->timeout : answer->timeout},
    };
    struct sb_difference difference = sb_first_difference(fields, sizeof fields / sizeof *fields);
    char field[64];

    snprintf(field, sizeof field, "queried %s%s", name, difference.field ? difference.field : "");
    sb_expect(SB_ABOUT(.qp = qp), field, difference.seen, difference.expected);
}

/* The parts of a query are answered one by one, so a migration may fall between them. */
static void check_paths(struct sb_qp *qp, const struct vb_sb_qp_attributes *answer)
{
    struct sb_routing *routing = &qp->life.routing;
    unsigned states = qp->queries.migration_states | routing->states;
    bool is_rc = qp->config.type == VB_SB_RC;

    if (qp->queries.was_migrating || routing->changed_at > qp->queries.began_at ||
        routing->rivals.count || sb_may_have_migrated(qp))
        return;
    if (answer->migration > VB_SB_ARMED || !(states & SB_STATE_BIT(answer->migration)))
        sb_fail(SB_ABOUT(.qp = qp), "queried migration state is %d, which it cannot be in",
                answer->migration);
    else if (answer->migration == VB_SB_ARMED)
        routing->states = SB_STATE_BIT(VB_SB_ARMED);
    routing->armed_for_packets |= answer->migration == VB_SB_ARMED;

    check_path(qp, "", &answer->path, &qp->attributes.path, is_rc && answer->state >= VB_SB_RTS);
    if (routing->has_alternate)
        check_path(qp, "alternate ", &answer->alternate, &qp->attributes.alternate, is_rc);
}

static void check_receiving(struct sb_qp *qp, const struct vb_sb_qp_attributes *answer)
{
    const struct sb_subject *about = SB_ABOUT(.qp = qp);
    const struct vb_sb_qp_attributes *set = &qp->attributes;

    sb_expect(about, "queried peer QP", answer->peer_qpn, set->peer_qpn);
    sb_expect(about, "queried MTU", answer->mtu, set->mtu);
    check_paths(qp, answer);
    if (qp->config.type == VB_SB_RC) {
        sb_expect(about, "queried min_rnr_timer", answer->min_rnr_timer, set->min_rnr_timer);
        sb_expect(about, "queried max_reads_in", answer->max_reads_in, set->max_reads_in);
    }
    /* An engine may count past an invalid request before it fails over it. On UC any packet may
     * set the count. */
    if (qp->config.type == VB_SB_RC ? !qp->responder.refusing : !qp->life.has_had_packets)
        expect_psn(about, "queried receive PSN", answer->receive_psn, qp->queries.receive_psn,
                   qp->responder.maybe_taken_end);
}

static void check_drain(struct sb_qp *qp, const struct vb_sb_qp_attributes *answer)
{
    const struct sb_subject *about = SB_ABOUT(.qp = qp);
    bool was_drained = qp->life.drained_at && qp->life.drained_at < qp->queries.began_at;

    if (answer->draining && was_drained)
        sb_fail(about, "a query finds it draining, but it has drained");
    else if (!answer->draining && sb_is_draining(qp) && !sb_may_enter_sqe(qp) &&
             !qp->life.sq_failed)
        sb_fail(about, "a query finds it drained, but a request is under way");
    else if (!answer->draining && !qp->life.drained_at)
        qp->life.drained_at = sb_now(qp);
}

static void check_sending(struct sb_qp *qp, const struct vb_sb_qp_attributes *answer)
{
    const struct sb_subject *about = SB_ABOUT(.qp = qp);
    const struct vb_sb_qp_attributes *set = &qp->attributes;

    if (qp->config.type == VB_SB_RC) {
        sb_expect(about, "queried retry_count", answer->retry_count, set->retry_count);
        sb_expect(about, "queried rnr_retry", answer->rnr_retry, set->rnr_retry);
        sb_expect(about, "queried max_reads_out", answer->max_reads_out, set->max_reads_out);
    }
    expect_psn(about, "queried send PSN", answer->send_psn, qp->queries.send_psn,
               qp->requester.posted_end);
    if (answer->state == VB_SB_SQD)
        check_drain(qp, answer);
}

static void check_answer(struct sb_qp *qp, const struct vb_sb_qp_attributes *answer)
{
    const struct sb_subject *about = SB_ABOUT(.qp = qp);
    const struct vb_sb_qp_attributes *set = &qp->attributes;
    bool is_datagram = qp->config.type == VB_SB_UD;

    if (is_datagram || answer->state == VB_SB_INIT)
        sb_expect(about, "queried P_Key index", answer->path.pkey_index, set->path.pkey_index);
    if (is_datagram && !(sb_is_gsi(qp) && answer->qkey == SB_GSI_QKEY))
        sb_expect(about, "queried Q_Key", answer->qkey, set->qkey);
    if (!is_datagram)
        sb_expect(about, "queried access", answer->access & SB_REMOTE_RIGHTS, set->access);
    if (!is_datagram && answer->state >= VB_SB_RTR)
        check_receiving(qp, answer);
    if (answer->state == VB_SB_RTS || answer->state == VB_SB_SQD)
        check_sending(qp, answer);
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

    if (answer->state == VB_SB_ERR && sb_may_have_failed(qp, SB_ANY_CAUSE))
        sb_note_failure(qp);
    else if (answer->state == VB_SB_SQE && qp->queries.state != VB_SB_ERR &&
             (qp->life.sq_failed || sb_may_enter_sqe(qp)))
        qp->life.sq_failed = true;
    else if (answer->state == VB_SB_RTS && qp->queries.state == VB_SB_SQE &&
             qp->life.may_have_recovered)
        sb_recover_requester(qp);
    else if (answer->state != qp->queries.state)
        sb_fail(SB_ABOUT(.qp = qp), "queried state is %s, expected %s",
                sb_state_name(answer->state), sb_state_name(qp->queries.state));
    if (engine->board->failed)
        return;
    if (!sb_ends_work(answer->state)) /* In RESET and ERR, verbs promises only the state. */
        check_answer(qp, answer);
    sb_cover_query(qp, answer);
}
