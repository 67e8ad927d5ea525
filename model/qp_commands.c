/* The commands on QPs and SRQs, but for MODIFY_QP. */
#include "model/qp_rules.h"

static bool ring_is_aligned(uint64_t address, bool paged)
{
    return address % (paged ? VB_PAGE_ENTRY_BYTES : VB_BEAT_BYTES) == 0;
}

static const char *objection_to_creating(struct qp qp, const struct vb_create_qp_command *command)
{
    if (!format_is_built(command->format))
        return "the format is not built";
    if (role_of(qp.qpn) && command->qp_type != VB_QP_TYPE_UD)
        return "this is the number of the SMI or GSI QP, which is UD";
    if ((command->sq_slots || command->rq_slots) && !format_of(command->format)->has_any_depth)
        return "sq_slots and rq_slots must be 0 on this format";
    if (command->extension_log && !format_of(command->format)->has_extension)
        return "the format has no extension";
    if (!ring_is_aligned(command->sq_address, command->sq_paged) ||
        !ring_is_aligned(command->rq_address, command->rq_paged))
        return "sq_address or rq_address is not aligned";
    if ((command->send_cq | command->receive_cq) >> qp.settings->cq_log)
        return "a CQ lies outside its table";
    if (command->on_srq && command->srq >> qp.settings->qp_log)
        return "the SRQ lies outside its table";
    return format_of(command->format)->objection_to_qp(command);
}

static enum vb_command_status create(struct qp qp, const uint8_t *bytes)
{
    struct vb_create_qp_command command = vb_create_qp_command_unpack(bytes);
    struct vb_qp_context *context = qp.context;
    const char *objection = objection_to_creating(qp, &command);
    bool is_srq = command.qp_type == VB_QP_TYPE_SRQ;

    if (context->exists)
        return vb_refuse(qp.engine, VB_COMMAND_STATUS_IN_USE, "it exists");
    if (objection)
        return vb_refuse(qp.engine, VB_COMMAND_STATUS_BAD_VALUE, "%s", objection);

    context->exists = true;
    context->format = command.format;
    context->owner = command.owner;
    context->qp_type = command.qp_type;
    context->privileged = command.privileged;
    context->signal_all = command.signal_all;
    context->on_srq = command.on_srq;
    context->sq_address = command.sq_address;
    context->rq_address = command.rq_address;
    context->sq_paged = command.sq_paged;
    context->rq_paged = command.rq_paged;
    context->sq_first_beat = command.sq_paged ? command.sq_first_beat : 0;
    context->rq_first_beat = command.rq_paged ? command.rq_first_beat : 0;
    context->record_address = command.record_address;
    context->user_tag = command.user_tag;
    context->pd = command.pd;
    context->receive_pd = command.on_srq ? command.srq_pd : command.pd;
    context->srq = command.on_srq ? command.srq : 0;
    context->send_cq = command.send_cq;
    context->receive_cq = command.receive_cq;
    context->sq_log = is_srq ? 0 : command.sq_log;
    context->rq_log = command.rq_log;
    context->sq_slots = command.sq_slots;
    context->rq_slots = command.rq_slots;
    context->extension_log = command.extension_log;
    context->sq_stride_log = command.sq_stride_log;
    context->rq_stride_log = command.rq_stride_log;
    /* In INIT an SRQ raises events, and takes no packet. */
    context->state = is_srq ? VB_QP_STATE_INIT : VB_QP_STATE_RESET;
    return VB_COMMAND_STATUS_OK;
}

static void report_attributes(const struct vb_qp_context *context, uint8_t *bytes)
{
    struct vb_qp_report report = {
        .send_psn = is_reliable(context) ? context->sent_psn : context->highest_psn,
        .state = context->state,
        .draining = context->draining && context->state == VB_QP_STATE_SQD,
        .access = context->access,
        .receive_psn = context->expected_psn,
        .mtu_log = context->mtu_log,
        .migration = context->migration,
        .notify_drained = context->notify_drained,
        .peer_qpn = context->peer_qpn,
        .min_rnr_timer = context->min_rnr_timer,
        .retry_count = context->retry_count,
        .max_reads_out = context->max_reads_out,
        .rnr_retry = context->rnr_retry,
        .max_reads_in = context->max_reads_in,
    };

    vb_qp_report_pack(&report, bytes);
}

