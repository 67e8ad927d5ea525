/* What a responder sends: the answers to reads and atomics, in turns like requests, and then what
 * it owes. */
#include "model/qp_rules.h"

void vb_replies_begin_turn(struct qp qp, struct vb_send_turn *turn, struct vb_fetch *fetch)
{
    const struct vb_qp_context *context = qp.context;
    uint16_t requests = context->inbound_written - context->inbound_cursor;

    *fetch = (struct vb_fetch){
        .ring = {.address = read_table_of(qp.settings, qp.qpn),
                 .size_log = VB_INBOUND_RING_LOG,
                 .kind = VB_RING_KIND_INBOUND},
        .qpn = qp.qpn,
        .cursor = context->inbound_cursor,
        .beats = (uint8_t)smaller(requests, VB_MAX_READS),
        .bounded = true,
    };
    /* Each request brings its own first PSN, so the turn counts packets from 0. */
    *turn = (struct vb_send_turn){
        .user = key_user(qp),
        .psn = context->inbound_packets,
        .cursor = context->inbound_cursor,
        .mtu_log = context->mtu_log,
        .responds = true,
    };
}

void vb_replies_end_turn(struct vb_qp_context *context, const struct vb_turn_report *report)
{
    /* The cursor has jumped ahead if the table was dropped meanwhile. */
    if (!is_replying(context) || (int16_t)(report->cursor - context->inbound_cursor) < 0)
        return;
    context->inbound_cursor = (uint16_t)report->cursor;
    context->inbound_packets = psn_distance(report->wqe_psn, report->psn);
}

static void fail_read(struct vb_qp_context *context, const struct vb_tx_packet *packet)
{
    drop_inbound_reads(context);
    vb_qp_close_responder(context, packet->fault == VB_FAULT_KEY ? VB_REPLY_REMOTE_ACCESS
                                                                 : VB_REPLY_REMOTE_OP);
    /* With a status, the request itself could not be read, so no NAK can name its PSN. */
    if (packet->status)
        context->responder_phase = VB_RESPONDER_PHASE_ENDED;
    else
        context->committed_psn = packet->transport.psn;
}

bool vb_replies_gate(struct vb_qp_context *context, const struct vb_tx_packet *packet)
{
    if (!is_replying(context) || packet->cursor != context->inbound_head)
        return false;
    if (packet->status || packet->fault) {
        fail_read(context, packet);
        return false;
    }
    if (info_of(packet->transport.opcode)->last) {
        context->inbound_head++;
        context->reads_in -= !packet->duplicate;
    }
    return !packet->unanswered;
}

static const struct {
    uint8_t kind;
    uint8_t code;
} syndromes[] = {
    [VB_REPLY_ACK] = {VB_AETH_KIND_ACK, VB_AETH_NO_CREDITS},
    [VB_REPLY_RNR] = {VB_AETH_KIND_RNR, 0},
    [VB_REPLY_SEQUENCE] = {VB_AETH_KIND_NAK, VB_NAK_CODE_SEQUENCE},
    [VB_REPLY_INVALID_REQUEST] = {VB_AETH_KIND_NAK, VB_NAK_CODE_INVALID_REQUEST},
    [VB_REPLY_REMOTE_ACCESS] = {VB_AETH_KIND_NAK, VB_NAK_CODE_REMOTE_ACCESS},
    [VB_REPLY_REMOTE_OP] = {VB_AETH_KIND_NAK, VB_NAK_CODE_REMOTE_OP},
};

struct vb_frame vb_replies_acknowledge(struct qp qp)
{
    struct vb_qp_context *context = qp.context;
    uint8_t reply = context->reply_owed;
    struct vb_frame frame = frame_to_peer(qp);

    frame.transport = (struct vb_transport){
        .opcode = VB_BTH_OPCODE_ACKNOWLEDGE,
        .psn = wrap24(context->committed_psn - (reply == VB_REPLY_ACK)),
        .msn = context->committed_msn,
        .aeth_kind = syndromes[reply].kind,
        .aeth_code = reply == VB_REPLY_RNR ? context->min_rnr_timer : syndromes[reply].code,
    };
    context->reply_owed = VB_REPLY_NONE;
    if (context->responder_phase == VB_RESPONDER_PHASE_CLOSED)
        context->responder_phase = VB_RESPONDER_PHASE_ENDED;
    return frame;
}
