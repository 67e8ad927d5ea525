/* Frames, checked as far as their addresses and handed to their QP. */
#include "scoreboard/qp.h"

static bool check_source(const struct sb_subject *about)
{
    const struct sb_packet *packet = about->packet;
    const struct vb_sb_engine_config *port = &about->qp->engine->config;

    return sb_expect(about, "the transport", packet->service, about->qp->config.type) &&
           sb_expect(about, "source MAC", packet->source_mac, port->mac) &&
           sb_expect(about, "source IP address", packet->source_ipv4, port->ipv4);
}

void vb_sb_frame_sent(struct vb_sb_engine *engine, const uint8_t *frame, size_t length)
{
    struct sb_packet packet;

    if (!sb_observe(engine))
        return;
    const char *flaw = sb_parse_packet(frame, length, &packet);
    if (flaw || packet.blemish) {
        sb_fail(SB_ABOUT(.engine = engine), "it sends a frame of %zu bytes with %s", length,
                flaw ? flaw : packet.blemish);
        return;
    }

    struct sb_qp *qp = sb_find_sender(engine, &packet);
    const struct sb_subject *about = SB_ABOUT(.engine = engine, .qp = qp, .packet = &packet);
    if (!qp && packet.service == VB_SB_UD)
        sb_fail(about, "its source QP %#x does not exist", packet.datagram.source_qpn);
    else if (!qp)
        sb_fail(about, "no QP is connected to QP %#x at IP address %#x", packet.qpn,
                packet.destination_ipv4);
    else if (qp->life.stopped)
        sb_fail(about, "it is sent after the move to ERR was answered");
    else if (!check_source(about))
        return;
    else if (!sb_is_response(&packet))
        sb_request_sent(qp, &packet);
    else if (sb_check_route(qp, about))
        sb_response_sent(qp, &packet);
}

bool sb_hand_over(struct sb_qp *qp, const struct sb_packet *packet, bool sure)
{
    enum sb_admission admission = sb_admit(qp, packet, sure);

    if (admission == SB_DROPPED)
        return false;
    qp->life.has_had_packets = true;
    if (sb_is_response(packet))
        sb_response_delivered(qp, packet);
    else if (qp->config.type == VB_SB_RC)
        sb_request_delivered(qp, packet, admission == SB_ENTERS);
    else
        sb_unreliable_delivered(qp, packet, admission == SB_ENTERS);
    return true;
}

static bool is_for(const struct vb_sb_engine *engine, const struct sb_packet *packet)
{
    return packet->destination_mac == engine->config.mac &&
           packet->destination_ipv4 == engine->config.ipv4;
}

void vb_sb_frame_delivered(struct vb_sb_engine *engine, const uint8_t *frame, size_t length)
{
    struct sb_packet packet;

    if (!sb_observe(engine) || sb_parse_packet(frame, length, &packet) || !is_for(engine, &packet))
        return;
    struct sb_qp *qp = sb_map_get(&engine->qp_by_number, packet.qpn);
    bool is_early = qp && !qp->life.connected;
    bool entered = qp && !is_early && !qp->life.failed &&
                   sb_hand_over(qp, &packet, qp->life.ready_at && !packet.blemish);
    sb_add_to_backlog(engine, &packet, length, is_early, entered);
}

void vb_sb_link_fault(struct vb_scoreboard *board, const uint8_t *frame, size_t length)
{
    struct sb_packet packet;

    if (sb_parse_packet(frame, length, &packet))
        return;
    const struct vb_sb_engine *engine = sb_engine_at(board, packet.destination_ipv4);
    struct sb_qp *qp = engine ? sb_map_get(&engine->qp_by_number, packet.qpn) : NULL;
    if (qp)
        qp->life.link_fault_at = ++board->now;
}
