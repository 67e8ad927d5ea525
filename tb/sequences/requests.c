/* The life of a request after it is posted, and of its buffers. */
#include "tb/sequences/internal.h"
#include "tb/timeline.h"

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

static const struct vb_end *requester_of(const struct vb_link_frame *frame,
                                         const struct vb_packet *packet)
{
    unsigned parts = vb_packet_parts(packet->header.opcode);
    /* What the link brings from a puppet names its QP; what goes to one ends in that QP's number.
     */
    bool is_for_puppet = frame->destination == VB_OUTSIDE;
    if (parts & VB_PART_RESPONSE) {
        const struct vb_end_state *to =
            is_for_puppet ? NULL
                          : vb_find_end(&vb_tb.machines[frame->destination], packet->header.qpn);
        return to ? &to->end : NULL;
    }
    if (frame->source == VB_OUTSIDE)
        return NULL;
    if (parts & VB_PART_DETH || is_for_puppet) {
        uint32_t number = parts & VB_PART_DETH ? packet->deth.source_qpn
                                               : packet->header.qpn % (1U << VB_MAX_QP_LOG);
        const struct vb_end_state *from = vb_find_end(&vb_tb.machines[frame->source], number);
        return from ? &from->end : NULL;
    }
    const struct vb_end_state *to =
        vb_find_end(&vb_tb.machines[frame->destination], packet->header.qpn);
    return to ? to->end.peer : NULL;
}

struct vb_owner vb_owner_of_frame(const struct vb_link_frame *frame)
{
    struct vb_packet packet;
    if (!vb_parse_packet(frame->bytes, frame->length, &packet))
        return (struct vb_owner){0};
    const struct vb_end *end = requester_of(frame, &packet);
    return (struct vb_owner){end, end ? vb_owner_of_psn(end, packet.header.psn) : NULL};
}

void vb_track_shared_request(struct vb_shared *shared, struct vb_request *request)
{
    struct vb_shared_state *state = vb_shared_state_of(shared);
    STAILQ_INSERT_TAIL(&state->outstanding, request, link);
    state->count++;
    vb_tb.requests++;
    if (vb_tb.timeline)
        vb_timeline_posted(shared->host, "SRQ", shared->srq.number, request, false);
}

void vb_track_request(struct vb_end *end, bool is_send, struct vb_request *request)
{
    struct vb_queue *queue = queue_of(end, is_send);
    STAILQ_INSERT_TAIL(&queue->outstanding, request, link);
    queue->count++;
    queue->ends_unsignalled = !request->signalled;
    vb_tb.requests++;
    if (vb_tb.timeline)
        vb_timeline_posted(end->host, "QP", end->qp.number, request, is_send);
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

static void return_buffers(struct vb_request *request)
{
    for (uint32_t index = 0; index < request->buffer_count; index++)
        vb_return_buffer(&request->buffers[index]);
    vb_return_buffer(&request->remote);
}

void vb_discard_request(struct vb_request *request)
{
    return_buffers(request);
    vb_free(request);
}

/* Its status is that of request->completion, unless it is forgotten. */
static struct vb_request *retire_oldest(struct vb_end *end, bool is_send, bool is_forgotten)
{
    struct vb_queue *queue = queue_of(end, is_send);
    struct vb_request *request = STAILQ_FIRST(&queue->outstanding);
    bool succeeded = !is_forgotten && request->completion.status == VB_WC_SUCCESS;
    STAILQ_REMOVE_HEAD(&queue->outstanding, link);
    queue->count--;
    if (vb_tb.timeline)
        vb_timeline_ended(end->host, request, is_send, is_forgotten);
    if (is_send) {
        vb_tb.backlog -= ample_cycles(request);
        vb_tb.sends_succeeded += succeeded;
    }
    if (request->remote.pool && end->qp.type == VB_QP_TYPE_UC)
        vb_return_buffer_late(&request->remote);
    else if (request->remote.pool && !succeeded && end->peer)
        lend_remote_buffer(end, request);
    return_buffers(request);
    return request;
}

static struct vb_request *retire_shared(struct vb_shared *shared, struct vb_request *request,
                                        bool is_forgotten)
{
    struct vb_shared_state *state = vb_shared_state_of(shared);
    STAILQ_REMOVE(&state->outstanding, request, vb_request, link);
    state->count--;
    if (vb_tb.timeline)
        vb_timeline_ended(shared->host, request, false, is_forgotten);
    return_buffers(request);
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

static struct vb_request *find_request(const struct vb_requests *list, uint64_t id)
{
    struct vb_request *request = STAILQ_FIRST(list);
    while (request && request->id != id)
        request = STAILQ_NEXT(request, link);
    return request;
}

static struct vb_request *retire_completed(struct vb_end *end, const struct vb_wc *completion)
{
    struct vb_shared *shared = completion->is_send ? NULL : end->options.srq;
    const struct vb_requests *outstanding = shared
                                                ? &vb_shared_state_of(shared)->outstanding
                                                : &queue_of(end, completion->is_send)->outstanding;
    struct vb_request *request = find_request(outstanding, completion->id);
    if (!request)
        vb_fail("QP %#x on host %s completes request %#" PRIx64 ", which no step has posted",
                end->qp.number, end->host->name, completion->id);
    request->completion = *completion;
    if (shared)
        return retire_shared(shared, request, false);
    while (STAILQ_FIRST(outstanding) != request)
        vb_free(retire_oldest(end, completion->is_send, false));
    return retire_oldest(end, completion->is_send, false);
}

void vb_complete_request(struct vb_end *end, const struct vb_wc *completion)
{
    struct vb_queue *queue = queue_of(end, completion->is_send);
    struct vb_request *request = retire_completed(end, completion);
    if (request->must_succeed) {
        vb_demand_status(end, completion, VB_WC_SUCCESS);
        queue->must_succeed -= queue->must_succeed > 0;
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
        vb_free(retire_oldest(end, true, true));
    while (state->rq.count > 0)
        vb_free(retire_oldest(end, false, true));
    state->rq.must_succeed = 0;
    free_list(&state->sq.completed);
    free_list(&state->rq.completed);
    free_list(&state->lent);
    state->psns_posted = 0;
    vb_raise(vb_signal_of(end->send_cq));
    vb_raise(vb_signal_of(end->receive_cq));
}

void vb_forget_shared_requests(struct vb_shared *shared)
{
    const struct vb_requests *outstanding = &vb_shared_state_of(shared)->outstanding;
    while (!STAILQ_EMPTY(outstanding))
        vb_free(retire_shared(shared, STAILQ_FIRST(outstanding), true));
}

uint64_t vb_last_id(void)
{
    return vb_tb.requests;
}

uint32_t vb_sends_outstanding(const struct vb_end *end)
{
    return vb_state_of(end)->sq.count;
}

uint32_t vb_receives_outstanding(const struct vb_end *end)
{
    return vb_state_of(end)->rq.count;
}
