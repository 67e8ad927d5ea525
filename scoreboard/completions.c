/* Polled completions and events, sent to the queue that they concern. */
#include "scoreboard/completions.h"

#include "scoreboard/coverage_samples.h"

static const struct sb_deviations deviations[VB_SB_FORMATS] = {
    [VB_SB_IRDMA] = {.rnr_retry_exceeded = VB_SB_RETRY_EXCEEDED,
                     .bad_response = VB_SB_FATAL,
                     .error_lands_on_oldest = true,
                     .write_immediate_as_receive = true,
                     .polling_overtakes_arm = true},
    [VB_SB_MLX5] = {.rnr_retry_exceeded = VB_SB_RNR_RETRY_EXCEEDED,
                    .bad_response = VB_SB_BAD_RESPONSE},
};

static const char *const status_names[] = {
    [VB_SB_SUCCESS] = "success",
    [VB_SB_LOCAL_LENGTH] = "local length error",
    [VB_SB_LOCAL_QP_OPERATION] = "local QP operation error",
    [VB_SB_LOCAL_PROTECTION] = "local protection error",
    [VB_SB_FLUSHED] = "flushed",
    [VB_SB_BAD_RESPONSE] = "bad response",
    [VB_SB_REMOTE_INVALID_REQUEST] = "remote invalid request",
    [VB_SB_REMOTE_ACCESS] = "remote access error",
    [VB_SB_REMOTE_OPERATION] = "remote operation error",
    [VB_SB_RETRY_EXCEEDED] = "retries exceeded",
    [VB_SB_RNR_RETRY_EXCEEDED] = "RNR retries exceeded",
    [VB_SB_FATAL] = "fatal error",
};
enum { STATUS_COUNT = sizeof status_names / sizeof *status_names };

const struct sb_deviations *sb_deviations_of(const struct sb_qp *qp)
{
    return &deviations[qp->config.format];
}

void sb_note_written(const struct sb_qp *qp, struct sb_cq *cq, uint64_t written_after,
                     bool solicited)
{
    if (cq->promise_arrived || !sb_deviations_of(qp)->polling_overtakes_arm)
        sb_cq_demand_event(cq, written_after, solicited);
}

static unsigned as_reported(const struct sb_qp *qp, unsigned errors)
{
    unsigned rnr = SB_STATUS_BIT(VB_SB_RNR_RETRY_EXCEEDED);
    unsigned bad_response = SB_STATUS_BIT(VB_SB_BAD_RESPONSE);
    unsigned reported = errors & ~(rnr | bad_response);

    if (errors & rnr)
        reported |= SB_STATUS_BIT(sb_deviations_of(qp)->rnr_retry_exceeded);
    if (errors & bad_response)
        reported |= SB_STATUS_BIT(sb_deviations_of(qp)->bad_response);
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
    const struct sb_cq *cq = completion->is_receive ? qp->receive_cq : qp->send_cq;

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

static void check_qp_event(struct vb_sb_engine *engine, enum vb_sb_event event, uint32_t qpn)
{
    static const struct {
        const char *name;
        unsigned causes;
    } events[] = {
        [VB_SB_EVENT_QP_FAILED] = {"QP_FAILED", SB_CAUSE_SEND_REQUEST | SB_CAUSES_IN_RECEIVE},
        [VB_SB_EVENT_QP_FATAL] = {"QP_FATAL", SB_CAUSE_REMOTE_BUS_ERROR | SB_CAUSES_CATASTROPHIC},
        [VB_SB_EVENT_QP_REQUEST_ERROR] = {"QP_REQUEST_ERROR", SB_CAUSE_INVALID_REQUEST},
        [VB_SB_EVENT_QP_ACCESS_ERROR] = {"QP_ACCESS_ERROR", SB_CAUSE_REMOTE_ACCESS},
    };
    struct sb_qp *qp = sb_observe_qp(engine, qpn);
    if (!qp)
        return;

    /* A bus error may stop a flush, or its resumption, and each time there is an event. */
    bool may_repeat = event == VB_SB_EVENT_QP_FATAL && sb_has_ring_fault(qp);
    if (!sb_may_have_failed(qp, events[event].causes))
        sb_fail(SB_ABOUT(.qp = qp), "it raises %s, for which no cause was seen",
                events[event].name);
    else if (qp->life.raised_event && !may_repeat)
        sb_fail(SB_ABOUT(.qp = qp), "it raises %s, but it has failed before", events[event].name);
    sb_cover_qp_event(qp, event);
    qp->life.raised_event = true;
    qp->life.promised_status |= event == VB_SB_EVENT_QP_FAILED;
    qp->engine->qp_was_fatal |= event == VB_SB_EVENT_QP_FATAL;
    sb_note_failure(qp);
}

static void check_engine_fatal(struct vb_sb_engine *engine)
{
    if (sb_observe(engine) && !engine->tables.read_failed && !engine->tables.write_failed)
        sb_fail(SB_ABOUT(.engine = engine), "it stops, but its tables have met no bus error");
    engine->stopped = true;
}

static void check_cq_event(struct vb_sb_engine *engine, enum vb_sb_event event, uint32_t cqn)
{
    struct sb_cq *cq = sb_observe_cq(engine, cqn);

    if (cq && event == VB_SB_EVENT_COMPLETION)
        sb_cq_completion_event(engine, cq);
    else if (cq)
        sb_cq_error_event(engine, cq);
}

void vb_sb_event(struct vb_sb_engine *engine, enum vb_sb_event event, uint32_t number)
{
    if (event == VB_SB_EVENT_COMPLETION || event == VB_SB_EVENT_CQ_ERROR)
        check_cq_event(engine, event, number);
    else if (event < VB_SB_EVENT_ENGINE_FATAL)
        check_qp_event(engine, event, number);
    else
        check_engine_fatal(engine);
}
