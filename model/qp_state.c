/* The moves of a QP that commands and the transport both cause. */
#include "model/qp_rules.h"

/* Forgets the connection. The queues stay, and so does the account of the work in flight. */
void vb_qp_enter_reset(struct vb_qp_context *context)
{
    *context = (struct vb_qp_context){
        .sq_address = context->sq_address,
        .rq_address = context->rq_address,
        .record_address = context->record_address,
        .user_tag = context->user_tag,
        .owner = context->owner,
        .pd = context->pd,
        .receive_pd = context->receive_pd,
        .srq = context->srq,
        .send_cq = context->send_cq,
        .receive_cq = context->receive_cq,
        .exists = context->exists,
        .qp_type = context->qp_type,
        .privileged = context->privileged,
        .signal_all = context->signal_all,
        .on_srq = context->on_srq,
        .format = context->format,
        .sq_paged = context->sq_paged,
        .rq_paged = context->rq_paged,
        .sq_first_beat = context->sq_first_beat,
        .rq_first_beat = context->rq_first_beat,
        .sq_slots = context->sq_slots,
        .rq_slots = context->rq_slots,
        .sq_log = context->sq_log,
        .rq_log = context->rq_log,
        .extension_log = context->extension_log,
        .sq_stride_log = context->sq_stride_log,
        .rq_stride_log = context->rq_stride_log,
        .on_send_list = context->on_send_list,
        .on_retire_list = context->on_retire_list,
        .on_ack_list = context->on_ack_list,
        .on_timer_list = context->on_timer_list,
        .send_turn_open = context->send_turn_open,
        .key_work_open = context->key_work_open,
        .packets_out = context->packets_out,
        .packets_in = context->packets_in,
    };
}

static void flush_sends(struct vb_qp_context *context)
{
    context->sq_flush = context->sq_log ? VB_FLUSH_POSTED : VB_FLUSH_NONE;
}

void vb_qp_enter_error(struct vb_qp_context *context, enum vb_event_type event)
{
    bool has_failed = context->halt == VB_HALT_FAILED;

    if (context->state == VB_QP_STATE_RESET || context->state == VB_QP_STATE_ERR)
        return;
    /* A status that was waiting for earlier WQEs to finish must not fall on one of them. */
    if (!has_failed || context->landed_psn != context->acked_psn)
        context->sq_status = VB_STATUS_SUCCESS;
    context->state = VB_QP_STATE_ERR;
    context->event_owed = (uint8_t)event;
    context->rq_flush = context->rq_log ? VB_FLUSH_POSTED : VB_FLUSH_NONE;
    flush_sends(context);
}

void vb_qp_fail_sends(struct vb_qp_context *context)
{
    if (is_reliable(context) || format_of(context->format)->flush == FLUSH_WHOLE_QUEUE) {
        vb_qp_enter_error(context, VB_EVENT_TYPE_QP_FAILED);
        return;
    }
    context->state = VB_QP_STATE_SQE;
    context->notices_owed |= notice_bit(VB_EVENT_TYPE_SQ_FAILED);
    flush_sends(context);
}

void vb_qp_close_responder(struct vb_qp_context *context, enum vb_reply reply)
{
    enum vb_event_type event = reply == VB_REPLY_INVALID_REQUEST ? VB_EVENT_TYPE_QP_REQUEST_ERROR
                               : reply == VB_REPLY_REMOTE_ACCESS ? VB_EVENT_TYPE_QP_ACCESS_ERROR
                                                                 : VB_EVENT_TYPE_QP_FATAL;
    bool owes_nak = is_reliable(context) && is_replying(context);

    vb_qp_enter_error(context, context->rq_status ? VB_EVENT_TYPE_QP_FAILED : event);
    context->responder_phase = owes_nak ? VB_RESPONDER_PHASE_CLOSED : VB_RESPONDER_PHASE_ENDED;
    context->reply_owed = (uint8_t)reply;
}

void vb_qp_migrate(struct vb_qp_context *context)
{
    context->peer_mac = context->alternate_mac;
    context->peer_ipv4 = context->alternate_ipv4;
    context->traffic_class = context->alternate_traffic_class;
    context->hop_limit = context->alternate_hop_limit;
    context->pkey_index = context->alternate_pkey_index;
    context->timeout = is_reliable(context) ? context->alternate_timeout : 0;
    context->has_alternate = false;
    context->migration = VB_MIGRATION_MIGRATED;
    context->retries_used = 0;
    context->notices_owed |= notice_bit(VB_EVENT_TYPE_MIGRATED);
}

void vb_qp_start_psns(struct vb_qp_context *context, uint32_t psn)
{
    context->send_wqe_psn = psn;
    context->send_psn = psn;
    context->sent_psn = psn;
    context->highest_psn = psn;
    context->acked_psn = psn;
    context->landed_psn = psn;
    context->retire_psn = psn;
    context->retire_packets = 0;
}
