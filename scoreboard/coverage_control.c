/* Samples of commands and events. Each classifier gives a position on the axis of its name in
 * coverage_model.c. */
#include "scoreboard/coverage_model.h"
#include "scoreboard/coverage_samples.h"

/* ---- QPs ---- */

enum teardown { TO_RESET, TO_ERR, DESTROYED };

static void cover_teardown(const struct sb_qp *qp, enum teardown how)
{
    enum { SQ_EMPTY, SQ_WAITING, SQ_IN_FLIGHT };
    const struct sb_requester *requester = &qp->requester;
    unsigned outbound = requester->unpolled ? SQ_WAITING : SQ_EMPTY;

    if (qp->life.failed || !qp->life.connected || qp->config.type != VB_SB_RC)
        return;
    if (requester->sent_end > requester->acked_end)
        outbound = SQ_IN_FLIGHT;
    SB_SAMPLE(SB_ABOUT(.qp = qp), SB_QP_TEARDOWN, qp->config.format, how, outbound,
              qp->responder.open != NULL);
}

static void cover_attributes(const struct sb_qp *qp)
{
    static const unsigned axis[] = {
        VB_SB_SET_CURRENT_STATE, VB_SB_SET_NOTIFY_DRAINED, VB_SB_SET_ACCESS,
        VB_SB_SET_PKEY_INDEX,    VB_SB_SET_QKEY,           VB_SB_SET_PATH,
        VB_SB_SET_TIMEOUT,       VB_SB_SET_RETRY_COUNT,    VB_SB_SET_RNR_RETRY,
        VB_SB_SET_MAX_READS_OUT, VB_SB_SET_ALTERNATE_PATH, VB_SB_SET_MIN_RNR_TIMER,
        VB_SB_SET_MAX_READS_IN,  VB_SB_SET_MIGRATION};

    for (unsigned i = 0; i < sizeof axis / sizeof *axis; i++)
        if (qp->modify.mask & axis[i])
            SB_SAMPLE(SB_ABOUT(.qp = qp), SB_QP_ATTRIBUTE, qp->config.type, i);
}

void sb_cover_modify(const struct sb_qp *qp, bool accepted)
{
    enum vb_sb_qp_state to = qp->modify.state;

    if (to <= VB_SB_ERR)
        SB_SAMPLE(SB_ABOUT(.qp = qp), SB_QP_MOVE, qp->modify.from, to, accepted);
    if (accepted && qp->modify.from >= VB_SB_RTS)
        cover_attributes(qp);
    if (accepted && qp->modify.from == VB_SB_RTS && to == VB_SB_SQD)
        SB_SAMPLE(SB_ABOUT(.qp = qp), SB_DRAIN, qp->config.format, qp->config.type,
                  qp->requester.unpolled != NULL, qp->attributes.notify_drained);
    if (accepted && (to == VB_SB_RESET || to == VB_SB_ERR))
        cover_teardown(qp, to == VB_SB_RESET ? TO_RESET : TO_ERR);
}

void sb_cover_destroy(const struct sb_qp *qp)
{
    cover_teardown(qp, DESTROYED);
}

void sb_cover_qp_event(const struct sb_qp *qp, enum vb_sb_event event)
{
    SB_SAMPLE(SB_ABOUT(.qp = qp), SB_QP_EVENT, qp->config.format, event - VB_SB_EVENT_QP_FAILED);
}

void sb_cover_query(const struct sb_qp *qp, const struct vb_sb_qp_attributes *answer)
{
    SB_SAMPLE(SB_ABOUT(.qp = qp), SB_QP_QUERY, qp->config.type, answer->state);
}

void sb_cover_recovery(const struct sb_qp *qp)
{
    SB_SAMPLE(SB_ABOUT(.qp = qp), SB_SQE_RECOVERY, qp->config.format, qp->config.type - VB_SB_UC,
              qp->requester.reported_error);
}

void sb_cover_migration(const struct sb_qp *qp, enum sb_trigger trigger)
{
    SB_SAMPLE(SB_ABOUT(.qp = qp), SB_MIGRATION, qp->config.type, trigger - SB_BY_COMMAND);
}

/* ---- SRQs ---- */

enum srq_news { LIMIT_EVENT, ERROR_EVENT, QUERIED_ARMED, QUERIED_UNARMED };

void sb_cover_srq_event(const struct sb_srq *srq, bool is_error)
{
    SB_SAMPLE(SB_ABOUT(.engine = srq->pool.user.engine), SB_SRQ_STATE, srq->config.format,
              is_error ? ERROR_EVENT : LIMIT_EVENT);
}

void sb_cover_srq_query(const struct sb_srq *srq, uint32_t limit)
{
    SB_SAMPLE(SB_ABOUT(.engine = srq->pool.user.engine), SB_SRQ_STATE, srq->config.format,
              limit ? QUERIED_ARMED : QUERIED_UNARMED);
}

/* ---- CQs, whose format is known once a QP has used them ---- */

void sb_cover_arm(const struct vb_sb_engine *engine, const struct sb_cq *cq, bool solicited_only)
{
    if (cq->queues)
        SB_SAMPLE(SB_ABOUT(.engine = engine), SB_CQ_ARM, cq->format, solicited_only, cq->promise,
                  cq->due != 0);
}

void sb_cover_cq_event(const struct vb_sb_engine *engine, const struct sb_cq *cq, bool is_error)
{
    enum { OVERFLOW = SB_ARMED_FOR_ANY + 1, BUS_ERROR };
    enum { EVENT_QUEUES = 4 };
    unsigned error = cq->ring.read_failed || cq->ring.write_failed ? BUS_ERROR : OVERFLOW;

    if (cq->queues)
        SB_SAMPLE(SB_ABOUT(.engine = engine), SB_CQ_EVENT, cq->format,
                  is_error ? error : cq->promise);
    if (!is_error)
        SB_SAMPLE(SB_ABOUT(.engine = engine), SB_CQ_DELIVERY, cq->event_queue % EVENT_QUEUES,
                  cq->moderated);
}

void sb_cover_resize(const struct vb_sb_engine *engine, const struct sb_cq *cq, bool accepted,
                     bool holding)
{
    bool shrinks = cq->new_entries < cq->entries;
    bool may_have_failed = !accepted && !(shrinks && holding) && sb_cq_may_have_failed(cq);

    if (cq->queues && !may_have_failed)
        SB_SAMPLE(SB_ABOUT(.engine = engine), SB_CQ_RESIZE, cq->format, shrinks, holding, accepted);
}
