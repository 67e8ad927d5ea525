#include "tb/monitor.h"
#include "tb/port.h"
#include "tb/sequences/internal.h"

struct vb_shared *vb_make_srq(struct vb_host *host, const struct vb_srq_options *options)
{
    struct vb_shared_state *state = vb_allocate(sizeof *state);
    struct vb_srq *srq = &state->shared.srq;
    state->shared.host = host;
    state->shared.options = *options;
    STAILQ_INIT(&state->outstanding);
    struct vb_srq_config config = {.number = options->number,
                                   .pd = vb_pd_of(host, options->pd),
                                   .wrs = options->depth,
                                   .sges = options->sges,
                                   .paged = options->paged};
    struct vb_doorbell_page *page = options->page ? options->page : &host->page;
    vb_demand(host, vb_create_srq(page, srq, &config), "create an SRQ");
    VB_TRACE(host, "create", "SRQ %#x: %u receives", srq->number, srq->shape.granted_wrs);

    vb_take_events(host, VB_EVENT_TYPE_SRQ_LIMIT, srq->number);
    vb_take_events(host, VB_EVENT_TYPE_SRQ_ERROR, srq->number);
    vb_sb_add_srq(vb_judge_of(host),
                  &(struct vb_sb_srq){.number = srq->number,
                                      .format = vb_formats[page->format].judged_as,
                                      .pd = config.pd});
    const struct vb_block *blocks[] = {&srq->queue.ring, &srq->queue.page_list, &srq->record};
    for (size_t index = 0; index < VB_COUNT(blocks); index++)
        vb_declare_block(vb_machine_of(host), blocks[index], VB_SB_OWNER_SRQ, srq->number);
    return &state->shared;
}

void vb_remove_srq(struct vb_shared *shared)
{
    uint32_t number = shared->srq.number;
    vb_demand(shared->host, vb_destroy_srq(&shared->srq), "destroy an SRQ");
    vb_sb_remove_srq(vb_judge_of(shared->host), number);
    VB_TRACE(shared->host, "destroy", "SRQ %#x", number);
    vb_forget_shared_requests(shared);
    vb_free(shared);
}

struct vb_pair vb_connect_to_srq(struct vb_shared *shared, const struct vb_qp_options *options)
{
    struct vb_qp_options attached = *options;
    attached.srq = shared;
    struct vb_end *a = vb_make_end(vb_host(VB_HOSTS - 1 - shared->host->index), options);
    return vb_connect(a, vb_make_end(shared->host, &attached));
}

uint32_t vb_shared_outstanding(const struct vb_shared *shared)
{
    return vb_shared_state_of(shared)->count;
}

int vb_try_limit(struct vb_shared *shared, uint32_t limit)
{
    struct vb_host *host = shared->host;
    vb_sb_begin_modify_srq(vb_judge_of(host), shared->srq.number, limit);
    int result = vb_modify_srq(&shared->srq, limit);
    vb_demand(host, result < 0 ? result : 0, "modify an SRQ");
    vb_sb_end_modify_srq(vb_judge_of(host), shared->srq.number, result == 0);
    VB_TRACE(host, "modify", "SRQ %#x to the limit %u: %s", shared->srq.number, limit,
             vb_result_text(result));
    vb_tb.checks++;
    return result;
}

struct vb_srq_report vb_query_shared(struct vb_shared *shared)
{
    struct vb_srq_report report;
    vb_sb_begin_query_srq(vb_judge_of(shared->host), shared->srq.number);
    vb_demand(shared->host, vb_query_srq(&shared->srq, &report), "query an SRQ");
    VB_TRACE(shared->host, "query", "SRQ %#x: limit %u, %u receives taken", shared->srq.number,
             report.limit, report.taken);
    vb_sb_end_query_srq(vb_judge_of(shared->host), shared->srq.number, report.limit);
    vb_tb.checks++;
    return report;
}
