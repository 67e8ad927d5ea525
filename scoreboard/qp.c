/* QPs come and go, and find each other. */
#include "scoreboard/qp.h"

#include "scoreboard/coverage_samples.h"
#include "scoreboard/srq.h"

#include <stdlib.h>

/* A sender tells itself apart by these bits of its number, in the UDP source port. */
enum { SOURCE_PORT_QPN_BITS = 0x3fff };

static void begin_life(struct sb_qp *qp)
{
    qp->life =
        (struct sb_life){.began_at = sb_now(qp), .routing.states = SB_STATE_BIT(VB_SB_MIGRATED)};
    qp->attributes = (struct vb_sb_qp_attributes){0};
}

void vb_sb_add_qp(struct vb_sb_engine *engine, const struct vb_sb_qp *qp)
{
    struct sb_cq *send_cq = sb_observe_cq(engine, qp->send_cq);
    struct sb_cq *receive_cq = sb_observe_cq(engine, qp->receive_cq);
    struct sb_srq *srq = qp->on_srq ? sb_observe_srq(engine, qp->srq) : NULL;

    if (!send_cq || !receive_cq || engine->board->failed)
        return;
    if (sb_map_get(&engine->qp_by_number, qp->qpn)) {
        sb_fail(SB_ABOUT(.engine = engine), "QP %#x is created while it exists", qp->qpn);
        return;
    }

    struct sb_qp *kept = sb_allocate(sizeof *kept);
    kept->engine = engine;
    kept->config = *qp;
    begin_life(kept);
    kept->pool = srq ? &srq->pool : &kept->responder.own;
    if (srq)
        srq->qps++;
    kept->send_cq = send_cq;
    kept->receive_cq = receive_cq;
    send_cq->format = qp->format;
    receive_cq->format = qp->format;
    send_cq->queues++;
    receive_cq->queues++;
    sb_init_requester(kept);
    sb_init_responder(kept);
    TAILQ_INSERT_TAIL(&engine->qps, kept, link);
    sb_map_put(&engine->qp_by_number, qp->qpn, kept);
}

struct sb_qp *sb_observe_qp(struct vb_sb_engine *engine, uint32_t qpn)
{
    if (!sb_observe(engine))
        return NULL;
    struct sb_qp *qp = sb_map_get(&engine->qp_by_number, qpn);
    if (!qp)
        sb_fail(SB_ABOUT(.engine = engine), "QP %#x does not exist", qpn);
    return qp;
}

void vb_sb_allow_early_timeouts_on(struct vb_sb_engine *engine, uint32_t qpn)
{
    struct sb_qp *qp = sb_observe_qp(engine, qpn);
    if (qp)
        qp->life.early_timeouts = true;
}

void vb_sb_skip_messages(struct vb_sb_engine *engine, uint32_t qpn, uint32_t count)
{
    struct sb_qp *qp = sb_observe_qp(engine, qpn);
    if (!qp)
        return;
    qp->responder.complete_messages += count;
    qp->responder.answered_messages += count;
}

void sb_connect_qp(struct sb_qp *qp)
{
    qp->life.connected = true;
    if (qp->config.type == VB_SB_UD)
        return;
    qp->life.next_with_same_peer = sb_map_get(&qp->engine->qps_by_peer, qp->attributes.peer_qpn);
    sb_map_put(&qp->engine->qps_by_peer, qp->attributes.peer_qpn, qp);
}

void sb_disconnect_qp(struct sb_qp *qp)
{
    struct sb_map *map = &qp->engine->qps_by_peer;
    struct sb_qp *first = sb_map_get(map, qp->attributes.peer_qpn);
    struct sb_qp **place = &first;

    qp->life.connected = false;
    if (qp->config.type == VB_SB_UD)
        return;
    while (*place != qp)
        place = &(*place)->life.next_with_same_peer;
    *place = qp->life.next_with_same_peer;
    if (first)
        sb_map_put(map, qp->attributes.peer_qpn, first);
    else
        sb_map_remove(map, qp->attributes.peer_qpn);
}

/* Software purges the queue's completions from its CQ. */
static void clear_queue(struct sb_qp *qp, struct sb_cq *cq, void (*clear)(struct sb_qp *qp))
{
    uint64_t outstanding = cq->outstanding;

    clear(qp);
    if (sb_format_of(qp)->rings_for_purge)
        sb_cq_await_doorbell(cq, outstanding - cq->outstanding);
}

void sb_reset_qp(struct sb_qp *qp)
{
    clear_queue(qp, qp->send_cq, sb_clear_requester);
    clear_queue(qp, qp->receive_cq, sb_clear_responder);
    if (qp->life.connected)
        sb_disconnect_qp(qp);
    begin_life(qp);
    qp->rings.read_failed = false;
}

void sb_free_qp(struct sb_qp *qp)
{
    struct vb_sb_engine *engine = qp->engine;

    sb_reset_qp(qp);
    sb_free_ranges(engine, &qp->rings);
    if (qp->pool->srq)
        qp->pool->srq->qps--;
    qp->send_cq->queues--;
    qp->receive_cq->queues--;
    sb_map_remove(&engine->qp_by_number, qp->config.qpn);
    TAILQ_REMOVE(&engine->qps, qp, link);
    free(qp);
}

void vb_sb_begin_destroy_qp(struct vb_sb_engine *engine, uint32_t qpn)
{
    struct sb_qp *qp = sb_observe_qp(engine, qpn);
    if (qp)
        qp->life.causes |= SB_CAUSE_COMMAND;
}

void vb_sb_end_destroy_qp(struct vb_sb_engine *engine, uint32_t qpn)
{
    struct sb_qp *qp = sb_observe_qp(engine, qpn);
    if (!qp)
        return;
    sb_cover_destroy(qp);
    sb_free_qp(qp);
}

struct vb_sb_engine *sb_engine_at(const struct vb_scoreboard *board, uint32_t ipv4)
{
    struct vb_sb_engine *engine = TAILQ_FIRST(&board->engines);
    while (engine && engine->config.ipv4 != ipv4)
        engine = TAILQ_NEXT(engine, link);
    return engine;
}

struct sb_qp *sb_find_sender(const struct vb_sb_engine *engine, const struct sb_packet *packet)
{
    struct sb_qp *newest = NULL;

    if (packet->service == VB_SB_UD)
        return sb_map_get(&engine->qp_by_number, packet->datagram.source_qpn);
    for (struct sb_qp *qp = sb_map_get(&engine->qps_by_peer, packet->qpn); qp;
         qp = qp->life.next_with_same_peer) {
        if (!sb_may_send_to(qp, packet->destination_ipv4))
            continue;
        if (((qp->config.qpn ^ packet->source_port) & SOURCE_PORT_QPN_BITS) == 0)
            return qp;
        if (!newest)
            newest = qp;
    }
    return newest;
}

struct sb_qp *sb_find_peer(const struct sb_qp *qp)
{
    const struct vb_sb_engine *engine =
        sb_engine_at(qp->engine->board, qp->attributes.path.address.ipv4);
    struct sb_qp *peer = engine ? sb_map_get(&engine->qp_by_number, qp->attributes.peer_qpn) : NULL;

    if (!peer || !peer->life.connected || peer->config.type != qp->config.type ||
        peer->attributes.path.address.ipv4 != qp->engine->config.ipv4 ||
        peer->attributes.peer_qpn != qp->config.qpn)
        return NULL;
    return peer;
}
