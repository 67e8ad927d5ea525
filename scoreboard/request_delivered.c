/* What delivered requests entitle an RC responder to, and what they oblige it to. */
#include "scoreboard/coverage_samples.h"
#include "scoreboard/qp.h"
#include "scoreboard/srq.h"

static int64_t add_read(struct sb_qp *qp, const struct sb_packet *packet, int64_t psn,
                        const void *agent)
{
    struct sb_read *read = sb_allocate(sizeof *read);

    read->delivered_at = sb_now(qp);
    read->first_psn = psn;
    read->next_psn = psn;
    read->end_psn = psn + sb_count_packets(packet->reth.length, qp->attributes.mtu);
    sb_describe_remote(qp, packet, &read->remote, &read->remote_span, VB_SB_REMOTE_READ);
    sb_open_buffer(&read->remote, agent);
    TAILQ_INSERT_TAIL(&qp->responder.reads, read, link);

    const struct sb_qp *peer = qp->responder.peer_started_at ? NULL : sb_find_peer(qp);
    if (peer)
        qp->responder.peer_started_at = peer->requester.started_at;
    return read->end_psn;
}

static bool is_valid(const struct sb_qp *qp, const struct sb_packet *packet)
{
    const struct sb_opcode *opcode = packet->opcode;
    const struct sb_message *open = qp->responder.open;

    if (opcode->kind == SB_UNSUPPORTED ||
        (sb_fetches(opcode->kind) && !qp->attributes.max_reads_in))
        return false;
    if (opcode->kind == SB_ATOMIC && packet->reth.address % SB_ATOMIC_BYTES)
        return false;
    if (open ? opcode->first || opcode->kind != open->kind : !opcode->first)
        return false;
    return sb_has_valid_length(qp, packet);
}

static void take_atomic(struct sb_qp *qp, struct sb_message *message,
                        const struct sb_packet *packet, int64_t psn)
{
    message->end_psn = psn + 1;
    message->target = (struct sb_target){
        .buffer = &sb_add_atomic(qp, packet, psn)->remote,
        .may_start = qp->responder.atomic_grant.held_at == SB_STILL,
        .may_end = true,
        .is_atomic = true,
    };
    sb_add_placeholder(&qp->responder.request_data, packet, psn, &message->target);
}

static void take_fetch(struct sb_qp *qp, struct sb_message *message, const struct sb_packet *packet,
                       int64_t psn)
{
    /* The engine may have freed a slot that is still busy on the wire, so this is no certainty. */
    message->may_be_invalid = qp->responder.unanswered_reads++ >= qp->attributes.max_reads_in;
    message->complete = true;
    if (message->kind == SB_READ)
        message->end_psn = add_read(qp, packet, psn, &qp->responder);
    else
        take_atomic(qp, message, packet, psn);
}

static void take_new(struct sb_qp *qp, const struct sb_packet *packet, int64_t psn)
{
    struct sb_responder *responder = &qp->responder;
    struct sb_message *message =
        responder->open ? responder->open : sb_start_message(qp, packet, psn);

    if (sb_fetches(message->kind))
        take_fetch(qp, message, packet, psn);
    else
        sb_take_payload(qp, message, packet, psn);
    /* The length is used up, so no valid last packet can follow. */
    if (message->kind == SB_WRITE)
        message->may_be_invalid = !message->complete && message->length == message->remote.length;

    responder->open = message->complete ? NULL : message;
    responder->recent = message;
    responder->complete_messages += message->complete;
    responder->maybe_taken_end = message->end_psn;
    responder->gap_reported = false;
    responder->owes_sequence_nak = false;
}

