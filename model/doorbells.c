/* What a doorbell does to a QP or an SRQ. */
#include "model/qp_rules.h"

static const char *objection_to(const struct vb_qp_context *context,
                                const struct vb_doorbell *doorbell)
{
    struct vb_ring rq = receive_queue(context);

    if (context->state == VB_QP_STATE_RESET)
        return context->exists ? "the QP is in RESET" : "the QP does not exist";
    if (context->owner != doorbell->owner || context->format != doorbell->format)
        return "its page has another owner or format";
    if (doorbell->kind == VB_DOORBELL_KIND_SEND)
        return context->sq_log ? NULL : "there is no SQ";
    if (!context->rq_log || context->on_srq || announcement_of(&rq) != ANNOUNCED_BY_DOORBELL)
        return "it has no receives that a doorbell announces";
    return NULL;
}

static void explain_sends(struct qp qp)
{
    const struct vb_qp_context *context = qp.context;
    struct vb_ring sq = send_queue(qp);
    uint16_t producer = (uint16_t)context->sq_producer;
    uint16_t oldest = (uint16_t)context->retire_cursor;

    if (context->state < VB_QP_STATE_RTS)
        vb_explain(qp.engine, "QP 0x%x: a doorbell in %s is not served until the QP is in RTS",
                   qp.qpn, vb_qp_state_name(context->state));
    if (producer != oldest &&
        !format_of(sq.format)->posted_beats(&sq, context->retire_cursor, context->sq_producer))
        vb_explain(qp.engine,
                   "QP 0x%x: its SQ is overrun: the doorbell says %u, and %u is not done", qp.qpn,
                   producer, oldest);
}

static void post_sends(struct qp qp, const uint8_t *store)
{
    struct vb_qp_context *context = qp.context;
    const struct format *format = format_of(context->format);
    struct vb_ring sq = send_queue(qp);
    struct posting posting =
        format->take_doorbell(&sq, context->user_tag, context->sq_producer, store);

    context->sq_producer = posting.producer;
    context->send_wanted = true;
    if (format->links) {
        context->retire_cursor = format->links->follow(context->retire_cursor, posting.first);
        context->posts += format->links->opens_post(posting.first);
    }
    if (context->state >= VB_QP_STATE_SQE)
        context->sq_flush = VB_FLUSH_FORCED;
    if (qp.engine->explainer)
        explain_sends(qp);
}

static void post_receives(struct vb_qp_context *context, const uint8_t *store)
{
    const struct format *format = format_of(context->format);
    struct vb_ring rq = receive_queue(context);
    struct posting posting =
        format->take_doorbell(&rq, context->user_tag, context->rq_producer, store);

    context->rq_producer = (uint16_t)posting.producer;
    if (format->links)
        context->rq_claimed = format->links->follow(context->rq_claimed, posting.first);
    if (context->state == VB_QP_STATE_ERR && context->qp_type != VB_QP_TYPE_SRQ)
        context->rq_flush = VB_FLUSH_FORCED;
}

/* Returns whether the QP takes it. */
bool vb_doorbell_ring(struct qp qp, const struct vb_doorbell *doorbell)
{
    const char *objection = objection_to(qp.context, doorbell);

    if (objection)
        vb_explain(qp.engine, "QP 0x%x: a doorbell is dropped: %s", qp.qpn, objection);
    else if (doorbell->kind == VB_DOORBELL_KIND_SEND)
        post_sends(qp, doorbell->store);
    else
        post_receives(qp.context, doorbell->store);
    return !objection;
}

/*
 * On formats with links. Once a WQE has completed its link may be gone, so what that said is kept
 * in the retire cursor, and the send cursor takes it from there.
 */
void vb_doorbell_catch_up(struct vb_qp_context *context)
{
    cursor_t cursor =
        format_of(context->format)->links->follow(context->send_cursor, context->retire_cursor);

    context->send_wanted |= cursor != context->send_cursor;
    context->send_cursor = cursor;
}
