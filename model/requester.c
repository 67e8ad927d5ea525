/*
 * The requester's part of a QP context. A send turn takes a copy of the send cursor, works ahead
 * on its own, and reports back; what it made counts only when it passes the gate in its epoch.
 */
#include "model/qp_rules.h"

void vb_requester_begin_turn(struct qp qp, struct vb_send_turn *turn, struct vb_fetch *fetch)
{
    struct vb_qp_context *context = qp.context;
    uint32_t beats =
        larger(VB_MIN_WINDOW_BEATS << context->window_log, 1U << context->largest_wqe_log);

    *fetch = send_queue_fetch(qp, context->send_cursor, beats);
    *turn = (struct vb_send_turn){
        .user = key_user(qp),
        .wqe_psn = context->send_wqe_psn,
        .psn = context->send_psn,
        .retire_psn = context->retire_psn,
        .cursor = context->send_cursor,
        .epoch = context->send_epoch,
        .reads_out = context->reads_out,
        .max_reads = context->max_reads_out,
        .mtu_log = context->mtu_log,
        .qp_type = context->qp_type,
        .format = context->format,
    };
    /* From here on a doorbell or a retirement is remembered for the next turn. */
    context->send_wanted = false;
    context->send_blocked = false;
    context->retired_since_turn = false;
}

void vb_requester_end_turn(struct vb_qp_context *context, const struct vb_turn_report *report)
{
    if (!is_sending(context) || context->send_epoch != report->epoch)
        return;
    context->send_cursor = report->cursor;
    context->send_wqe_psn = report->wqe_psn;
    context->send_psn = report->psn;
    context->reads_out = (uint8_t)low_bits(context->reads_out + report->reads, READ_COUNT_BITS);
    context->largest_wqe_log = (uint8_t)larger(context->largest_wqe_log, report->beats_log);
    context->send_wanted |= report->reason != VB_TURN_END_IDLE;
    context->send_blocked = report->reason == VB_TURN_END_BLOCKED;
    context->send_at_local = report->reason == VB_TURN_END_LOCAL;

    /* The window follows the demand, since what a turn fetches and does not use is wasted. */
    if (report->reason == VB_TURN_END_WINDOW)
        context->window_log += context->window_log < VB_MAX_WINDOW_LOG;
    else if (report->reason != VB_TURN_END_EXACT)
        context->window_log -= context->window_log > 0;
}

static enum vb_status status_at_gate(const struct vb_qp_context *context,
                                     const struct vb_tx_packet *packet, bool reads)
{
    uint64_t outstanding =
        low_bits((uint8_t)(context->read_tail - context->read_head), READ_COUNT_BITS);

    /* The packetizer's count is off if software has turned a WQE that was sent into a read. */
    if (reads && outstanding >= context->max_reads_out)
        return VB_STATUS_LOCAL_QP_OP;
    if (packet->status || !packet->fault)
        return packet->status;
    return packet->fault == VB_FAULT_ADDRESS ? VB_STATUS_LOCAL_QP_OP : VB_STATUS_LOCAL_PROTECTION;
}

static void halt_at_faulty_wqe(struct vb_qp_context *context, const struct vb_tx_packet *packet,
                               enum vb_status status)
{
    uint32_t outstanding = psn_distance(context->acked_psn, context->sent_psn);
    bool starts_unacked = psn_distance(context->acked_psn, packet->wqe_psn) <= outstanding;

    /* The packets of this WQE that have gone asked for no ACK, so none is awaited. */
    context->sent_psn = starts_unacked ? packet->wqe_psn : context->acked_psn;
    context->sq_status = (uint8_t)status;
    context->halt = VB_HALT_LOCAL_ERROR;
    context->send_epoch++;
}

bool vb_requester_gate(struct qp qp, const struct vb_tx_packet *packet)
{
    struct vb_qp_context *context = qp.context;
    bool reads = awaits_data(info_of(packet->transport.opcode)->operation);
    enum vb_status status = status_at_gate(context, packet, reads);

    if (!is_sending(context) || context->send_epoch != packet->epoch)
        return false;
    if (is_held_back(context, packet->wqe_psn)) {
        context->halt = VB_HALT_PAUSED;
        context->send_epoch++;
        return false;
    }
    if (status) {
        halt_at_faulty_wqe(context, packet, status);
        return false;
    }
    if (context->sent_psn == context->acked_psn)
        restart_ack_timer(qp);
    context->sent_psn = wrap24(packet->transport.psn + packet->psns);
    if (psn_distance(context->acked_psn, context->sent_psn) >
        psn_distance(context->acked_psn, context->highest_psn))
        context->highest_psn = context->sent_psn;
    context->largest_wqe_log = (uint8_t)larger(context->largest_wqe_log, packet->beats_log);

    if (reads) {
        context->read_cursor[context->read_tail % VB_MAX_READS] = packet->cursor;
        context->read_psn[context->read_tail % VB_MAX_READS] = packet->wqe_psn;
        context->read_tail = (uint8_t)low_bits(context->read_tail + 1U, READ_COUNT_BITS);
    }
    return true;
}

/* A datagram goes where its WQE says. */
void vb_requester_address(struct qp qp, struct vb_frame *frame)
{
    struct vb_transport *transport = &frame->transport;
    struct vb_path path = vb_path_unpack(transport->operands);

    frame->peer_mac = path.peer_mac;
    frame->peer_ipv4 = path.peer_ipv4;
    frame->peer_qpn = wrap24((uint32_t)transport->remote_address);
    frame->traffic_class = path.traffic_class;
    frame->hop_limit = path.hop_limit;
    if (transport->remote_key & VB_CONTROLLED_QKEY)
        transport->remote_key = qp.context->qkey;
}
