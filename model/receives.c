/*
 * The rules of a claim. RC with its own RQ gives out receives at admission, and takes that back
 * when one is missing. UC and UD cannot, since nobody would resend the packets behind it, nor can
 * a QP on an SRQ, or one that needs a link to find its next receive. Their jobs come back in order
 * for a receive, once it is known to be posted.
 */
#include "model/qp_rules.h"

static void settle(struct vb_qp_context *context, struct vb_claim *claim, enum vb_sighting sighting)
{
    struct vb_ring ring = receive_queue(context);

    claim->step = VB_CLAIM_STEP_DONE;
    claim->sighting = (uint8_t)sighting;
    claim->cursor = context->rq_claimed;
    context->message_refused = sighting != VB_SIGHTING_POSTED;
    if (!claim->last)
        return;

    if (context->on_srq)
        context->holds_receive &= sighting != VB_SIGHTING_POSTED;
    else if (sighting == VB_SIGHTING_POSTED)
        context->rq_claimed = receives_of(&ring)->next(&ring, context->rq_claimed, claim->link);
    else
        context->rq_cursor--; /* admission's guess has run ahead */
}

/* A receive's link may be gone once it has completed, so it is read before the last packet. */
static void ask_announced(struct vb_qp_context *context, struct vb_claim *claim)
{
    struct vb_ring rq = receive_queue(context);
    uint32_t posted = receives_of(&rq)->between(&rq, context->rq_claimed, context->rq_producer);

    if (claim->sighting == VB_SIGHTING_BUS_ERROR) {
        settle(context, claim, VB_SIGHTING_BUS_ERROR);
    } else if (claim->last && posted > 1 && !claim->has_link) {
        claim->step = VB_CLAIM_STEP_LINK;
        claim->cursor = context->rq_claimed;
    } else {
        settle(context, claim, posted ? VB_SIGHTING_POSTED : VB_SIGHTING_MISSING);
    }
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
    } else if (!context->on_srq &&
               format_of(context->format)->receives.own == ANNOUNCED_BY_DOORBELL) {
        ask_announced(context, claim);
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

/* A producer that claims more than the SRQ holds has posted nothing that can be trusted. */
static uint16_t receives_left(struct qp srq, uint32_t wqes)
{
    uint16_t left = srq.context->rq_producer - srq.context->srq_taken;

    if (left <= wqes)
        return left;
    vb_explain(srq.engine, "SRQ 0x%x is overrun: software shows %u receives in %u WQEs", srq.qpn,
               left, wqes);
    return 0;
}

static void take_first(struct vb_qp_context *srq, struct vb_claim *claim, uint16_t left)
{
    struct vb_ring ring = receive_queue(srq);

    if (receives_of(&ring)->has_index_ring)
        claim->cursor = claim->link;
    claim->sighting = VB_SIGHTING_POSTED;
    srq->rq_claimed = receives_of(&ring)->next(&ring, srq->rq_claimed, claim->link);
    srq->srq_taken++;
    if (left <= srq->srq_limit && !srq->limit_is_new) {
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
        srq->rq_producer = claim->count;
    srq->limit_is_new &= claim->has_count;

    struct vb_ring ring = receive_queue(srq);
    uint16_t left = receives_left(qp, ring_slots(&ring));
    claim->cursor = srq->rq_claimed;
    claim->record_address = srq->record_address;
    /* An old count is good enough unless it would leave the SRQ empty or below its limit. */
    if (announcement_of(&ring) == ANNOUNCED_BY_RECORD && !claim->has_count &&
        left <= srq->srq_limit)
        claim->step = VB_CLAIM_STEP_COUNT;
    else if (!left)
        claim->sighting = VB_SIGHTING_MISSING;
    else if (!claim->has_link)
        claim->step = VB_CLAIM_STEP_LINK;
    else
        take_first(srq, claim, left);
}

void vb_receives_claim(struct qp qp, struct vb_claim *claim)
{
    if (claim->step == VB_CLAIM_STEP_TAKE)
        take(qp, claim);
    else
        ask(qp.context, claim);
}
