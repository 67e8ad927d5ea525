/* Responses as they leave: an ACK only for what was delivered and has landed, a NAK only with its
 * cause, and read data as memory held it. */
#include "scoreboard/coverage_samples.h"
#include "scoreboard/qp.h"

/* A duplicate read request may restart the stream of read responses, and drop those that were
 * waiting. Nothing else lets a response pass an earlier read's. */
static bool check_no_read_passed(const struct sb_subject *about, int64_t end_psn)
{
    const struct sb_responder *responder = &about->qp->responder;

    for (const struct sb_message *message = responder->unanswered;
         message && message->first_psn < end_psn; message = TAILQ_NEXT(message, link)) {
        int64_t unserved = MAX(message->first_psn, responder->answered_end);
        if (sb_fetches(message->kind) && unserved < end_psn &&
            responder->duplicate_read_at < message->delivered_at)
            return sb_fail(about, "it passes the %s response with PSN %#x, which was not sent",
                           message->kind == SB_READ ? "read" : "atomic", sb_wire_psn(unserved));
    }
    return true;
}

/* On an SRQ, each message needs a receive of its own, and its bytes in one. */
static bool check_claims(struct sb_qp *qp, const struct sb_subject *about, int64_t end_psn)
{
    struct sb_pool *pool = qp->pool;

    for (struct sb_message *message = qp->responder.unanswered;
         message && message->first_psn < end_psn; message = TAILQ_NEXT(message, link)) {
        if (!message->claim.live || sb_receive_psn(message) >= end_psn)
            continue;
        pool->acknowledged += !message->claim.acknowledged;
        message->claim.acknowledged = true;
        if (pool->acknowledged > pool->open)
            return sb_fail(about, "it acknowledges PSN %#x, for which the SRQ has no receive",
                           sb_wire_psn(sb_receive_psn(message)));
        if (!sb_claim_has_landed(message,
                                 (uint64_t)(end_psn - message->first_psn) * qp->attributes.mtu))
            return sb_fail(about,
                           "it acknowledges the message with PSN %#x, whose payload is in no "
                           "receive of the SRQ",
                           sb_wire_psn(message->first_psn));
    }
    return true;
}

static const char *explain_missing(const struct sb_message *message)
{
    if (!message)
        return "whose payload is not in memory";
    if (message->kind == SB_ATOMIC)
        return "an atomic that its key or the QP does not allow";
    if (sb_needs_receive(message) && !message->receive && !message->claim.may_have_receive)
        return "for which no receive is posted";
    return sb_change_may_succeed(message->invalidation) ? "whose payload is not in memory"
                                                        : "whose key cannot be invalidated";
}

static bool check_taken(struct sb_qp *qp, const struct sb_subject *about, int64_t end_psn)
{
    struct sb_responder *responder = &qp->responder;
    int64_t missing;

    if (end_psn > responder->maybe_taken_end)
        return sb_fail(about, "it acknowledges PSN %#x, for which no valid request was delivered",
                       sb_wire_psn(responder->maybe_taken_end));
    if (sb_has_landed(&responder->request_data, end_psn, &missing))
        return !qp->pool->srq || check_claims(qp, about, end_psn);

    const struct sb_message *message = sb_find_message(responder, missing);
    return sb_fail(
        SB_ABOUT(.qp = qp, .packet = about->packet, .receive = message ? message->receive : NULL),
        "it acknowledges PSN %#x, %s", sb_wire_psn(missing), explain_missing(message));
}

static bool pass_messages(struct sb_qp *qp, const struct sb_subject *about, int64_t end_psn)
{
    struct sb_responder *responder = &qp->responder;
    struct sb_message *message = responder->unanswered;

    while (message && message->complete && message->end_psn <= end_psn) {
        if (message->polled_errors && !sb_may_have_failed(qp, SB_CAUSES_CATASTROPHIC))
            return sb_fail(SB_ABOUT(.qp = qp, .packet = about->packet, .receive = message->receive),
                           "it acknowledges a message whose receive has failed");
        responder->unanswered = TAILQ_NEXT(message, link);
        responder->answered_messages++;
        responder->unanswered_reads -= sb_fetches(message->kind);
        sb_cover_key_use(qp, &message->remote, SB_WHOLE);
        message->answered = true;
        sb_free_message_if_done(responder, message);
        message = responder->unanswered;
    }
    return true;
}

/* Every response acknowledges all PSNs before `end_psn`; any but an ACK serves the last itself. */
static bool answer(struct sb_qp *qp, const struct sb_subject *about, int64_t end_psn)
{
    struct sb_responder *responder = &qp->responder;
    bool serves = about->packet->opcode->kind != SB_ACKNOWLEDGE;

    if (end_psn <= responder->answered_end)
        return true;
    if (!check_taken(qp, about, end_psn) || !check_no_read_passed(about, end_psn - serves) ||
        !pass_messages(qp, about, end_psn))
        return false;
    responder->answered_end = end_psn;
    responder->surely_taken_end = MAX(responder->surely_taken_end, end_psn);
    return true;
}

