/* Send requests, from their post until nothing can refer to them. */
#include "scoreboard/qp.h"

#include <stdlib.h>
#include <string.h>

enum { RC = 1 << VB_SB_RC, CONNECTED = RC | 1 << VB_SB_UC, ANY = CONNECTED | 1 << VB_SB_UD };
enum { DSCP_BITS = 0xfc };

/* clang-format off */
static const struct sb_operation operations[] = {
    [VB_SB_WRITE] = {"RDMA write", SB_WRITE, SB_PLAIN, VB_SB_COMPLETED_WRITE, CONNECTED},
    [VB_SB_WRITE_IMMEDIATE] =
        {"RDMA write with immediate", SB_WRITE, SB_IMMEDIATE, VB_SB_COMPLETED_WRITE, CONNECTED},
    [VB_SB_SEND] = {"send", SB_SEND, SB_PLAIN, VB_SB_COMPLETED_SEND, ANY},
    [VB_SB_SEND_IMMEDIATE] =
        {"send with immediate", SB_SEND, SB_IMMEDIATE, VB_SB_COMPLETED_SEND, ANY},
    [VB_SB_READ] = {"RDMA read", SB_READ, SB_PLAIN, VB_SB_COMPLETED_READ, RC},
    [VB_SB_COMPARE_SWAP] =
        {"compare-and-swap", SB_ATOMIC, SB_COMPARE, VB_SB_COMPLETED_COMPARE_SWAP, RC},
    [VB_SB_FETCH_ADD] = {"fetch-and-add", SB_ATOMIC, SB_PLAIN, VB_SB_COMPLETED_FETCH_ADD, RC},
    [VB_SB_LOCAL_INVALIDATE] =
        {"local invalidate", SB_LOCAL, SB_PLAIN, VB_SB_COMPLETED_LOCAL_INVALIDATE, CONNECTED},
    [VB_SB_BIND] = {"bind", SB_LOCAL, SB_PLAIN, VB_SB_COMPLETED_BIND, CONNECTED},
    [VB_SB_SEND_INVALIDATE] =
        {"send with invalidate", SB_SEND, SB_INVALIDATE, VB_SB_COMPLETED_SEND, RC},
    [VB_SB_READ_INVALIDATE] =
        {"RDMA read with invalidate", SB_READ, SB_PLAIN, VB_SB_COMPLETED_READ, RC},
    [VB_SB_FAST_REGISTER] =
        {"fast register", SB_LOCAL, SB_PLAIN, VB_SB_COMPLETED_FAST_REGISTER, CONNECTED},
    [VB_SB_NOP] = {"NOP", SB_LOCAL, SB_PLAIN, VB_SB_COMPLETED_NOP, ANY},
};
/* clang-format on */
_Static_assert(sizeof operations / sizeof *operations == VB_SB_OPERATIONS,
               "an operation lacks its row");

void sb_init_requester(struct sb_qp *qp)
{
    qp->requester = (struct sb_requester){0};
    TAILQ_INIT(&qp->requester.requests);
    sb_init_stream(&qp->requester.read_data, qp);
}

unsigned sb_request_defects(const struct sb_qp *qp, const struct sb_request *request)
{
    unsigned errors = 0;

    if (request->malformed || !(request->operation->types & 1U << qp->config.type) ||
        (sb_is_fetch(request) && !qp->attributes.max_reads_out))
        errors |= SB_STATUS_BIT(VB_SB_LOCAL_QP_OPERATION);
    if (request->length > (qp->config.type == VB_SB_UD ? SB_MAX_MTU : SB_MAX_MESSAGE_BYTES) ||
        (request->operation->kind == SB_ATOMIC && request->length != SB_ATOMIC_BYTES))
        errors |= SB_STATUS_BIT(VB_SB_LOCAL_LENGTH);
    return errors;
}

void sb_assign_psns(const struct sb_qp *qp, struct sb_request *request, int64_t first_psn)
{
    request->first_psn = first_psn;
    request->end_psn = first_psn;
    if (!sb_is_local(request))
        request->end_psn += sb_count_packets(request->length, sb_packet_bytes(qp));
}

static void assign_next_psns(struct sb_qp *qp, struct sb_request *request)
{
    sb_assign_psns(qp, request, qp->requester.posted_end);
    qp->requester.posted_end = request->end_psn;
}

void sb_start_requester(struct sb_qp *qp)
{
    struct sb_requester *requester = &qp->requester;
    struct sb_request *request;

    requester->started_at = sb_now(qp);
    requester->posted_end = qp->attributes.send_psn;
    requester->sent_end = requester->posted_end;
    requester->next_psn = requester->posted_end;
    requester->acked_end = requester->posted_end;
    TAILQ_FOREACH (request, &requester->requests, link)
        assign_next_psns(qp, request);
    sb_advance_requests(qp);
}

static struct sb_key_change *new_change(struct sb_qp *qp, const struct vb_sb_send *send)
{
    struct sb_key_change *change;

    switch (send->operation) {
    case VB_SB_LOCAL_INVALIDATE:
        return sb_new_invalidation(qp, &qp->requester, send->invalidate_key);
    case VB_SB_READ_INVALIDATE:
        change = sb_new_invalidation(qp, &qp->requester, send->sge_count ? send->sges->key : 0);
        change->overtaken = true;
        return change;
    case VB_SB_BIND:
        return sb_new_binding(qp, &send->bind);
    case VB_SB_FAST_REGISTER:
        return sb_new_registration(qp, &send->registration);
    default:
        return NULL;
    }
}

