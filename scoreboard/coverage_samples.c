/* Turns observations into samples. Each classifier gives a position on the axis of its name in
 * coverage_model.c. */
#include "scoreboard/coverage_samples.h"

#include "scoreboard/coverage_model.h"

#include <strings.h>

enum { KIB = 1024, MIB = 1024 * KIB, LEAST_MTU = 256, RING_COUNTER_RANGE = 1 << 16 };

/* ---- Classifiers ---- */

static unsigned operation_of(const struct sb_request *request)
{
    if (sb_is_read(request))
        return VB_SB_READ;
    if (request->operation->kind == SB_SEND)
        return request->operation->immediate ? VB_SB_SEND_IMMEDIATE : VB_SB_SEND;
    return request->operation->immediate ? VB_SB_WRITE_IMMEDIATE : VB_SB_WRITE;
}

static unsigned length_of(const struct sb_qp *qp, uint64_t length)
{
    enum {
        EMPTY,
        UNDER_BEAT,
        UNDER_MTU,
        ONE_MTU,
        PLUS_1,
        WHOLE,
        SHORT_LAST,
        OVER_64_KIB,
        OVER_MIB
    };
    uint64_t mtu = qp->attributes.path.mtu;

    if (length < SB_BEAT_BYTES)
        return length ? UNDER_BEAT : EMPTY;
    if (length <= mtu)
        return length < mtu ? UNDER_MTU : ONE_MTU;
    if (length == mtu + 1)
        return PLUS_1;
    if (length <= 64 * KIB)
        return length % mtu ? SHORT_LAST : WHOLE;
    return length <= MIB ? OVER_64_KIB : OVER_MIB;
}

static unsigned sges_of(const struct sb_buffer *buffer, bool is_inline)
{
    enum { UP_TO_12 = 3, JUST_13, MORE, INLINE };

    if (is_inline)
        return INLINE;
    if (buffer->count < 13)
        return MIN(buffer->count, UP_TO_12);
    return buffer->count == 13 ? JUST_13 : MORE;
}

/* The axis has the values of enum vb_sb_status, without their gaps. */
static unsigned status_of(enum vb_sb_status status)
{
    static const enum vb_sb_status statuses[] = {VB_SB_SUCCESS,
                                                 VB_SB_LOCAL_LENGTH,
                                                 VB_SB_LOCAL_QP_OPERATION,
                                                 VB_SB_LOCAL_PROTECTION,
                                                 VB_SB_FLUSHED,
                                                 VB_SB_BAD_RESPONSE,
                                                 VB_SB_REMOTE_INVALID_REQUEST,
                                                 VB_SB_REMOTE_ACCESS,
                                                 VB_SB_REMOTE_OPERATION,
                                                 VB_SB_RETRY_EXCEEDED,
                                                 VB_SB_RNR_RETRY_EXCEEDED,
                                                 VB_SB_FATAL};
    unsigned position = 0;

    while (position < sizeof statuses / sizeof *statuses && statuses[position] != status)
        position++;
    return position;
}

/* For both `start` and `end`. */
static unsigned boundary_of(uint64_t address)
{
    return (address % SB_PAGE_BYTES != 0) + (address % SB_BEAT_BYTES != 0);
}

/* For both `from` and `to`. */
static unsigned state_of(enum vb_sb_qp_state state)
{
    enum { ERR = VB_SB_RTS + 1, OTHER };

    if (state <= VB_SB_RTS)
        return state;
    return state == VB_SB_ERR ? ERR : OTHER;
}

static unsigned syndrome_of(const struct sb_packet *packet)
{
    enum { RNR_NAK = SB_NAK_OPERATION + 1, ACK, RESERVED };

    if (packet->aeth.kind == SB_AETH_NAK && packet->aeth.code <= SB_NAK_OPERATION)
        return packet->aeth.code;
    if (packet->aeth.kind == SB_AETH_RNR)
        return RNR_NAK;
    return packet->aeth.kind == SB_AETH_ACK ? ACK : RESERVED;
}

/* ---- Buffers and rings ---- */

static void cover_bytes(const struct sb_subject *about, enum sb_use use, uint64_t address,
                        uint64_t length)
{
    if (!length)
        return;
    SB_SAMPLE(about, SB_ALIGNMENT, use, boundary_of(address), boundary_of(address + length),
              sb_rest_of_page(address, length) < length);
    SB_SAMPLE(about, SB_BYTE_LANE, use, address % SB_BEAT_BYTES);
}

