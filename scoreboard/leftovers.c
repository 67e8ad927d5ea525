/* What is still due: a failure when all is quiet, and the heart of a hang report. */
#include "scoreboard/qp.h"
#include "scoreboard/srq.h"

/* What a request waits for, or NULL if nothing more need happen to it. */
static const char *request_wait(const struct sb_qp *qp, const struct sb_request *request)
{
    if (qp->requester.paused && !request->started_at && sb_known_state(qp) == VB_SB_SQD)
        return NULL;
    if (request->done && !request->condemned && !request->signalled)
        return NULL;
    if (request->done && !request->condemned)
        return qp->config.type == VB_SB_RC && !sb_is_local(request)
                   ? "was acknowledged and waits for its completion"
                   : "waits for its completion";
    if (qp->life.failed || request->condemned)
        return "waits to be flushed";
    if (!qp->requester.started_at)
        return "waits for RTS";
    if (request->remote_errors || sb_request_defects(qp, request) ||
        sb_change_may_fail(request->change))
        return "waits for its error completion";
    if (!request->started_at)
        return "has not been sent";
    if (request->end_psn > qp->requester.sent_end)
        return "has been sent in part";
    return request->rnr_naks ? "waits after an RNR NAK" : "was sent and waits for its response";
}

static const char *receive_wait(const struct sb_qp *qp, const struct sb_receive *receive)
{
    if (receive->message && receive->message->answered)
        return "was acknowledged and waits for its completion";
    if (qp->life.failed)
        return "waits to be flushed";
    return NULL;
}

static size_t print_requests(const struct sb_qp *qp, FILE *out, size_t limit, size_t count)
{
    for (const struct sb_request *request = qp->requester.unpolled; request;
         request = TAILQ_NEXT(request, link)) {
        const char *wait = request_wait(qp, request);
        if (!wait || count++ >= limit)
            continue;
        sb_print_subject(out, SB_ABOUT(.qp = qp, .request = request));
        fprintf(out, "%s (PSNs %#x to %#x)\n", wait, sb_wire_psn(request->first_psn),
                sb_wire_psn(request->end_psn - 1));
    }
    return count;
}

static size_t print_receives(const struct sb_qp *qp, FILE *out, size_t limit, size_t count)
{
    const struct sb_receive *receive;
    const struct sb_message *message;

    TAILQ_FOREACH (receive, &qp->responder.own.receives, link) {
        const char *wait = receive_wait(qp, receive);
        if ((!wait && !receive->message) || count++ >= limit)
            continue;
        sb_print_subject(out, SB_ABOUT(.qp = qp, .receive = receive));
        fprintf(out, "%s\n", wait ? wait : "its message has begun to arrive");
    }
    TAILQ_FOREACH (message, &qp->responder.claims, claim.qp_link) {
        bool is_due = message->claim.acknowledged || (sb_is_owed(message) && !qp->life.failed);
        if (!is_due || count++ >= limit)
            continue;
        sb_print_subject(out, SB_ABOUT(.qp = qp));
        fprintf(out, "the message with PSN %#x has a receive and waits for its completion\n",
                sb_wire_psn(message->first_psn));
    }
    return count;
}

size_t vb_sb_print_outstanding(const struct vb_scoreboard *board, FILE *out, size_t limit)
{
    const struct vb_sb_engine *engine;
    const struct sb_qp *qp;
    size_t count = 0;

    TAILQ_FOREACH (engine, &board->engines, link)
        TAILQ_FOREACH (qp, &engine->qps, link)
            count = print_receives(qp, out, limit, print_requests(qp, out, limit, count));
    return count;
}

