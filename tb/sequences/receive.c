/* Posting receives, to an end's own queue or to an SRQ. */
#include "tb/port.h"
#include "tb/sequences/internal.h"

#include <inttypes.h>

/* A receive in the words of the driver, before it has an id. */
static struct vb_receive_wr word_receive(const struct vb_request *request, bool bad_key,
                                         struct vb_entries *entries)
{
    vb_list_entries(request, bad_key, entries);
    return (struct vb_receive_wr){
        .id = vb_tb.requests + 1, .sges = entries->posted, .sge_count = request->buffer_count};
}

static struct vb_sb_receive judged(const struct vb_request *request,
                                   const struct vb_entries *entries)
{
    return (struct vb_sb_receive){.id = request->id,
                                  .malformed = request->malformed,
                                  .sges = entries->judged,
                                  .sge_count = request->buffer_count};
}

static void trace_receive(const struct vb_host *host, const char *queue, uint32_t number,
                          const struct vb_request *request, bool bad_key)
{
    VB_TRACE(host, "post",
             "%s %#x, request %#" PRIx64 ": receive of %" PRIu64 " bytes in %u entries%s", queue,
             number, request->id, request->length, request->buffer_count,
             bad_key ? " [bad local key]" : "");
}

static void tell_of_shared(struct vb_shared *shared, struct vb_request *request,
                           const struct vb_entries *entries, bool bad_key)
{
    request->id = vb_tb.requests + 1;
    struct vb_sb_receive receive = judged(request, entries);
    vb_sb_post_srq_receive(vb_judge_of(shared->host), shared->srq.number, &receive);
    vb_track_shared_request(shared, request);
    trace_receive(shared->host, "SRQ", shared->srq.number, request, bad_key);
}

static uint64_t submit_shared(struct vb_shared *shared, bool bad_key, struct vb_request *request)
{
    struct vb_entries entries;
    struct vb_receive_wr wr = word_receive(request, bad_key, &entries);
    vb_demand(shared->host, vb_post_srq_receive(&shared->srq, &wr, NULL), "post to an SRQ");
    tell_of_shared(shared, request, &entries, bad_key);
    return request->id;
}

static void tell_of_own(struct vb_end *end, struct vb_request *request,
                        const struct vb_entries *entries, bool bad_key)
{
    request->id = vb_tb.requests + 1;
    struct vb_sb_receive receive = judged(request, entries);
    vb_sb_post_receive(vb_judge_of(end->host), end->qp.number, &receive);
    vb_track_request(end, false, request);
    trace_receive(end->host, "QP", end->qp.number, request, bad_key);
}

uint64_t vb_submit_receive(struct vb_end *end, bool bad_key, struct vb_request *request)
{
    vb_state_of(end)->rq.must_succeed += request->must_succeed;
    if (end->options.srq)
        return submit_shared(end->options.srq, bad_key, request);

    struct vb_entries entries;
    struct vb_receive_wr wr = word_receive(request, bad_key, &entries);
    vb_demand(end->host, vb_post_receive(&end->qp, &wr, NULL), "post a receive");
    tell_of_own(end, request, &entries, bad_key);
    return request->id;
}

static bool srq_has_room(const struct vb_shared *shared)
{
    return vb_shared_outstanding(shared) < shared->srq.shape.granted_wrs;
}

static bool srq_has_room_after_polling(const struct vb_shared *shared)
{
    const struct vb_end_state *state;
    LIST_FOREACH (state, &vb_machine_of(shared->host)->objects.all_ends, link) {
        if (srq_has_room(shared))
            break;
        if (state->end.options.srq == shared)
            vb_poll(state->end.receive_cq);
    }
    return srq_has_room(shared);
}

static void wait_for_shared_room(const struct vb_shared *shared)
{
    VB_WAIT(NULL, srq_has_room_after_polling(shared), "room in an SRQ");
}

static bool can_receive(const struct vb_end *end)
{
    if (end->options.srq)
        return srq_has_room(end->options.srq);
    return vb_receives_outstanding(end) < end->qp.shape.granted.receive_wrs;
}

