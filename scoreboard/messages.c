/* Inbound messages of any transport, from their first packet until nothing can refer to them. */
#include "scoreboard/qp.h"

#include <stdlib.h>
#include <string.h>

void sb_describe_remote(struct sb_qp *qp, const struct sb_packet *packet, struct sb_buffer *buffer,
                        struct sb_span *span, unsigned right)
{
    struct vb_sb_sge range = {packet->reth.address, packet->reth.length, packet->reth.key};
    sb_describe_buffer(buffer, span, &qp->responder.own.user, &range, 1, right);
}

struct sb_source sb_remote_source(const struct sb_qp *qp, const struct sb_buffer *buffer,
                                  uint64_t delivered_at, int64_t psn)
{
    const struct sb_moment *step = &qp->responder.last_step;
    uint64_t since = psn > step->psn ? MAX(delivered_at, step->at + 1) : delivered_at;

    return (struct sb_source){buffer, since, {&qp->responder.request_data, psn}, false};
}

bool sb_has_valid_length(const struct sb_qp *qp, const struct sb_packet *packet)
{
    const struct sb_opcode *opcode = packet->opcode;
    const struct sb_message *open = qp->responder.open;
    uint32_t mtu = qp->attributes.mtu;

    if (sb_fetches(opcode->kind))
        return !packet->length && packet->reth.length <= SB_MAX_MESSAGE_BYTES;
    if (opcode->last ? packet->length > mtu || (open && !packet->length) : packet->length != mtu)
        return false;
    if (opcode->kind == SB_SEND)
        return true;

    uint64_t rest = open ? open->remote.length - open->length : packet->reth.length;
    return opcode->last ? packet->length == rest : packet->length <= rest;
}

struct sb_message *sb_start_message(struct sb_qp *qp, const struct sb_packet *packet, int64_t psn)
{
    struct sb_responder *responder = &qp->responder;
    struct sb_message *message = sb_allocate(sizeof *message);

    message->kind = packet->opcode->kind;
    message->delivered_at = sb_now(qp);
    message->first_psn = psn;
    if (message->kind == SB_WRITE) {
        sb_describe_remote(qp, packet, &message->remote, &message->remote_span, VB_SB_REMOTE_WRITE);
        sb_open_buffer(&message->remote, responder);
        message->target = (struct sb_target){
            .buffer = &message->remote,
            .may_start = responder->write_grant.held_at == SB_STILL || !packet->reth.length,
            .may_be_lost = responder->write_grant.missing_at == SB_STILL,
        };
    }

    TAILQ_INSERT_TAIL(&responder->messages, message, link);
    if (!responder->unanswered)
        responder->unanswered = message;
    return message;
}

void sb_add_void_message(struct sb_qp *qp)
{
    struct sb_message *message = sb_allocate(sizeof *message);

    message->is_void = message->answered = true;
    TAILQ_INSERT_HEAD(&qp->responder.messages, message, link);
    sb_make_claim(qp, message);
}

void sb_update_message(struct sb_qp *qp, struct sb_message *message)
{
    bool has_receive = message->receive || message->claim.may_have_receive;

    if (message->kind == SB_SEND)
        message->target.may_start = has_receive;
    message->target.may_end =
        (has_receive || !sb_needs_receive(message)) && sb_change_may_succeed(message->invalidation);
    if (message->complete && has_receive && !message->due_at) {
        message->due_at = sb_now(qp);
        sb_cq_make_due(qp->receive_cq, message->solicited);
    }
}

void sb_review_messages(struct sb_qp *qp)
{
    for (struct sb_message *message = qp->responder.unanswered; message;
         message = TAILQ_NEXT(message, link))
        if (message->invalidation)
            sb_update_message(qp, message);
    sb_place_payloads(&qp->responder.request_data);
}

static void seek_receive(struct sb_qp *qp, struct sb_message *message)
{
    struct sb_responder *responder = &qp->responder;

    if (sb_makes_claims(qp) && !message->claim.qp) {
        sb_make_claim(qp, message);
    } else if (!sb_makes_claims(qp) && !message->receive && !responder->starved) {
        responder->starved = message;
        sb_match_receives(qp);
    }
}

static void add_grh(struct sb_message *message, const struct sb_packet *packet)
{
    uint8_t grh[SB_GRH_BYTES] = {0};

    memcpy(grh + SB_GRH_BYTES - SB_IP_HEADER_BYTES, packet->datagram.ip_header, SB_IP_HEADER_BYTES);
    sb_add_claim_bytes(message, grh, sizeof grh);
    message->length = sizeof grh;
}

void sb_take_payload(struct sb_qp *qp, struct sb_message *message, const struct sb_packet *packet,
                     int64_t psn)
{
    struct sb_stream *stream = &qp->responder.request_data;
    enum sb_variant variant = packet->opcode->variant;

    message->complete = packet->opcode->last;
    message->end_psn = psn + 1;
    message->solicited = packet->solicited;
    message->has_immediate = variant == SB_IMMEDIATE;
    message->immediate = packet->immediate;
    if (variant == SB_INVALIDATE) {
        message->invalidation = sb_new_invalidation(qp, &qp->responder, packet->immediate);
        sb_begin_change(message->invalidation);
    }
    if (sb_needs_receive(message))
        seek_receive(qp, message);
    sb_update_message(qp, message);

    if (message->kind == SB_WRITE || !message->claim.live) {
        sb_add_payload(stream, packet, psn, &message->target, message->length);
    } else {
        if (qp->config.type == VB_SB_RC)
            sb_add_placeholder(stream, packet, psn, &message->target);
        if (qp->config.type == VB_SB_UD)
            add_grh(message, packet);
        sb_add_claim_bytes(message, packet->payload, packet->length);
    }
    message->length += packet->length;
}

struct sb_message *sb_find_message(struct sb_responder *responder, int64_t psn)
{
    struct sb_message *message = responder->recent;

    if (!message || message->answered || message->first_psn > psn)
        message = responder->unanswered;
    while (message && message->end_psn <= psn)
        message = TAILQ_NEXT(message, link);
    if (!message || message->first_psn > psn)
        return NULL;
    responder->recent = message;
    return message;
}

void sb_free_message(struct sb_responder *responder, struct sb_message *message)
{
    if (responder->recent == message)
        responder->recent = NULL;
    sb_close_buffer(&message->remote);
    sb_end_change(message->invalidation,
                  message->target.may_start ? SB_OUTCOME_UNKNOWN : SB_HAD_NO_EFFECT);
    TAILQ_REMOVE(&responder->messages, message, link);
    free(message->invalidation);
    free(message->receive);
    free(message);
}

void sb_free_message_if_done(struct sb_responder *responder, struct sb_message *message)
{
    if (message->answered && !message->claim.live &&
        (!message->receive || message->receive->polled))
        sb_free_message(responder, message);
}
