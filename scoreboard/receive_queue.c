/* Receives, messages and reads: how they meet, and when they are forgotten. */
#include "scoreboard/qp.h"

#include <stdlib.h>

void sb_init_responder(struct sb_qp *qp)
{
    struct sb_responder *responder = &qp->responder;

    *responder = (struct sb_responder){0};
    TAILQ_INIT(&responder->receives);
    TAILQ_INIT(&responder->messages);
    TAILQ_INIT(&responder->reads);
    sb_init_stream(&responder->request_data, qp);
}

void sb_start_responder(struct sb_qp *qp)
{
    struct sb_responder *responder = &qp->responder;

    responder->surely_taken_end = qp->attributes.receive_psn;
    responder->maybe_taken_end = qp->attributes.receive_psn;
    responder->answered_end = qp->attributes.receive_psn;
    sb_replay_backlog(qp);
}

static void set_grant(struct sb_grant *grant, bool possible, bool sure, uint64_t now)
{
    grant->held_at = possible ? SB_STILL : MIN(grant->held_at, now);
    grant->missing_at = sure ? MIN(grant->missing_at, now) : SB_STILL;
}

void sb_set_rights(struct sb_qp *qp, unsigned possible, unsigned sure)
{
    struct sb_responder *responder = &qp->responder;

    set_grant(&responder->write_grant, possible & VB_SB_REMOTE_WRITE, sure & VB_SB_REMOTE_WRITE,
              sb_now(qp));
    set_grant(&responder->read_grant, possible & VB_SB_REMOTE_READ, sure & VB_SB_REMOTE_READ,
              sb_now(qp));
    if (!(possible & VB_SB_REMOTE_WRITE))
        return;
    for (struct sb_message *message = responder->unanswered; message;
         message = TAILQ_NEXT(message, link))
        message->target.may_start |= message->kind == SB_WRITE;
    sb_place_payloads(&responder->request_data);
}

void sb_update_due(struct sb_qp *qp, const struct sb_message *message)
{
    struct sb_receive *receive = message->receive;

    if (message->complete && receive && !receive->due_at) {
        receive->due_at = sb_now(qp);
        sb_cq_make_due(qp->receive_cq, message->solicited);
    }
}

static void give_receive(struct sb_qp *qp, struct sb_message *message, struct sb_receive *receive)
{
    receive->message = message;
    message->receive = receive;
    message->target.receive = receive;
    message->target.may_end = true;
    if (message->kind == SB_SEND) {
        message->target.buffer = &receive->buffer;
        message->target.may_start = true;
    }
    sb_update_due(qp, message);
}

void sb_match_receives(struct sb_qp *qp)
{
    struct sb_responder *responder = &qp->responder;

    while (responder->starved && responder->unused_receive) {
        struct sb_message *message = responder->starved;
        give_receive(qp, message, responder->unused_receive);
        responder->unused_receive = TAILQ_NEXT(message->receive, link);
        do
            message = TAILQ_NEXT(message, link);
        while (message && !sb_needs_receive(message));
        responder->starved = message;
    }
    sb_place_payloads(&responder->request_data);
}

void vb_sb_post_receive(struct vb_sb_engine *engine, uint32_t qpn,
                        const struct vb_sb_receive *receive)
{
    struct sb_qp *qp = sb_observe_qp(engine, qpn);
    if (!qp)
        return;

    size_t sge_count = receive->malformed ? 0 : receive->sge_count;
    struct sb_receive *kept = sb_allocate(sizeof *kept + sge_count * sizeof *kept->spans);
    kept->id = receive->id;
    kept->posted_at = sb_now(qp);
    kept->malformed = receive->malformed;
    sb_open_buffer(&kept->buffer, kept->spans, qp, receive->sges, sge_count, VB_SB_LOCAL_WRITE);
    TAILQ_INSERT_TAIL(&qp->responder.receives, kept, link);
    sb_cq_add_request(qp->receive_cq);

    if (qp->life.failed) {
        sb_note_failure(qp);
        return;
    }
    if (!qp->responder.unused_receive)
        qp->responder.unused_receive = kept;
    sb_match_receives(qp);
}

struct sb_message *sb_find_message(struct sb_responder *responder, int64_t psn)
{
    struct sb_message *message = responder->recent;

    if (!message || message->answered || message->first_psn > psn)
        message = responder->unanswered;
    while (message && message->end_psn <= psn)
        message = TAILQ_NEXT(message, link);
    if (!message || message->first_psn > psn)
        return NULL;
    responder->recent = message;
    return message;
}

static void free_message(struct sb_responder *responder, struct sb_message *message)
{
    if (responder->recent == message)
        responder->recent = NULL;
    sb_close_buffer(&message->remote);
    TAILQ_REMOVE(&responder->messages, message, link);
    free(message->receive);
    free(message);
}

void sb_free_message_if_done(struct sb_responder *responder, struct sb_message *message)
{
    if (message->answered && (!message->receive || message->receive->polled))
        free_message(responder, message);
}

void sb_retire_receive(struct sb_qp *qp, struct sb_receive *receive)
{
    struct sb_responder *responder = &qp->responder;

    if (responder->unused_receive == receive)
        responder->unused_receive = NULL; /* It was flushed, so no message can follow. */
    TAILQ_REMOVE(&responder->receives, receive, link);
    receive->polled = true;
    sb_close_buffer(&receive->buffer);
    sb_cq_remove_request(qp->receive_cq, receive->due_at != 0);
    if (receive->message)
        sb_free_message_if_done(responder, receive->message);
    else
        free(receive);
}

void sb_free_read(struct sb_responder *responder, struct sb_read *read)
{
    if (responder->serving == read)
        responder->serving = NULL;
    sb_close_buffer(&read->remote);
    TAILQ_REMOVE(&responder->reads, read, link);
    free(read);
}

void sb_close_responder(struct sb_qp *qp)
{
    struct sb_receive *receive;
    struct sb_message *message;
    struct sb_read *read;

    TAILQ_FOREACH (receive, &qp->responder.receives, link)
        sb_close_buffer(&receive->buffer);
    TAILQ_FOREACH (message, &qp->responder.messages, link)
        sb_close_buffer(&message->remote);
    TAILQ_FOREACH (read, &qp->responder.reads, link)
        sb_close_buffer(&read->remote);
}

void sb_clear_responder(struct sb_qp *qp)
{
    struct sb_responder *responder = &qp->responder;

    sb_drop_payloads(&responder->request_data);
    for (struct sb_receive *receive = TAILQ_FIRST(&responder->receives), *next; receive;
         receive = next) {
        next = TAILQ_NEXT(receive, link);
        sb_retire_receive(qp, receive);
    }
    for (struct sb_message *message = TAILQ_FIRST(&responder->messages), *next; message;
         message = next) {
        next = TAILQ_NEXT(message, link);
        free_message(responder, message);
    }
    for (struct sb_read *read = TAILQ_FIRST(&responder->reads), *next; read; read = next) {
        next = TAILQ_NEXT(read, link);
        sb_free_read(responder, read);
    }
    sb_init_responder(qp);
}
