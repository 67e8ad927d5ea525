/* Polled completions, sent to the queue that they concern. */
#include "scoreboard/completions.h"

static const char *const status_names[] = {
    [VB_SB_SUCCESS] = "success",
    [VB_SB_LOCAL_LENGTH] = "local length error",
    [VB_SB_LOCAL_QP_OPERATION] = "local QP operation error",
    [VB_SB_LOCAL_PROTECTION] = "local protection error",
    [VB_SB_FLUSHED] = "flushed",
    [VB_SB_WINDOW_BIND] = "window bind error",
    [VB_SB_BAD_RESPONSE] = "bad response",
    [VB_SB_LOCAL_ACCESS] = "local access error",
    [VB_SB_REMOTE_INVALID_REQUEST] = "remote invalid request",
    [VB_SB_REMOTE_ACCESS] = "remote access error",
    [VB_SB_REMOTE_OPERATION] = "remote operation error",
    [VB_SB_RETRY_EXCEEDED] = "retries exceeded",
    [VB_SB_RNR_RETRY_EXCEEDED] = "RNR retries exceeded",
    [VB_SB_FATAL] = "fatal error",
    [VB_SB_GENERAL] = "general error",
};
enum { STATUS_COUNT = sizeof status_names / sizeof *status_names };

void sb_note_written(const struct sb_qp *qp, struct sb_cq *cq, uint64_t written_after,
                     bool solicited)
{
    if (cq->promise_arrived || !sb_format_of(qp)->polling_overtakes_arm)
        sb_cq_demand_event(cq, written_after, solicited);
}

static unsigned as_reported(const struct sb_qp *qp, unsigned errors)
{
    unsigned rnr = SB_STATUS_BIT(VB_SB_RNR_RETRY_EXCEEDED);
    unsigned bad_response = SB_STATUS_BIT(VB_SB_BAD_RESPONSE);
    unsigned reported = errors & ~(rnr | bad_response);

    if (sb_format_has(qp->config.format, SB_HAS_EVERY_STATUS))
        return errors;
    if (errors & rnr)
        reported |= SB_STATUS_BIT(VB_SB_RETRY_EXCEEDED);
    if (errors & bad_response)
        reported |= SB_STATUS_BIT(VB_SB_FATAL);
    return reported;
}

bool sb_check_first_error(struct sb_qp *qp, const struct sb_subject *about,
                          enum vb_sb_status status, unsigned errors, unsigned flush_causes)
{
    char allowed[STATUS_COUNT * sizeof "\"local QP operation error\" or "] = "";
    size_t used = 0;

    qp->life.gave_status |= status != VB_SB_FLUSHED;
    errors = as_reported(qp, errors);
    if (errors & SB_STATUS_BIT(status) ||
        (status == VB_SB_FLUSHED && sb_may_have_failed(qp, flush_causes)))
        return true;
    for (unsigned other = 0; other < STATUS_COUNT; other++)
        if (errors & SB_STATUS_BIT(other))
            used += (size_t)sprintf(allowed + used, "%s\"%s\"", used ? " or " : "",
                                    status_names[other]);
    return sb_fail(about, "status is \"%s\", for which no cause was seen; expected %s",
                   status_names[status], used ? allowed : "no error of its own");
}

bool sb_expect_flush(const struct sb_subject *about, enum vb_sb_status status)
{
    return status == VB_SB_FLUSHED ||
           sb_fail(about, "status is \"%s\", expected \"flushed\" after the queue's first error",
                   status_names[status]);
}

void vb_sb_polled(struct vb_sb_engine *engine, uint32_t cqn,
                  const struct vb_sb_completion *completion)
{
    struct sb_qp *qp = sb_observe_qp(engine, completion->qpn);
    if (!qp)
        return;
    const struct sb_subject *about = SB_ABOUT(.qp = qp);
    struct sb_cq *cq = completion->is_receive ? qp->receive_cq : qp->send_cq;

    if (sb_format_of(qp)->rings_for_poll)
        sb_cq_await_doorbell(cq, 1);
    if ((unsigned)completion->status >= STATUS_COUNT || !status_names[completion->status])
        sb_fail(about, "work request %#" PRIx64 " has the unknown status %d", completion->id,
                completion->status);
    else if (cqn != cq->number)
        sb_fail(about, "work request %#" PRIx64 " completes into CQ %#x, expected %#x",
                completion->id, cqn, cq->number);
    else if (completion->is_receive)
        sb_receive_polled(qp, completion);
    else
        sb_send_polled(qp, completion);
}
