/* The life of a request after it is posted, and of its buffers. */
#include "tb/sequences/internal.h"
#include "tb/trace.h"

#include <inttypes.h>

enum { AMPLE_CYCLES_PER_REQUEST = 1000 };

static uint64_t ample_cycles(const struct vb_request *request)
{
    return AMPLE_CYCLES_PER_REQUEST + request->length;
}

static struct vb_queue *queue_of(struct vb_end *end, bool is_send)
{
    return is_send ? &vb_state_of(end)->sq : &vb_state_of(end)->rq;
}

const struct vb_end_state *vb_find_end(const struct vb_machine *machine, uint64_t number)
{
    bool is_in_table = machine->objects.ends && number >> machine->options.qp_log == 0;
    return is_in_table ? machine->objects.ends[number] : NULL;
}

struct vb_request *vb_owner_of_psn(const struct vb_end *requester, uint32_t psn)
{
    struct vb_request *request;
    STAILQ_FOREACH (request, &vb_state_of(requester)->sq.outstanding, link) {
        if (vb_psn(psn - requester->first_psn - request->psn_offset) < request->psns)
            break;
    }
    return request;
}

void vb_track_request(struct vb_end *end, bool is_send, struct vb_request *request)
{
    struct vb_queue *queue = queue_of(end, is_send);
    STAILQ_INSERT_TAIL(&queue->outstanding, request, link);
    queue->count++;
    queue->must_succeed += request->must_succeed;
    queue->ends_unsignalled = !request->signalled;
    vb_tb.requests++;
    if (!is_send)
        return;
    vb_tb.checks++;
    vb_tb.backlog += ample_cycles(request);
    if (vb_tb.backlog > vb_tb.peak_backlog)
        vb_tb.peak_backlog = vb_tb.backlog;
}

/* The peer may still be at work on a request that has failed here. */
static void lend_remote_buffer(struct vb_end *end, struct vb_request *request)
{
    struct vb_request *loan = vb_allocate(sizeof *loan);
    loan->remote = request->remote;
    request->remote.pool = NULL;
    STAILQ_INSERT_TAIL(&vb_state_of(end->peer)->lent, loan, link);
}

static struct vb_request *retire_oldest(struct vb_end *end, bool is_send, bool succeeded)
{
    struct vb_queue *queue = queue_of(end, is_send);
    struct vb_request *request = STAILQ_FIRST(&queue->outstanding);
    STAILQ_REMOVE_HEAD(&queue->outstanding, link);
    queue->count--;
    queue->must_succeed -= request->must_succeed;
    if (is_send) {
        vb_tb.backlog -= ample_cycles(request);
        vb_tb.sends_succeeded += succeeded;
    }
    for (uint32_t index = 0; index < request->buffer_count; index++)
        vb_return_buffer(&request->buffers[index]);
    if (!succeeded && request->remote.pool && end->peer)
        lend_remote_buffer(end, request);
    vb_return_buffer(&request->remote);
    return request;
}

void vb_demand_status(const struct vb_end *end, const struct vb_wc *completion,
                      enum vb_wc_status status)
{
    if (completion->status != status)
        vb_fail("%s request %#" PRIx64 " of QP %#x on host %s: status is '%s', not '%s'",
                completion->is_send ? "send" : "receive", completion->id, end->qp.number,
                end->host->name, vb_wc_status_name(completion->status), vb_wc_status_name(status));
}

void vb_complete_request(struct vb_end *end, const struct vb_wc *completion)
{
    struct vb_queue *queue = queue_of(end, completion->is_send);
    bool succeeded = completion->status == VB_WC_SUCCESS;
    while (queue->count > 0 && STAILQ_FIRST(&queue->outstanding)->id != completion->id)
        vb_free(retire_oldest(end, completion->is_send, true));
    if (queue->count == 0)
        vb_fail("QP %#x on host %s completes request %#" PRIx64 ", which no step has posted",
                end->qp.number, end->host->name, completion->id);

    struct vb_request *request = retire_oldest(end, completion->is_send, succeeded);
    request->completion = *completion;
    if (request->must_succeed) {
        vb_demand_status(end, completion, VB_WC_SUCCESS);
        vb_free(request);
    } else {
        STAILQ_INSERT_TAIL(&queue->completed, request, link);
    }
}

static void free_list(struct vb_requests *list)
{
    while (!STAILQ_EMPTY(list)) {
        struct vb_request *request = STAILQ_FIRST(list);
        STAILQ_REMOVE_HEAD(list, link);
        vb_return_buffer(&request->remote);
        vb_free(request);
    }
}

void vb_forget_requests(struct vb_end *end)
{
    struct vb_end_state *state = vb_state_of(end);
    while (state->sq.count > 0)
        vb_free(retire_oldest(end, true, false));
    while (state->rq.count > 0)
        vb_free(retire_oldest(end, false, false));
    free_list(&state->sq.completed);
    free_list(&state->rq.completed);
    free_list(&state->lent);
    state->psns_posted = 0;
    vb_raise(vb_signal_of(end->send_cq));
    vb_raise(vb_signal_of(end->receive_cq));
}

uint32_t vb_sends_outstanding(const struct vb_end *end)
{
    return vb_state_of(end)->sq.count;
}

uint32_t vb_receives_outstanding(const struct vb_end *end)
{
    return vb_state_of(end)->rq.count;
}
