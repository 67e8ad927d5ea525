/* Request packets as they leave: each is the next one, or a go-back-N retry with a cause, and says
 * just what its work request says. */
#include "scoreboard/coverage_samples.h"
#include "scoreboard/qp.h"

static struct sb_request *find_request(const struct sb_requester *requester, int64_t psn)
{
    struct sb_request *request = requester->last_sent;

    if (!request)
        request = TAILQ_FIRST(&requester->requests);
    while (request && psn < request->first_psn)
        request = TAILQ_PREV(request, sb_requests, link);
    while (request && psn >= request->end_psn)
        request = TAILQ_NEXT(request, link);
    return request;
}

/* A send that fails never gets to its last packet. */
static bool is_of_faulty(const struct sb_requester *requester, const struct sb_opcode *opcode)
{
    const struct sb_request *faulty = requester->faulty;

    if (!faulty || opcode->last)
        return false;
    return faulty->started_at ? !opcode->first : !requester->unacked;
}

/* UC and UD send each request once. One that fails leaves PSNs unused, so they are dealt late. */
static struct sb_request *next_unreliable(struct sb_qp *qp, const struct sb_packet *packet)
{
    struct sb_requester *requester = &qp->requester;
    struct sb_request *request =
        is_of_faulty(requester, packet->opcode) ? requester->faulty : requester->unacked;

    if (request && !request->started_at)
        sb_assign_psns(qp, request, qp->requester.sent_end);
    return request && !sb_is_local(request) ? request : NULL;
}

static bool had_link_faults(const struct sb_qp *qp)
{
    const struct sb_qp *peer = sb_find_peer(qp);
    return qp->life.link_fault_at || (peer && peer->life.link_fault_at);
}

/* Bounds the attempts at the oldest unacknowledged packet. */
static bool check_attempts(struct sb_qp *qp, const struct sb_subject *about)
{
    const struct vb_sb_qp_attributes *limits = &qp->attributes;
    struct sb_stall *stall = &qp->requester.stall;

    /* An RNR NAK shows that the peer lives, so it may reload the retry counter. */
    uint64_t allowed = (limits->retry_count + 1U) * (stall->rnr_naks + 1) - 1;
    stall->resting = false;
    if (++stall->rewinds > allowed + stall->began_with_nak)
        return sb_fail(about, "this is retry %" PRIu64 " with no progress, but retry_count is %u",
                       stall->rewinds, limits->retry_count);

    /* A copy that a timeout sent may leave after an RNR NAK, and the NAK for it need not count. */
    uint64_t copies = sb_may_time_out(qp) ? limits->retry_count + 1U : 1;
    if (limits->rnr_retry == SB_RNR_RETRY_FOR_EVER || had_link_faults(qp) ||
        stall->rnr_rounds < (limits->rnr_retry + 1U) * copies)
        return true;
    return sb_fail(about, "it is resent after %" PRIu64 " RNR NAKs, but rnr_retry is %u",
                   stall->rnr_rounds, limits->rnr_retry);
}

static bool check_sequence(struct sb_qp *qp, const struct sb_subject *about, int64_t psn)
{
    struct sb_requester *requester = &qp->requester;

    if (psn == requester->next_psn)
        return true;
    if (qp->config.type != VB_SB_RC)
        return sb_expect(about, "PSN", sb_wire_psn(psn), sb_wire_psn(requester->next_psn));
    if (psn > requester->acked_end)
        return sb_fail(about, "PSN is %#x, expected %#x, or a retry from %#x", sb_wire_psn(psn),
                       sb_wire_psn(requester->next_psn), sb_wire_psn(requester->acked_end));
    if (psn > requester->next_psn)
        return true; /* A retry skips what has been acknowledged since it began. */

    requester->retries++;
    if (!sb_may_time_out(qp) && !requester->unused_naks--)
        return sb_fail(about, "it is resent with no NAK, and the QP has no timeout");
    return psn < requester->acked_end || check_attempts(qp, about);
}

