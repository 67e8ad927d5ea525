/* Modifying and querying queue pairs. The engine knows which attributes each move takes. */
#include "verbs/provider.h"

#include <endian.h>
#include <string.h>

enum {
    PATH = VB_IBV_AV | VB_IBV_PATH_MTU | VB_IBV_DEST_QPN,
    UNSUPPORTED = VB_IBV_ALT_PATH | VB_IBV_PATH_MIG_STATE,
    NEVER_ALLOWED = VB_IBV_EN_SQD_ASYNC_NOTIFY | VB_IBV_QKEY | VB_IBV_CAP,
    MAX_TIMER_CODE = 31,
    MAX_RETRIES = 7,
    NUMBER_MASK = (1 << 24) - 1
};

static const struct {
    uint32_t verbs;
    uint32_t engine;
} ATTRIBUTES[] = {
    {VB_IBV_STATE, VB_QP_ATTRIBUTE_STATE},
    {VB_IBV_ACCESS_FLAGS, VB_QP_ATTRIBUTE_ACCESS},
    {PATH, VB_QP_ATTRIBUTE_PATH},
    {VB_IBV_RQ_PSN, VB_QP_ATTRIBUTE_RECEIVE_PSN},
    {VB_IBV_MAX_DEST_RD_ATOMIC, VB_QP_ATTRIBUTE_MAX_READS_IN},
    {VB_IBV_MIN_RNR_TIMER, VB_QP_ATTRIBUTE_MIN_RNR_TIMER},
    {VB_IBV_SQ_PSN, VB_QP_ATTRIBUTE_SEND_PSN},
    {VB_IBV_TIMEOUT, VB_QP_ATTRIBUTE_TIMEOUT},
    {VB_IBV_RETRY_CNT, VB_QP_ATTRIBUTE_RETRY_COUNT},
    {VB_IBV_RNR_RETRY, VB_QP_ATTRIBUTE_RNR_RETRY},
    {VB_IBV_MAX_QP_RD_ATOMIC, VB_QP_ATTRIBUTE_MAX_READS_OUT},
};

/* RoCE needs a GRH, and a destination of the source GID's family, which is IPv4. */
static int resolve(const struct ib_uverbs_qp_dest *path, uint32_t *ipv4)
{
    static const uint8_t IPV4_PREFIX[12] = {[10] = 0xff, [11] = 0xff};

    if (!path->is_global || path->port_num != VB_PORT_NUMBER || path->sgid_index >= VB_GID_SLOTS)
        return EINVAL;
    if (path->sgid_index != 0)
        return ENODATA;
    if (memcmp(path->dgid, IPV4_PREFIX, sizeof IPV4_PREFIX) != 0)
        return EINVAL;
    memcpy(ipv4, path->dgid + sizeof IPV4_PREFIX, sizeof *ipv4);
    *ipv4 = be32toh(*ipv4);
    return 0;
}

static bool values_are_in_range(const struct ib_uverbs_modify_qp *request)
{
    const struct {
        uint32_t attribute;
        uint32_t value;
        uint32_t min;
        uint32_t max;
    } ranges[] = {
        {VB_IBV_STATE, request->qp_state, 0, VB_QP_STATE_ERR},
        {VB_IBV_CUR_STATE, request->cur_qp_state, 0, VB_QP_STATE_ERR},
        {VB_IBV_PORT, request->port_num, VB_PORT_NUMBER, VB_PORT_NUMBER},
        {VB_IBV_PKEY_INDEX, request->pkey_index, 0, 0},
        {VB_IBV_PATH_MTU, request->path_mtu, VB_IBV_MTU_256, VB_IBV_MTU_4096},
        {VB_IBV_DEST_QPN, request->dest_qp_num, 0, NUMBER_MASK},
        {VB_IBV_MAX_DEST_RD_ATOMIC, request->max_dest_rd_atomic, 0, VB_MAX_READS},
        {VB_IBV_MAX_QP_RD_ATOMIC, request->max_rd_atomic, 0, VB_MAX_READS},
        {VB_IBV_MIN_RNR_TIMER, request->min_rnr_timer, 0, MAX_TIMER_CODE},
        {VB_IBV_TIMEOUT, request->timeout, 0, MAX_TIMER_CODE},
        {VB_IBV_RETRY_CNT, request->retry_cnt, 0, MAX_RETRIES},
        {VB_IBV_RNR_RETRY, request->rnr_retry, 0, MAX_RETRIES},
    };

    for (size_t i = 0; i < sizeof ranges / sizeof ranges[0]; i++)
        if ((request->attr_mask & ranges[i].attribute) &&
            (ranges[i].value < ranges[i].min || ranges[i].value > ranges[i].max))
            return false;
    return true;
}

/* The rules for those attributes that the engine does not have. */
static bool suits_the_move(uint32_t mask, enum vb_qp_state from, enum vb_qp_state to)
{
    const uint32_t placement = VB_IBV_PORT | VB_IBV_PKEY_INDEX;

    if ((mask & NEVER_ALLOWED) || ((mask & PATH) != 0 && (mask & PATH) != PATH) ||
        ((mask & VB_IBV_CUR_STATE) && to != VB_QP_STATE_RTS))
        return false;
    if (to == VB_QP_STATE_INIT)
        return from != VB_QP_STATE_RESET || (mask & placement) == placement;
    return !(mask & (to == VB_QP_STATE_RTR ? VB_IBV_PORT : placement));
}

