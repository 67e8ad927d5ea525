/* Receive completions come in the order of posting, each for the message that took the receive. */
#include "scoreboard/completions.h"
#include "scoreboard/coverage_samples.h"

static bool check_fields(const struct sb_subject *about, const struct vb_sb_completion *completion)
{
    const struct sb_message *message = about->receive->message;
    enum vb_sb_completed opcode = VB_SB_COMPLETED_RECEIVE;

    if (message->kind == SB_WRITE &&
        !(sb_deviations_of(about->qp)->write_immediate_as_receive && completion->opcode == opcode))
        opcode = VB_SB_COMPLETED_RECEIVE_WRITE_IMMEDIATE;
    return sb_expect(about, "the completion's opcode", completion->opcode, opcode) &&
           sb_expect(about, "the completion's length", completion->length, message->length) &&
           sb_expect(about, "the completion's immediate flag", completion->has_immediate,
                     message->has_immediate) &&
           (!message->has_immediate || sb_expect(about, "the completion's immediate",
                                                 completion->immediate, message->immediate));
}

static bool check_success(struct sb_qp *qp, const struct sb_subject *about,
                          const struct vb_sb_completion *completion)
{
    const struct sb_message *message = about->receive->message;
    int64_t missing;

    if (!message || !message->complete)
        return sb_fail(about, "it succeeds, but no whole message was delivered for it");
    if (!sb_has_landed(&qp->responder.request_data, message->end_psn, &missing))
        return sb_fail(about, "it succeeds, but the payload of PSN %#x is not in memory",
                       sb_wire_psn(missing));
    sb_note_written(qp, qp->receive_cq, about->receive->due_at, message->solicited);
    return check_fields(about, completion);
}

/* The first error keeps its cause: a flush needs one from outside this queue. */
static bool check_first_error(struct sb_qp *qp, const struct sb_subject *about,
                              enum vb_sb_status status)
{
    const struct sb_receive *receive = about->receive;

    if (!sb_check_first_error(qp, about, status, sb_receive_errors(qp, receive),
                              SB_ANY_CAUSE & ~SB_CAUSES_IN_RECEIVE))
        return false;
    if (receive->message && receive->message->answered &&
        !sb_may_have_failed(qp, SB_CAUSES_CATASTROPHIC))
        return sb_fail(about, "it fails, but its message was acknowledged");
    if (status != VB_SB_FLUSHED) {
        qp->life.causes |= SB_CAUSE_RECEIVE_FAULT;
        sb_note_written(qp, qp->receive_cq, receive->posted_at, true);
    }
    qp->responder.reported_error = true;
    sb_note_failure(qp);
    return true;
}

static bool check_status(struct sb_qp *qp, const struct sb_subject *about,
                         const struct vb_sb_completion *completion)
{
    if (qp->responder.reported_error)
        return sb_expect_flush(about, completion->status);
    if (completion->status == VB_SB_SUCCESS)
        return check_success(qp, about, completion);
    return check_first_error(qp, about, completion->status);
}

void sb_receive_polled(struct sb_qp *qp, const struct vb_sb_completion *completion)
{
    struct sb_receive *receive = TAILQ_FIRST(&qp->responder.receives);
    const struct sb_subject *about = SB_ABOUT(.qp = qp, .receive = receive);

    if (!receive) {
        sb_fail(about, "receive %#" PRIx64 " completes, but none is outstanding", completion->id);
        return;
    }
    if (sb_expect(about, "the completion's id", completion->id, receive->id) &&
        check_status(qp, about, completion)) {
        receive->failed = completion->status != VB_SB_SUCCESS;
        sb_cover_receive_polled(qp, receive, completion->status);
        sb_retire_receive(qp, receive);
    }
}
