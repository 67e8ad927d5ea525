/* Samples of completions. Each classifier gives a position on the axis of its name in
 * coverage_model.c. */
#include "scoreboard/coverage_samples.h"

#include "scoreboard/coverage_model.h"

#include <strings.h>

enum { KIB = 1024, MIB = 1024 * KIB, LEAST_MTU = 256, RING_COUNTER_RANGE = 1 << 16 };

/* ---- Classifiers ---- */

enum family { TRANSFER, ATOMIC, KEY_REQUEST, CONTROL };

/* Which groups sample an operation. With no default, a new one does not build until it has some. */
static enum family family_of(const struct sb_request *request)
{
    switch (request->code) {
    case VB_SB_WRITE:
    case VB_SB_WRITE_IMMEDIATE:
    case VB_SB_SEND:
    case VB_SB_SEND_IMMEDIATE:
    case VB_SB_READ:
        return TRANSFER;
    case VB_SB_COMPARE_SWAP:
    case VB_SB_FETCH_ADD:
        return ATOMIC;
    case VB_SB_LOCAL_INVALIDATE:
    case VB_SB_BIND:
    case VB_SB_SEND_INVALIDATE:
    case VB_SB_READ_INVALIDATE:
    case VB_SB_FAST_REGISTER:
        return KEY_REQUEST;
    case VB_SB_NOP:
    case VB_SB_OPERATIONS:
        break;
    }
    return CONTROL;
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
    uint64_t mtu = qp->attributes.mtu;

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

/* The axes of statuses, each ended by the one that is on none of them. */
#define END_OF_AXIS VB_SB_GENERAL
static const enum vb_sb_status rc_statuses[] = {VB_SB_SUCCESS,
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
                                                VB_SB_FATAL,
                                                END_OF_AXIS};
static const enum vb_sb_status local_outcomes[] = {
    VB_SB_SUCCESS,          VB_SB_LOCAL_LENGTH, VB_SB_LOCAL_QP_OPERATION,
    VB_SB_LOCAL_PROTECTION, VB_SB_FLUSHED,      END_OF_AXIS};
static const enum vb_sb_status atomic_outcomes[] = {
    VB_SB_SUCCESS, VB_SB_LOCAL_LENGTH,           VB_SB_LOCAL_PROTECTION,
    VB_SB_FLUSHED, VB_SB_REMOTE_INVALID_REQUEST, VB_SB_REMOTE_ACCESS,
    END_OF_AXIS};

static bool find_status(const enum vb_sb_status *axis, enum vb_sb_status status, unsigned *position)
{
    for (*position = 0; axis[*position] != END_OF_AXIS; ++*position)
        if (axis[*position] == status)
            return true;
    return false;
}

static unsigned unreliable_of(const struct sb_qp *qp)
{
    return qp->config.type - VB_SB_UC;
}

static unsigned unreliable_qp_of(const struct sb_qp *qp)
{
    return unreliable_of(qp) + sb_is_special(qp) + sb_is_smi(qp);
}

static unsigned addressing_of(const struct vb_sb_destination *destination)
{
    enum { BY_LID_AND_GID = 2, BY_GID };

    if (destination->by_handle && destination->has_gid)
        return destination->handle ? BY_LID_AND_GID : BY_GID;
    return destination->by_handle;
}

static unsigned inline_bytes_of(uint64_t length)
{
    return (length > 8) + (length > 32) + (length > 64);
}

static unsigned size_of(const struct sb_qp *qp, uint64_t length)
{
    return (length > 0) + (length > sb_packet_bytes(qp));
}

static unsigned message_of(const struct sb_message *message)
{
    enum { WRITE_IMMEDIATE = 2 };
    return message->kind == SB_SEND ? message->has_immediate : WRITE_IMMEDIATE;
}

/* For both `start` and `end`. */
static unsigned boundary_of(uint64_t address)
{
    return (address % SB_PAGE_BYTES != 0) + (address % SB_BEAT_BYTES != 0);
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
    unsigned operation = request->code;
    int64_t packets = request->end_psn - request->first_psn;
    int64_t before_wrap = SB_PSN_MASK + 1 - sb_wire_psn(request->first_psn);

    SB_SAMPLE(about, SB_SEND_PACKETS, operation,
              ffs((int)about->qp->attributes.mtu / LEAST_MTU) - 1, MIN(packets, 3) - 1);
    if (packets >= before_wrap)
        SB_SAMPLE(about, SB_PSN_WRAP, operation, packets > before_wrap);
}

static void cover_rc_transfer(const struct sb_subject *about)
{
    const struct sb_qp *qp = about->qp;
    const struct sb_request *request = about->request;
    unsigned format = qp->config.format;
    unsigned operation = request->code;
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
}

static void cover_unreliable_transfer(const struct sb_subject *about)
{
    const struct sb_qp *qp = about->qp;
    const struct sb_request *request = about->request;

    SB_SAMPLE(about, SB_UNRELIABLE_SEND, qp->config.format, unreliable_qp_of(qp), request->code,
              size_of(qp, request->length));
    if (qp->config.type == VB_SB_UD)
        SB_SAMPLE(about, SB_DATAGRAM_ADDRESS, qp->config.format,
                  addressing_of(&request->destination), request->destination.qkey >> 31);
}

static void cover_control(const struct sb_subject *about)
{
    enum { NOP, SIGNAL_ALL, FENCE_WAITS, FENCE_PASSES };
    const struct sb_request *request = about->request;
    unsigned format = about->qp->config.format;

    if (family_of(request) == CONTROL)
        SB_SAMPLE(about, SB_SEND_CONTROL, format, NOP);
    if (request->signalled_by_qp)
        SB_SAMPLE(about, SB_SEND_CONTROL, format, SIGNAL_ALL);
    if (request->local_fence)
        SB_SAMPLE(about, SB_SEND_CONTROL, format, request->fence_held ? FENCE_WAITS : FENCE_PASSES);
}

static void cover_vector(const struct sb_subject *about, enum vb_sb_status status)
{
    enum { SUCCESS, BAD_KEY, BUS_ERROR, FLUSHED };
    const struct sb_buffer *vector = &about->request->vector;

    if (status == VB_SB_SUCCESS || status == VB_SB_FLUSHED)
        SB_SAMPLE(about, SB_ADDRESS_VECTOR, status == VB_SB_SUCCESS ? SUCCESS : FLUSHED);
    else if (status == VB_SB_LOCAL_PROTECTION && !sb_may_have_read(vector))
        SB_SAMPLE(about, SB_ADDRESS_VECTOR, BAD_KEY);
    else if (status == VB_SB_LOCAL_PROTECTION && sb_has_bus_error(vector, SB_WHOLE))
        SB_SAMPLE(about, SB_ADDRESS_VECTOR, BUS_ERROR);
}

/* For the requests whose groups count an unsignalled success too. */
static void cover_outcome(const struct sb_subject *about, enum vb_sb_status status)
{
    const struct sb_request *request = about->request;
    unsigned position;

    if (family_of(request) == ATOMIC && find_status(atomic_outcomes, status, &position))
        SB_SAMPLE(about, SB_ATOMIC_STATUS, about->qp->config.format,
                  request->code == VB_SB_FETCH_ADD, position);
    if (family_of(request) == KEY_REQUEST)
        sb_cover_key_request(about->qp, request, status);
    if (request->vector.count)
        cover_vector(about, status);
}

void sb_cover_send_success(struct sb_qp *qp, const struct sb_request *request)
{
    const struct sb_subject *about = SB_ABOUT(.qp = qp, .request = request);

    if (family_of(request) == TRANSFER && qp->config.type == VB_SB_RC)
        cover_rc_transfer(about);
    else if (family_of(request) == TRANSFER)
        cover_unreliable_transfer(about);
    if (request->inline_data)
        SB_SAMPLE(about, SB_SEND_INLINE, qp->config.format, qp->config.type,
                  inline_bytes_of(request->length));
    cover_control(about);
    cover_outcome(about, VB_SB_SUCCESS);
    sb_cover_key_use(qp, &request->buffer, SB_WHOLE);
    cover_entry(about, SB_SQ, qp->send_slots, qp->life.send_successes++);
}

void sb_cover_send_polled(struct sb_qp *qp, const struct sb_request *request,
                          enum vb_sb_status status)
{
    const struct sb_subject *about = SB_ABOUT(.qp = qp, .request = request);
    bool is_rc = qp->config.type == VB_SB_RC;
    unsigned position;