static void copy_fields(struct sb_qp *qp, struct sb_request *request, const struct vb_sb_send *send)
{
    request->id = send->id;
    request->signalled = send->signalled || qp->config.signal_all;
    request->signalled_by_qp = request->signalled && !send->signalled;
    request->solicited = send->solicited;
    request->fence = send->fence;
    request->local_fence = send->local_fence;
    request->malformed = send->malformed;
    request->immediate =
        send->operation == VB_SB_SEND_INVALIDATE ? send->invalidate_key : send->immediate;
    request->remote_key = send->remote_key;
    request->remote_address = send->remote_address;
    request->compare = send->compare;
    request->swap_or_add = send->swap_or_add;
    request->destination = send->destination;
    if (sb_format_of(qp)->holds_only_dscp)
        request->destination.address.traffic_class &= DSCP_BITS;
}

static struct sb_request *new_request(struct sb_qp *qp, const struct vb_sb_send *send)
{
    const struct sb_operation *operation = &operations[send->operation];
    bool has_bytes = operation->kind != SB_LOCAL;
    size_t sge_count = has_bytes && !send->inline_data ? send->sge_count : 0;
    size_t inline_length = has_bytes && send->inline_data ? send->inline_length : 0;
    struct sb_request *request =
        sb_allocate(sizeof *request + sge_count * sizeof *request->spans + inline_length);

    copy_fields(qp, request, send);
    request->code = send->operation;
    request->operation = operation;
    request->change = new_change(qp, send);
    request->target = (struct sb_target){
        .buffer = &request->buffer, .request = request, .may_start = true, .may_end = true};

    sb_describe_buffer(&request->buffer, request->spans, &qp->responder.own.user, send->sges,
                       sge_count, sb_is_fetch(request) ? VB_SB_LOCAL_WRITE : 0);
    if (qp->config.type == VB_SB_UD)
        sb_describe_buffer(&request->vector, &request->vector_span, &qp->responder.own.user,
                           &send->destination.vector, 1, 0);
    request->length = request->buffer.length + inline_length;
    if (inline_length)
        request->inline_data = memcpy(request->spans, send->inline_data, inline_length);
    return request;
}

void vb_sb_post_send(struct vb_sb_engine *engine, uint32_t qpn, const struct vb_sb_send *send)
{
    struct sb_qp *qp = sb_observe_qp(engine, qpn);
    if (!qp || (send->operation == VB_SB_NOP && !send->signalled && !send->flushable))
        return;
    if ((size_t)send->operation >= VB_SB_OPERATIONS) {
        sb_fail(SB_ABOUT(.qp = qp), "send request %#" PRIx64 " has the unknown operation %d",
                send->id, send->operation);
        return;
    }

    struct sb_requester *requester = &qp->requester;
    struct sb_request *request = new_request(qp, send);
    request->posted_at = sb_now(qp);
    request->posted_in_error = qp->life.failed;
    request->retries_at_start = requester->retries;
    if (requester->started_at)
        assign_next_psns(qp, request);

    TAILQ_INSERT_TAIL(&requester->requests, request, link);
    sb_cq_add_request(qp->send_cq);
    if (!requester->unpolled)
        requester->unpolled = request;
    if (request->posted_in_error) {
        sb_note_failure(qp);
        return;
    }
    request->condemned = request->must_flush = requester->reported_error;
    if (!requester->unacked)
        requester->unacked = request;
    if (!requester->unreached)
        requester->unreached = request;
    if (!requester->unsettled)
        requester->unsettled = request;
    sb_advance_requests(qp);
}

static void free_request(struct sb_requester *requester, struct sb_request *request)
{
    struct sb_request **marks[] = {&requester->unacked, &requester->unreached,
                                   &requester->unsettled};

    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (*marks[i] == request)
            *marks[i] = TAILQ_NEXT(request, link);
    if (requester->last_sent == request)
        requester->last_sent = NULL;
    if (requester->faulty == request)
        requester->faulty = NULL;
    free(request->change);
    TAILQ_REMOVE(&requester->requests, request, link);
    free(request);
}

static void close_request(struct sb_request *request)
{
    sb_close_buffer(&request->buffer);
    sb_close_buffer(&request->vector);
}

void sb_retire_request(struct sb_qp *qp)
{
    struct sb_request *request = qp->requester.unpolled;

    qp->requester.unpolled = TAILQ_NEXT(request, link);
    request->polled_at = sb_now(qp);
    close_request(request);
    sb_end_change(request->change, SB_OUTCOME_UNKNOWN);
    sb_cq_remove_request(qp->send_cq, request->due_at != 0);
    if (request->posted_in_error || request->must_flush)
        free_request(&qp->requester, request);
}

void sb_forget_requests_polled_before(struct sb_qp *qp, uint64_t moment)
{
    struct sb_request *request = TAILQ_FIRST(&qp->requester.requests);

    while (request && request->polled_at && request->polled_at < moment) {
        struct sb_request *next = TAILQ_NEXT(request, link);
        free_request(&qp->requester, request);
        request = next;
    }
}

void sb_close_requester(struct sb_qp *qp)
{
    for (struct sb_request *request = qp->requester.unpolled; request;
         request = TAILQ_NEXT(request, link))
        close_request(request);
}

void sb_clear_requester(struct sb_qp *qp)
{
    sb_drop_payloads(&qp->requester.read_data);
    while (qp->requester.unpolled)
        sb_retire_request(qp);
    sb_forget_requests_polled_before(qp, SB_STILL);
    sb_init_requester(qp);
}
