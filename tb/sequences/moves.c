/* Moving and querying one QP. */
#include "tb/port.h"
#include "tb/sequences/internal.h"

static unsigned attributes_for_rtr(enum vb_qp_type type)
{
    const unsigned connected = VB_QP_ATTRIBUTE_PATH | VB_QP_ATTRIBUTE_MTU |
                               VB_QP_ATTRIBUTE_PEER_QPN | VB_QP_ATTRIBUTE_RECEIVE_PSN;
    if (type == VB_QP_TYPE_RC)
        return connected | VB_QP_ATTRIBUTE_MAX_READS_IN | VB_QP_ATTRIBUTE_MIN_RNR_TIMER;
    return type == VB_QP_TYPE_UC ? connected : 0;
}

static unsigned required_attributes(const struct vb_qp *qp, enum vb_qp_state state)
{
    const unsigned reliable = VB_QP_ATTRIBUTE_TIMEOUT | VB_QP_ATTRIBUTE_RETRY_COUNT |
                              VB_QP_ATTRIBUTE_RNR_RETRY | VB_QP_ATTRIBUTE_MAX_READS_OUT;
    if (state != qp->state + 1)
        return 0;
    switch (state) {
    case VB_QP_STATE_INIT:
        return VB_QP_ATTRIBUTE_PKEY_INDEX | (qp->number <= VB_GSI_QPN ? 0 : VB_QP_ATTRIBUTE_PORT) |
               (qp->type == VB_QP_TYPE_UD ? VB_QP_ATTRIBUTE_QKEY : VB_QP_ATTRIBUTE_ACCESS);
    case VB_QP_STATE_RTR:
        return attributes_for_rtr(qp->type);
    case VB_QP_STATE_RTS:
        return VB_QP_ATTRIBUTE_SEND_PSN | (qp->type == VB_QP_TYPE_RC ? reliable : 0);
    default:
        return 0;
    }
}

struct vb_modify_qp_command vb_change_for(const struct vb_end *end, enum vb_qp_state state)
{
    const struct vb_qp_options *options = &end->options;
    if (__builtin_popcount(options->mtu) != 1)
        vb_fail("an MTU is a power of two, and %u is not", options->mtu);
    struct vb_modify_qp_command change = {
        .state = state,
        .current_state = end->qp.state,
        .attributes = VB_QP_ATTRIBUTE_STATE | required_attributes(&end->qp, state),
        .port = VB_PORT_NUMBER,
        .pkey_index = options->pkey_index,
        .qkey = options->qkey,
        .access = options->access,
        .peer_mac = end->path.mac,
        .peer_ipv4 = end->path.ipv4,
        .peer_qpn = end->path.qpn,
        .mtu_log = __builtin_ctz(options->mtu),
        .receive_psn = end->path.first_psn,
        .max_reads_in = options->max_reads_in,
        .min_rnr_timer = options->min_rnr_timer,
        .send_psn = end->first_psn,
        .timeout = options->timeout,
        .retry_count = options->retry_count,
        .rnr_retry = options->rnr_retry,
        .max_reads_out = options->max_reads_out,
        .alternate_mac = end->path.mac,
        .alternate_ipv4 = end->path.ipv4,
        .alternate_pkey_index = options->pkey_index,
        .alternate_timeout = options->timeout,
    };
    change.traffic_class = vb_between(0, UINT8_MAX);
    change.hop_limit = vb_between(1, UINT8_MAX);
    change.alternate_traffic_class = vb_between(0, UINT8_MAX);
    change.alternate_hop_limit = vb_between(1, UINT8_MAX);
    return change;
}