static void query(const struct vb_qp_context *context, enum vb_query_part part, uint8_t *bytes)
{
    bool is_ud = context->qp_type == VB_QP_TYPE_UD;
    struct vb_path_report primary = {context->peer_mac,  context->traffic_class,
                                     context->hop_limit, is_ud ? context->qkey : context->peer_ipv4,
                                     context->timeout,   context->pkey_index};
    struct vb_path_report alternate = {
        context->alternate_mac,  context->alternate_traffic_class, context->alternate_hop_limit,
        context->alternate_ipv4, context->alternate_timeout,       context->alternate_pkey_index};
    struct vb_srq_report srq = {context->srq_limit, context->srq_taken};

    if (part == VB_QUERY_PART_ATTRIBUTES)
        report_attributes(context, bytes);
    else if (part == VB_QUERY_PART_SRQ)
        vb_srq_report_pack(&srq, bytes);
    else
        vb_path_report_pack(part == VB_QUERY_PART_PATH ? &primary : &alternate, bytes);
}

static enum vb_command_status flush(struct qp qp, const uint8_t *bytes)
{
    struct vb_flush_qp_command command = vb_flush_qp_command_unpack(bytes);
    struct vb_qp_context *context = qp.context;

    if (context->state != VB_QP_STATE_ERR)
        return vb_refuse(qp.engine, VB_COMMAND_STATUS_BAD_TRANSITION, "it is in %s, not in ERR",
                         vb_qp_state_name(context->state));
    if (command.sq && context->sq_log)
        context->sq_flush = VB_FLUSH_FORCED;
    if (command.rq && context->rq_log && !context->on_srq)
        context->rq_flush = VB_FLUSH_FORCED;
    return VB_COMMAND_STATUS_OK;
}

static enum vb_command_status set_limit(struct qp qp, const uint8_t *bytes)
{
    uint16_t limit = vb_modify_srq_command_unpack(bytes).limit;
    struct vb_ring ring = receive_queue(qp.context);

    if (qp.context->state == VB_QP_STATE_ERR)
        return vb_refuse(qp.engine, VB_COMMAND_STATUS_FAILED, "it has met a bus error");
    if (limit >= ring_slots(&ring))
        return vb_refuse(qp.engine, VB_COMMAND_STATUS_BAD_VALUE, "the limit is above its size");
    qp.context->srq_limit = limit;
    qp.context->limit_is_new = true;
    return VB_COMMAND_STATUS_OK;
}

struct vb_command_result vb_qp_run_command(struct qp qp, const uint8_t *command)
{
    struct vb_query_qp_command header = vb_query_qp_command_unpack(command);
    bool is_query = header.opcode == VB_COMMAND_OPCODE_QUERY_QP;
    bool wants_srq = header.opcode == VB_COMMAND_OPCODE_MODIFY_SRQ ||
                     (is_query && header.part == VB_QUERY_PART_SRQ);
    struct vb_command_result result = {0};

    if (header.opcode == VB_COMMAND_OPCODE_CREATE_QP) {
        result.status = (uint8_t)create(qp, command);
    } else if (!qp.context->exists) {
        result.status = vb_refuse(qp.engine, VB_COMMAND_STATUS_NO_OBJECT, "it does not exist");
    } else if (header.opcode == VB_COMMAND_OPCODE_DESTROY_QP) {
        vb_qp_enter_reset(qp.context);
        qp.context->exists = false;
        result.drains = true;
    } else if (wants_srq != (qp.context->qp_type == VB_QP_TYPE_SRQ)) {
        result.status = vb_refuse(qp.engine, VB_COMMAND_STATUS_NO_OBJECT, "it is %s",
                                  wants_srq ? "a QP" : "an SRQ");
    } else if (header.opcode == VB_COMMAND_OPCODE_MODIFY_QP) {
        result = vb_qp_modify(qp, command);
    } else if (is_query) {
        query(qp.context, header.part, result.report);
    } else {
        result.status = (uint8_t)(wants_srq ? set_limit(qp, command) : flush(qp, command));
    }
    return result;
}
