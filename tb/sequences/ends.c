/* Making, moving and destroying one QP. */
#include "scoreboard/coverage.h"
#include "tb/monitor.h"
#include "tb/port.h"
#include "tb/sequences/internal.h"

enum { SPARE_CQ_ENTRIES = 16 }; /* for flush CQEs that find their queue already empty */

static struct vb_sb_engine *judge_of(const struct vb_end *end)
{
    return vb_machine_of(end->host)->judge;
}

static void find_cqs(struct vb_end_state *state, struct vb_doorbell_page *page,
                     const struct vb_qp_caps *caps)
{
    struct vb_end *end = &state->end;
    end->send_cq = end->options.send_cq;
    if (!end->send_cq) {
        struct vb_qp_shape shape;
        vb_demand(end->host, vb_size_qp(page->format, caps, &shape), "size a QP");
        uint32_t entries = shape.granted.send_wrs + shape.granted.receive_wrs + SPARE_CQ_ENTRIES;
        state->own_cq = vb_make_cq(end->host, VB_CQ(.entries = entries, .page = page));
        end->send_cq = state->own_cq;
    }
    end->receive_cq = end->options.receive_cq ? end->options.receive_cq : end->send_cq;
}

static void announce(struct vb_end *end, enum vb_format format, uint32_t pd)
{
    static const enum vb_sb_format JUDGED_AS[] = {
        [VB_FORMAT_IRDMA] = VB_SB_IRDMA, [VB_FORMAT_MLX5] = VB_SB_MLX5};
    const struct vb_qp *qp = &end->qp;
    vb_sb_add_qp(judge_of(end), &(struct vb_sb_qp){.qpn = qp->number,
                                                   .format = JUDGED_AS[format],
                                                   .pd = pd,
                                                   .send_cq = end->send_cq->number,
                                                   .receive_cq = end->receive_cq->number});
    vb_sb_set_qp_slots(judge_of(end), qp->number, qp->shape.sq.slots, qp->shape.rq.slots);
    const struct vb_block *blocks[] = {&qp->sq.ring, &qp->rq.ring, &qp->record};
    for (size_t index = 0; index < VB_COUNT(blocks); index++)
        vb_declare_block(vb_machine_of(end->host), blocks[index], VB_SB_OWNER_QP, qp->number);
    VB_TRACE(end->host, "create", "QP %#x: %s, %u sends into CQ %#x, %u receives into CQ %#x",
             qp->number, vb_format_option(format), qp->shape.granted.send_wrs, end->send_cq->number,
             qp->shape.granted.receive_wrs, end->receive_cq->number);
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

    struct vb_doorbell_page *page = options->page ? options->page : &host->page;
    struct vb_qp_config config = {
        .number = options->number,
        .pd = options->pd == VB_HOST_PD ? host->pd : options->pd,
        .caps = {.send_wrs = options->send_depth,
                 .receive_wrs = options->receive_depth,
                 .send_sges = options->send_sges,
                 .receive_sges = options->receive_sges,
                 .inline_bytes = options->inline_bytes},
        .signal_all = options->signal_all,
        .user_tag = vb_random_next(vb_stream()),
    };
    find_cqs(state, page, &config.caps);
    config.send_cq = end->send_cq;
    config.receive_cq = end->receive_cq;
    vb_demand(host, vb_create_qp(page, &end->qp, &config), "create a QP");

    struct vb_objects *objects = &vb_machine_of(host)->objects;
    objects->ends[end->qp.number] = state;
    LIST_INSERT_HEAD(&objects->all_ends, state, link);
    for (unsigned type = VB_EVENT_TYPE_QP_FAILED; type < VB_EVENT_TYPES; type++)
        vb_take_events(host, type, end->qp.number);
    announce(end, page->format, config.pd);
    return end;
}

void vb_destroy_end(struct vb_end *end)
{
    struct vb_end_state *state = vb_state_of(end);
    uint32_t number = end->qp.number;
    VB_TRACE(end->host, "destroy", "QP %#x", number);
    vb_sb_begin_destroy_qp(judge_of(end), number);
    vb_demand(end->host, vb_destroy_qp(&end->qp), "destroy a QP");
    vb_sb_end_destroy_qp(judge_of(end), number);
    VB_TRACE(end->host, "destroy", "QP %#x is gone", number);

    vb_forget_requests(end);
    vb_machine_of(end->host)->objects.ends[number] = NULL;
    LIST_REMOVE(state, link);
    if (end->peer)
        end->peer->peer = NULL;
    if (state->own_cq)
        vb_remove_cq(state->own_cq);
    vb_free(state);
}

static unsigned required_attributes(enum vb_qp_state state)
{
    switch (state) {
    case VB_QP_STATE_INIT:
        return VB_QP_ATTRIBUTE_ACCESS;
    case VB_QP_STATE_RTR:
        return VB_QP_ATTRIBUTE_PATH | VB_QP_ATTRIBUTE_RECEIVE_PSN | VB_QP_ATTRIBUTE_MAX_READS_IN |
               VB_QP_ATTRIBUTE_MIN_RNR_TIMER;
    case VB_QP_STATE_RTS:
        return VB_QP_ATTRIBUTE_SEND_PSN | VB_QP_ATTRIBUTE_TIMEOUT | VB_QP_ATTRIBUTE_RETRY_COUNT |
               VB_QP_ATTRIBUTE_RNR_RETRY | VB_QP_ATTRIBUTE_MAX_READS_OUT;
    default:
        return 0;
    }
}

