/* Making and destroying one QP. */
#include "scoreboard/coverage.h"
#include "tb/monitor.h"
#include "tb/port.h"
#include "tb/sequences/internal.h"

enum { SPARE_CQ_ENTRIES = 16 }; /* for flush CQEs that find their queue already empty */

static void find_cqs(struct vb_end_state *state, struct vb_doorbell_page *page,
                     const struct vb_qp_config *config)
{
    struct vb_end *end = &state->end;
    end->send_cq = end->options.send_cq;
    if (!end->send_cq) {
        struct vb_qp_shape shape;
        vb_demand(end->host, vb_size_configured_qp(page->format, config, &shape), "size a QP");
        uint32_t entries = shape.granted.send_wrs + shape.granted.receive_wrs + SPARE_CQ_ENTRIES;
        if (end->options.srq)
            entries += end->options.srq->srq.shape.granted_wrs;
        state->own_cq = vb_make_cq(
            end->host, VB_CQ(.entries = entries, .page = page, .paged = end->options.paged));
        end->send_cq = state->own_cq;
    }
    end->receive_cq = end->options.receive_cq ? end->options.receive_cq : end->send_cq;
}

static void announce(struct vb_end *end, const struct vb_qp_config *config)
{
    const struct vb_qp *qp = &end->qp;
    vb_sb_add_qp(vb_judge_of(end->host),
                 &(struct vb_sb_qp){.qpn = qp->number,
                                    .format = vb_formats[vb_format_of(end)].judged_as,
                                    .type = (enum vb_sb_qp_type)config->type,
                                    .pd = config->pd,
                                    .send_cq = end->send_cq->number,
                                    .receive_cq = end->receive_cq->number,
                                    .on_srq = config->srq != NULL,
                                    .srq = config->srq ? config->srq->number : 0,
                                    .privileged = config->privileged,
                                    .signal_all = config->signal_all});
    vb_sb_set_qp_slots(vb_judge_of(end->host), qp->number, qp->shape.sq.slots, qp->shape.rq.slots);
    const struct vb_block *blocks[] = {&qp->sq.ring, &qp->sq.page_list, &qp->rq.ring,
                                       &qp->rq.page_list, &qp->record};
    for (size_t index = 0; index < VB_COUNT(blocks); index++)
        vb_declare_block(vb_machine_of(end->host), blocks[index], VB_SB_OWNER_QP, qp->number);
    VB_TRACE(end->host, "create", "QP %#x: %s %s, %u sends into CQ %#x, %u receives into CQ %#x",
             qp->number, vb_format_option(vb_format_of(end)), vb_qp_type_name(qp->type),
             qp->shape.granted.send_wrs, end->send_cq->number, qp->shape.granted.receive_wrs,
             end->receive_cq->number);
}

struct vb_end *vb_make_end(struct vb_host *host, const struct vb_qp_options *options)
{
    struct vb_end_state *state = vb_allocate(sizeof *state);
    struct vb_end *end = &state->end;
    end->host = host;
    end->options = *options;
    struct vb_requests *lists[] = {&state->sq.outstanding, &state->sq.completed,
                                   &state->rq.outstanding, &state->rq.completed, &state->lent};
    for (size_t index = 0; index < VB_COUNT(lists); index++)
        STAILQ_INIT(lists[index]);

    struct vb_doorbell_page *page = vb_page_of(end);
    struct vb_qp_config config = {
        .number = options->number,
        .type = options->type,
        .pd = vb_pd_of(host, options->pd),
        .srq = options->srq ? &options->srq->srq : NULL,
        .caps = {.send_wrs = options->send_depth,
                 .receive_wrs = options->receive_depth,
                 .send_sges = options->send_sges,
                 .receive_sges = options->receive_sges,
                 .inline_bytes = options->inline_bytes},
        .signal_all = options->signal_all,
        .privileged = options->privileged,
        .paged = options->paged,
        .push = options->push,
        .cqe_version_0 = options->cqe_version_0,
        .illumos_sizing = options->illumos_sizing,
        .exact_depths = options->exact_depths,
        .user_tag = vb_random_next(vb_stream()),
    };
    if (vb_builds_headers(end))
        config.caps.inline_bytes = 0;
    find_cqs(state, page, &config);
    config.send_cq = end->send_cq;
    config.receive_cq = end->receive_cq;
    vb_demand(host, vb_create_qp(page, &end->qp, &config), "create a QP");

    struct vb_objects *objects = &vb_machine_of(host)->objects;
    objects->ends[end->qp.number] = state;
    LIST_INSERT_HEAD(&objects->all_ends, state, link);
    for (unsigned type = VB_EVENT_TYPE_QP_FAILED; type <= VB_EVENT_TYPE_LAST_WQE; type++)
        vb_take_events(host, type, end->qp.number);
    announce(end, &config);
    return end;
}

void vb_destroy_end(struct vb_end *end)
{
    struct vb_end_state *state = vb_state_of(end);
    uint32_t number = end->qp.number;
    VB_TRACE(end->host, "destroy", "QP %#x", number);
    vb_sb_begin_destroy_qp(vb_judge_of(end->host), number);
    vb_demand(end->host, vb_destroy_qp(&end->qp), "destroy a QP");
    vb_sb_end_destroy_qp(vb_judge_of(end->host), number);
    VB_TRACE(end->host, "destroy", "QP %#x is gone", number);

    vb_forget_requests(end);
    vb_machine_of(end->host)->objects.ends[number] = NULL;
    LIST_REMOVE(state, link);
    if (end->peer)
        end->peer->peer = NULL;
    if (state->address)
        vb_remove_address(end->host, state->address);
    if (state->own_cq)
        vb_remove_cq(state->own_cq);
    vb_free(state);
}
