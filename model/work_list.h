/*
 * A queue of QPs or CQs that wait for something. What does not fit on the chip goes through a ring
 * in host memory; each stands in a list at most once, so a list is never full.
 */
#ifndef VB_MODEL_WORK_LIST_H
#define VB_MODEL_WORK_LIST_H

#include "model/dma.h"

/* In the order of their DMA clients and of their rings in the list table. */
enum list_number { SEND_LIST, RETIRE_LIST, ACK_LIST, TIMER_LIST, CQ_TIMER_LIST, LISTS };

struct work_list {
    /* Entries that have reached each point on the way through memory. */
    uint32_t spilled;
    uint32_t stored;
    uint32_t requested;
    uint32_t returned;
    FIFO(struct vb_list_entry, VB_LINK_DEPTH) arrivals;
    FIFO(struct vb_list_entry, VB_LIST_DEPTH) entries;
};

void vb_work_list_step(struct work_list *list, enum list_number number, struct dma *dma,
                       const struct vb_settings *settings, struct clock *clock);

static inline bool work_list_is_idle(const struct work_list *list)
{
    return !HOLDS_ANY(&list->arrivals) && list->spilled == list->returned;
}

/* For a list of timers. */
static inline bool timer_is_due(const struct work_list *list, uint32_t ticks, struct clock *clock)
{
    return CAN_POP(&list->entries, clock) && (int32_t)(ticks - FRONT(&list->entries)->wake) >= 0;
}

#endif