static bool check_fence(struct sb_qp *qp, const struct sb_subject *about)
{
    struct sb_requester *requester = &qp->requester;
    int64_t missing = requester->acked_end;

    if (!requester->open_reads &&
        sb_has_landed(&requester->read_data, about->request->first_psn, &missing))
        return true;
    return sb_fail(
        about, "it is fenced, but the data of an earlier read or atomic (PSN %#x) has not landed",
        sb_wire_psn(missing));
}

/* That a request starts shows that all before the last barrier has succeeded. */
static bool pass_barrier(struct sb_qp *qp, const struct sb_subject *about)
{
    const struct sb_request *request = about->request;
    int64_t missing;

    if (!request->reached)
        return sb_fail(about,
                       "it is sent, but a local fence or a local request before it cannot be over");
    if (!request->barrier.posted_at)
        return true;
    if (!sb_has_landed(&qp->requester.read_data, request->barrier.psn, &missing))
        return sb_fail(
            about, "it follows a local fence or request, but the data of PSN %#x has not landed",
            sb_wire_psn(missing));
    sb_settle_requests(qp, request->barrier.posted_at);
    return true;
}

static bool check_start(struct sb_qp *qp, const struct sb_subject *about)
{
    const struct sb_request *request = about->request;

    if (request->posted_in_error)
        return sb_fail(about, "it was posted in ERR, and must not be sent");
    if (sb_request_defects(qp, request))
        return sb_fail(about, "it must end in a local error, and not be sent");
    if (qp->requester.paused)
        return sb_fail(about, "it starts in SQD");
    if (!pass_barrier(qp, about) || (request->fence && !check_fence(qp, about)))
        return false;
    if (sb_is_fetch(request) && ++qp->requester.open_reads > qp->attributes.max_reads_out)
        return sb_fail(about, "it makes %u reads outstanding, but max_reads_out is %u",
                       qp->requester.open_reads, qp->attributes.max_reads_out);
    return true;
}

static bool check_destination(struct sb_qp *qp, struct sb_request *request,
                              const struct sb_subject *about)
{
    /* If the packet lags behind its flush, software has the vector back. */
    if (!request->polled_at &&
        (!sb_may_have_read(&request->vector) || sb_is_mapped_askew(&request->vector)))
        return sb_fail(about, "it is sent, but key %#x does not give its address vector",
                       request->destination.vector.key);
    if (!sb_resolve_address(qp, &request->destination) && !request->has_address)
        return sb_fail(about, "it is sent, but handle %#x does not serve the QP",
                       sb_handle_of(&request->destination));
    return sb_expect(about, "the destination QP", about->packet->qpn, request->destination.qpn);
}

static void check_operands(const struct sb_subject *about)
{
    const struct sb_request *request = about->request;

    sb_expect(about, "the value to swap or add", about->packet->atomic.swap_or_add,
              request->swap_or_add);
    if (request->operation->variant == SB_COMPARE)
        sb_expect(about, "the value to compare", about->packet->atomic.compare, request->compare);
}

static bool check_headers(const struct sb_subject *about, int64_t psn, uint64_t offset)
{
    const struct sb_request *request = about->request;
    const struct sb_packet *packet = about->packet;
    enum sb_kind kind = request->operation->kind;
    bool first = sb_fetches(kind) || psn == request->first_psn;
    bool last = sb_fetches(kind) || psn + 1 == request->end_psn;
    enum sb_variant variant = last ? request->operation->variant : SB_PLAIN;
    bool takes_receive = variant == SB_IMMEDIATE || (last && kind == SB_SEND);
    uint64_t rest = request->length - offset;

    sb_expect_opcode(about, sb_find_opcode(kind, first, last, variant));
    sb_expect(about, "the solicited bit", packet->solicited, takes_receive && request->solicited);
    if (variant == SB_IMMEDIATE || variant == SB_INVALIDATE)
        sb_expect(about, variant == SB_IMMEDIATE ? "the immediate" : "the key to invalidate",
                  packet->immediate, request->immediate);
    if (kind == SB_ATOMIC)
        check_operands(about);
    if (packet->service != VB_SB_RC)
        sb_expect(about, "the AckReq bit", packet->ack_request, false);
    /* A resumed read asks for just the rest. With no bytes, address and key mean nothing. */
    if (first && kind != SB_SEND && sb_expect(about, "RETH length", packet->reth.length, rest) &&
        rest) {
        sb_expect(about, "RETH address", packet->reth.address, request->remote_address + offset);
        sb_expect(about, "RETH key", packet->reth.key, request->remote_key);
    }
    sb_expect(about, "payload length", packet->length,
              sb_fetches(kind) ? 0 : MIN(rest, sb_packet_bytes(about->qp)));
    return !about->qp->engine->board->failed;
}

