/* How many receives of a pool may have been taken, and how many surely were. */
#include "scoreboard/pool.h"

#include "scoreboard/qp.h"
#include "scoreboard/srq.h"

#include <stdlib.h>

void sb_init_pool(struct sb_pool *pool, struct sb_key_user user, bool needs_doorbell)
{
    *pool = (struct sb_pool){.user = user, .needs_doorbell = needs_doorbell};
    pool->user.pool = pool;
    TAILQ_INIT(&pool->receives);
    TAILQ_INIT(&pool->claims);
}

static uint64_t known_posts(const struct sb_pool *pool)
{
    if (!sb_may_be_ringing(pool->user.engine, pool->rung_at))
        return pool->posts;
    return MAX(pool->known_posts, pool->taken_end);
}

size_t sb_count_known(const struct sb_pool *pool)
{
    return pool->count - MIN(pool->count, pool->posts - known_posts(pool));
}

bool sb_is_known(const struct sb_pool *pool, const struct sb_receive *receive)
{
    return receive->number < known_posts(pool);
}

struct sb_receive *sb_add_receive(struct sb_pool *pool, const struct vb_sb_receive *receive)
{
    size_t sge_count = receive->malformed ? 0 : receive->sge_count;
    struct sb_receive *kept = sb_allocate(sizeof *kept + sge_count * sizeof *kept->spans);

    if (pool->needs_doorbell) {
        pool->known_posts = known_posts(pool);
        pool->rung_at = pool->user.engine->board->now;
    }
    kept->id = receive->id;
    kept->number = pool->posts++;
    kept->posted_at = pool->user.engine->board->now;
    kept->malformed = receive->malformed;
    sb_describe_buffer(&kept->buffer, kept->spans, &pool->user, receive->sges, sge_count,
                       VB_SB_LOCAL_WRITE);
    sb_open_buffer(&kept->buffer, SB_OUTSIDER);
    TAILQ_INSERT_TAIL(&pool->receives, kept, link);
    pool->count++;
    if (!pool->unused)
        pool->unused = kept;
    return kept;
}

void sb_remove_receive(struct sb_pool *pool, struct sb_receive *receive)
{
    if (pool->open && (!pool->unused || receive->number < pool->unused->number)) {
        sb_close_receive(pool, receive);
        pool->open--;
    }
    if (pool->unused == receive)
        pool->unused = TAILQ_NEXT(receive, link);
    pool->taken_end = MAX(pool->taken_end, receive->number + 1);
    TAILQ_REMOVE(&pool->receives, receive, link);
    pool->count--;
    receive->polled = true;
    sb_close_buffer(&receive->buffer);
}

void sb_clear_pool(struct sb_pool *pool)
{
    for (struct sb_receive *receive = TAILQ_FIRST(&pool->receives), *next; receive;
         receive = next) {
        next = TAILQ_NEXT(receive, link);
        sb_remove_receive(pool, receive);
        free(receive);
    }
}

static void allow(struct sb_message *message)
{
    message->claim.may_have_receive = true;
    sb_update_message(message->claim.qp, message);
}

static void open_next(struct sb_pool *pool)
{
    struct sb_message *message;

    sb_open_receive(pool, pool->unused);
    pool->unused = TAILQ_NEXT(pool->unused, link);
    if (pool->open++)
        return;
    TAILQ_FOREACH (message, &pool->claims, claim.pool_link) {
        if (!message->claim.may_have_receive) {
            allow(message);
            sb_place_payloads(&message->claim.qp->responder.request_data);
        }
    }
}

static void close_last(struct sb_pool *pool)
{
    struct sb_receive *receive = pool->unused ? TAILQ_PREV(pool->unused, sb_receives, link)
                                              : TAILQ_LAST(&pool->receives, sb_receives);
    const struct sb_qp *qp = pool->user.qp;

    /* A QP's own queue is flushed whole. */
    if (receive->number < pool->taken_end && !(qp && qp->life.failed))
        sb_fail(SB_ABOUT(.engine = pool->user.engine, .qp = qp, .receive = receive),
                "it was written or passed over, so it was taken, but it never completes");
    sb_close_receive(pool, receive);
    pool->unused = receive;
    pool->open--;
}

