/* The engine's work lists, as they show on the bus once they have spilled. */
#ifndef VB_TB_SEQUENCES_LISTS_H
#define VB_TB_SEQUENCES_LISTS_H

#include "tb/faults.h"

/* In the order of their rings in the list table. */
enum vb_list {
    VB_SEND_LIST,
    VB_RETIRE_LIST,
    VB_ACK_LIST,
    VB_TIMER_LIST,
    VB_CQ_TIMER_LIST,
    VB_ALL_LISTS
};

/* As vb_on_bursts, for just the bursts of one list. */
struct vb_rule *vb_on_list(struct vb_host *host, enum vb_list list, struct vb_burst_rule *match);

#endif