/* The MSN counts the messages taken so far, which may be more than this response covers. */
static bool check_msn(const struct sb_subject *about, uint64_t lowest)
{
    uint64_t highest = about->qp->responder.complete_messages;
    uint32_t msn = about->packet->aeth.msn;

    return sb_wire_psn((int64_t)(highest - msn)) <= highest - lowest ||
           sb_fail(about, "MSN is %#x, expected %#x to %#x", msn, sb_wire_psn((int64_t)lowest),
                   sb_wire_psn((int64_t)highest));
}

/* ---- NAKs ---- */

static bool check_rnr_nak(struct sb_qp *qp, const struct sb_subject *about, int64_t psn)
{
    struct sb_message *message = sb_find_message(&qp->responder, psn);

    if (!message || !sb_needs_receive(message) || psn != sb_receive_psn(message))
        return sb_fail(about, "RNR NAK, but no unanswered packet with this PSN takes a receive");
    if (!message->unmet_deliveries--)
        return sb_fail(SB_ABOUT(.qp = qp, .packet = about->packet, .receive = message->receive),
                       "RNR NAK, but no copy of the packet has come while it lacked a receive");
    return qp->responder.rnr_timers >> about->packet->aeth.code & 1 ||
           sb_expect(about, "the RNR timer", about->packet->aeth.code,
                     qp->attributes.min_rnr_timer);
}

static bool check_sequence_nak(struct sb_responder *responder, const struct sb_subject *about,
                               int64_t psn)
{
    if (psn < responder->gap_first || psn >= responder->gap_end)
        return sb_fail(about, "sequence NAK, but no later packet came while this PSN was expected");
    if (psn == responder->maybe_taken_end && responder->gap_reported)
        return sb_fail(about, "a second sequence NAK for the same gap");
    responder->gap_reported = psn == responder->maybe_taken_end;
    responder->owes_sequence_nak &= !responder->gap_reported;
    return true;
}

static unsigned causes_at(struct sb_qp *qp, int64_t psn)
{
    struct sb_responder *responder = &qp->responder;
    const struct sb_message *message = sb_find_message(responder, psn);
    unsigned causes = message ? sb_message_causes(qp, message) : 0;
    const struct sb_atomic *atomic = sb_find_atomic(qp, psn);
    const struct sb_read *read;

    if (atomic && !atomic->answered)
        causes |= sb_atomic_causes(qp, atomic);
    if (responder->refusing && psn == responder->refused_psn)
        causes |= SB_CAUSE_INVALID_REQUEST;
    TAILQ_FOREACH (read, &responder->reads, link)
        if (psn >= read->first_psn && psn < read->end_psn)
            causes |= sb_read_causes(qp, read);
    return causes;
}

static bool check_fatal_nak(struct sb_qp *qp, const struct sb_subject *about, int64_t psn)
{
    static const struct {
        const char *name;
        unsigned causes;
    } naks[] = {
        [SB_NAK_INVALID_REQUEST] = {"invalid request",
                                    SB_CAUSE_INVALID_REQUEST | SB_CAUSE_RECEIVE_LENGTH},
        [SB_NAK_ACCESS] = {"remote access", SB_CAUSE_REMOTE_ACCESS | SB_CAUSE_INVALIDATION},
        [SB_NAK_OPERATION] = {"remote operation",
                              SB_CAUSE_REMOTE_BUS_ERROR | SB_CAUSE_RECEIVE_FAULT},
    };
    unsigned code = about->packet->aeth.code;

    if (code > SB_NAK_OPERATION)
        return sb_fail(about, "NAK code is %u, expected at most %d", code, SB_NAK_OPERATION);
    if (!(causes_at(qp, psn) & naks[code].causes) &&
        !(code == SB_NAK_OPERATION && sb_may_have_failed(qp, SB_CAUSES_CATASTROPHIC)))
        return sb_fail(about, "NAK \"%s\", for which no cause was seen at this PSN",
                       naks[code].name);
    if (code == SB_NAK_ACCESS)
        sb_cover_remote_refusal(qp, psn);
    qp->responder.sent_fatal_nak = true;
    sb_note_failure(qp);
    return true;
}

static bool check_syndrome(struct sb_qp *qp, const struct sb_subject *about, int64_t psn)
{
    const struct sb_packet *packet = about->packet;

    if (packet->aeth.kind == SB_AETH_RNR)
        return check_rnr_nak(qp, about, psn);
    if (packet->aeth.kind != SB_AETH_NAK)
        return sb_expect(about, "the AETH's kind", packet->aeth.kind, SB_AETH_ACK);
    if (packet->aeth.code == SB_NAK_SEQUENCE)
        return check_sequence_nak(&qp->responder, about, psn);
    return check_fatal_nak(qp, about, psn);
}

