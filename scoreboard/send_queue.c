/* Send requests, from their post until nothing can refer to them. */
#include "scoreboard/qp.h"

#include <stdlib.h>
#include <string.h>

static const struct sb_operation operations[] = {
    [VB_SB_WRITE] = {"RDMA write", SB_WRITE, false, VB_SB_COMPLETED_WRITE},
    [VB_SB_WRITE_IMMEDIATE] = {"RDMA write with immediate", SB_WRITE, true, VB_SB_COMPLETED_WRITE},
    [VB_SB_SEND] = {"send", SB_SEND, false, VB_SB_COMPLETED_SEND},
    [VB_SB_SEND_IMMEDIATE] = {"send with immediate", SB_SEND, true, VB_SB_COMPLETED_SEND},
    [VB_SB_READ] = {"RDMA read", SB_READ, false, VB_SB_COMPLETED_READ},
};

void sb_init_requester(struct sb_qp *qp)
{
    qp->requester = (struct sb_requester){0};
    TAILQ_INIT(&qp->requester.requests);
    sb_init_stream(&qp->requester.read_data, qp);
}

unsigned sb_request_defects(const struct sb_qp *qp, const struct sb_request *request)
{
    unsigned errors = 0;

    if (request->malformed || (sb_is_read(request) && !qp->attributes.max_reads_out))
        errors |= SB_STATUS_BIT(VB_SB_LOCAL_QP_OPERATION);
    if (request->length > SB_MAX_MESSAGE_BYTES)
        errors |= SB_STATUS_BIT(VB_SB_LOCAL_LENGTH);
    return errors;
}

bool sb_is_acked(const struct sb_qp *qp, const struct sb_request *request)
{
    return qp->requester.started_at && request->end_psn <= qp->requester.acked_end;
}

static void assign_psns(struct sb_qp *qp, struct sb_request *request)
{
    request->first_psn = qp->requester.posted_end;
    request->end_psn =
        request->first_psn + sb_count_packets(request->length, qp->attributes.path.mtu);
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
        assign_psns(qp, request);
}

static struct sb_request *new_request(struct sb_qp *qp, const struct vb_sb_send *send)
{
    size_t sge_count = send->inline_data ? 0 : send->sge_count;
    size_t inline_length = send->inline_data ? send->inline_length : 0;
    struct sb_request *request =
        sb_allocate(sizeof *request + sge_count * sizeof *request->spans + inline_length);

    request->id = send->id;
    request->operation = &operations[send->operation];
    request->signalled = send->signalled;
    request->solicited = send->solicited;
    request->fence = send->fence;
    request->malformed = send->malformed;
    request->immediate = send->immediate;
    request->remote_key = send->remote_key;
    request->remote_address = send->remote_address;
    request->target = (struct sb_target){
        .buffer = &request->buffer, .request = request, .may_start = true, .may_end = true};

    sb_open_buffer(&request->buffer, request->spans, qp, send->sges, sge_count,
                   sb_is_read(request) ? VB_SB_LOCAL_WRITE : 0);
    request->length = request->buffer.length + inline_length;
    if (inline_length)
        request->inline_data = memcpy(request->spans, send->inline_data, inline_length);
    return request;
}

void vb_sb_post_send(struct vb_sb_engine *engine, uint32_t qpn, const struct vb_sb_send *send)
{
    struct sb_qp *qp = sb_observe_qp(engine, qpn);
    if (!qp)
        return;
    if ((size_t)send->operation >= sizeof operations / sizeof *operations) {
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
        assign_psns(qp, request);

    TAILQ_INSERT_TAIL(&requester->requests, request, link);
    sb_cq_add_request(qp->send_cq);
    if (!requester->unpolled)
        requester->unpolled = request;
    if (request->posted_in_error) {
        sb_close_buffer(&request->buffer);
        sb_note_failure(qp);
    } else if (!requester->unacked) {
        requester->unacked = request;
    }
}

static void free_request(struct sb_requester *requester, struct sb_request *request)
{
    if (requester->last_sent == request)
        requester->last_sent = NULL;
    TAILQ_REMOVE(&requester->requests, request, link);
    free(request);
}

void sb_retire_request(struct sb_qp *qp)
{
    struct sb_request *request = qp->requester.unpolled;

    qp->requester.unpolled = TAILQ_NEXT(request, link);
    request->polled_at = sb_now(qp);
    sb_close_buffer(&request->buffer);
    sb_cq_remove_request(qp->send_cq, request->due_at != 0);
    if (request->posted_in_error)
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
        sb_close_buffer(&request->buffer);
}

void sb_clear_requester(struct sb_qp *qp)
{
    sb_drop_payloads(&qp->requester.read_data);
    while (qp->requester.unpolled)
        sb_retire_request(qp);
    sb_forget_requests_polled_before(qp, SB_STILL);
    sb_init_requester(qp);
}
