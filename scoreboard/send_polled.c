/* Send completions come in the order of posting. One also retires the unsignalled requests before
 * it, which must have succeeded. */
#include "scoreboard/completions.h"
#include "scoreboard/coverage_samples.h"

static bool check_succeeded(struct sb_qp *qp, const struct sb_request *request)
{
    struct sb_requester *requester = &qp->requester;
    const struct sb_subject *about = SB_ABOUT(.qp = qp, .request = request);
    int64_t missing;

    if (sb_is_local(request) && !request->reached)
        return sb_fail(about, "it succeeds, but its turn cannot have come");
    if (sb_is_local(request) ? !request->done
                             : request->done && !sb_change_may_succeed(request->change))
        return sb_fail(about, "it succeeds, but the keys or the QP do not allow it");
    if (!request->done && qp->config.type != VB_SB_RC)
        return sb_fail(about, "it succeeds, but its last packet has not been sent");
    if (!request->done)
        return sb_fail(about, "it succeeds, but no response for PSN %#x was delivered",
                       sb_wire_psn(requester->acked_end));
    if (!sb_has_landed(&requester->read_data, request->end_psn, &missing))
        return sb_fail(about, "it succeeds, but the read data of PSN %#x is not in memory",
                       sb_wire_psn(missing));
    sb_end_change(request->change, SB_TOOK_EFFECT);
    return true;
}

static bool retire_unsignalled_before(struct sb_qp *qp, uint64_t id)
{
    struct sb_request *request = qp->requester.unpolled;

    while (request->id != id && !request->signalled && !request->condemned &&
           TAILQ_NEXT(request, link)) {
        if (!check_succeeded(qp, request))
            return false;
        sb_cover_send_success(qp, request);
        sb_retire_request(qp);
        request = qp->requester.unpolled;
    }
    return true;
}

static bool check_success(struct sb_qp *qp, const struct sb_subject *about,
                          const struct vb_sb_completion *completion)
{
    const struct sb_request *request = about->request;

    if (!request->signalled)
        return sb_fail(about, "it has a completion, but it is unsignalled and has not failed");
    if (!check_succeeded(qp, request))
        return false;
    sb_note_written(qp, qp->send_cq, request->due_at, false);
    return sb_expect(about, "the completion's opcode", completion->opcode,
                     request->operation->completed) &&
           (!sb_is_fetch(request) ||
            sb_expect(about, "the completion's length", completion->length, request->length));
}

static unsigned errors_reported_on(struct sb_qp *qp, const struct sb_request *request)
{
    unsigned errors = sb_send_errors(qp, request);

    if (!sb_format_of(qp)->error_lands_on_oldest)
        return errors;
    while (!request->signalled && request->done && TAILQ_NEXT(request, link)) {
        request = TAILQ_NEXT(request, link);
        errors |= sb_send_errors(qp, request);
    }
    return errors;
}

/* The first error keeps its cause: a flush needs one from outside this queue. */
static bool check_first_error(struct sb_qp *qp, const struct sb_subject *about,
                              enum vb_sb_status status)
{
    if (!sb_check_first_error(qp, about, status, errors_reported_on(qp, about->request),
                              SB_ANY_CAUSE & ~SB_CAUSE_SEND_REQUEST))
        return false;
    if (status != VB_SB_FLUSHED)
        sb_note_written(qp, qp->send_cq, about->request->posted_at, true);
    if (status != VB_SB_FLUSHED && sb_has_sqe(qp)) {
        sb_fail_send_queue(qp, qp->requester.unpolled);
        return true;
    }
    if (status != VB_SB_FLUSHED)
        qp->life.causes |= SB_CAUSE_SEND_REQUEST;
    qp->requester.reported_error = true;
    sb_note_failure(qp);
    return true;
}

static bool check_status(struct sb_qp *qp, const struct sb_subject *about,
                         const struct vb_sb_completion *completion)
{
    if (qp->requester.reported_error || about->request->must_flush)
        return sb_expect_flush(about, completion->status);
    if (completion->status == VB_SB_SUCCESS && about->request->condemned)
        return sb_fail(about, "it succeeds, but only its failure explains SQE");
    if (completion->status == VB_SB_SUCCESS)
        return check_success(qp, about, completion);
    return check_first_error(qp, about, completion->status);
}

/* A request that fails changes no key, unless it only stands in for one that did. */
static void cancel_change(const struct sb_qp *qp, const struct sb_request *request)
{
    bool may_have_succeeded = sb_format_of(qp)->error_lands_on_oldest && !request->signalled;

    sb_end_change(request->change, may_have_succeeded || sb_is_read(request) ? SB_OUTCOME_UNKNOWN
                                                                             : SB_HAD_NO_EFFECT);
}

void sb_send_polled(struct sb_qp *qp, const struct vb_sb_completion *completion)
{
    struct sb_requester *requester = &qp->requester;

    if (!requester->unpolled) {
        sb_fail(SB_ABOUT(.qp = qp), "send request %#" PRIx64 " completes, but none is outstanding",
                completion->id);
        return;
    }
    if (!requester->reported_error && !retire_unsignalled_before(qp, completion->id))
        return;

    const struct sb_subject *about = SB_ABOUT(.qp = qp, .request = requester->unpolled);
    if (sb_expect(about, "the completion's id", completion->id, requester->unpolled->id) &&
        check_status(qp, about, completion)) {
        sb_cover_send_polled(qp, about->request, completion->status);
        cancel_change(qp, about->request);
        sb_retire_request(qp);
    }
}
