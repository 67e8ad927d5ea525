/* QP commands and the QP state machine. */
#include "model/qp_rules.h"

enum {
    MIN_MTU_LOG = 8,
    MAX_MTU_LOG = 12,
    REMOTE_RIGHTS = VB_RIGHT_REMOTE_WRITE | VB_RIGHT_REMOTE_READ
};

struct move {
    bool legal;
    uint16_t required;
    uint16_t optional;
};

static const struct move moves[VB_QP_STATE_ERR + 1][VB_QP_STATE_RTS + 1] = {
    [VB_QP_STATE_RESET][VB_QP_STATE_INIT] = {true, VB_QP_ATTRIBUTE_ACCESS, 0},
    [VB_QP_STATE_INIT][VB_QP_STATE_INIT] = {true, 0, VB_QP_ATTRIBUTE_ACCESS},
    [VB_QP_STATE_INIT][VB_QP_STATE_RTR] = {true,
                                           VB_QP_ATTRIBUTE_PATH | VB_QP_ATTRIBUTE_RECEIVE_PSN |
                                               VB_QP_ATTRIBUTE_MAX_READS_IN |
                                               VB_QP_ATTRIBUTE_MIN_RNR_TIMER,
                                           VB_QP_ATTRIBUTE_ACCESS},
    [VB_QP_STATE_RTR][VB_QP_STATE_RTS] = {true,
                                          VB_QP_ATTRIBUTE_SEND_PSN | VB_QP_ATTRIBUTE_TIMEOUT |
                                              VB_QP_ATTRIBUTE_RETRY_COUNT |
                                              VB_QP_ATTRIBUTE_RNR_RETRY |
                                              VB_QP_ATTRIBUTE_MAX_READS_OUT,
                                          VB_QP_ATTRIBUTE_ACCESS | VB_QP_ATTRIBUTE_MIN_RNR_TIMER},
    [VB_QP_STATE_RTS][VB_QP_STATE_RTS] = {true, 0,
                                          VB_QP_ATTRIBUTE_ACCESS | VB_QP_ATTRIBUTE_MIN_RNR_TIMER},
};

static struct move move_between(unsigned from, unsigned to)
{
    if (to == VB_QP_STATE_RESET)
        return (struct move){.legal = true};
    if (to == VB_QP_STATE_ERR)
        return (struct move){.legal = from != VB_QP_STATE_RESET};
    return to <= VB_QP_STATE_RTS ? moves[from][to] : (struct move){.legal = false};
}

/* Forgets the connection. The queues stay, and so does the account of the work in flight. */
static void enter_reset(struct vb_qp_context *context)
{
    *context = (struct vb_qp_context){
        .sq_address = context->sq_address,
        .rq_address = context->rq_address,
        .record_address = context->record_address,
        .user_tag = context->user_tag,
        .owner = context->owner,
        .pd = context->pd,
        .send_cq = context->send_cq,
        .receive_cq = context->receive_cq,
        .exists = context->exists,
        .format = context->format,
        .sq_log = context->sq_log,
        .rq_log = context->rq_log,
        .rq_stride_log = context->rq_stride_log,
        .on_send_list = context->on_send_list,
        .on_retire_list = context->on_retire_list,
        .on_ack_list = context->on_ack_list,
        .on_timer_list = context->on_timer_list,
        .send_turn_open = context->send_turn_open,
        .packets_out = context->packets_out,
        .packets_in = context->packets_in,
    };
}

void vb_qp_enter_error(struct vb_qp_context *context, enum vb_event_type event)
{
    if (context->state == VB_QP_STATE_RESET || context->state == VB_QP_STATE_ERR)
        return;
    /* A status that was waiting for earlier WQEs to finish must not fall on one of them. */
    if (context->halt != VB_HALT_FAILED || context->landed_psn != context->acked_psn)
        context->sq_status = VB_STATUS_SUCCESS;
    context->state = VB_QP_STATE_ERR;
    context->event_owed = (uint8_t)event;
    context->sq_flush = context->sq_log ? VB_FLUSH_POSTED : VB_FLUSH_NONE;
    context->rq_flush = context->rq_log ? VB_FLUSH_POSTED : VB_FLUSH_NONE;
}

static enum vb_command_status create(struct qp qp, const uint8_t *bytes)
{
    struct vb_create_qp_command command = vb_create_qp_command_unpack(bytes);
    struct vb_qp_context *context = qp.context;

    if (context->exists)
        return VB_COMMAND_STATUS_IN_USE;
    if (!format_is_built(command.format) || !format_of(command.format)->accepts_qp(&command) ||
        beat_offset(command.sq_address | command.rq_address) ||
        (command.send_cq | command.receive_cq) >> qp.settings->cq_log)
        return VB_COMMAND_STATUS_BAD_VALUE;

    context->exists = true;
    context->format = command.format;
    context->owner = command.owner;
    context->sq_address = command.sq_address;
    context->rq_address = command.rq_address;
    context->record_address = command.record_address;
    context->user_tag = command.user_tag;
    context->pd = command.pd;
    context->send_cq = command.send_cq;
    context->receive_cq = command.receive_cq;
    context->sq_log = command.sq_log;
    context->rq_log = command.rq_log;
    context->rq_stride_log = command.rq_stride_log;
    return VB_COMMAND_STATUS_OK;
}

