#include "scoreboard/srq.h"

#include "scoreboard/coverage_samples.h"
#include "scoreboard/qp.h"

#include <stdlib.h>

#define ABOUT_SRQ(srq) SB_ABOUT(.engine = (srq)->pool.user.engine)

void vb_sb_add_srq(struct vb_sb_engine *engine, const struct vb_sb_srq *srq)
{
    if (!sb_observe(engine))
        return;
    if (sb_map_get(&engine->srq_by_number, srq->number)) {
        sb_fail(SB_ABOUT(.engine = engine), "SRQ %#x is created while it exists", srq->number);
        return;
    }
    struct sb_srq *kept = sb_allocate(sizeof *kept);
    kept->config = *srq;
    sb_init_pool(&kept->pool, (struct sb_key_user){.engine = engine, .pd = srq->pd},
                 sb_formats[srq->format].rings_for_srq);
    kept->pool.srq = kept;
    LIST_INSERT_HEAD(&engine->srqs, kept, link);
    sb_map_put(&engine->srq_by_number, srq->number, kept);
}

struct sb_srq *sb_observe_srq(struct vb_sb_engine *engine, uint32_t number)
{
    if (!sb_observe(engine))
        return NULL;
    struct sb_srq *srq = sb_map_get(&engine->srq_by_number, number);
    if (!srq)
        sb_fail(SB_ABOUT(.engine = engine), "SRQ %#x does not exist", number);
    return srq;
}

void sb_free_srq(struct sb_srq *srq)
{
    struct vb_sb_engine *engine = srq->pool.user.engine;

    sb_clear_pool(&srq->pool);
    sb_free_ranges(engine, &srq->ring);
    sb_map_remove(&engine->srq_by_number, srq->config.number);
    LIST_REMOVE(srq, link);
    free(srq);
}

void vb_sb_remove_srq(struct vb_sb_engine *engine, uint32_t number)
{
    struct sb_srq *srq = sb_observe_srq(engine, number);

    if (srq && srq->qps)
        sb_fail(ABOUT_SRQ(srq), "SRQ %#x is destroyed before its QPs", number);
    else if (srq)
        sb_free_srq(srq);
}

void vb_sb_post_srq_receive(struct vb_sb_engine *engine, uint32_t number,
                            const struct vb_sb_receive *receive)
{
    struct sb_srq *srq = sb_observe_srq(engine, number);

    if (!srq)
        return;
    sb_add_receive(&srq->pool, receive);
    sb_balance_pool(&srq->pool);
}

/* ---- The limit ---- */

static void review(struct sb_limit *limit, const struct sb_pool *pool)
{
    if (pool->takers && pool->open && limit->value &&
        sb_count_known(pool) < pool->open + limit->value)
        limit->event.allowed = 1;
}

void sb_review_srq_limit(struct sb_srq *srq)
{
    review(&srq->limit, &srq->pool);
    if (srq->modifying)
        review(&srq->replaced, &srq->pool);
}

void sb_note_srq_take(struct sb_srq *srq, const struct sb_receive *receive,
                      const struct sb_message *message)
{
    uint64_t most_left = srq->pool.posts - receive->number - 1;

    /* After an abandoned message, UC may use a receive that it took long before. */
    if (message->claim.inherits)
        return;
    srq->pool.losses_passed |= message->claim.made_at > srq->pool.lost_at;
    if (message->claim.made_at > srq->limit.armed_at && most_left < srq->limit.value)
        srq->limit.event.owed = true;
}

void vb_sb_begin_modify_srq(struct vb_sb_engine *engine, uint32_t number, uint32_t limit)
{
    struct sb_srq *srq = sb_observe_srq(engine, number);

    if (!srq)
        return;
    srq->modifying = true;
    srq->replaced = srq->limit;
    srq->limit = (struct sb_limit){.value = limit, .armed_at = SB_STILL};
    sb_review_srq_limit(srq);
}

void vb_sb_end_modify_srq(struct vb_sb_engine *engine, uint32_t number, bool accepted)
{
    struct sb_srq *srq = sb_observe_srq(engine, number);

    if (!srq)
        return;
    if (!accepted) {
        srq->limit = srq->replaced;
        srq->replaced = (struct sb_limit){0};
    } else if (!srq->limit.event.allowed) {
        srq->limit.armed_at = engine->board->now;
    }
    srq->modifying = false;
}

void sb_srq_limit_event(struct sb_srq *srq)
{
    sb_cover_srq_event(srq, false);
    if (srq->replaced.event.allowed) {
        srq->replaced = (struct sb_limit){0};
        if (srq->limit.event.allowed) /* It may be this one's instead. */
            srq->limit = (struct sb_limit){srq->limit.value, SB_STILL, {.allowed = 1}};
    } else if (srq->limit.event.allowed) {
        srq->limit = (struct sb_limit){0};
    } else {
        sb_fail(ABOUT_SRQ(srq),
                "SRQ %#x raises its limit event, but no receive was taken that left fewer than %u",
                srq->config.number, srq->limit.value);
    }
}

void vb_sb_begin_query_srq(struct vb_sb_engine *engine, uint32_t number)
{
    struct sb_srq *srq = sb_observe_srq(engine, number);

    if (srq && !srq->queries++)
        srq->limit_at_query = srq->limit.value;
}

void vb_sb_end_query_srq(struct vb_sb_engine *engine, uint32_t number, uint32_t limit)
{
    struct sb_srq *srq = sb_observe_srq(engine, number);

    if (!srq)
        return;
    srq->queries--;
    if (limit != srq->limit_at_query && (limit || !srq->limit.event.allowed))
        sb_expect(ABOUT_SRQ(srq), "the SRQ's queried limit", limit, srq->limit.value);
    sb_cover_srq_query(srq, limit);
}

void sb_srq_error_event(struct sb_srq *srq)
{
    if (!srq->ring.read_failed && !sb_has_table_fault(srq->pool.user.engine))
        sb_fail(ABOUT_SRQ(srq), "SRQ %#x raises an error, but it has met no bus error",
                srq->config.number);
    else if (srq->failed)
        sb_fail(ABOUT_SRQ(srq), "SRQ %#x raises a second error", srq->config.number);
    sb_cover_srq_event(srq, true);
    srq->failed = true;
}

void sb_check_srq_quiet(struct sb_srq *srq)
{
    if (srq->limit.event.owed || srq->replaced.event.owed)
        sb_fail(ABOUT_SRQ(srq), "SRQ %#x fell below its limit, but raised no event",
                srq->config.number);
    srq->replaced = (struct sb_limit){0};
    if (srq->limit.armed_at != SB_STILL)
        srq->limit.event.allowed = 0;
}
