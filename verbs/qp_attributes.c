/* Modifying and querying queue pairs. The engine knows which attributes each move takes. */
#include "verbs/provider.h"

enum {
    MAX_TIMER_CODE = 31,
    MAX_RETRIES = 7,
    NUMBER_MASK = (1 << 24) - 1,
    REMOTE_RIGHTS = VB_RIGHT_REMOTE_WRITE | VB_RIGHT_REMOTE_READ | VB_RIGHT_REMOTE_ATOMIC
};

/* Before they are cut down to the width of the engine's fields. */
static bool values_are_in_range(const struct ib_uverbs_modify_qp *request, unsigned ports)
{
    const struct {
        uint32_t attribute;
        uint32_t value;
        uint32_t min;
        uint32_t max;
    } ranges[] = {
        {VB_QP_ATTRIBUTE_STATE, request->qp_state, 0, VB_QP_STATE_ERR},
        {VB_QP_ATTRIBUTE_CURRENT_STATE, request->cur_qp_state, 0, VB_QP_STATE_ERR},
        {VB_QP_ATTRIBUTE_PORT, request->port_num, 1, ports},
        {VB_QP_ATTRIBUTE_PKEY_INDEX, request->pkey_index, 0, 0},
        {VB_QP_ATTRIBUTE_MTU, request->path_mtu, VB_IBV_MTU_256, VB_IBV_MTU_4096},
        {VB_QP_ATTRIBUTE_PEER_QPN, request->dest_qp_num, 0, NUMBER_MASK},
        {VB_QP_ATTRIBUTE_MAX_READS_IN, request->max_dest_rd_atomic, 0, VB_MAX_READS},
        {VB_QP_ATTRIBUTE_MAX_READS_OUT, request->max_rd_atomic, 0, VB_MAX_READS},
        {VB_QP_ATTRIBUTE_MIN_RNR_TIMER, request->min_rnr_timer, 0, MAX_TIMER_CODE},
        {VB_QP_ATTRIBUTE_TIMEOUT, request->timeout, 0, MAX_TIMER_CODE},
        {VB_QP_ATTRIBUTE_RETRY_COUNT, request->retry_cnt, 0, MAX_RETRIES},
        {VB_QP_ATTRIBUTE_RNR_RETRY, request->rnr_retry, 0, MAX_RETRIES},
        {VB_QP_ATTRIBUTE_MIGRATION, request->path_mig_state, 0, VB_MIGRATION_ARMED},
        {VB_QP_ATTRIBUTE_ALTERNATE_PATH, request->alt_port_num, 1, ports},
        {VB_QP_ATTRIBUTE_ALTERNATE_PATH, request->alt_pkey_index, 0, 0},
        {VB_QP_ATTRIBUTE_ALTERNATE_PATH, request->alt_timeout, 0, MAX_TIMER_CODE},
    };

    for (size_t i = 0; i < sizeof ranges / sizeof ranges[0]; i++)
        if ((request->attr_mask & ranges[i].attribute) &&
            (ranges[i].value < ranges[i].min || ranges[i].value > ranges[i].max))
            return false;
    return true;
}

static struct vb_modify_qp_command translate(const struct ib_uverbs_modify_qp *request)
{
    return (struct vb_modify_qp_command){
        .attributes = request->attr_mask,
        .state = request->qp_state,
        .current_state = request->cur_qp_state,
        .migration = request->path_mig_state,
        .notify_drained = request->en_sqd_async_notify,
        .port = VB_PORT_NUMBER,
        .traffic_class = request->dest.traffic_class,
        .hop_limit = vb_hop_limit_of(&request->dest),
        .peer_qpn = request->dest_qp_num,
        .mtu_log = request->path_mtu + VB_IBV_MTU_LOG_BIAS,
        .send_psn = request->sq_psn & NUMBER_MASK,
        .access = request->qp_access_flags & REMOTE_RIGHTS,
        .receive_psn = request->rq_psn & NUMBER_MASK,
        .min_rnr_timer = request->min_rnr_timer,
        .timeout = request->timeout,
        .retry_count = request->retry_cnt,
        .rnr_retry = request->rnr_retry,
        .max_reads_out = request->max_rd_atomic,
        .max_reads_in = request->max_dest_rd_atomic,
        .alternate_timeout = request->alt_timeout,
        .alternate_traffic_class = request->alt_dest.traffic_class,
        .alternate_hop_limit = vb_hop_limit_of(&request->alt_dest),
        .qkey = request->qkey,
    };
}

static int add_paths(const struct vb_kernel *kernel, const struct ib_uverbs_modify_qp *request,
                     struct vb_modify_qp_command *change)
{
    int error = 0;

