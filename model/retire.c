/*
 * Completing. The chip keeps no record of the WQEs in flight: a retire turn fetches them again
 * from the retire cursor, and each is judged against the context as it then stands. The same
 * turns run local WQEs, raise a QP's events and flush it.
 */
#include "model/qp_rules.h"

static struct vb_fetch event_fetch(struct qp qp)
{
    struct vb_fetch fetch = empty_fetch(qp, 0);

    fetch.purpose = VB_PURPOSE_EVENT;
    return fetch;
}

static struct vb_fetch retire_fetch(struct qp qp)
{
    struct vb_qp_context *context = qp.context;
    uint32_t wqes = larger(psn_distance(context->retire_psn, context->landed_psn), 1);
    uint32_t beats = smaller(wqes, VB_MAX_FETCH_BEATS) << context->largest_wqe_log;

    /* Only padding can lie between the two. */
    if (local_is_due(context))
        context->retire_cursor = context->send_cursor;

    struct vb_fetch fetch =
        send_queue_fetch(qp, context->retire_cursor, smaller(beats, VB_MAX_FETCH_BEATS));
    fetch.purpose = VB_PURPOSE_RETIRE;
    return fetch;
}

/* Notices go first, since a busy QP always has something to retire. */
bool vb_retire_begin_turn(struct qp qp, struct vb_fetch *fetch)
{
    const struct vb_qp_context *context = qp.context;

    if (!retire_has_work(context))
        return false;
    if (!context->notices_owed && (can_retire(context) || local_is_due(context)))
        *fetch = retire_fetch(qp);
    else if (context->notices_owed || event_is_due(context))
        *fetch = event_fetch(qp);
    else
        *fetch = vb_flush_begin_turn(qp);
    return true;
}

/* Returns whether the WQE gets its completion. */
bool vb_retire_finish(struct qp qp, const struct vb_retirement *wqe,
                      struct vb_completion *completion)
{
    struct vb_qp_context *context = qp.context;
    const struct links *links = format_of(context->format)->links;
    bool had_data = awaits_data(wqe->operation);

    context->key_work_open = false;
    if (context->state == VB_QP_STATE_RESET)
        return false;
    if (wqe->failed) {
        context->landed_psn = context->retire_psn;
        context->acked_psn = context->retire_psn;
        vb_completer_fail(context, VB_STATUS_WINDOW_BIND);
        return false;
    }

    context->retire_psn = wrap24(context->retire_psn + context->retire_packets);
    context->retire_packets = 0;
    context->retire_cursor = wqe->next_cursor;
    context->reads_out = (uint8_t)low_bits(context->reads_out - had_data, READ_COUNT_BITS);
    context->retired_since_turn = true;
    context->posts -= links && links->opens_post(wqe->cursor);
    if (is_local(wqe->operation)) {
        context->send_cursor = wqe->next_cursor;
        context->send_at_local = false;
    }

    *completion = completion_at(qp, true, wqe->cursor);
    completion->operation = wqe->operation;
    completion->code = wqe->code;
    completion->length = had_data ? wqe->length : 0;
    return wqe->signalled || context->signal_all;
}

static struct vb_key_change change_of(struct qp qp, const struct vb_descriptor *wqe)
{
    struct vb_key_change change = {
        .operands = vb_key_operands_unpack(wqe->operands),
        .start = wqe->remote_address,
        .key = wqe->invalidates ? wqe->immediate : wqe->remote_key,
        .user = key_user(qp),
        .step = VB_KEY_STEP_INVALIDATE,
    };

    if (wqe->operation == VB_OPERATION_BIND) {
        change.parent_key = wqe->immediate;
        change.step = change.operands.length ? VB_KEY_STEP_PIN : VB_KEY_STEP_BIND;
    } else if (wqe->operation == VB_OPERATION_REGISTER) {
        change.offset = low_bits(wqe->immediate, change.operands.page_log);
        change.step = VB_KEY_STEP_REGISTER;
    }
    return change;
}

/* A WQE that was sent and acknowledged cannot be read again, so it can only be flushed. */
static void give_up_retiring(struct qp qp)
{
    struct vb_qp_context *context = qp.context;

    vb_explain(qp.engine, "QP 0x%x fails: the WQE at cursor %u is gone before it has completed",
               qp.qpn, (uint16_t)context->retire_cursor);
    context->landed_psn = context->retire_psn;
    vb_qp_enter_error(context, VB_EVENT_TYPE_QP_FATAL);
    context->acked_psn = context->retire_psn;
    context->sq_status = VB_STATUS_SUCCESS;
}

