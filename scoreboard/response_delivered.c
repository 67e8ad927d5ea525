/* What delivered responses entitle a requester to: completions, errors, retries and writes. */
#include "scoreboard/qp.h"

#include <endian.h>

static void note_error(struct sb_requester *requester, enum vb_sb_status status)
{
    requester->unacked->remote_errors |= SB_STATUS_BIT(status);
}

static void ask_for_retry(struct sb_qp *qp, enum sb_last_nak nak)
{
    qp->requester.last_nak = nak;
    qp->requester.retries++;
    qp->requester.unused_naks++;
    qp->requester.nak_at = sb_now(qp);
}

/* Any response acknowledges all before it, but only its own data completes a read or an atomic.
 * Returns false if one is in the way, which is an implied NAK. */
static bool acknowledge_before(struct sb_qp *qp, int64_t end_psn)
{
    struct sb_requester *requester = &qp->requester;

    while (requester->acked_end < end_psn) {
        if (sb_is_fetch(requester->unacked)) {
            ask_for_retry(qp, SB_IMPLIED_NAK);
            return false;
        }
        sb_progress_to(qp, MIN(end_psn, requester->unacked->end_psn));
    }
    return true;
}

static bool names_oldest(const struct sb_requester *requester, int64_t psn)
{
    const struct sb_request *oldest = requester->unacked;
    return oldest && psn >= oldest->first_psn && psn < oldest->end_psn;
}

static void take_rnr_nak(struct sb_requester *requester, int64_t psn)
{
    requester->unused_naks++;
    if (!names_oldest(requester, psn))
        return;
    requester->last_nak = SB_RNR_NAK;
    requester->unacked->rnr_naks++;
    requester->stall.rnr_naks++;
    requester->stall.rnr_rounds += !requester->stall.resting;
    requester->stall.resting = true;
}

/* An engine that is about to retry may drop read responses, and so still wait for a request that
 * delivered responses cover. */
static struct sb_request *find_refused(const struct sb_requester *requester, int64_t psn)
{
    if (names_oldest(requester, psn))
        return requester->unacked;
    for (struct sb_request *request = requester->unpolled; request && request != requester->unacked;
         request = TAILQ_NEXT(request, link))
        if (psn >= request->first_psn && psn < request->end_psn)
            return requester->retries > request->retries_at_start ? request : NULL;
    return NULL;
}

static void take_fatal_nak(struct sb_requester *requester, int64_t psn, unsigned code)
{
    static const enum vb_sb_status statuses[] = {
        [SB_NAK_INVALID_REQUEST] = VB_SB_REMOTE_INVALID_REQUEST,
        [SB_NAK_ACCESS] = VB_SB_REMOTE_ACCESS,
        [SB_NAK_OPERATION] = VB_SB_REMOTE_OPERATION,
    };
    struct sb_request *request = find_refused(requester, psn);

    if (!request)
        return;
    request->remote_errors |=
        SB_STATUS_BIT(code <= SB_NAK_OPERATION ? statuses[code] : VB_SB_BAD_RESPONSE);

    bool after_read_data = sb_is_read(request) && psn > request->first_psn;
    if (psn == requester->acked_end && code <= SB_NAK_OPERATION && !after_read_data &&
        !request->refused) {
        request->refused = true;
        request->retries_at_refusal = requester->retries;
    }
}

static void take_acknowledge(struct sb_qp *qp, const struct sb_packet *packet, int64_t psn)
{
    struct sb_requester *requester = &qp->requester;
    int64_t before = requester->acked_end;

    acknowledge_before(qp, packet->aeth.kind == SB_AETH_ACK ? psn + 1 : psn);
    if (packet->aeth.kind == SB_AETH_RNR)
        take_rnr_nak(requester, psn);
    else if (packet->aeth.kind == SB_AETH_NAK && packet->aeth.code == SB_NAK_SEQUENCE)
        ask_for_retry(qp, SB_SEQUENCE_NAK);
    else if (packet->aeth.kind == SB_AETH_NAK)
        take_fatal_nak(requester, psn, packet->aeth.code);
    else if (packet->aeth.kind != SB_AETH_ACK && names_oldest(requester, psn))
        note_error(requester, VB_SB_BAD_RESPONSE);

    if (requester->acked_end > before && requester->nak_at == sb_now(qp))
        requester->stall.began_with_nak = true;
}

/* A resumed read starts with a first or only response, so those may come anywhere. */
static bool fits_read(const struct sb_request *request, const struct sb_packet *packet, int64_t psn,
                      uint32_t mtu)
{
    uint64_t rest = request->length - (uint64_t)(psn - request->first_psn) * mtu;
    bool kinds_agree = packet->opcode->kind == SB_ATOMIC_RESPONSE
                           ? request->operation->kind == SB_ATOMIC
                           : sb_is_read(request);

    return kinds_agree && packet->length == MIN(rest, mtu) &&
           packet->opcode->last == (psn + 1 == request->end_psn) &&
           (packet->opcode->first || psn > request->first_psn) && packet->aeth.kind == SB_AETH_ACK;
}

static void take_read_response(struct sb_qp *qp, const struct sb_packet *packet, int64_t psn)
{
    struct sb_requester *requester = &qp->requester;
    uint32_t mtu = qp->attributes.mtu;
    int64_t before = requester->acked_end;

    if (psn < requester->acked_end) {
        sb_add_duplicate(&requester->read_data, packet, psn);
        return;
    }
    if (!acknowledge_before(qp, psn)) {
        requester->stall.began_with_nak |= requester->acked_end > before;
        return;
    }

    struct sb_request *request = requester->unacked;
    if (!fits_read(request, packet, psn, mtu)) {
        note_error(requester, VB_SB_BAD_RESPONSE);
        return;
    }
    sb_add_payload(&requester->read_data, packet, psn, &request->target,
                   (uint64_t)(psn - request->first_psn) * mtu);
    sb_progress_to(qp, psn + 1);
}

/* The original value lands as if it had been read, least significant byte first. */
static void take_atomic_response(struct sb_qp *qp, const struct sb_packet *packet, int64_t psn)
{
    uint64_t original = htole64(packet->atomic.original);
    struct sb_packet as_read = *packet;

    as_read.payload = (const uint8_t *)&original;
    as_read.length = packet->length ? 0 : sizeof original;
    take_read_response(qp, &as_read, psn);
}

void sb_response_delivered(struct sb_qp *qp, const struct sb_packet *packet)
{
    int64_t psn = sb_unwrap_psn(packet->psn, qp->requester.acked_end);

    if (!qp->requester.started_at)
        return;
    if (psn >= qp->requester.sent_end) {
        /* A ghost, unless it is the NAK for a stale copy that follows all that was sent. */
        bool is_sequence_nak = packet->opcode->kind == SB_ACKNOWLEDGE &&
                               packet->aeth.kind == SB_AETH_NAK &&
                               packet->aeth.code == SB_NAK_SEQUENCE;
        if (psn > qp->requester.sent_end || !is_sequence_nak)
            return;
    }
    if (packet->opcode->kind == SB_ACKNOWLEDGE)
        take_acknowledge(qp, packet, psn);
    else if (packet->opcode->kind == SB_ATOMIC_RESPONSE)
        take_atomic_response(qp, packet, psn);
    else
        take_read_response(qp, packet, psn);
}
