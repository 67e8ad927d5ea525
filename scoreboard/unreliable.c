/* What delivered packets entitle a UC or UD QP to, and what they oblige it to. Nothing is resent
 * or acknowledged, so a message counts as answered once it has no payload left to place. */
#include "scoreboard/coverage_samples.h"
#include "scoreboard/qp.h"

bool sb_is_owed(const struct sb_message *message)
{
    return message->claim.assured && message->complete && !message->target.may_be_lost;
}

static void retire_messages(struct sb_qp *qp)
{
    struct sb_responder *responder = &qp->responder;
    struct sb_message *message = responder->unanswered;

    while (message && message != responder->open && !message->target.payloads) {
        responder->unanswered = TAILQ_NEXT(message, link);
        message->answered = true;
        if (message->kind == SB_WRITE && message->complete && !message->target.lost)
            sb_cover_key_use(qp, &message->remote, SB_WHOLE);
        sb_free_message_if_done(responder, message);
        message = responder->unanswered;
    }
}

void sb_drop_claim(struct sb_message *message)
{
    if (message->complete && !message->target.may_be_lost && !message->target.lost)
        sb_cover_drop(message->claim.qp, SB_DROP_NO_RECEIVE);
    sb_release_claim(message);
}

/* What has surely been looked at, and got nothing, need not be remembered. */
static void forget_dropped(struct sb_qp *qp)
{
    struct sb_responder *responder = &qp->responder;
    uint64_t seen_before = sb_oldest_in_backlog(qp->engine);
    struct sb_message *message;

    sb_drop_lost_payloads(&responder->request_data, seen_before);
    retire_messages(qp);
    while ((message = TAILQ_FIRST(&responder->claims)) && message != responder->open &&
           message->last_delivered_at < seen_before &&
           (message->claim.passed_on || !qp->pool->count))
        sb_drop_claim(message);
}

static void abandon(struct sb_qp *qp, enum sb_drop reason)
{
    sb_cover_drop(qp, reason);
    qp->responder.open = NULL;
}

/* A first or only packet starts a message whatever its PSN. Any other must continue the open one.
 */
static bool fits_in(struct sb_qp *qp, const struct sb_packet *packet)
{
    const struct sb_message *open = qp->responder.open;

    if (packet->opcode->first && open)
        abandon(qp, SB_DROP_UNFINISHED);
    if (!packet->opcode->first && (!open || open->kind != packet->opcode->kind ||
                                   sb_wire_psn(open->end_psn) != packet->psn)) {
        abandon(qp, SB_DROP_SEQUENCE);
        return false;
    }
    if (qp->config.type == VB_SB_UD ? packet->length <= SB_MAX_MTU
                                    : sb_has_valid_length(qp, packet))
        return true;
    abandon(qp, SB_DROP_LENGTH);
    return false;
}

void sb_unreliable_delivered(struct sb_qp *qp, const struct sb_packet *packet, bool sure)
{
    struct sb_responder *responder = &qp->responder;

    forget_dropped(qp);
    if (!fits_in(qp, packet))
        return;

    /* Counted forwards only, so that it orders the packets however their PSNs jump. */
    int64_t psn =
        responder->maybe_taken_end + sb_wire_psn(packet->psn - responder->maybe_taken_end);
    struct sb_message *message =
        responder->open ? responder->open : sb_start_message(qp, packet, psn);
    bool had_claim = message->claim.live;

    message->target.may_be_lost |= !sure || message->remote.length > SB_MAX_MESSAGE_BYTES;
    message->last_delivered_at = sb_now(qp);
    message->source =
        (struct sb_sender){packet->source_mac, packet->datagram.source_qpn, packet->pkey};
    sb_take_payload(qp, message, packet, psn);
    if (message->claim.live && !had_claim) {
        message->claim.assured = sb_is_sure_of_receive(message);
        message->target.end_may_be_lost = !message->claim.assured;
    }
    responder->open = message->complete ? NULL : message;
    responder->maybe_taken_end = psn + 1;
}

void sb_doubt_claims(struct sb_qp *qp)
{
    struct sb_message *message;

    TAILQ_FOREACH (message, &qp->responder.claims, claim.qp_link)
        message->target.may_be_lost = true;
}

void sb_check_unreliable_quiet(struct sb_qp *qp)
{
    struct sb_responder *responder = &qp->responder;
    const struct sb_subject *about = SB_ABOUT(.qp = qp);
    int64_t missing;

    if (!sb_has_landed(&responder->request_data, responder->maybe_taken_end, &missing)) {
        sb_fail(about, "the payload of PSN %#x was not written, and had no cause to be dropped",
                sb_wire_psn(missing));
        return;
    }
    retire_messages(qp);
    if (qp->receive_cq->failed)
        return;

    /* The last message may be unfinished, and keep its receive for the next. */
    for (struct sb_message *message = TAILQ_FIRST(&responder->claims), *next; message;
         message = next) {
        next = TAILQ_NEXT(message, claim.qp_link);
        if (sb_is_owed(message))
            sb_fail(about, "the message with PSN %#x had a receive waiting, but never completed",
                    sb_wire_psn(message->first_psn));
        if (next || message->complete)
            sb_drop_claim(message);
    }
    sb_balance_pool(qp->pool);
}