/* Software that rewrites a live WQE can turn a local one into another, or the reverse. */
static bool is_finished(struct qp qp, const struct vb_descriptor *wqe)
{
    struct vb_qp_context *context = qp.context;

    if (is_local(wqe->operation)) {
        context->retire_packets = 0;
        if (can_retire(context))
            give_up_retiring(qp);
        return local_is_due(context);
    }
    context->send_at_local &= !local_is_due(context);
    context->retire_packets = packets_of(wqe->length, context->mtu_log);
    return can_retire(context);
}

/* A doorbell has come since the WQE was read, so it must be read again for its link. */
static bool has_new_link(struct qp qp, const struct vb_descriptor *wqe)
{
    const struct format *format = format_of(qp.context->format);

    return format->links && !format->links->is_linked(wqe->next_cursor) &&
           send_queue_fetch(qp, wqe->next_cursor, 1).beats;
}

static enum retire_answer retire_wqe(struct qp qp, const struct vb_descriptor *wqe,
                                     struct retire_outcome *outcome)
{
    struct vb_retirement retirement = {
        .length = wqe->length,
        .qpn = qp.qpn,
        .cursor = wqe->cursor,
        .next_cursor = wqe->next_cursor,
        .code = wqe->code,
        .operation = wqe->operation,
        .signalled = wqe->signalled,
    };

    if (!is_finished(qp, wqe) || has_new_link(qp, wqe))
        return RETIRE_NOTHING;
    if (wqe->operation > VB_OPERATION_NOP ||
        (wqe->operation == VB_OPERATION_READ && wqe->invalidates)) {
        outcome->key_work = (struct vb_key_work){change_of(qp, wqe), retirement};
        qp.context->key_work_open = true;
        return RETIRE_CHANGES_KEY;
    }
    return vb_retire_finish(qp, &retirement, &outcome->completion) ? RETIRE_COMPLETES
                                                                   : RETIRE_NOTHING;
}

static enum retire_answer retire(struct qp qp, const struct vb_descriptor *descriptor,
                                 struct retire_outcome *outcome)
{
    struct vb_qp_context *context = qp.context;

    /* The turn has run past a WQE that is not finished. */
    if (descriptor->cursor != context->retire_cursor)
        return RETIRE_NOTHING;
    if (descriptor->found == VB_FOUND_WQE)
        return retire_wqe(qp, descriptor, outcome);
    if (descriptor->found == VB_FOUND_PADDING) {
        context->retire_cursor = descriptor->next_cursor;
        context->send_at_local &= !local_is_due(context) || !descriptor->first_of_fetch;
    } else if (descriptor->found != VB_FOUND_MORE && descriptor->first_of_fetch) {
        give_up_retiring(qp);
    }
    return RETIRE_NOTHING;
}

/* A command may have withdrawn the notice since the turn began. */
static enum vb_event_type take_event(struct vb_qp_context *context)
{
    enum vb_event_type event = VB_EVENT_TYPE_NONE;

    if (event_is_due(context)) {
        event = context->event_owed;
        context->event_owed = VB_EVENT_TYPE_NONE;
    } else if (context->notices_owed) {
        event = VB_EVENT_TYPE_ESTABLISHED + next_in_turn(context->notices_owed, 0);
        context->notices_owed &= ~notice_bit(event);
    }
    return event;
}

enum retire_answer vb_retire_descriptor(struct qp qp, const struct vb_descriptor *descriptor,
                                        struct retire_outcome *outcome)
{
    struct vb_qp_context *context = qp.context;

    if (context->state == VB_QP_STATE_RESET)
        return RETIRE_NOTHING;
    if (descriptor->purpose == VB_PURPOSE_EVENT) {
        outcome->completion =
            (struct vb_completion){.qpn = qp.qpn, .event_type = (uint8_t)take_event(context)};
        return outcome->completion.event_type ? RETIRE_COMPLETES : RETIRE_NOTHING;
    }
    if (descriptor->found == VB_FOUND_MORE)
        context->largest_wqe_log = (uint8_t)larger(context->largest_wqe_log, descriptor->beats_log);
    if (descriptor->purpose == VB_PURPOSE_RETIRE)
        return retire(qp, descriptor, outcome);
    return vb_flush_descriptor(qp, descriptor, &outcome->completion) ? RETIRE_COMPLETES
                                                                     : RETIRE_NOTHING;
}
