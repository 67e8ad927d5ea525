#include "scoreboard/backlog.h"

#include "scoreboard/qp.h"

#include <stdlib.h>
#include <string.h>

/* Twice the engine's receive buffer. */
enum { BACKLOG_BYTES = 128 * 1024 };

struct sb_waiting_packet {
    STAILQ_ENTRY(sb_waiting_packet) link;
    uint64_t delivered_at;
    uint64_t entered_at;
    size_t frame_bytes;
    struct sb_packet packet;
    uint8_t payload[];
};

static void trim(struct sb_backlog *backlog, size_t bytes_to_keep)
{
    while (backlog->bytes > bytes_to_keep) {
        struct sb_waiting_packet *oldest = STAILQ_FIRST(&backlog->packets);
        STAILQ_REMOVE_HEAD(&backlog->packets, link);
        backlog->bytes -= oldest->frame_bytes;
        free(oldest);
    }
}

void sb_clear_backlog(struct sb_backlog *backlog)
{
    trim(backlog, 0);
}

void sb_add_to_backlog(struct vb_sb_engine *engine, const struct sb_packet *packet,
                       size_t frame_bytes, bool early, bool entered)
{
    if (sb_is_response(packet) && !early)
        return; /* A new connection has nothing outstanding that it could answer. */

    uint32_t kept_bytes = early || packet->service != VB_SB_RC ? packet->length : 0;
    struct sb_waiting_packet *waiting = sb_allocate(sizeof *waiting + kept_bytes);
    waiting->delivered_at = engine->board->now;
    waiting->entered_at = entered ? waiting->delivered_at : 0;
    waiting->frame_bytes = frame_bytes;
    waiting->packet = *packet;
    waiting->packet.payload = memcpy(waiting->payload, packet->payload, kept_bytes);
    waiting->packet.length = kept_bytes;

    STAILQ_INSERT_TAIL(&engine->backlog.packets, waiting, link);
    engine->backlog.bytes += frame_bytes;
    trim(&engine->backlog, BACKLOG_BYTES);
}

uint64_t sb_oldest_in_backlog(const struct vb_sb_engine *engine)
{
    const struct sb_waiting_packet *oldest = STAILQ_FIRST(&engine->backlog.packets);
    return oldest ? oldest->delivered_at : engine->board->now;
}

/* An RC packet of an earlier life may be NAKed or served as a duplicate. It is never expected: a
 * test that starts again on the same PSNs has let the old ones drain. */
void sb_replay_backlog(struct sb_qp *qp)
{
    struct sb_waiting_packet *waiting;

    STAILQ_FOREACH (waiting, &qp->engine->backlog.packets, link) {
        const struct sb_packet *packet = &waiting->packet;
        bool stale = waiting->delivered_at < qp->life.began_at;

        if (packet->qpn != qp->config.qpn || waiting->entered_at > qp->life.began_at ||
            (stale && packet->service == VB_SB_RC && packet->psn == qp->attributes.receive_psn) ||
            !sb_hand_over(qp, packet, false))
            continue;
        waiting->entered_at = sb_now(qp);
        qp->life.link_fault_at = sb_now(qp); /* Its NAK may cost the peer a retry. */
    }
}
