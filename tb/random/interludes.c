/* What software may do under a burst's traffic. A new kind is an entry of the table here. */
#include "tb/random/random.h"

enum { MAX_PERIOD_TICKS = 40, MAX_SRQ_LIMIT = 50 };

struct scene {
    struct vb_world *world;
    struct vb_couple *couple;
    struct vb_end *end;
};

static bool has_drained(const struct scene *scene)
{
    const struct vb_end *end = scene->end;
    vb_stock_srqs(scene->couple);
    vb_poll(end->peer->receive_cq);
    return vb_take_events(end->host, VB_EVENT_TYPE_SQ_DRAINED, end->qp.number) > 0 ||
           vb_pair_has_failed(scene->couple);
}

/* Each command is refused if the QP has failed by then. */
static void drain(const struct scene *scene)
{
    struct vb_end *end = scene->end;
    struct vb_modify_qp_command change = vb_change_to_drain(end);
    vb_take_events(end->host, VB_EVENT_TYPE_SQ_DRAINED, end->qp.number);
    if (vb_try_modify(end, &change) != VB_COMMAND_STATUS_OK)
        return;
    if (vb_chance(30))
        vb_query(end);
    VB_WAIT(NULL, has_drained(scene), "a send queue to drain");

    change = vb_change_for(end, VB_QP_STATE_SQD);
    change.attributes |=
        end->qp.type == VB_QP_TYPE_UD ? VB_QP_ATTRIBUTE_QKEY : VB_QP_ATTRIBUTE_PATH;
    if (vb_chance(50))
        vb_try_modify(end, &change);
    vb_sleep(vb_between(0, VB_MAX_NEGLECT_CYCLES));
    if (end->qp.state == VB_QP_STATE_SQD &&
        vb_try_move(end, VB_QP_STATE_RTS) != VB_COMMAND_STATUS_OK)
        vb_move(end, VB_QP_STATE_ERR);
}

/* Whatever packets pass meanwhile arm the ends, or they stay as they are until a later burst. */
static void migrate(const struct scene *scene)
{
    struct vb_end *end = scene->end;
    if (end->qp.type == VB_QP_TYPE_UD)
        return;
    for (unsigned index = 0; index < 2; index++) {
        struct vb_modify_qp_command change = vb_change_to_rearm(scene->couple->ends[index]);
        vb_try_modify(scene->couple->ends[index], &change);
    }
    vb_sleep(vb_between(0, VB_MAX_NEGLECT_CYCLES));
    if (vb_chance(70))
        vb_try_modify(end, &(struct vb_modify_qp_command){.attributes = VB_QP_ATTRIBUTE_MIGRATION,
                                                          .migration = VB_MIGRATION_MIGRATED});
    vb_query(end);
}

/* A CQ takes one command at a time, so one that other pairs share is left alone. */
static struct vb_cq *own_cq(const struct scene *scene)
{
    struct vb_cq *cq = vb_chance(50) ? scene->end->send_cq : scene->end->receive_cq;
    return vb_cq_is_shared(scene->world, scene->end, cq) ? NULL : cq;
}

static void resize(const struct scene *scene)
{
    struct vb_cq *cq = own_cq(scene);
    uint32_t least = vb_cq_entries_for(scene->couple->depth);
    if (!cq || !vb_format_has(vb_format_of(scene->end), VB_FEATURE_CQ_RESIZE))
        return;
    for (unsigned times = vb_between(1, 2); times > 0; times--)
        VB_CHECK_EQUAL(vb_try_resize(cq, vb_between(least, 4 * least)), 0);
}

static void moderate(const struct scene *scene)
{
    struct vb_cq *cq = own_cq(scene);
    uint32_t count = vb_between(0, 8);
    if (!cq)
        return;
    vb_moderate(cq, count, vb_between(0, MAX_PERIOD_TICKS));
    vb_arm(cq, vb_chance(30));
}

static void limit_srq(const struct scene *scene)
{
    struct vb_random_host *site = &scene->world->hosts[scene->end->host->index];
    unsigned index = vb_between(0, VB_SRQS - 1);
    if (!site->srqs[index] || site->srq_is_busy[index])
        return;
    site->srq_is_busy[index] = true;
    VB_CHECK_EQUAL(vb_try_limit(site->srqs[index], vb_between(0, MAX_SRQ_LIMIT)), 0);
    vb_sleep(vb_between(0, VB_MAX_NEGLECT_CYCLES));
    vb_query_shared(site->srqs[index]);
    site->srq_is_busy[index] = false;
}

void vb_play_interlude(struct vb_world *world, struct vb_couple *couple)
{
    static void (*const INTERLUDES[])(const struct scene *) = {
        drain, drain, migrate, resize, moderate, limit_srq,
    };
    struct scene scene = {world, couple, couple->ends[vb_between(0, 1)]};
    vb_sleep(vb_between(0, vb_chance(50) ? 0 : VB_MAX_NEGLECT_CYCLES));
    INTERLUDES[vb_between(0, VB_COUNT(INTERLUDES) - 1)](&scene);
}