/* Returns true if the packet must get a response. A read's is owed by its PSNs instead. */
static bool take_duplicate(struct sb_qp *qp, const struct sb_packet *packet, int64_t psn)
{
    struct sb_responder *responder = &qp->responder;
    enum sb_kind kind = packet->opcode->kind;

    if (sb_fetches(kind))
        responder->duplicate_read_at = sb_now(qp);
    if (kind == SB_ATOMIC)
        return sb_repeat_atomic(qp, psn);
    if (kind == SB_READ) {
        add_read(qp, packet, psn, SB_OUTSIDER);
        return false;
    }

    struct sb_message *message = qp->pool->srq ? sb_find_message(responder, psn) : NULL;
    if (message && message->claim.live)
        sb_review_srq_limit(qp->pool->srq);
    if (message && message->claim.live && message->kind == SB_SEND)
        sb_add_claim_resend(message, packet, psn);
    else
        sb_add_duplicate(&responder->request_data, packet, psn);
    return packet->ack_request;
}

static void refuse(struct sb_responder *responder, int64_t psn, bool sure)
{
    responder->refusing = true;
    responder->refused_psn = psn;
    responder->halted = sure && psn == responder->surely_taken_end;
}

static void note_gap(struct sb_responder *responder, int64_t psn, bool sure)
{
    if (responder->gap_end <= responder->answered_end)
        responder->gap_first = responder->surely_taken_end;
    responder->gap_end = MAX(responder->gap_end, MIN(psn, responder->maybe_taken_end + 1));
    if (sure && responder->surely_taken_end == responder->maybe_taken_end &&
        !responder->gap_reported)
        responder->owes_sequence_nak = true;
}

static bool may_lack_receive(const struct sb_responder *responder, const struct sb_message *message)
{
    if (message->claim.qp)
        return message->claim.live && !message->claim.acknowledged &&
               !sb_is_sure_of_receive(message);
    return sb_needs_receive(message) &&
           !(message->receive && sb_is_known(&responder->own, message->receive));
}

/* Raises the lower bound on the expected PSN, unless the packet may meet an RNR NAK. */
static void settle(struct sb_responder *responder, const struct sb_packet *packet, int64_t psn,
                   bool sure)
{
    struct sb_message *message = sb_find_message(responder, psn);
    if (!message)
        return;
    bool expected = sure && psn == responder->surely_taken_end;

    if (psn == sb_receive_psn(message) && may_lack_receive(responder, message)) {
        message->unmet_deliveries++;
        responder->owes_response |= expected && packet->ack_request;
    } else if (expected) {
        responder->surely_taken_end = message->kind == SB_READ ? message->end_psn : psn + 1;
        if (packet->ack_request || sb_fetches(message->kind))
            responder->owed_end = responder->surely_taken_end;
    }
}

/* An engine may take receives from an SRQ before it finds that it must fail. */
static void claim_in_vain(struct sb_qp *qp, const struct sb_packet *packet, int64_t psn)
{
    const struct sb_opcode *opcode = packet->opcode;
    bool takes_receive = opcode->kind == SB_SEND ? opcode->first : opcode->variant == SB_IMMEDIATE;

    if (qp->pool->srq && takes_receive && qp->responder.refusing &&
        psn >= qp->responder.refused_psn)
        sb_add_void_message(qp);
}

void sb_request_delivered(struct sb_qp *qp, const struct sb_packet *packet, bool sure)
{
    struct sb_responder *responder = &qp->responder;
    int64_t psn = sb_unwrap_psn(packet->psn, responder->maybe_taken_end);

    if (responder->halted || psn > responder->maybe_taken_end)
        claim_in_vain(qp, packet, psn);
    if (responder->halted)
        return;
    sb_cover_request_delivered(qp, packet, psn);
    if (psn > responder->surely_taken_end)
        note_gap(responder, psn, sure);
    if (psn > responder->maybe_taken_end)
        return;
    if (psn == responder->maybe_taken_end && !is_valid(qp, packet)) {
        refuse(responder, psn, sure);
        claim_in_vain(qp, packet, psn);
        return;
    }

    bool needs_response = false;
    if (psn == responder->maybe_taken_end)
        take_new(qp, packet, psn);
    else
        needs_response = take_duplicate(qp, packet, psn);
    if (psn >= responder->surely_taken_end)
        settle(responder, packet, psn, sure);
    else if (sure && needs_response)
        responder->owes_response = true;
}
