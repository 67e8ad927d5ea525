/* Every error needs an observed cause. These are worked out when an error is reported, so that
 * healthy traffic pays nothing for them. */
#include "scoreboard/qp.h"
#include "scoreboard/srq.h"

static unsigned causes_of(struct sb_qp *qp, bool ask_peer);

bool sb_has_ring_fault(const struct sb_qp *qp)
{
    const struct sb_srq *srq = qp->pool->srq;
    return qp->rings.read_failed || (srq && srq->ring.read_failed) ||
           sb_has_table_fault(qp->engine);
}

static bool may_be_unusable(const struct sb_buffer *buffer, uint64_t reach)
{
    return sb_has_key_trouble(buffer, reach) || sb_has_bus_error(buffer, reach);
}

/* ---- Send requests ---- */

/* An old fault can still disturb a later request, through a stale NAK or a stale read request. */
static bool link_has_disturbed(const struct sb_qp *qp, const struct sb_qp *peer, uint64_t since)
{
    uint64_t fault_at = MAX(qp->life.link_fault_at, peer->life.link_fault_at);
    uint64_t effect_at = MAX(qp->requester.nak_at, peer->responder.duplicate_read_at);
    return fault_at && MAX(fault_at, effect_at) > since;
}

static bool paths_agree(const struct sb_qp *qp, const struct sb_qp *peer)
{
    return qp->attributes.send_psn == peer->attributes.receive_psn &&
           qp->attributes.path.address.mac == peer->engine->config.mac &&
           peer->attributes.path.address.mac == qp->engine->config.mac;
}

/* A peer that fails over a request must say so in a NAK, so that is no reason for silence. */
static bool peer_may_be_silent(struct sb_qp *peer)
{
    unsigned silent = SB_CAUSE_COMMAND | SB_CAUSE_SEND_REQUEST | SB_CAUSES_CATASTROPHIC;
    return peer->responder.sent_fatal_nak || causes_of(peer, false) & silent ||
           sb_cq_may_have_failed(peer->send_cq) || sb_cq_may_have_failed(peer->receive_cq);
}

static bool may_go_unanswered(struct sb_qp *qp, const struct sb_request *request, bool ask_peer)
{
    struct sb_qp *peer = sb_find_peer(qp);

    if (!peer || !paths_agree(qp, peer))
        return true;
    if (!peer->life.ready_at || peer->life.ready_at > request->posted_at)
        return true;
    return link_has_disturbed(qp, peer, request->posted_at) ||
           (ask_peer && peer_may_be_silent(peer));
}

static bool may_run_out_of_retries(struct sb_qp *qp, const struct sb_request *request,
                                   bool ask_peer)
{
    const struct sb_requester *requester = &qp->requester;

    if (qp->config.type != VB_SB_RC || sb_is_local(request))
        return false;
    /* With such timeouts, attempts can be abandoned before they reach the wire. */
    if ((qp->engine->board->early_timeouts || qp->life.early_timeouts) &&
        qp->attributes.path.timeout)
        return true;
    if (request->first_psn >= requester->sent_end || request->first_psn > requester->acked_end)
        return false;
    if (!qp->attributes.path.timeout && requester->nak_at < request->posted_at)
        return false;
    uint64_t retries = request->refused ? request->retries_at_refusal : requester->retries;
    return retries - request->retries_at_start >= qp->attributes.retry_count &&
           may_go_unanswered(qp, request, ask_peer);
}

static unsigned send_errors(struct sb_qp *qp, const struct sb_request *request, bool ask_peer)
{
    if (!qp->requester.started_at || request->posted_in_error)
        return 0;

    unsigned errors = request->remote_errors | sb_request_defects(qp, request);
    if (sb_has_ring_fault(qp))
        errors |= SB_STATUS_BIT(VB_SB_LOCAL_QP_OPERATION);
    if (may_be_unusable(&request->buffer, SB_WHOLE) ||
        (!request->started_at &&
         (may_be_unusable(&request->vector, SB_WHOLE) || sb_is_mapped_askew(&request->vector))))
        errors |= SB_STATUS_BIT(VB_SB_LOCAL_PROTECTION);
    if (qp->attributes.rnr_retry != SB_RNR_RETRY_FOR_EVER &&
        request->rnr_naks > qp->attributes.rnr_retry)
        errors |= SB_STATUS_BIT(VB_SB_RNR_RETRY_EXCEEDED);
    if (sb_change_may_fail(request->change))
        errors |= SB_STATUS_BIT(VB_SB_WINDOW_BIND);
    if (qp->config.type == VB_SB_UD && request->operation->kind == SB_SEND &&
        !request->started_at &&
        (request->lacked_address || !sb_has_address(qp, &request->destination)))
        errors |= SB_STATUS_BIT(VB_SB_LOCAL_QP_OPERATION);
    /* A QP that is armed migrates instead. */
    if (qp->life.routing.states != SB_STATE_BIT(VB_SB_ARMED) &&
        may_run_out_of_retries(qp, request, ask_peer))
        errors |= SB_STATUS_BIT(VB_SB_RETRY_EXCEEDED);
    return errors;
}