/* Only the first `length` bytes moved. */
static void cover_buffer(const struct sb_subject *about, enum sb_use use,
                         const struct sb_buffer *buffer, uint64_t length)
{
    for (size_t i = 0; i < buffer->count && length; i++) {
        uint64_t moved = MIN(length, buffer->spans[i].sge.length);
        cover_bytes(about, use, buffer->spans[i].sge.address, moved);
        length -= moved;
    }
}

void vb_sb_set_qp_slots(struct vb_sb_engine *engine, uint32_t qpn, uint32_t send_slots,
                        uint32_t receive_slots)
{
    struct sb_qp *qp = sb_observe_qp(engine, qpn);

    if (!qp)
        return;
    qp->send_slots = send_slots;
    qp->receive_slots = receive_slots;
}

void vb_sb_set_cq_slots(struct vb_sb_engine *engine, uint32_t cqn, uint32_t slots)
{
    struct sb_cq *cq = sb_observe_cq(engine, cqn);

    if (cq)
        cq->slots = slots;
}

/* Takes an entry that has `earlier` entries before it in its ring. */
static void cover_entry(const struct sb_subject *about, enum sb_ring ring, uint64_t slots,
                        uint64_t earlier)
{
    enum { ONCE, TWICE, PAST_COUNTER };
    unsigned format = about->qp->config.format;

    if (slots && earlier >= slots)
        SB_SAMPLE(about, SB_RING_WRAP, format, ring, earlier >= 2 * slots ? TWICE : ONCE);
    if (earlier >= RING_COUNTER_RANGE)
        SB_SAMPLE(about, SB_RING_WRAP, format, ring, PAST_COUNTER);
}

/* ---- Completions ---- */

static void cover_packets(const struct sb_subject *about)
{
    const struct sb_request *request = about->request;
    unsigned operation = operation_of(request);
    int64_t packets = request->end_psn - request->first_psn;
    int64_t before_wrap = SB_PSN_MASK + 1 - sb_wire_psn(request->first_psn);

    SB_SAMPLE(about, SB_SEND_PACKETS, operation,
              ffs((int)about->qp->attributes.path.mtu / LEAST_MTU) - 1, MIN(packets, 3) - 1);
    if (packets >= before_wrap)
        SB_SAMPLE(about, SB_PSN_WRAP, operation, packets > before_wrap);
}

void sb_cover_send_success(struct sb_qp *qp, const struct sb_request *request)
{
    const struct sb_subject *about = SB_ABOUT(.qp = qp, .request = request);
    unsigned format = qp->config.format;
    unsigned operation = operation_of(request);
    bool is_read = sb_is_read(request);

    SB_SAMPLE(about, SB_SEND_LENGTH, format, operation, length_of(qp, request->length));
    SB_SAMPLE(about, SB_SEND_SGES, format, operation,
              sges_of(&request->buffer, request->inline_data != NULL));
    SB_SAMPLE(about, SB_SEND_FLAGS, format, operation, request->signalled, request->fence,
              request->solicited);
    cover_packets(about);
    cover_buffer(about, is_read ? SB_READ_INTO : SB_GATHERED, &request->buffer, request->length);
    if (request->operation->kind != SB_SEND)
        cover_bytes(about, is_read ? SB_REMOTE_READ : SB_REMOTE_WRITTEN, request->remote_address,
                    request->length);
    cover_entry(about, SB_SQ, qp->send_slots, qp->life.send_successes++);
}

void sb_cover_send_polled(struct sb_qp *qp, const struct sb_request *request,
                          enum vb_sb_status status)
{
    const struct sb_subject *about = SB_ABOUT(.qp = qp, .request = request);

    SB_SAMPLE(about, SB_SEND_STATUS, qp->config.format, operation_of(request), status_of(status));
    if (status != VB_SB_SUCCESS)
        return;
    sb_cover_send_success(qp, request);
    cover_entry(about, SB_CQ, qp->send_cq->slots, qp->send_cq->successes++);
}

