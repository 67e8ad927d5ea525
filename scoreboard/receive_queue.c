/* A responder from its start to its end, and the receives that are posted to its QP. */
#include "scoreboard/qp.h"

#include <stdlib.h>

void sb_init_responder(struct sb_qp *qp)
{
    struct sb_responder *responder = &qp->responder;

    *responder = (struct sb_responder){0};
    sb_init_pool(&responder->own, (struct sb_key_user){qp->engine, qp, .pd = qp->config.pd},
                 sb_format_of(qp)->rings_for_rq);
    TAILQ_INIT(&responder->claims);
    TAILQ_INIT(&responder->atomics);
    TAILQ_INIT(&responder->messages);
    TAILQ_INIT(&responder->reads);
    sb_init_stream(&responder->request_data, qp);
    responder->request_data.lossy = qp->config.type != VB_SB_RC;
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
    set_grant(&responder->atomic_grant, possible & VB_SB_REMOTE_ATOMIC, sure & VB_SB_REMOTE_ATOMIC,
              sb_now(qp));
    for (struct sb_message *message = responder->unanswered; message;
         message = TAILQ_NEXT(message, link)) {
        if (message->kind == SB_ATOMIC)
            message->target.may_start |= (possible & VB_SB_REMOTE_ATOMIC) != 0;
        if (message->kind == SB_WRITE) {
            message->target.may_start |= (possible & VB_SB_REMOTE_WRITE) != 0;
            message->target.may_be_lost |= !(sure & VB_SB_REMOTE_WRITE);
        }
    }
    sb_place_payloads(&responder->request_data);
}

static void give_receive(struct sb_qp *qp, struct sb_message *message, struct sb_receive *receive)
{
    receive->message = message;
    message->receive = receive;
    message->target.receive = receive;
    if (message->kind == SB_SEND)
        message->target.buffer = &receive->buffer;
    sb_update_message(qp, message);
}

void sb_match_receives(struct sb_qp *qp)
{
    struct sb_responder *responder = &qp->responder;

    while (responder->starved && responder->own.unused) {
        struct sb_message *message = responder->starved;
        give_receive(qp, message, responder->own.unused);
        responder->own.unused = TAILQ_NEXT(message->receive, link);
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

    if (qp->pool->srq) {
        sb_fail(SB_ABOUT(.qp = qp), "a receive is posted to it, but it is on an SRQ");
        return;
    }
    sb_add_receive(qp->pool, receive);
    sb_cq_add_request(qp->receive_cq);
    if (qp->life.failed)
        sb_note_failure(qp);
    else if (sb_makes_claims(qp))
        sb_balance_pool(qp->pool);
    else
        sb_match_receives(qp);
}

void sb_retire_receive(struct sb_qp *qp, struct sb_receive *receive)
{
    struct sb_message *message = receive->message;

    sb_remove_receive(qp->pool, receive);
    if (!qp->pool->srq)
        sb_cq_remove_request(qp->receive_cq, message && message->due_at);
    if (message)
        sb_free_message_if_done(&qp->responder, message);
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

    TAILQ_FOREACH (receive, &qp->responder.own.receives, link)
        sb_close_buffer(&receive->buffer);
    TAILQ_FOREACH (message, &qp->responder.messages, link)
        sb_close_buffer(&message->remote);
    TAILQ_FOREACH (read, &qp->responder.reads, link)
        sb_close_buffer(&read->remote);
    sb_close_atomics(qp);
}

void sb_clear_responder(struct sb_qp *qp)
{
    struct sb_responder *responder = &qp->responder;

    sb_drop_payloads(&responder->request_data);
    for (struct sb_receive *receive = TAILQ_FIRST(&responder->own.receives), *next; receive;
         receive = next) {
        next = TAILQ_NEXT(receive, link);
        sb_retire_receive(qp, receive);
    }
    sb_release_claims(qp, true);
    sb_clear_atomics(qp);
    for (struct sb_message *message = TAILQ_FIRST(&responder->messages), *next; message;
         message = next) {
        next = TAILQ_NEXT(message, link);
        sb_free_message(responder, message);
    }
    for (struct sb_read *read = TAILQ_FIRST(&responder->reads), *next; read; read = next) {
        next = TAILQ_NEXT(read, link);
        sb_free_read(responder, read);
    }
    sb_init_responder(qp);
}