unsigned sb_send_errors(struct sb_qp *qp, const struct sb_request *request)
{
    return send_errors(qp, request, true);
}

/* Requests complete in order, so only those up to the first unacknowledged one can fail. */
static bool a_send_may_fail(struct sb_qp *qp, bool ask_peer)
{
    for (const struct sb_request *request = qp->requester.unpolled; request;
         request = TAILQ_NEXT(request, link)) {
        if (request->condemned)
            continue;
        if (send_errors(qp, request, ask_peer))
            return true;
        if (!request->done)
            break;
    }
    return false;
}

/* A slot that cannot be read may hold a send. If the flush finds none, QP_FATAL must follow. */
bool sb_may_enter_sqe(struct sb_qp *qp)
{
    return sb_has_sqe(qp) && (a_send_may_fail(qp, true) || qp->rings.read_failed);
}

/* A request that was acknowledged meanwhile may have run out of them first. */
bool sb_may_be_out_of_retries(struct sb_qp *qp)
{
    for (const struct sb_request *request = qp->requester.unpolled; request;
         request = TAILQ_NEXT(request, link)) {
        if (may_run_out_of_retries(qp, request, true))
            return true;
        if (!request->done)
            break;
    }
    return false;
}

/* ---- Inbound requests ---- */

static bool overflows(const struct sb_receive *receive, const struct sb_message *message)
{
    return message->kind == SB_SEND && !receive->malformed &&
           message->length > MIN(receive->buffer.length, SB_MAX_MESSAGE_BYTES);
}

unsigned sb_lone_errors(const struct sb_qp *qp, const struct sb_receive *receive,
                        const struct sb_message *message)
{
    if (qp->config.type == VB_SB_RC || !message->complete)
        return 0;
    if (sb_has_key_trouble(&message->remote, SB_WHOLE))
        return SB_STATUS_BIT(VB_SB_LOCAL_ACCESS);
    return overflows(receive, message) ? SB_STATUS_BIT(VB_SB_LOCAL_LENGTH) : 0;
}

unsigned sb_receive_errors(const struct sb_qp *qp, const struct sb_receive *receive,
                           const struct sb_message *message)
{
    unsigned errors = 0;

    if (sb_has_ring_fault(qp) || (message && receive->malformed))
        errors |= SB_STATUS_BIT(VB_SB_LOCAL_QP_OPERATION);
    if (!message)
        return errors;
    if (message->kind == SB_WRITE)
        return errors | sb_has_bus_error(&message->remote, SB_WHOLE) << VB_SB_LOCAL_PROTECTION;

    if (sb_change_may_fail(message->invalidation))
        errors |= SB_STATUS_BIT(VB_SB_WINDOW_BIND);
    if (qp->config.type == VB_SB_RC && overflows(receive, message))
        errors |= SB_STATUS_BIT(VB_SB_LOCAL_LENGTH);
    if (may_be_unusable(&receive->buffer, message->length))
        errors |= SB_STATUS_BIT(VB_SB_LOCAL_PROTECTION);
    if (qp->responder.refusing && !message->complete)
        errors |= SB_STATUS_BIT(VB_SB_REMOTE_INVALID_REQUEST);
    return errors;
}

/* Devices differ on whether a right that the QP lacks is an invalid request or an access error. */
static unsigned remote_causes(const struct sb_buffer *remote, const struct sb_grant *grant,
                              uint64_t delivered_at)
{
    unsigned causes = 0;

    if (grant->missing_at > delivered_at)
        causes |= SB_CAUSE_INVALID_REQUEST | SB_CAUSE_REMOTE_ACCESS;
    if (remote->length > SB_MAX_MESSAGE_BYTES)
        causes |= SB_CAUSE_INVALID_REQUEST;
    if (sb_has_key_trouble(remote, SB_WHOLE))
        causes |= SB_CAUSE_REMOTE_ACCESS;
    if (sb_has_bus_error(remote, SB_WHOLE))
        causes |= SB_CAUSE_REMOTE_BUS_ERROR;
    return causes;
}

/* With a claim, the errors that any open receive would give. */
static unsigned errors_in_receive(const struct sb_qp *qp, const struct sb_message *message,
                                  unsigned (*errors_of)(const struct sb_qp *,
                                                        const struct sb_receive *,
                                                        const struct sb_message *))
{
    unsigned errors = message->receive ? errors_of(qp, message->receive, message) : 0;
    const struct sb_receive *receive = TAILQ_FIRST(&qp->pool->receives);

    for (; message->claim.live && receive != qp->pool->unused; receive = TAILQ_NEXT(receive, link))
        errors |= errors_of(qp, receive, message);
    return errors | (qp->config.type == VB_SB_RC ? message->polled_errors : 0);
}