static struct vb_sb_qp_attributes attributes_of(const struct vb_modify_qp_command *change)
{
    return (struct vb_sb_qp_attributes){
        .state = (enum vb_sb_qp_state)change->state,
        .current_state = (enum vb_sb_qp_state)change->current_state,
        .port = change->port,
        .notify_drained = change->notify_drained,
        .access = change->access,
        .qkey = change->qkey,
        .path = {{change->peer_mac, change->peer_ipv4, change->traffic_class, change->hop_limit},
                 change->pkey_index,
                 change->timeout},
        .alternate = {{change->alternate_mac, change->alternate_ipv4,
                       change->alternate_traffic_class, change->alternate_hop_limit},
                      change->alternate_pkey_index,
                      change->alternate_timeout},
        .migration = (enum vb_sb_migration)change->migration,
        .peer_qpn = change->peer_qpn,
        .mtu = 1U << change->mtu_log,
        .receive_psn = change->receive_psn,
        .send_psn = change->send_psn,
        .max_reads_in = change->max_reads_in,
        .max_reads_out = change->max_reads_out,
        .min_rnr_timer = change->min_rnr_timer,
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
    vb_sb_begin_modify_qp(vb_judge_of(end->host), number, change.attributes, &attributes);
    vb_machine_of(end->host)->modify_began = vb_now();
    int result = vb_modify_qp(&end->qp, &change);
    vb_machine_of(end->host)->modify_began = 0;
    vb_demand(end->host, result < 0 ? result : 0, "modify a QP");
    vb_sb_end_modify_qp(vb_judge_of(end->host), number, result == 0);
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

static void demand_move(const struct vb_end *end, const char *target, int result)
{
    if (result != 0)
        vb_fail("engine %s refused to move QP %#x to %s: %s", end->host->name, end->qp.number,
                target, vb_result_text(result));
}

void vb_modify(struct vb_end *end, const struct vb_modify_qp_command *change)
{
    bool moves = change->attributes & VB_QP_ATTRIBUTE_STATE;
    demand_move(end, moves ? vb_qp_state_name(change->state) : "its own state",
                modify(end, change));
}

int vb_try_move(struct vb_end *end, enum vb_qp_state state)
{
    bool recovers = end->qp.state == VB_QP_STATE_SQE && state == VB_QP_STATE_RTS;
    struct vb_modify_qp_command change = vb_change_for(end, state);
    int result = modify(end, &change);
    /* The requests that were flushed have left their PSNs to the next. */
    if (result == 0 && recovers)
        vb_state_of(end)->psns_posted = vb_query(end).send_psn - end->first_psn;
    return result;
}

void vb_move(struct vb_end *end, enum vb_qp_state state)
{
    demand_move(end, vb_qp_state_name(state), vb_try_move(end, state));
}

void vb_climb_to(struct vb_end *end, enum vb_qp_state state)
{
    if (end->qp.state != VB_QP_STATE_RESET)
        vb_move(end, VB_QP_STATE_RESET);
    for (enum vb_qp_state step = VB_QP_STATE_INIT; step <= state && step <= VB_QP_STATE_RTS; step++)
        vb_move(end, step);
    if (state == VB_QP_STATE_SQE) {
        vb_post(end, VB_WORK(.bad_local_key = true));
        vb_expect_send(end, VB_WC_LOCAL_PROTECTION);
        vb_expect_event(end->host, VB_EVENT_TYPE_SQ_FAILED, end->qp.number);
    } else if (state > VB_QP_STATE_RTS) {
        vb_move(end, state);
    }
}

struct vb_modify_qp_command vb_change_to_drain(const struct vb_end *end)
{
    struct vb_modify_qp_command change = vb_change_for(end, VB_QP_STATE_SQD);
    change.attributes |= VB_QP_ATTRIBUTE_NOTIFY_DRAINED;
    change.notify_drained = true;
    return change;
}

struct vb_modify_qp_command vb_change_to_rearm(const struct vb_end *end)
{
    struct vb_modify_qp_command change = vb_change_for(end, end->qp.state);
    change.attributes = VB_QP_ATTRIBUTE_ALTERNATE_PATH | VB_QP_ATTRIBUTE_MIGRATION;
    change.migration = VB_MIGRATION_REARM;
    return change;
}

static struct vb_sb_path path_of(const struct vb_path_report *report, bool has_address)
{
    return (struct vb_sb_path){{report->peer_mac, has_address ? report->peer_ipv4_or_qkey : 0,
                                report->traffic_class, report->hop_limit},
                               report->pkey_index,
                               report->timeout};
}

static struct vb_sb_qp_attributes answer_of(const struct vb_full_qp_report *full, bool is_connected)
{
    const struct vb_qp_report *report = &full->attributes;
    return (struct vb_sb_qp_attributes){
        .state = (enum vb_sb_qp_state)report->state,
        .notify_drained = report->notify_drained,
        .draining = report->draining,
        .access = report->access,
        .qkey = is_connected ? 0 : full->path.peer_ipv4_or_qkey,
        .path = path_of(&full->path, is_connected),
        .alternate = path_of(&full->alternate_path, is_connected),
        .migration = (enum vb_sb_migration)report->migration,
        .peer_qpn = report->peer_qpn,
        .mtu = 1U << report->mtu_log,
        .receive_psn = report->receive_psn,
        .send_psn = report->send_psn,
        .max_reads_in = report->max_reads_in,
        .max_reads_out = report->max_reads_out,
        .min_rnr_timer = report->min_rnr_timer,
        .retry_count = report->retry_count,
        .rnr_retry = report->rnr_retry,
    };
}

struct vb_full_qp_report vb_query_fully(struct vb_end *end)
{
    struct vb_full_qp_report report;
    vb_sb_begin_query_qp(vb_judge_of(end->host), end->qp.number);
    vb_demand(end->host, vb_query_qp_fully(&end->qp, &report), "query a QP");
    struct vb_sb_qp_attributes answer = answer_of(&report, end->qp.type != VB_QP_TYPE_UD);
    VB_TRACE(end->host, "query", "QP %#x: %s, sends PSN 0x%06x next, expects 0x%06x",
             end->qp.number, vb_qp_state_name(report.attributes.state), answer.send_psn,
             answer.receive_psn);
    vb_sb_end_query_qp(vb_judge_of(end->host), end->qp.number, &answer);
    vb_tb.checks++;
    return report;
}

struct vb_qp_report vb_query(struct vb_end *end)
{
    return vb_query_fully(end).attributes;
}
