/* What is still due: a failure when all is quiet, and the heart of a hang report. */
#include "scoreboard/qp.h"

/* What a request waits for, or NULL if nothing more need happen to it. */
static const char *request_wait(const struct sb_qp *qp, const struct sb_request *request)
{
    if (sb_is_acked(qp, request))
        return request->signalled ? "was acknowledged and waits for its completion" : NULL;
    if (qp->life.failed)
        return "waits to be flushed";
    if (!qp->requester.started_at)
        return "waits for RTS";
    if (request->remote_errors || sb_request_defects(qp, request))
        return "waits for its error completion";
    if (request->first_psn >= qp->requester.sent_end)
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

    TAILQ_FOREACH (receive, &qp->responder.receives, link) {
        const char *wait = receive_wait(qp, receive);
        if ((!wait && !receive->message) || count++ >= limit)
            continue;
        sb_print_subject(out, SB_ABOUT(.qp = qp, .receive = receive));
        fprintf(out, "%s\n", wait ? wait : "its message has begun to arrive");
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

    const struct sb_receive *receive = TAILQ_FIRST(&qp->responder.receives);
    if (receive && !qp->receive_cq->failed && receive_wait(qp, receive))
        sb_fail(SB_ABOUT(.qp = qp, .receive = receive), "it is left over: it %s",
                receive_wait(qp, receive));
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

/* Software must learn why a QP failed, unless it asked for that itself. */
static void check_failure_reported(const struct sb_qp *qp)
{
    const struct sb_life *life = &qp->life;

    if (life->causes & SB_CAUSE_COMMAND)
        return;
    if (!life->raised_event)
        sb_fail(SB_ABOUT(.qp = qp), "it entered ERR by itself, but raised no event");
    if (life->promised_status && !life->gave_status && !qp->send_cq->failed &&
        !qp->receive_cq->failed)
        sb_fail(SB_ABOUT(.qp = qp), "it raised QP_FAILED, but no completion gave the cause");
}

static void check_qp(struct sb_qp *qp)
{
    check_queues(qp);
    if (qp->life.failed)
        check_failure_reported(qp);
    else
        check_responses(qp);

    /* No packet is on its way out. */
    if (!qp->life.failed)
        sb_forget_requests_polled_before(qp, SB_STILL);
}

static void check_engine(struct vb_sb_engine *engine)
{
    struct sb_qp *qp;
    struct sb_cq *cq;

    if ((engine->tables.read_failed || engine->tables.write_failed) && !engine->qp_was_fatal)
        sb_fail(SB_ABOUT(.engine = engine), "its tables met a bus error, but it reported none");
    TAILQ_FOREACH (qp, &engine->qps, link)
        check_qp(qp);
    LIST_FOREACH (cq, &engine->cqs, link)
        sb_check_cq_quiet(engine, cq);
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
