/* The retire turns that give back the requests of a QP in ERR, or the sends of one in SQE. */
#include "model/qp_rules.h"

static struct vb_fetch receive_probe(struct qp qp)
{
    const struct vb_qp_context *context = qp.context;
    struct vb_ring ring = receive_queue(context);

    if (announcement_of(&ring) == ANNOUNCED_BY_RECORD) {
        ring.address = context->record_address;
        ring.first_beat = 0;
        ring.paged = false;
    }
    return (struct vb_fetch){
        .ring = ring,
        .qpn = qp.qpn,
        .cursor = context->rq_committed,
        .beats = 1,
        .probe = true,
    };
}

struct vb_fetch vb_flush_begin_turn(struct qp qp)
{
    struct vb_qp_context *context = qp.context;
    enum flush_style style = format_of(context->format)->flush;
    bool is_send = context->sq_flush != VB_FLUSH_NONE;
    uint8_t *owed = is_send ? &context->sq_flush : &context->rq_flush;
    uint32_t beats = larger(VB_MIN_WINDOW_BEATS, 1U << context->largest_wqe_log);
    struct vb_fetch fetch;

    if (!is_send && context->on_srq) {
        fetch = empty_fetch(qp, context->rq_claimed);
        fetch.forced = context->holds_receive;
    } else if (style == FLUSH_COUNTED) {
        fetch = empty_fetch(qp, 0);
    } else if (style == FLUSH_WHOLE_QUEUE && *owed == VB_FLUSH_FORCED) {
        /* Software that expands a flush CQE moves on without us: the cursor is good only once. */
        fetch = empty_fetch(qp, is_send ? context->retire_cursor : context->rq_committed);
        fetch.forced = true;
    } else if (is_send) {
        fetch = send_queue_fetch(qp, context->retire_cursor, beats);
    } else {
        fetch = receive_probe(qp);
    }
    fetch.purpose = is_send ? VB_PURPOSE_FLUSH_SQ : VB_PURPOSE_FLUSH_RQ;
    fetch.single = style == FLUSH_WHOLE_QUEUE;
    *owed = VB_FLUSH_NONE;
    return fetch;
}

/* The first request that is flushed carries the cause. */
struct vb_completion vb_flush_request(struct qp qp, bool is_send, cursor_t cursor)
{
    uint8_t *status = is_send ? &qp.context->sq_status : &qp.context->rq_status;
    struct vb_completion completion = completion_at(qp, is_send, cursor);

    completion.status = *status ? *status : VB_STATUS_FLUSHED;
    *status = VB_STATUS_SUCCESS;
    return completion;
}

static void report_fatal(struct vb_qp_context *context)
{
    vb_qp_enter_error(context, VB_EVENT_TYPE_QP_FATAL);
    context->event_owed = VB_EVENT_TYPE_QP_FATAL;
}

/* Software follows the links to the end of the last post, so where that ends is never known. */
static bool flush_posts(struct qp qp, struct vb_completion *completion)
{
    struct vb_qp_context *context = qp.context;
    const struct links *links = format_of(context->format)->links;

    if (!links->is_linked(context->retire_cursor))
        return false;
    *completion = vb_flush_request(qp, true, context->retire_cursor);
    completion->followers = context->posts - links->opens_post(context->retire_cursor);
    context->retire_cursor = 0;
    context->posts = 0;
    return true;
}

static bool flush_receives(struct qp qp, struct vb_completion *completion)
{
    struct vb_qp_context *context = qp.context;
    struct vb_ring rq = receive_queue(context);
    uint32_t posted = receives_of(&rq)->between(&rq, context->rq_committed, context->rq_producer);

    if (!posted)
        return false;
    *completion = vb_flush_request(qp, false, context->rq_committed);
    completion->followers = (uint16_t)(posted - 1);
    context->rq_committed = context->rq_producer;
    return true;
}

bool vb_flush_descriptor(struct qp qp, const struct vb_descriptor *descriptor,
                         struct vb_completion *completion)
{
    struct vb_qp_context *context = qp.context;
    bool is_send = descriptor->purpose == VB_PURPOSE_FLUSH_SQ;
    uint8_t *status = is_send ? &context->sq_status : &context->rq_status;
    bool is_request = descriptor->found == VB_FOUND_WQE || descriptor->found == VB_FOUND_MALFORMED;

    if (!is_send && context->on_srq)
        context->notices_owed |= notice_bit(VB_EVENT_TYPE_LAST_WQE);
    else if (format_of(context->format)->flush == FLUSH_COUNTED &&
             (is_send ? flush_posts(qp, completion) : flush_receives(qp, completion)))
        return true;

    if (is_send && (is_request || descriptor->found == VB_FOUND_PADDING))
        context->retire_cursor = descriptor->next_cursor;
    else if (is_request)
        context->rq_committed = (uint16_t)descriptor->next_cursor;
    if (is_request || descriptor->forced) {
        *completion = vb_flush_request(qp, is_send, descriptor->cursor);
        completion->code = descriptor->code;
        return true;
    }
    if (descriptor->found == VB_FOUND_MORE) {
        context->sq_flush = (uint8_t)larger(context->sq_flush, VB_FLUSH_POSTED);
    } else if (descriptor->found == VB_FOUND_BUS_ERROR) {
        report_fatal(context);
    } else if (descriptor->found == VB_FOUND_NOTHING && *status) {
        /* There is no request to carry the cause. */
        *status = VB_STATUS_SUCCESS;
        report_fatal(context);
    }
    return false;
}