    if (is_rc && family_of(request) == TRANSFER && find_status(rc_statuses, status, &position))
        SB_SAMPLE(about, SB_SEND_STATUS, qp->config.format, request->code, position);
    if (!is_rc && find_status(local_outcomes, status, &position))
        SB_SAMPLE(about, SB_UNRELIABLE_SEND_STATUS, qp->config.format, unreliable_of(qp), position);
    if (status == VB_SB_LOCAL_PROTECTION)
        sb_cover_key_refusal(qp, &request->buffer);
    if (status != VB_SB_SUCCESS) {
        cover_outcome(about, status);
        return;
    }
    sb_cover_send_success(qp, request);
    cover_entry(about, SB_CQ, qp->send_cq->slots, qp->send_cq->successes++);
}

static void cover_rc_message(const struct sb_subject *about, const struct sb_message *message,
                             uint64_t filled)
{
    const struct sb_qp *qp = about->qp;
    const struct sb_buffer *buffer = &about->receive->buffer;

    SB_SAMPLE(about, SB_RECEIVE_LENGTH, qp->config.format, message_of(message),
              length_of(qp, message->length));
    SB_SAMPLE(about, SB_RECEIVE_SGES, qp->config.format, sges_of(buffer, false),
              filled ? 1 + (filled == buffer->length) : 0);
    cover_buffer(about, SB_RECEIVED_INTO, buffer, filled);
}

static void cover_receive_success(struct sb_qp *qp, const struct sb_subject *about,
                                  const struct sb_message *message)
{
    uint64_t filled = message->kind == SB_SEND ? message->length : 0;
    uint64_t payload = message->length - (qp->config.type == VB_SB_UD ? SB_GRH_BYTES : 0);

    if (qp->config.type == VB_SB_RC)
        cover_rc_message(about, message, filled);
    else
        SB_SAMPLE(about, SB_UNRELIABLE_RECEIVE, qp->config.format, unreliable_qp_of(qp),
                  message_of(message), size_of(qp, payload));
    if (qp->pool->srq)
        SB_SAMPLE(about, SB_SRQ_RECEIVE, qp->config.format, qp->config.type, message_of(message),
                  about->receive != TAILQ_FIRST(&qp->pool->receives));
    else
        cover_entry(about, SB_RQ, qp->receive_slots, qp->life.receive_successes++);
    sb_cover_key_use(qp, &about->receive->buffer, filled);
    cover_entry(about, SB_CQ, qp->receive_cq->slots, qp->receive_cq->successes++);
}

static unsigned receive_outcome_of(const struct sb_qp *qp, const struct sb_message *message,
                                   enum vb_sb_status status)
{
    enum { SUCCESS, TOO_LONG, BAD_REMOTE_KEY, FATAL_ERROR, FLUSHED };