/* A CQ that has failed takes no more completions. */
static void check_queues(const struct sb_qp *qp)
{
    for (const struct sb_request *request = qp->requester.unpolled; request && !qp->send_cq->failed;
         request = TAILQ_NEXT(request, link))
        if (request_wait(qp, request))
            sb_fail(SB_ABOUT(.qp = qp, .request = request), "it is left over: it %s",
                    request_wait(qp, request));

    const struct sb_receive *receive = TAILQ_FIRST(&qp->responder.own.receives);
    if (receive && !qp->receive_cq->failed && receive_wait(qp, receive))
        sb_fail(SB_ABOUT(.qp = qp, .receive = receive), "it is left over: it %s",
                receive_wait(qp, receive));
}

/* A QP in ERR has given back what it took, so its other claims took nothing. */
static void check_srq_claims(struct sb_qp *qp)
{
    const struct sb_message *oldest = TAILQ_FIRST(&qp->responder.claims);

    if (qp->receive_cq->failed || (qp->life.failed && !qp->life.gave_back_receives))
        return;
    if (oldest && oldest->claim.acknowledged && (oldest->answered || qp->life.failed))
        sb_fail(SB_ABOUT(.qp = qp),
                "the message with PSN %#x took a receive of the SRQ, which never completed",
                sb_wire_psn(oldest->first_psn));
    if (qp->life.failed)
        sb_release_claims(qp, false);
}

static bool check_responses(struct sb_qp *qp)
{
    struct sb_responder *responder = &qp->responder;
    const struct sb_subject *about = SB_ABOUT(.qp = qp);
    const struct sb_message *oldest = responder->unanswered;
    bool abandoned = oldest && responder->duplicate_read_at > oldest->delivered_at;
    int64_t missing;

    if (responder->halted)
        return sb_fail(about, "the invalid request with PSN %#x got no NAK",
                       sb_wire_psn(responder->refused_psn));
    if (!sb_has_landed(&responder->request_data, responder->surely_taken_end, &missing))
        return sb_fail(about, "the payload of PSN %#x was neither written nor refused",
                       sb_wire_psn(missing));
    if (responder->answered_end < responder->owed_end && !abandoned)
        return sb_fail(about, "the request with PSN %#x got no response",
                       sb_wire_psn(responder->owed_end - 1));
    if (responder->owes_sequence_nak)
        return sb_fail(about, "the gap at PSN %#x got no NAK",
                       sb_wire_psn(responder->maybe_taken_end));
    return !responder->owes_response ||
           sb_fail(about, "a request that asked for an acknowledgement got no response");
}

static void check_qp(struct sb_qp *qp)
{
    check_queues(qp);
    sb_check_events_quiet(qp);
    if (qp->pool->srq)
        check_srq_claims(qp);
    if (qp->life.failed)
        return;

    if (qp->config.type == VB_SB_RC)
        check_responses(qp);
    else
        sb_check_unreliable_quiet(qp);
    sb_settle_route(qp);
    if (!qp->requester.paused && !qp->send_cq->failed)
        sb_settle_requests(qp, SB_STILL);
    /* No packet is on its way out. */
    sb_forget_requests_polled_before(qp, SB_STILL);
}

static void check_engine(struct vb_sb_engine *engine)
{
    struct sb_qp *qp;
    struct sb_cq *cq;
    struct sb_srq *srq;

    if (sb_has_table_fault(engine) && !engine->qp_was_fatal)
        sb_fail(SB_ABOUT(.engine = engine), "its tables met a bus error, but it reported none");
    TAILQ_FOREACH (qp, &engine->qps, link)
        check_qp(qp);
    LIST_FOREACH (cq, &engine->cqs, link)
        sb_check_cq_quiet(engine, cq);
    LIST_FOREACH (srq, &engine->srqs, link)
        sb_check_srq_quiet(srq);
    sb_check_steps_quiet(engine);
    engine->quiet_at = engine->board->now;
    engine->memory.spare_bytes = 0;
    sb_clear_backlog(&engine->backlog);
}

void vb_sb_check_quiet(struct vb_scoreboard *board)
{
    struct vb_sb_engine *engine;

    TAILQ_FOREACH (engine, &board->engines, link)
        if (sb_observe(engine) && !engine->stopped)
            check_engine(engine);
}
