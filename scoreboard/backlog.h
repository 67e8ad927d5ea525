/* Packets that an engine has taken in and may not yet have looked at. Commands overtake them, so a
 * QP that reaches RTR may meet some that came before, even in an earlier life of its number. */
#ifndef VB_SCOREBOARD_BACKLOG_H
#define VB_SCOREBOARD_BACKLOG_H

#include "scoreboard/packet.h"

#include <sys/queue.h>

struct sb_backlog {
    STAILQ_HEAD(, sb_waiting_packet) packets;
    size_t bytes;
};

struct vb_sb_engine;
struct sb_qp;

/* An `early` packet is for a QP that is not yet connected; only then is an RC payload kept. */
void sb_add_to_backlog(struct vb_sb_engine *engine, const struct sb_packet *packet,
                       size_t frame_bytes, bool early, bool entered);
/* Hands the QP those that have not entered it yet. */
void sb_replay_backlog(struct sb_qp *qp);
/* Requests that were delivered before this moment have surely been looked at. */
uint64_t sb_oldest_in_backlog(const struct vb_sb_engine *engine);
void sb_clear_backlog(struct sb_backlog *backlog);

#endif