    if (status == VB_SB_SUCCESS || status == VB_SB_FLUSHED)
        return status == VB_SB_SUCCESS ? SUCCESS : FLUSHED;
    if (qp->responder.reported_error || !message)
        return FATAL_ERROR;
    return message->kind == SB_SEND ? TOO_LONG : BAD_REMOTE_KEY;
}

void sb_cover_receive_polled(struct sb_qp *qp, const struct sb_receive *receive,
                             const struct sb_message *message, enum vb_sb_status status)
{
    const struct sb_subject *about = SB_ABOUT(.qp = qp, .receive = receive);
    unsigned position;

    if (qp->config.type != VB_SB_RC)
        SB_SAMPLE(about, SB_UNRELIABLE_RECEIVE_STATUS, qp->config.format, unreliable_of(qp),
                  receive_outcome_of(qp, message, status));
    else if (find_status(local_outcomes, status, &position))
        SB_SAMPLE(about, SB_RECEIVE_STATUS, qp->config.format, position);
    if (message && message->invalidation)
        sb_cover_received_invalidation(qp, status);
    if (status == VB_SB_LOCAL_PROTECTION)
        sb_cover_key_refusal(qp, &receive->buffer);
    if (status == VB_SB_SUCCESS && message)
        cover_receive_success(qp, about, message);
    else if (qp->pool->srq && qp->config.type != VB_SB_UD)
        SB_SAMPLE(about, SB_SRQ_ERROR, qp->config.format, qp->config.type, status != VB_SB_FLUSHED);
}