static void cover_receive_success(struct sb_qp *qp, const struct sb_subject *about)
{
    enum { WRITE_IMMEDIATE = 2 };
    const struct sb_buffer *buffer = &about->receive->buffer;
    const struct sb_message *message = about->receive->message;
    bool is_send = message->kind == SB_SEND;
    uint64_t filled = is_send ? message->length : 0;

    SB_SAMPLE(about, SB_RECEIVE_LENGTH, qp->config.format,
              is_send ? message->has_immediate : WRITE_IMMEDIATE, length_of(qp, message->length));
    SB_SAMPLE(about, SB_RECEIVE_SGES, qp->config.format, sges_of(buffer, false),
              filled ? 1 + (filled == buffer->length) : 0);
    cover_buffer(about, SB_RECEIVED_INTO, buffer, filled);
    cover_entry(about, SB_RQ, qp->receive_slots, qp->life.receive_successes++);
    cover_entry(about, SB_CQ, qp->receive_cq->slots, qp->receive_cq->successes++);
}

void sb_cover_receive_polled(struct sb_qp *qp, const struct sb_receive *receive,
                             enum vb_sb_status status)
{
    const struct sb_subject *about = SB_ABOUT(.qp = qp, .receive = receive);

    SB_SAMPLE(about, SB_RECEIVE_STATUS, qp->config.format, status_of(status));
    if (status == VB_SB_SUCCESS)
        cover_receive_success(qp, about);
}

/* ---- QPs ---- */

enum teardown { TO_RESET, TO_ERR, DESTROYED };

static void cover_teardown(const struct sb_qp *qp, enum teardown how)
{
    enum { SQ_EMPTY, SQ_WAITING, SQ_IN_FLIGHT };
    const struct sb_requester *requester = &qp->requester;
    unsigned outbound = requester->unpolled ? SQ_WAITING : SQ_EMPTY;

    if (qp->life.failed || !qp->life.connected)
        return;
    if (requester->sent_end > requester->acked_end)
        outbound = SQ_IN_FLIGHT;
    SB_SAMPLE(SB_ABOUT(.qp = qp), SB_QP_TEARDOWN, qp->config.format, how, outbound,
              qp->responder.open != NULL);
}

void sb_cover_modify(const struct sb_qp *qp, bool accepted)
{
    enum vb_sb_qp_state to = qp->modify.state;

    SB_SAMPLE(SB_ABOUT(.qp = qp), SB_QP_MOVE, state_of(qp->modify.from), state_of(to), accepted);
    if (accepted && (to == VB_SB_RESET || to == VB_SB_ERR))
        cover_teardown(qp, to == VB_SB_RESET ? TO_RESET : TO_ERR);
}

void sb_cover_destroy(const struct sb_qp *qp)
{
    cover_teardown(qp, DESTROYED);
}

void sb_cover_qp_event(const struct sb_qp *qp, enum vb_sb_event event)
{
    SB_SAMPLE(SB_ABOUT(.qp = qp), SB_QP_EVENT, qp->config.format, event - VB_SB_EVENT_QP_FAILED);
}

/* ---- The wire ---- */

void sb_cover_rewind(struct sb_qp *qp, const struct sb_request *request, int64_t psn)
{
    const struct sb_subject *about = SB_ABOUT(.qp = qp, .request = request);
    struct sb_requester *requester = &qp->requester;
    bool from_middle = psn > request->first_psn;

    /* A rewind to what has been acknowledged meanwhile is no attempt at the oldest packet. */
    if (psn == requester->acked_end)
        SB_SAMPLE(about, SB_RETRY_CAUSE, requester->last_nak, MIN(requester->stall.rewinds, 3) - 1,
                  from_middle);
    SB_SAMPLE(about, SB_RETRY_OPERATION, qp->config.format, operation_of(request), from_middle);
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

/* ---- CQs, whose format is known once a QP has used them ---- */

void sb_cover_arm(const struct vb_sb_engine *engine, const struct sb_cq *cq, bool solicited_only)
{
    if (cq->queues)
        SB_SAMPLE(SB_ABOUT(.engine = engine), SB_CQ_ARM, cq->format, solicited_only, cq->promise,
                  cq->due != 0);
}

void sb_cover_cq_event(const struct vb_sb_engine *engine, const struct sb_cq *cq, bool is_error)
{
    enum { OVERFLOW = SB_ARMED_FOR_ANY + 1, BUS_ERROR };
    unsigned error = cq->ring.read_failed || cq->ring.write_failed ? BUS_ERROR : OVERFLOW;

    if (cq->queues)
        SB_SAMPLE(SB_ABOUT(.engine = engine), SB_CQ_EVENT, cq->format,
                  is_error ? error : cq->promise);
}
