/* Samples of packets. Each classifier gives a position on the axis of its name in coverage_model.c.
 */
#include "scoreboard/coverage_model.h"
#include "scoreboard/coverage_samples.h"

static unsigned syndrome_of(const struct sb_packet *packet)
{
    enum { RNR_NAK = SB_NAK_OPERATION + 1, ACK, RESERVED };

    if (packet->aeth.kind == SB_AETH_NAK && packet->aeth.code <= SB_NAK_OPERATION)
        return packet->aeth.code;
    if (packet->aeth.kind == SB_AETH_RNR)
        return RNR_NAK;
    return packet->aeth.kind == SB_AETH_ACK ? ACK : RESERVED;
}

void sb_cover_rewind(struct sb_qp *qp, const struct sb_request *request, int64_t psn)
{
    const struct sb_subject *about = SB_ABOUT(.qp = qp, .request = request);
    struct sb_requester *requester = &qp->requester;
    bool from_middle = psn > request->first_psn;

    /* A rewind to what has been acknowledged meanwhile is no attempt at the oldest packet. */
    if (psn == requester->acked_end)
        SB_SAMPLE(about, SB_RETRY_CAUSE, requester->last_nak, MIN(requester->stall.rewinds, 3) - 1,
                  from_middle);
    if (request->code <= VB_SB_READ)
        SB_SAMPLE(about, SB_RETRY_OPERATION, qp->config.format, request->code, from_middle);
    requester->last_nak = SB_NO_NAK;
}

void sb_cover_request_delivered(const struct sb_qp *qp, const struct sb_packet *packet, int64_t psn)
{
    const struct sb_opcode *opcode = packet->opcode;
    int64_t next = qp->responder.maybe_taken_end;

    if (opcode->kind >= SB_SEND && opcode->kind <= SB_READ)
        SB_SAMPLE(SB_ABOUT(.qp = qp, .packet = packet), SB_REQUEST_ARRIVAL, opcode->kind - SB_SEND,
                  opcode->first + 2 * opcode->last, (psn >= next) + (psn > next));
}

void sb_cover_acknowledgement(const struct sb_qp *qp, const struct sb_packet *packet)
{
    SB_SAMPLE(SB_ABOUT(.qp = qp, .packet = packet), SB_ACKNOWLEDGEMENT, qp->config.format,
              syndrome_of(packet));
}

void sb_cover_atomic(const struct sb_atomic *atomic, uint64_t original)
{
    enum { SWAPS, COMPARE_FAILS, ADDS, ADDS_AND_WRAPS };
    unsigned swap = original == atomic->compare ? SWAPS : COMPARE_FAILS;
    unsigned add = original + atomic->swap_or_add < original ? ADDS_AND_WRAPS : ADDS;

    SB_SAMPLE(SB_ABOUT(.qp = atomic->qp), SB_ATOMIC_ANSWER, atomic->compares ? swap : add,
              atomic->answered);
    if (!atomic->answered)
        sb_cover_key_use(atomic->qp, &atomic->remote, SB_WHOLE);
}

void sb_cover_drop(const struct sb_qp *qp, enum sb_drop reason)
{
    if (reason != SB_NO_DROP)
        SB_SAMPLE(SB_ABOUT(.qp = qp), SB_DROP, qp->config.type, reason - SB_DROP_SERVICE);
}

void sb_cover_partition(const struct sb_qp *qp, bool own_is_full, bool packets_is_full)
{
    SB_SAMPLE(SB_ABOUT(.qp = qp), SB_PARTITION, qp->config.type, own_is_full, packets_is_full);
}

void sb_cover_special_qp(const struct sb_qp *qp, bool other_pkey, bool other_qkey)
{
    SB_SAMPLE(SB_ABOUT(.qp = qp), SB_SPECIAL_QP, qp->config.qpn, other_pkey, other_qkey);
}