static bool check_payload(const struct sb_subject *about, uint64_t offset)
{
    const struct sb_request *request = about->request;
    struct sb_source source = {.buffer = &request->buffer, .since = request->posted_at};

    if (request->inline_data)
        return sb_check_inline(about, request->inline_data, offset);
    if (request->polled_at)
        return true; /* It lagged behind the completion, and software has its buffer back. */
    if (request->fence)
        source.after = (struct sb_origin){&about->qp->requester.read_data, request->first_psn};
    return sb_check_source(about, &source, offset);
}

static bool check_packet(struct sb_qp *qp, struct sb_request *request,
                         const struct sb_packet *packet, int64_t psn)
{
    const struct sb_subject *about = SB_ABOUT(.qp = qp, .request = request, .packet = packet);
    struct sb_requester *requester = &qp->requester;

    if (!requester->started_at)
        return sb_fail(about, "a request is sent before RTS");
    if (!request)
        return sb_fail(about, "no outstanding request has this PSN; the next is %#x",
                       sb_wire_psn(requester->next_psn));

    uint64_t offset = (uint64_t)(psn - request->first_psn) * sb_packet_bytes(qp);
    bool starts = psn == request->first_psn && psn == requester->sent_end;
    if (qp->config.type == VB_SB_UD && request->reached && !sb_request_defects(qp, request) &&
        !check_destination(qp, request, about))
        return false;
    return sb_check_route(qp, about) && check_sequence(qp, about, psn) &&
           (!starts || check_start(qp, about)) && check_headers(about, psn, offset) &&
           check_payload(about, offset);
}

void sb_request_sent(struct sb_qp *qp, const struct sb_packet *packet)
{
    struct sb_requester *requester = &qp->requester;
    bool is_reliable = qp->config.type == VB_SB_RC;
    int64_t psn = sb_unwrap_psn(packet->psn, requester->sent_end);
    struct sb_request *request = NULL;

    if (requester->started_at)
        request = is_reliable ? find_request(requester, psn) : next_unreliable(qp, packet);
    if (!check_packet(qp, request, packet, psn) || !request)
        return;

    if (!request->started_at)
        request->started_at = sb_now(qp);
    if (psn < requester->next_psn)
        sb_cover_rewind(qp, request, psn);
    requester->last_sent = request;
    requester->next_psn = sb_is_read(request) ? request->end_psn : psn + 1;
    requester->sent_end = MAX(requester->sent_end, requester->next_psn);
    if (requester->faulty && request->posted_at > requester->faulty->posted_at)
        requester->faulty = NULL;
    if (request->condemned)
        requester->acked_end = requester->sent_end;
    else if (!is_reliable)
        sb_progress_to(qp, requester->sent_end);
    if (requester->sent_end - requester->acked_end > SB_PSN_WINDOW)
        sb_fail(SB_ABOUT(.qp = qp, .request = request, .packet = packet),
                "%" PRId64 " PSNs are unacknowledged, expected at most %d",
                requester->sent_end - requester->acked_end, SB_PSN_WINDOW);
    /* Packets leave in order, so none can follow for requests that ended before this one began. */
    if (!qp->life.failed)
        sb_forget_requests_polled_before(qp, request->posted_at);
}