static void check_acknowledge(struct sb_qp *qp, const struct sb_subject *about, int64_t psn)
{
    int64_t end_psn = about->packet->aeth.kind == SB_AETH_ACK ? psn + 1 : psn;
    bool is_news = end_psn > qp->responder.answered_end;

    if (sb_expect(about, "payload length", about->packet->length, 0) &&
        check_syndrome(qp, about, psn) && answer(qp, about, end_psn))
        check_msn(about, is_news ? qp->responder.answered_messages : 0);
    sb_cover_acknowledgement(qp, about->packet);
}

/* ---- Responses to reads and atomics ---- */

/* Reads are served in the order of delivery, so starting one abandons those that it has passed. */
static struct sb_read *start_read(struct sb_responder *responder, int64_t psn)
{
    if (responder->serving)
        sb_free_read(responder, responder->serving);

    struct sb_read *read = TAILQ_FIRST(&responder->reads);
    while (read && read->first_psn != psn)
        read = TAILQ_NEXT(read, link);
    for (struct sb_read *older = TAILQ_FIRST(&responder->reads), *next; read && older != read;
         older = next) {
        next = TAILQ_NEXT(older, link);
        if (older->first_psn < psn)
            sb_free_read(responder, older);
    }
    responder->serving = read;
    return read;
}

/* Once the reader has its completion, the two ends may reuse the buffer under a stale duplicate. */
static bool reader_has_finished(const struct sb_qp *qp, int64_t psn)
{
    if (!qp->responder.peer_started_at)
        return false;
    const struct sb_qp *peer = sb_find_peer(qp);
    if (!peer || peer->requester.started_at != qp->responder.peer_started_at || peer->life.failed)
        return true;
    return !peer->requester.unpolled || psn < peer->requester.unpolled->first_psn;
}

static bool check_read_data(const struct sb_subject *about, const struct sb_read *read, int64_t psn)
{
    const struct sb_qp *qp = about->qp;
    uint32_t mtu = qp->attributes.mtu;
    uint64_t offset = (uint64_t)(psn - read->first_psn) * mtu;
    struct sb_source source =
        sb_remote_source(qp, &read->remote, read->delivered_at, read->first_psn);

    source.released = reader_has_finished(qp, psn);
    if (read->remote.length && qp->responder.read_grant.held_at < read->delivered_at)
        return sb_fail(about, "the QP does not allow remote reads");
    return sb_expect_opcode(about, sb_find_opcode(SB_READ_RESPONSE, psn == read->first_psn,
                                                  psn + 1 == read->end_psn, SB_PLAIN)) &&
           sb_expect(about, "the AETH's kind", about->packet->aeth.kind, SB_AETH_ACK) &&
           sb_expect(about, "payload length", about->packet->length,
                     MIN(mtu, read->remote.length - offset)) &&
           sb_check_source(about, &source, offset);
}

static void check_read_response(struct sb_qp *qp, const struct sb_subject *about, int64_t psn)
{
    struct sb_responder *responder = &qp->responder;
    const struct sb_opcode *opcode = about->packet->opcode;
    struct sb_read *read = opcode->first ? start_read(responder, psn) : responder->serving;

    if (!read) {
        sb_fail(about, "no delivered read request is waiting for this response");
        return;
    }
    if (!sb_expect(about, "PSN", about->packet->psn, sb_wire_psn(read->next_psn)))
        return;

    /* The read itself need not be counted in its own MSN. */
    bool is_news = psn >= responder->answered_end;
    uint64_t messages_before = responder->answered_messages;
    if (!answer(qp, about, psn + 1) || !check_read_data(about, read, psn))
        return;
    if (opcode->first || opcode->last)
        check_msn(about, is_news ? messages_before : 0);
    if (++read->next_psn == read->end_psn) {
        sb_cover_key_use(qp, &read->remote, SB_WHOLE);
        sb_free_read(responder, read);
    }
}

static void check_atomic_response(struct sb_qp *qp, const struct sb_subject *about, int64_t psn)
{
    struct sb_atomic *atomic = sb_find_atomic(qp, psn);
    uint64_t lowest_msn = psn >= qp->responder.answered_end ? qp->responder.answered_messages : 0;

    if (!atomic)
        sb_fail(about, "no delivered atomic is waiting for this response");
    else if (sb_expect(about, "the AETH's kind", about->packet->aeth.kind, SB_AETH_ACK) &&
             sb_expect(about, "payload length", about->packet->length, 0) &&
             answer(qp, about, psn + 1) && sb_check_atomic_answer(about, atomic))
        check_msn(about, lowest_msn);
}

void sb_response_sent(struct sb_qp *qp, const struct sb_packet *packet)
{
    const struct sb_subject *about = SB_ABOUT(.qp = qp, .packet = packet);
    /* Responses lie at or before the expected PSN, by up to a whole window. */
    int64_t psn = sb_unwrap_psn(packet->psn, qp->responder.maybe_taken_end);

    qp->responder.owes_response = false;
    if (packet->opcode->kind == SB_ACKNOWLEDGE)
        check_acknowledge(qp, about, psn);
    else if (packet->opcode->kind == SB_ATOMIC_RESPONSE)
        check_atomic_response(qp, about, psn);
    else
        check_read_response(qp, about, psn);
}