static bool values_fit(const struct vb_modify_qp_command *command)
{
    uint16_t given = command->attributes;
    bool bad_mtu = command->mtu_log < MIN_MTU_LOG || command->mtu_log > MAX_MTU_LOG;

    return !(given & VB_QP_ATTRIBUTE_PATH && bad_mtu) &&
           !(given & VB_QP_ATTRIBUTE_MAX_READS_IN && command->max_reads_in > VB_MAX_READS) &&
           !(given & VB_QP_ATTRIBUTE_MAX_READS_OUT && command->max_reads_out > VB_MAX_READS);
}

static void start_responder(struct vb_qp_context *context,
                            const struct vb_modify_qp_command *command)
{
    context->peer_mac = command->peer_mac;
    context->peer_ipv4 = command->peer_ipv4;
    context->peer_qpn = command->peer_qpn;
    context->mtu_log = command->mtu_log;
    context->traffic_class = command->traffic_class;
    context->hop_limit = command->hop_limit;
    context->max_reads_in = command->max_reads_in;
    context->expected_psn = command->receive_psn;
    context->committed_psn = command->receive_psn;
    context->inbound_end_psn = command->receive_psn;
}

static void start_requester(struct vb_qp_context *context,
                            const struct vb_modify_qp_command *command)
{
    context->timeout = command->timeout;
    context->retry_count = command->retry_count;
    context->rnr_retry = command->rnr_retry;
    context->max_reads_out = command->max_reads_out;
    context->send_wqe_psn = command->send_psn;
    context->send_psn = command->send_psn;
    context->sent_psn = command->send_psn;
    context->highest_psn = command->send_psn;
    context->acked_psn = command->send_psn;
    context->landed_psn = command->send_psn;
    context->retire_psn = command->send_psn;
}

static struct vb_command_result modify(struct vb_qp_context *context, const uint8_t *bytes)
{
    struct vb_modify_qp_command command = vb_modify_qp_command_unpack(bytes);
    uint16_t given = command.attributes & ~VB_QP_ATTRIBUTE_STATE;
    uint8_t state = command.attributes & VB_QP_ATTRIBUTE_STATE ? command.state : context->state;
    struct move move = move_between(context->state, state);

    if (!move.legal)
        return (struct vb_command_result){.status = VB_COMMAND_STATUS_BAD_TRANSITION};
    if ((given & ~move.optional) != move.required)
        return (struct vb_command_result){.status = VB_COMMAND_STATUS_BAD_ATTRIBUTES};
    if (!values_fit(&command))
        return (struct vb_command_result){.status = VB_COMMAND_STATUS_BAD_VALUE};

    if (given & VB_QP_ATTRIBUTE_ACCESS)
        context->access = command.access & REMOTE_RIGHTS;
    if (given & VB_QP_ATTRIBUTE_MIN_RNR_TIMER)
        context->min_rnr_timer = command.min_rnr_timer;
    if (given & VB_QP_ATTRIBUTE_PATH)
        start_responder(context, &command);
    if (given & VB_QP_ATTRIBUTE_SEND_PSN)
        start_requester(context, &command);

    if (state == VB_QP_STATE_RESET)
        enter_reset(context);
    else if (state == VB_QP_STATE_ERR)
        vb_qp_enter_error(context, VB_EVENT_TYPE_NONE);
    else
        context->state = state;
    return (struct vb_command_result){
        .drains = state == VB_QP_STATE_RESET || state == VB_QP_STATE_ERR,
    };
}

static void query(const struct vb_qp_context *context, uint8_t *bytes)
{
    struct vb_qp_report report = {
        .send_psn = context->sent_psn,
        .state = context->state,
        .access = context->access,
        .receive_psn = context->expected_psn,
        .mtu_log = context->mtu_log,
        .peer_qpn = context->peer_qpn,
        .min_rnr_timer = context->min_rnr_timer,
        .timeout = context->timeout,
        .retry_count = context->retry_count,
        .max_reads_out = context->max_reads_out,
        .rnr_retry = context->rnr_retry,
        .max_reads_in = context->max_reads_in,
    };

    vb_qp_report_pack(&report, bytes);
}

static enum vb_command_status flush(struct vb_qp_context *context, const uint8_t *bytes)
{
    struct vb_flush_qp_command command = vb_flush_qp_command_unpack(bytes);

    if (context->state != VB_QP_STATE_ERR)
        return VB_COMMAND_STATUS_BAD_TRANSITION;
    if (command.sq && context->sq_log)
        context->sq_flush = VB_FLUSH_FORCED;
    if (command.rq && context->rq_log)
        context->rq_flush = VB_FLUSH_FORCED;
    return VB_COMMAND_STATUS_OK;
}

struct vb_command_result vb_qp_run_command(struct qp qp, const uint8_t *command)
{
    uint8_t opcode = vb_command_header_unpack(command).opcode;
    struct vb_command_result result = {0};

    if (opcode == VB_COMMAND_OPCODE_CREATE_QP) {
        result.status = (uint8_t)create(qp, command);
    } else if (!qp.context->exists) {
        result.status = VB_COMMAND_STATUS_NO_OBJECT;
    } else if (opcode == VB_COMMAND_OPCODE_MODIFY_QP) {
        result = modify(qp.context, command);
    } else if (opcode == VB_COMMAND_OPCODE_QUERY_QP) {
        query(qp.context, result.report);
    } else if (opcode == VB_COMMAND_OPCODE_FLUSH_QP) {
        result.status = (uint8_t)flush(qp.context, command);
    } else {
        enter_reset(qp.context);
        qp.context->exists = false;
        result.drains = true;
    }
    return result;
}