/* With no claim left, a receive that was taken can only have been lost. */
static void forget_lost_receives(struct sb_pool *pool)
{
    struct sb_receive *receive = TAILQ_FIRST(&pool->receives);

    for (; pool->lost && receive && receive->number < pool->taken_end; pool->lost--) {
        struct sb_receive *next = TAILQ_NEXT(receive, link);
        sb_remove_receive(pool, receive);
        free(receive);
        receive = next;
    }
    if (pool->losses_passed)
        pool->lost = 0;
}

void sb_balance_pool(struct sb_pool *pool)
{
    if (!pool->takers)
        forget_lost_receives(pool);
    size_t wanted = MIN(pool->count, pool->takers + pool->lost);

    while (pool->open < wanted)
        open_next(pool);
    while (pool->open > wanted)
        close_last(pool);
    if (pool->srq)
        sb_review_srq_limit(pool->srq);
}

/* ---- Claims ---- */

void sb_make_claim(struct sb_qp *qp, struct sb_message *message)
{
    struct sb_responder *responder = &qp->responder;
    struct sb_pool *pool = qp->pool;
    struct sb_message *before = TAILQ_LAST(&responder->claims, sb_messages);

    message->claim = (struct sb_claim){
        .qp = qp, .number = responder->claims_made++, .made_at = sb_now(qp), .live = true};
    if (before && !before->complete && qp->config.type == VB_SB_UC)
        before->claim.passed_on = message->claim.inherits = true;
    else
        pool->takers++;
    TAILQ_INSERT_TAIL(&pool->claims, message, claim.pool_link);
    TAILQ_INSERT_TAIL(&responder->claims, message, claim.qp_link);
    if (!pool->next_guess)
        pool->next_guess = message;
    sb_cq_add_request(qp->receive_cq);

    sb_balance_pool(pool);
    if (pool->open)
        allow(message);
}

void sb_release_claim(struct sb_message *message)
{
    struct sb_claim *claim = &message->claim;
    struct sb_qp *qp = claim->qp;
    struct sb_pool *pool = qp->pool;

    if (pool->next_guess == message)
        pool->next_guess = TAILQ_NEXT(message, claim.pool_link);
    TAILQ_REMOVE(&pool->claims, message, claim.pool_link);
    TAILQ_REMOVE(&qp->responder.claims, message, claim.qp_link);
    pool->takers -= !claim->passed_on;
    pool->acknowledged -= claim->acknowledged;
    if (TAILQ_EMPTY(&pool->claims))
        pool->reach = 0;
    sb_cq_remove_request(qp->receive_cq, message->due_at != 0);
    sb_free_claim_bytes(message);
    claim->live = false;
    sb_free_message_if_done(&qp->responder, message);
}

void sb_release_claims(struct sb_qp *qp, bool lost)
{
    struct sb_pool *pool = qp->pool;
    size_t takers = pool->takers;

    while (!TAILQ_EMPTY(&qp->responder.claims))
        sb_release_claim(TAILQ_FIRST(&qp->responder.claims));
    if (lost && takers > pool->takers) {
        pool->lost = MIN(pool->lost + takers - pool->takers, pool->open);
        pool->lost_at = sb_now(qp);
        pool->losses_passed = false;
    }
    sb_balance_pool(pool);
}

bool sb_is_sure_of_receive(const struct sb_message *message)
{
    const struct sb_qp *qp = message->claim.qp;
    uint64_t behind_it = qp->responder.claims_made - 1 - message->claim.number;

    return sb_count_known(qp->pool) >= qp->pool->takers - behind_it + qp->pool->lost;
}
