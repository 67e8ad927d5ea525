/* What delivered requests entitle a responder to, and what they oblige it to. */
#include "scoreboard/coverage_samples.h"
#include "scoreboard/qp.h"

static void open_remote(struct sb_qp *qp, const struct sb_packet *packet, struct sb_buffer *buffer,
                        struct sb_span *span, unsigned right)
{
    struct vb_sb_sge range = {packet->reth.address, packet->reth.length, packet->reth.key};
    sb_open_buffer(buffer, span, qp, &range, 1, right);
}

static int64_t add_read(struct sb_qp *qp, const struct sb_packet *packet, int64_t psn)
{
    struct sb_read *read = sb_allocate(sizeof *read);

    read->delivered_at = sb_now(qp);
    read->first_psn = psn;
    read->next_psn = psn;
    read->end_psn = psn + sb_count_packets(packet->reth.length, qp->attributes.path.mtu);
    open_remote(qp, packet, &read->remote, &read->remote_span, VB_SB_REMOTE_READ);
    TAILQ_INSERT_TAIL(&qp->responder.reads, read, link);

    const struct sb_qp *peer = qp->responder.peer_started_at ? NULL : sb_find_peer(qp);
    if (peer)
        qp->responder.peer_started_at = peer->requester.started_at;
    return read->end_psn;
}

static bool has_valid_length(const struct sb_qp *qp, const struct sb_packet *packet)
{
    const struct sb_opcode *opcode = packet->opcode;
    const struct sb_message *open = qp->responder.open;
    uint32_t mtu = qp->attributes.path.mtu;

    if (opcode->kind == SB_READ)
        return !packet->length && packet->reth.length <= SB_MAX_MESSAGE_BYTES;
    if (opcode->last ? packet->length > mtu || (open && !packet->length) : packet->length != mtu)
        return false;
    if (opcode->kind == SB_SEND)
        return true;

    uint64_t rest = open ? open->remote.length - open->length : packet->reth.length;
    return opcode->last ? packet->length == rest : packet->length <= rest;
}

static bool is_valid(const struct sb_qp *qp, const struct sb_packet *packet)
{
    const struct sb_opcode *opcode = packet->opcode;
    const struct sb_message *open = qp->responder.open;

    if (opcode->kind == SB_UNSUPPORTED || (opcode->kind == SB_READ && !qp->attributes.max_reads_in))
        return false;
    if (open ? opcode->first || opcode->kind != open->kind : !opcode->first)
        return false;
    return has_valid_length(qp, packet);
}

static struct sb_message *start_message(struct sb_qp *qp, const struct sb_packet *packet,
                                        int64_t psn)
{
    struct sb_responder *responder = &qp->responder;
    struct sb_message *message = sb_allocate(sizeof *message);

    message->kind = packet->opcode->kind;
    message->delivered_at = sb_now(qp);
    message->first_psn = psn;
    if (message->kind == SB_WRITE) {
        open_remote(qp, packet, &message->remote, &message->remote_span, VB_SB_REMOTE_WRITE);
        message->target = (struct sb_target){
            .buffer = &message->remote,
            .may_start = responder->write_grant.held_at == SB_STILL || !packet->reth.length,
        };
    }
    /* The engine may have freed a slot that is still busy on the wire, so this is no certainty. */
    if (message->kind == SB_READ)
        message->may_be_invalid = responder->unanswered_reads++ >= qp->attributes.max_reads_in;

    TAILQ_INSERT_TAIL(&responder->messages, message, link);
    if (!responder->unanswered)
        responder->unanswered = message;
    return message;
}

static void take_payload(struct sb_qp *qp, struct sb_message *message,
                         const struct sb_packet *packet, int64_t psn)
{
    struct sb_responder *responder = &qp->responder;
    uint64_t offset = message->length;

    message->length += packet->length;
    message->solicited = packet->solicited;
    message->has_immediate = packet->opcode->immediate;
    message->immediate = packet->immediate;
    if (message->kind == SB_WRITE) {
        message->target.may_end = !message->has_immediate;
        /* The length is used up, so no valid last packet can follow. */
        message->may_be_invalid = !message->complete && message->length == message->remote.length;
    }
    if (sb_needs_receive(message) && !message->receive && !responder->starved) {
        responder->starved = message;
        sb_match_receives(qp);
    }
    sb_update_due(qp, message);
    sb_add_payload(&responder->request_data, packet, psn, &message->target, offset);
}

static void take_new(struct sb_qp *qp, const struct sb_packet *packet, int64_t psn)
{
    struct sb_responder *responder = &qp->responder;
    struct sb_message *message = responder->open ? responder->open : start_message(qp, packet, psn);

    message->complete = packet->opcode->last;
    message->end_psn = message->kind == SB_READ ? add_read(qp, packet, psn) : psn + 1;
    if (message->kind != SB_READ)
        take_payload(qp, message, packet, psn);

    responder->open = message->complete ? NULL : message;
    responder->recent = message;
    responder->complete_messages += message->complete;
    responder->maybe_taken_end = message->end_psn;
    responder->gap_reported = false;
    responder->owes_sequence_nak = false;
}

static void take_duplicate(struct sb_qp *qp, const struct sb_packet *packet, int64_t psn)
{
    if (packet->opcode->kind == SB_READ) {
        qp->responder.duplicate_read_at = sb_now(qp);
        add_read(qp, packet, psn);
    } else {
        sb_add_duplicate(&qp->responder.request_data, packet, psn);
    }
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

/* Raises the lower bound on the expected PSN, unless the packet may meet an RNR NAK. */
static void settle(struct sb_responder *responder, const struct sb_packet *packet, int64_t psn,
                   bool sure)
{
    struct sb_message *message = sb_find_message(responder, psn);
    if (!message)
        return;
    bool expected = sure && psn == responder->surely_taken_end;

    if (sb_needs_receive(message) && !message->receive && psn == sb_receive_psn(message)) {
        message->unmet_deliveries++;
        responder->owes_response |= expected && packet->ack_request;
    } else if (expected) {
        responder->surely_taken_end = message->kind == SB_READ ? message->end_psn : psn + 1;
        if (packet->ack_request || message->kind == SB_READ)
            responder->owed_end = responder->surely_taken_end;
    }
}

void sb_request_delivered(struct sb_qp *qp, const struct sb_packet *packet, bool sure)
{
    struct sb_responder *responder = &qp->responder;
    int64_t psn = sb_unwrap_psn(packet->psn, responder->maybe_taken_end);

    if (responder->halted)
        return;
    sb_cover_request_delivered(qp, packet, psn);
    if (psn > responder->surely_taken_end)
        note_gap(responder, psn, sure);
    if (psn > responder->maybe_taken_end)
        return;
    if (psn == responder->maybe_taken_end && !is_valid(qp, packet)) {
        refuse(responder, psn, sure);
        return;
    }

    if (psn == responder->maybe_taken_end)
        take_new(qp, packet, psn);
    else
        take_duplicate(qp, packet, psn);
    if (psn >= responder->surely_taken_end)
        settle(responder, packet, psn, sure);
    else if (sure && packet->ack_request && packet->opcode->kind != SB_READ)
        responder->owes_response = true;
}
