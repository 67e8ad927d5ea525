/* The well-behaved users beside the rogues. The scoreboard checks all that they do. */
#ifndef VB_TB_HOSTILE_NEIGHBOURS_H
#define VB_TB_HOSTILE_NEIGHBOURS_H

#include "tb/hostile/rogue.h"

struct vb_neighbours;

/* Connects the hosts' neighbours, and keeps them busy with the rogues' secrets. */
struct vb_neighbours *vb_start_neighbours(struct vb_rogue *rogues[VB_HOSTS]);

/* Ends their traffic, and checks that no doorbell has moved the queues that were left asleep. */
void vb_finish_neighbours(struct vb_neighbours *neighbours);

#endif