static struct vb_modify_qp_command translate(const struct ib_uverbs_modify_qp *request,
                                             uint32_t peer_ipv4)
{
    struct vb_modify_qp_command change = {
        .state = request->qp_state,
        .peer_mac = vb_mac_of(peer_ipv4),
        .traffic_class = request->dest.traffic_class,
        .hop_limit = request->dest.hop_limit,
        .peer_ipv4 = peer_ipv4,
        .peer_qpn = request->dest_qp_num,
        .mtu_log = request->path_mtu + VB_IBV_MTU_LOG_BIAS,
        .send_psn = request->sq_psn & NUMBER_MASK,
        .access = request->qp_access_flags & (VB_RIGHT_REMOTE_WRITE | VB_RIGHT_REMOTE_READ),
        .receive_psn = request->rq_psn & NUMBER_MASK,
        .min_rnr_timer = request->min_rnr_timer,
        .timeout = request->timeout,
        .retry_count = request->retry_cnt,
        .rnr_retry = request->rnr_retry,
        .max_reads_out = request->max_rd_atomic,
        .max_reads_in = request->max_dest_rd_atomic,
    };

    for (size_t i = 0; i < sizeof ATTRIBUTES / sizeof ATTRIBUTES[0]; i++)
        if (request->attr_mask & ATTRIBUTES[i].verbs)
            change.attributes |= ATTRIBUTES[i].engine;
    return change;
}

static int check_modify(const struct vb_qp_object *qp, const struct ib_uverbs_modify_qp *request)
{
    uint32_t mask = request->attr_mask;
    enum vb_qp_state to = mask & VB_IBV_STATE ? request->qp_state : qp->qp.state;

    if (mask & (UNSUPPORTED | ~VB_IBV_STANDARD_ATTRIBUTES))
        return EOPNOTSUPP;
    if (!values_are_in_range(request) || !suits_the_move(mask, qp->qp.state, to))
        return EINVAL;
    /* The engine would start again at the first slot, and repeat the requests that it found. */
    if (qp->was_reset && to != VB_QP_STATE_RESET &&
        !qp->object.context->kernel->provider->can_reuse_qp)
        return EINVAL;
    return 0;
}

static void remember(struct vb_qp_object *qp, const struct ib_uverbs_modify_qp *request)
{
    if (request->attr_mask & VB_IBV_AV)
        qp->given.dest = request->dest;
    if (request->attr_mask & VB_IBV_PORT)
        qp->given.port_num = request->port_num;
    if (request->attr_mask & VB_IBV_ACCESS_FLAGS)
        qp->given.qp_access_flags = request->qp_access_flags;
    if (request->attr_mask & VB_IBV_TIMEOUT)
        vb_note_timeout(&qp->object.context->kernel->adapter, request->timeout);
}

int vb_on_modify_qp(struct vb_call *call)
{
    const struct ib_uverbs_modify_qp *request = call->request;
    const struct vb_provider *provider = call->context->kernel->provider;
    struct vb_qp_object *qp = vb_object_of(call->context, &vb_qp_type, request->qp_handle);
    uint32_t peer_ipv4 = 0;
    int error = qp ? check_modify(qp, request) : EINVAL;

    if (error == 0 && (request->attr_mask & VB_IBV_AV))
        error = resolve(&request->dest, &peer_ipv4);
    if (error)
        return error;

    struct vb_modify_qp_command change = translate(request, peer_ipv4);
    enum vb_qp_state before = qp->qp.state;

    error = vb_errno_of(vb_modify_qp(&qp->qp, &change));
    if (error)
        return error;
    qp->was_reset |= before != VB_QP_STATE_RESET && qp->qp.state == VB_QP_STATE_RESET;
    remember(qp, request);
    vb_follow_qp_state(qp);
    return provider->finish_modify ? provider->finish_modify(call, qp) : 0;
}

int vb_on_query_qp(struct vb_call *call)
{
    const struct ib_uverbs_query_qp *request = call->request;
    struct ib_uverbs_query_qp_resp *response = call->response;
    struct vb_qp_object *qp = vb_object_of(call->context, &vb_qp_type, request->qp_handle);
    struct vb_qp_report report;
    int error = qp ? vb_errno_of(vb_query_qp(&qp->qp, &report)) : EINVAL;

    if (error)
        return error;
    *response = qp->given;
    response->qp_state = response->cur_qp_state = report.state;
    response->rq_psn = report.receive_psn;
    response->sq_psn = report.send_psn;
    response->dest_qp_num = report.peer_qpn;
    response->path_mtu = report.mtu_log ? report.mtu_log - VB_IBV_MTU_LOG_BIAS : 0;
    response->max_rd_atomic = report.max_reads_out;
    response->max_dest_rd_atomic = report.max_reads_in;
    response->min_rnr_timer = report.min_rnr_timer;
    response->timeout = report.timeout;
    response->retry_cnt = report.retry_count;
    response->rnr_retry = report.rnr_retry;
    return 0;
}