    if (request->attr_mask & VB_QP_ATTRIBUTE_PATH)
        error = vb_resolve_path(kernel, &request->dest, &change->peer_ipv4);
    if (error == 0 && (request->attr_mask & VB_QP_ATTRIBUTE_ALTERNATE_PATH))
        error = vb_resolve_path(kernel, &request->alt_dest, &change->alternate_ipv4);
    change->peer_mac = vb_mac_of(change->peer_ipv4);
    change->alternate_mac = vb_mac_of(change->alternate_ipv4);
    return error;
}

static int check_modify(const struct vb_qp_object *qp, const struct ib_uverbs_modify_qp *request)
{
    const struct vb_provider *provider = qp->object.context->kernel->provider;
    bool leaves_reset =
        (request->attr_mask & VB_QP_ATTRIBUTE_STATE) && request->qp_state != VB_QP_STATE_RESET;

    if (request->attr_mask & ~VB_IBV_STANDARD_ATTRIBUTES)
        return EOPNOTSUPP;
    /* The engine would start again at the first slot, and repeat the requests that it found. */
    if (qp->was_reset && leaves_reset && !provider->can_reuse_qp)
        return EINVAL;
    return values_are_in_range(request, vb_port_count(provider)) ? 0 : EINVAL;
}

static void remember(struct vb_qp_object *qp, const struct ib_uverbs_modify_qp *request)
{
    if (request->attr_mask & VB_QP_ATTRIBUTE_PATH)
        qp->given.dest = request->dest;
    if (request->attr_mask & VB_QP_ATTRIBUTE_ALTERNATE_PATH) {
        qp->given.alt_dest = request->alt_dest;
        qp->given.alt_port_num = request->alt_port_num;
    }
    if (request->attr_mask & VB_QP_ATTRIBUTE_PORT)
        qp->given.port_num = request->port_num;
    if (request->attr_mask & VB_QP_ATTRIBUTE_ACCESS)
        qp->given.qp_access_flags = request->qp_access_flags;
}

int vb_on_modify_qp(struct vb_call *call)
{
    const struct ib_uverbs_modify_qp *request = call->request;
    const struct vb_provider *provider = call->context->kernel->provider;
    struct vb_qp_object *qp = vb_object_of(call->context, &vb_qp_type, request->qp_handle);
    struct vb_modify_qp_command change = translate(request);
    int error = qp ? check_modify(qp, request) : EINVAL;

    if (error == 0)
        error = add_paths(call->context->kernel, request, &change);
    if (error)
        return error;

    enum vb_qp_state before = qp->qp.state;

    error = vb_errno_of(vb_modify_qp(&qp->qp, &change));
    if (error)
        return error;
    qp->was_reset |= before != VB_QP_STATE_RESET && qp->qp.state == VB_QP_STATE_RESET;
    remember(qp, request);
    vb_follow_qp_state(qp);
    return provider->finish_modify ? provider->finish_modify(call, qp) : 0;
}

static void report_attributes(struct ib_uverbs_query_qp_resp *response,
                              const struct vb_qp_report *report)
{
    response->qp_state = response->cur_qp_state = report->state;
    response->sq_draining = report->draining;
    response->path_mig_state = report->migration;
    response->rq_psn = report->receive_psn;
    response->sq_psn = report->send_psn;
    response->dest_qp_num = report->peer_qpn;
    response->path_mtu = report->mtu_log ? report->mtu_log - VB_IBV_MTU_LOG_BIAS : 0;
    response->max_rd_atomic = report->max_reads_out;
    response->max_dest_rd_atomic = report->max_reads_in;
    response->min_rnr_timer = report->min_rnr_timer;
    response->retry_cnt = report->retry_count;
    response->rnr_retry = report->rnr_retry;
}

int vb_on_query_qp(struct vb_call *call)
{
    const struct ib_uverbs_query_qp *request = call->request;
    struct ib_uverbs_query_qp_resp *response = call->response;
    struct vb_qp_object *qp = vb_object_of(call->context, &vb_qp_type, request->qp_handle);
    struct vb_full_qp_report report;

    if (!qp)
        return EINVAL;

    int error = vb_errno_of(vb_query_qp_fully(&qp->qp, &report));

    if (error)
        return error;
    *response = qp->given;
    report_attributes(response, &report.attributes);
    if (qp->qp.type == VB_QP_TYPE_UD) {
        response->qkey = report.path.peer_ipv4_or_qkey;
        return 0;
    }
    vb_report_path(call->context->kernel, &response->dest, &report.path);
    vb_report_path(call->context->kernel, &response->alt_dest, &report.alternate_path);
    response->timeout = report.path.timeout;
    response->alt_timeout = report.alternate_path.timeout;
    return 0;
}
