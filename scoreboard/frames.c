/* Frames, checked as far as their addresses and handed to their QP. */
#include "scoreboard/qp.h"

#include <stdlib.h>
#include <string.h>

/* How much an engine may have taken in and not yet looked at. */
enum { BACKLOG_BYTES = 128 * 1024 };

struct sb_early_packet {
    STAILQ_ENTRY(sb_early_packet) link;
    struct sb_packet packet;
    size_t frame_bytes;
    uint8_t payload[];
};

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

static void deliver(struct sb_qp *qp, const struct sb_packet *packet, bool sure)
{
    if (packet->source_ipv4 != qp->attributes.path.peer_ipv4)
        return;
    if (sb_is_response(packet))
        sb_response_delivered(qp, packet);
    else
        sb_request_delivered(qp, packet, sure);
}

void sb_drop_early_packets(struct sb_responder *responder, size_t bytes_to_keep)
{
    while (responder->early_bytes > bytes_to_keep) {
        struct sb_early_packet *early = STAILQ_FIRST(&responder->early_packets);
        STAILQ_REMOVE_HEAD(&responder->early_packets, link);
        responder->early_bytes -= early->frame_bytes;
        free(early);
    }
}

static void keep_early_packet(struct sb_responder *responder, const struct sb_packet *packet,
                              size_t frame_bytes)
{
    struct sb_early_packet *early = sb_allocate(sizeof *early + packet->length);

    early->packet = *packet;
    early->packet.payload = memcpy(early->payload, packet->payload, packet->length);
    early->frame_bytes = frame_bytes;
    STAILQ_INSERT_TAIL(&responder->early_packets, early, link);
    responder->early_bytes += frame_bytes;
    sb_drop_early_packets(responder, BACKLOG_BYTES);
}

void sb_replay_early_packets(struct sb_qp *qp)
{
    const struct sb_early_packet *early;

    STAILQ_FOREACH (early, &qp->responder.early_packets, link)
        deliver(qp, &early->packet, false);
    sb_drop_early_packets(&qp->responder, 0);
}

/* The QP that a frame is for, or NULL if the engine must drop it. */
static struct sb_qp *find_receiver(const struct vb_sb_engine *engine,
                                   const struct sb_packet *packet)
{
    if (!engine || packet->destination_mac != engine->config.mac ||
        packet->destination_ipv4 != engine->config.ipv4)
        return NULL;
    return sb_map_get(&engine->qp_by_number, packet->qpn);
}

void vb_sb_frame_delivered(struct vb_sb_engine *engine, const uint8_t *frame, size_t length)
{
    struct sb_packet packet;

    if (!sb_observe(engine) || sb_parse_packet(frame, length, &packet))
        return;
    struct sb_qp *qp = find_receiver(engine, &packet);
    if (!qp || qp->life.failed)
        return;
    if (qp->life.connected)
        deliver(qp, &packet, qp->life.ready_at && !packet.blemish);
    else if (qp->attributes.state == VB_SB_INIT)
        keep_early_packet(&qp->responder, &packet, length);
}

void vb_sb_link_fault(struct vb_scoreboard *board, const uint8_t *frame, size_t length)
{
    struct sb_packet packet;

    if (sb_parse_packet(frame, length, &packet))
        return;
    struct sb_qp *qp = find_receiver(sb_engine_at(board, packet.destination_ipv4), &packet);
    if (qp)
        qp->life.link_fault_at = ++board->now;
}