static bool can_receive_after_polling(struct vb_end *end)
{
    if (!can_receive(end))
        vb_poll(end->receive_cq);
    return can_receive(end);
}

void vb_wait_to_receive(struct vb_end *end)
{
    if (end->options.srq)
        wait_for_shared_room(end->options.srq);
    else
        VB_WAIT(vb_signal_of(end->receive_cq), can_receive_after_polling(end),
                "room in a receive queue");
}

uint64_t vb_receive(struct vb_end *end, const struct vb_work *work)
{
    struct vb_request *request = vb_prepare_receive(end->host, work);
    vb_wait_to_receive(end);
    return vb_submit_receive(end, work->bad_local_key, request);
}

uint8_t *vb_last_receive(const struct vb_end *end)
{
    const struct vb_ring_shape *shape = &end->qp.shape.rq;
    size_t slot = (end->qp.rq.posted - 1) % shape->slots;
    return end->qp.rq.ring.host + (slot << shape->stride_log);
}

bool vb_offer_receive(struct vb_end *end, const struct vb_work *work)
{
    struct vb_request *request = vb_prepare_receive(end->host, work);
    bool has_room = can_receive(end);
    if (has_room)
        vb_submit_receive(end, work->bad_local_key, request);
    else
        vb_discard_request(request);
    return has_room;
}

uint64_t vb_share(struct vb_shared *shared, const struct vb_work *work)
{
    struct vb_request *request = vb_prepare_receive(shared->host, work);
    wait_for_shared_room(shared);
    return submit_shared(shared, work->bad_local_key, request);
}

/* To the SRQ, or if there is none, to the end's own queue. */
static uint32_t post_list(struct vb_shared *shared, struct vb_end *end, const struct vb_work *work,
                          uint32_t count, uint64_t *first_id)
{
    struct vb_host *host = shared ? shared->host : end->host;
    struct link {
        struct vb_receive_wr wr;
        struct vb_entries entries;
        struct vb_request *request;
    } *links = vb_allocate(count * sizeof *links);

    for (uint32_t index = 0; index < count; index++)
        links[index].request = vb_prepare_receive(host, work);
    *first_id = vb_tb.requests + 1;
    for (uint32_t index = 0; index < count; index++) {
        struct link *link = &links[index];
        link->wr = word_receive(link->request, false, &link->entries);
        link->wr.id += index;
        link->wr.next = index + 1 < count ? &link[1].wr : NULL;
    }

    const struct vb_receive_wr *refused = NULL;
    int result = shared ? vb_post_srq_receive(&shared->srq, &links->wr, &refused)
                        : vb_post_receive(&end->qp, &links->wr, &refused);
    vb_demand(host, result == VB_ERROR_QUEUE_FULL ? 0 : result, "post a list of receives");
    uint32_t taken = result == 0 ? count : (uint32_t)(refused->id - *first_id);
    for (uint32_t index = 0; index < count; index++) {
        if (index >= taken)
            vb_discard_request(links[index].request);
        else if (shared)
            tell_of_shared(shared, links[index].request, &links[index].entries, false);
        else
            tell_of_own(end, links[index].request, &links[index].entries, false);
    }
    vb_free(links);
    return taken;
}

uint32_t vb_share_list(struct vb_shared *shared, const struct vb_work *work, uint32_t count,
                       uint64_t *first_id)
{
    return post_list(shared, NULL, work, count, first_id);
}

uint32_t vb_receive_list(struct vb_end *end, const struct vb_work *work, uint32_t count,
                         uint64_t *first_id)
{
    return post_list(end->options.srq, end, work, count, first_id);
}

uint32_t vb_receive_bytes(const struct vb_end *end, uint32_t message_bytes)
{
    return message_bytes + (end->qp.type == VB_QP_TYPE_UD ? VB_GRH_BYTES : 0);
}

uint32_t vb_receive_sge_limit(const struct vb_end *end)
{
    const struct vb_shared *shared = end->options.srq;
    return shared ? shared->srq.shape.granted_sges : end->qp.shape.granted.receive_sges;
}
