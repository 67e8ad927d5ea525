/* Frames, checked as far as their addresses and handed to their QP. */
#include "scoreboard/qp.h"

static bool check_addresses(const struct sb_subject *about)
{
    const struct sb_packet *packet = about->packet;
    const struct vb_sb_engine_config *port = &about->qp->engine->config;
    const struct vb_sb_path *path = &about->qp->attributes.path;

    return sb_expect(about, "source MAC", packet->source_mac, port->mac) &&
           sb_expect(about, "source IP address", packet->source_ipv4, port->ipv4) &&
           sb_expect(about, "destination MAC", packet->destination_mac, path->peer_mac) &&
           sb_expect(about, "traffic class", packet->traffic_class, path->traffic_class) &&
           sb_expect(about, "hop limit", packet->hop_limit, path->hop_limit);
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
    if (!qp)
        sb_fail(about, "no QP is connected to QP %#x at IP address %#x", packet.qpn,
                packet.destination_ipv4);
    else if (qp->life.drained)
        sb_fail(about, "it is sent after the move to ERR was answered");
    else if (!check_addresses(about))
        return;
    else if (sb_is_response(&packet))
        sb_response_sent(qp, &packet);
    else
        sb_request_sent(qp, &packet);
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
    sb_add_to_backlog(engine, &packet, length, qp && !qp->life.connected);
    if (!qp || !qp->life.connected || qp->life.failed ||
        packet.source_ipv4 != qp->attributes.path.peer_ipv4)
        return;
    if (sb_is_response(&packet))
        sb_response_delivered(qp, &packet);
    else
        sb_request_delivered(qp, &packet, qp->life.ready_at && !packet.blemish);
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