bool sb_may_fail_alone(struct sb_qp *qp)
{
    const struct sb_message *message;

    TAILQ_FOREACH (message, &qp->responder.claims, claim.qp_link)
        if (qp->config.type != VB_SB_RC && errors_in_receive(qp, message, sb_lone_errors))
            return true;
    return qp->life.sq_failed || sb_may_enter_sqe(qp);
}

unsigned sb_message_causes(const struct sb_qp *qp, const struct sb_message *message)
{
    unsigned causes = message->may_be_invalid ? SB_CAUSE_INVALID_REQUEST : 0;
    unsigned errors = errors_in_receive(qp, message, sb_receive_errors);

    if (message->kind == SB_WRITE)
        causes |=
            remote_causes(&message->remote, &qp->responder.write_grant, message->delivered_at);
    if (qp->config.type != VB_SB_RC) /* It drops what RC would refuse. */
        causes &= SB_CAUSE_REMOTE_BUS_ERROR;
    if (errors & SB_STATUS_BIT(VB_SB_WINDOW_BIND))
        causes |= SB_CAUSE_INVALIDATION;
    if (errors & SB_STATUS_BIT(VB_SB_LOCAL_LENGTH))
        causes |= SB_CAUSE_RECEIVE_LENGTH;
    if (errors & (SB_STATUS_BIT(VB_SB_LOCAL_PROTECTION) | SB_STATUS_BIT(VB_SB_LOCAL_QP_OPERATION)))
        causes |= SB_CAUSE_RECEIVE_FAULT;
    return causes;
}

unsigned sb_read_causes(const struct sb_qp *qp, const struct sb_read *read)
{
    return remote_causes(&read->remote, &qp->responder.read_grant, read->delivered_at);
}

unsigned sb_atomic_causes(const struct sb_qp *qp, const struct sb_atomic *atomic)
{
    struct sb_run run;
    bool is_misaligned = atomic->remote_span.mapping && !sb_find_atomic_run(&atomic->remote, &run);

    return remote_causes(&atomic->remote, &qp->responder.atomic_grant, atomic->delivered_at) |
           (is_misaligned ? SB_CAUSE_REMOTE_ACCESS : 0);
}

/* ---- The QP ---- */

static unsigned causes_of(struct sb_qp *qp, bool ask_peer)
{
    const struct sb_responder *responder = &qp->responder;
    unsigned causes = qp->life.causes;

    if (sb_has_ring_fault(qp))
        causes |= SB_CAUSE_RINGS | (qp->pool->count ? SB_CAUSE_RECEIVE_FAULT : 0);
    if (!sb_has_sqe(qp) && a_send_may_fail(qp, ask_peer))
        causes |= SB_CAUSE_SEND_REQUEST;
    if (responder->refusing)
        causes |= SB_CAUSE_INVALID_REQUEST;
    for (const struct sb_message *message = responder->unanswered; message;
         message = TAILQ_NEXT(message, link))
        causes |= sb_message_causes(qp, message);
    for (const struct sb_read *read = TAILQ_FIRST(&responder->reads); read;
         read = TAILQ_NEXT(read, link))
        causes |= sb_read_causes(qp, read);
    for (const struct sb_message *message = TAILQ_FIRST(&responder->claims); message;
         message = TAILQ_NEXT(message, claim.qp_link))
        causes |= qp->config.type != VB_SB_RC ? sb_message_causes(qp, message) : 0;
    for (const struct sb_atomic *atomic = TAILQ_FIRST(&responder->atomics); atomic;
         atomic = TAILQ_NEXT(atomic, link))
        causes |= atomic->answered ? 0 : sb_atomic_causes(qp, atomic);
    return causes;
}

/* The CQ's event may come later than its effect on the QP, so it is taken on credit. */
static bool blame_cq(struct sb_qp *qp)
{
    struct sb_cq *cqs[] = {qp->send_cq, qp->receive_cq};
    bool send_may = sb_cq_may_have_failed(cqs[0]);
    bool receive_may = sb_cq_may_have_failed(cqs[1]);

    if (cqs[0] == cqs[1] || send_may != receive_may)
        cqs[receive_may]->owes_error |= send_may || receive_may;
    return send_may || receive_may;
}

bool sb_may_have_failed(struct sb_qp *qp, unsigned wanted)
{
    if (qp->life.causes & wanted)
        return true;
    unsigned causes = causes_of(qp, true);
    if (qp->life.failed)
        qp->life.causes = causes;
    return causes & wanted || (wanted & SB_CAUSE_CQ && blame_cq(qp));
}

void sb_note_failure(struct sb_qp *qp)
{
    qp->send_cq->troubled = true;
    qp->receive_cq->troubled = true;
    if (qp->life.failed)
        return;
    qp->life.causes = causes_of(qp, true);
    qp->life.failed = true;
}