struct vb_modify_qp_command vb_change_for(const struct vb_end *end, enum vb_qp_state state)
{
    const struct vb_qp_options *options = &end->options;
    if (__builtin_popcount(options->mtu) != 1)
        vb_fail("an MTU is a power of two, and %u is not", options->mtu);
    return (struct vb_modify_qp_command){
        .state = state,
        .attributes = VB_QP_ATTRIBUTE_STATE | required_attributes(state),
        .access = options->access,
        .peer_mac = end->path.mac,
        .peer_ipv4 = end->path.ipv4,
        .peer_qpn = end->path.qpn,
        .traffic_class = vb_between(0, UINT8_MAX),
        .hop_limit = vb_between(1, UINT8_MAX),
        .mtu_log = __builtin_ctz(options->mtu),
        .receive_psn = end->path.first_psn,
        .max_reads_in = options->max_reads_in,
        .min_rnr_timer = options->min_rnr_timer,
        .send_psn = end->first_psn,
        .timeout = options->timeout,
        .retry_count = options->retry_count,
        .rnr_retry = options->rnr_retry,
        .max_reads_out = options->max_reads_out,
    };
}

static struct vb_sb_qp_attributes attributes_of(const struct vb_modify_qp_command *change)
{
    return (struct vb_sb_qp_attributes){
        .state = (enum vb_sb_qp_state)change->state,
        .access = change->access,
        .path = {.peer_mac = change->peer_mac,
                 .peer_ipv4 = change->peer_ipv4,
                 .peer_qpn = change->peer_qpn,
                 .mtu = 1U << change->mtu_log,
                 .traffic_class = change->traffic_class,
                 .hop_limit = change->hop_limit},
        .receive_psn = change->receive_psn,
        .send_psn = change->send_psn,
        .max_reads_in = change->max_reads_in,
        .max_reads_out = change->max_reads_out,
        .min_rnr_timer = change->min_rnr_timer,
        .timeout = change->timeout,
        .retry_count = change->retry_count,
        .rnr_retry = change->rnr_retry,
    };
}

static int modify(struct vb_end *end, const struct vb_modify_qp_command *asked)
{
    /* The scoreboard is told what the engine gets: each field cut to its width. */
    uint8_t bytes[VB_MODIFY_QP_COMMAND_BYTES] = {0};
    vb_modify_qp_command_pack(asked, bytes);
    struct vb_modify_qp_command change = vb_modify_qp_command_unpack(bytes);
    struct vb_sb_qp_attributes attributes = attributes_of(&change);
    bool moves = change.attributes & VB_QP_ATTRIBUTE_STATE;
    uint32_t number = end->qp.number;

    VB_TRACE(end->host, "modify", "QP %#x to %s, attributes 0x%x", number,
             moves ? vb_qp_state_name(change.state) : "its own state", change.attributes);
    vb_sb_begin_modify_qp(judge_of(end), number, change.attributes, &attributes);
    int result = vb_modify_qp(&end->qp, &change);
    vb_demand(end->host, result < 0 ? result : 0, "modify a QP");
    vb_sb_end_modify_qp(judge_of(end), number, result == 0);
    VB_TRACE(end->host, "modify", "QP %#x: %s", number, vb_command_status_name(result));
    if (result == 0 && moves && change.state == VB_QP_STATE_RESET)
        vb_forget_requests(end);
    return result;
}

int vb_try_modify(struct vb_end *end, const struct vb_modify_qp_command *change)
{
    vb_tb.checks++;
    return modify(end, change);
}

void vb_move(struct vb_end *end, enum vb_qp_state state)
{
    struct vb_modify_qp_command change = vb_change_for(end, state);
    int result = modify(end, &change);
    if (result != 0)
        vb_fail("engine %s refused to move QP %#x to %s: %s", end->host->name, end->qp.number,
                vb_qp_state_name(state), vb_result_text(result));
}

struct vb_qp_report vb_query(struct vb_end *end)
{
    struct vb_qp_report report;
    vb_sb_begin_query_qp(judge_of(end), end->qp.number);
    vb_demand(end->host, vb_query_qp(&end->qp, &report), "query a QP");
    struct vb_sb_qp_attributes answer = {
        .state = (enum vb_sb_qp_state)report.state,
        .access = report.access,
        .path = {.peer_qpn = report.peer_qpn, .mtu = 1U << report.mtu_log},
        .receive_psn = report.receive_psn,
        .send_psn = report.send_psn,
        .max_reads_in = report.max_reads_in,
        .max_reads_out = report.max_reads_out,
        .min_rnr_timer = report.min_rnr_timer,
        .timeout = report.timeout,
        .retry_count = report.retry_count,
        .rnr_retry = report.rnr_retry,
    };
    VB_TRACE(end->host, "query", "QP %#x: %s, sends PSN 0x%06x next, expects 0x%06x",
             end->qp.number, vb_qp_state_name(report.state), report.send_psn, report.receive_psn);
    vb_sb_end_query_qp(judge_of(end), end->qp.number, &answer);
    vb_tb.checks++;
    return report;
}
