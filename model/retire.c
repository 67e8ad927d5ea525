/*
 * Completing and flushing. The chip keeps no record of the WQEs in flight: a retire turn fetches
 * them again from the retire cursor, and each is judged against the context as it then stands.
 */
#include "model/qp_rules.h"

static struct vb_fetch empty_fetch(struct qp qp, uint16_t cursor)
{
    return (struct vb_fetch){.qpn = qp.qpn, .cursor = cursor, .bounded = true};
}

static struct vb_fetch receive_probe(struct qp qp)
{
    const struct vb_qp_context *context = qp.context;
    struct vb_ring ring = receive_queue(context);

    ring.address = format_of(ring.format)
                       ->probe_address(&ring, context->rq_committed, context->record_address);
    return (struct vb_fetch){
        .ring = ring,
        .qpn = qp.qpn,
        .cursor = context->rq_committed,
        .beats = 1,
        .probe = true,
    };
}

static struct vb_fetch flush_fetch(struct qp qp)
{
    struct vb_qp_context *context = qp.context;
    bool in_software = format_of(context->format)->flushes_in_software;
    bool is_send = context->sq_flush != VB_FLUSH_NONE;
    uint8_t *owed = is_send ? &context->sq_flush : &context->rq_flush;
    uint32_t beats = larger(VB_MIN_WINDOW_BEATS, 1U << context->largest_wqe_log);
    struct vb_fetch fetch;

    /* Software that expands a flush CQE moves on without us, so the cursor is good only once. */
    if (in_software && *owed == VB_FLUSH_FORCED) {
        fetch = empty_fetch(qp, is_send ? context->retire_cursor : context->rq_committed);
        fetch.forced = true;
    } else {
        fetch = is_send ? send_queue_fetch(qp, context->retire_cursor, beats) : receive_probe(qp);
    }
    fetch.purpose = is_send ? VB_PURPOSE_FLUSH_SQ : VB_PURPOSE_FLUSH_RQ;
    fetch.single = in_software;
    *owed = VB_FLUSH_NONE;
    return fetch;
}

bool vb_retire_begin_turn(struct qp qp, struct vb_fetch *fetch)
{
    const struct vb_qp_context *context = qp.context;

    if (can_retire(context)) {
        uint32_t landed = psn_distance(context->retire_psn, context->landed_psn);
        uint32_t beats = smaller(landed, VB_MAX_FETCH_BEATS) << context->largest_wqe_log;

        *fetch = send_queue_fetch(qp, context->retire_cursor, smaller(beats, VB_MAX_FETCH_BEATS));
    } else if (event_is_due(context)) {
        *fetch = empty_fetch(qp, 0);
        fetch->purpose = VB_PURPOSE_EVENT;
    } else if (can_flush(context)) {
        *fetch = flush_fetch(qp);
    } else {
        return false;
    }
    return true;
}

static bool retire_wqe(struct qp qp, const struct vb_descriptor *descriptor,
                       struct vb_completion *completion)
{
    struct vb_qp_context *context = qp.context;
    bool is_read = descriptor->operation == VB_OPERATION_READ;

    context->retire_packets = packets_of(descriptor->length, context->mtu_log);
    if (!can_retire(context))
        return false;
    context->retire_psn = wrap24(context->retire_psn + context->retire_packets);
    context->retire_packets = 0;
    context->retire_cursor = descriptor->next_cursor;
    context->reads_out = (uint8_t)low_bits(context->reads_out - is_read, READ_COUNT_BITS);
    context->retired_since_turn = true;

    *completion = completion_at(qp, true, descriptor->cursor);
    completion->operation = descriptor->operation;
    completion->code = descriptor->code;
    completion->length = is_read ? descriptor->length : 0;
    return descriptor->signalled;
}

/* A WQE that was sent and acknowledged cannot be read again, so it can only be flushed. */
static void give_up_retiring(struct vb_qp_context *context)
{
    context->landed_psn = context->retire_psn;
    vb_qp_enter_error(context, VB_EVENT_TYPE_QP_FATAL);
    context->acked_psn = context->retire_psn;
    context->sq_status = VB_STATUS_SUCCESS;
}

static bool retire(struct qp qp, const struct vb_descriptor *descriptor,
                   struct vb_completion *completion)
{
    struct vb_qp_context *context = qp.context;

    /* The turn has run past a WQE that is not finished. */
    if (descriptor->cursor != context->retire_cursor)
        return false;
    if (descriptor->found == VB_FOUND_WQE)
        return retire_wqe(qp, descriptor, completion);
    if (descriptor->found == VB_FOUND_PADDING)
        context->retire_cursor = descriptor->next_cursor;
    else if (descriptor->found != VB_FOUND_MORE && descriptor->first_of_fetch)
        give_up_retiring(context);
    return false;
}

static bool flush(struct qp qp, const struct vb_descriptor *descriptor,
                  struct vb_completion *completion)
{
    struct vb_qp_context *context = qp.context;
    bool is_send = descriptor->purpose == VB_PURPOSE_FLUSH_SQ;
    uint16_t *cursor = is_send ? &context->retire_cursor : &context->rq_committed;
    uint8_t *status = is_send ? &context->sq_status : &context->rq_status;
    bool is_request = descriptor->found == VB_FOUND_WQE || descriptor->found == VB_FOUND_MALFORMED;

    if (is_request || descriptor->found == VB_FOUND_PADDING)
        *cursor = descriptor->next_cursor;
    if (is_request || descriptor->forced) {
        *completion = completion_at(qp, is_send, descriptor->cursor);
        completion->code = descriptor->code;
        completion->status = *status ? *status : VB_STATUS_FLUSHED;
        *status = VB_STATUS_SUCCESS;
        return true;
    }
    if (descriptor->found == VB_FOUND_MORE) {
        context->sq_flush = (uint8_t)larger(context->sq_flush, VB_FLUSH_POSTED);
    } else if (descriptor->found == VB_FOUND_BUS_ERROR) {
        context->event_owed = VB_EVENT_TYPE_QP_FATAL;
    } else if (descriptor->found == VB_FOUND_NOTHING && *status) {
        /* There is no request to carry the cause. */
        context->event_owed = VB_EVENT_TYPE_QP_FATAL;
        *status = VB_STATUS_SUCCESS;
    }
    return false;
}

bool vb_retire_descriptor(struct qp qp, const struct vb_descriptor *descriptor,
                          struct vb_completion *completion)
{
    struct vb_qp_context *context = qp.context;

    if (context->state == VB_QP_STATE_RESET)
        return false;
    if (descriptor->purpose == VB_PURPOSE_EVENT) {
        *completion = (struct vb_completion){.qpn = qp.qpn, .event_type = context->event_owed};
        context->event_owed = VB_EVENT_TYPE_NONE;
        return true;
    }
    if (descriptor->found == VB_FOUND_MORE)
        context->largest_wqe_log = (uint8_t)larger(context->largest_wqe_log, descriptor->beats_log);
    if (descriptor->purpose == VB_PURPOSE_RETIRE)
        return retire(qp, descriptor, completion);
    return flush(qp, descriptor, completion);
}
