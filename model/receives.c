/*
 * The rules of a claim. RC with its own RQ gives out receives at admission, and takes that back
 * when one is missing. UC and UD cannot, since nobody would resend the packets behind it, nor can
 * a QP on an SRQ. Their jobs come back in order for a receive, once it is known to be posted.
 */
#include "model/qp_rules.h"

static void settle(struct vb_qp_context *context, struct vb_claim *claim, enum vb_sighting sighting)
{
    claim->step = VB_CLAIM_STEP_DONE;
    claim->sighting = (uint8_t)sighting;
    claim->cursor = context->rq_claimed;
    context->message_refused = sighting != VB_SIGHTING_POSTED;
    if (!claim->last)
        return;

    if (context->on_srq)
        context->holds_receive &= sighting != VB_SIGHTING_POSTED;
    else if (sighting == VB_SIGHTING_POSTED)
        context->rq_claimed = format_of(context->format)->next_receive(context->rq_claimed);
    else
        context->rq_cursor--; /* admission's guess has run ahead */
}

static void ask(struct vb_qp_context *context, struct vb_claim *claim)
{
    /* On RC a refusal lasts until the gate takes the admission back. */
    bool is_refused = context->message_refused && (is_reliable(context) || !claim->opens);

    /* Even a QP that has failed meanwhile must give it back. */
    if (claim->from_srq && claim->sighting == VB_SIGHTING_POSTED &&
        context->state != VB_QP_STATE_RESET) {
        context->holds_receive = true;
        context->rq_claimed = claim->cursor;
    }

    if (!admission_stands(context, claim->epoch)) {
        claim->step = VB_CLAIM_STEP_DONE;
        claim->sighting = VB_SIGHTING_NONE;
    } else if (is_refused) {
        settle(context, claim, VB_SIGHTING_NONE);
    } else if (!claim->opens || context->holds_receive) {
        settle(context, claim, VB_SIGHTING_POSTED);
    } else if (context->on_srq && !claim->from_srq) {
        claim->step = VB_CLAIM_STEP_TAKE;
        claim->srq = context->srq;
    } else if (!context->on_srq && claim->cursor != context->rq_claimed) {
        claim->step = VB_CLAIM_STEP_PROBE;
        claim->cursor = context->rq_claimed;
    } else {
        settle(context, claim, claim->sighting);
    }
}

/* A record that claims more than the SRQ holds has posted nothing that can be trusted. */
static uint16_t receives_left(struct qp srq, uint32_t wqes)
{
    uint16_t left = srq.context->srq_posted - srq.context->srq_taken;

    if (left <= wqes)
        return left;
    vb_explain(srq.engine, "SRQ 0x%x is overrun: its record shows %u receives in %u WQEs", srq.qpn,
               left, wqes);
    return 0;
}

static void take_first(struct vb_qp_context *srq, struct vb_claim *claim, uint32_t wqes,
                       uint16_t left)
{
    claim->sighting = VB_SIGHTING_POSTED;
    srq->rq_claimed = (uint16_t)(claim->link & (wqes - 1));
    srq->srq_taken++;
    if (left <= srq->srq_limit) {
        srq->srq_limit = 0;
        srq->notices_owed |= notice_bit(VB_EVENT_TYPE_SRQ_LIMIT);
    }
}

static void take(struct qp qp, struct vb_claim *claim)
{
    struct vb_qp_context *srq = qp.context;
    bool is_usable = srq->qp_type == VB_QP_TYPE_SRQ && srq->state == VB_QP_STATE_INIT;

    claim->step = VB_CLAIM_STEP_ASK;
    claim->from_srq = true;
    if (!is_usable) {
        vb_explain(qp.engine, "QP 0x%x: its SRQ 0x%x has failed or is gone", claim->qpn, qp.qpn);
        claim->sighting = VB_SIGHTING_BUS_ERROR;
        return;
    }
    if (claim->sighting == VB_SIGHTING_BUS_ERROR) {
        srq->state = VB_QP_STATE_ERR;
        srq->notices_owed |= notice_bit(VB_EVENT_TYPE_SRQ_ERROR);
        return;
    }
    if (claim->has_count)
        srq->srq_posted = claim->count;

    uint32_t wqes = 1U << (srq->rq_log - srq->rq_stride_log);
    uint16_t left = receives_left(qp, wqes);
    claim->cursor = srq->rq_claimed;
    claim->record_address = srq->record_address;
    /* An old count is good enough unless it would leave the SRQ empty or below its limit. */
    if (!claim->has_count && left <= srq->srq_limit)
        claim->step = VB_CLAIM_STEP_COUNT;
    else if (!left)
        claim->sighting = VB_SIGHTING_MISSING;
    else if (!claim->has_link)
        claim->step = VB_CLAIM_STEP_LINK;
    else
        take_first(srq, claim, wqes, left);
}

void vb_receives_claim(struct qp qp, struct vb_claim *claim)
{
    if (claim->step == VB_CLAIM_STEP_TAKE)
        take(qp, claim);
    else
        ask(qp.context, claim);
}
