/*
 * A queue of QPs or CQs that wait for something. What does not fit on the chip goes through a ring
 * in host memory; each stands in a list at most once, so a list is never full.
 */
#ifndef VB_MODEL_WORK_LIST_H
#define VB_MODEL_WORK_LIST_H

#include "model/dma.h"

/* In the order of their rings in the list table. */
enum list_number { SEND_LIST, RETIRE_LIST, ACK_LIST, TIMER_LIST, CQ_TIMER_LIST };

enum { WAKE_BITS = 13 };

struct work_list {
    /* Entries that have reached each point on the way through memory. */
    uint32_t spilled;
    uint32_t stored;
    uint32_t requested;
    uint32_t returned;
    FIFO(struct vb_list_entry, VB_LINK_DEPTH) arrivals;
    FIFO(struct vb_list_entry, VB_LIST_DEPTH) entries;
};

/* The way to memory and back, which all lists share. */
struct spill {
    unsigned next_spiller;
    unsigned next_requester;
    FIFO(uint8_t, VB_WRITE_RESPONSE_DEPTH) stores; /* the list of each write in flight */
    FIFO(uint8_t, VB_WAIT_DEPTH) loads;
};

void vb_work_lists_reset(struct work_list *lists);
void vb_work_lists_step(struct work_list *lists, struct spill *spill, struct dma *dma,
                        const struct vb_settings *settings, struct clock *clock);

static inline void enlist(struct work_list *list, uint32_t number, uint32_t wake,
                          struct clock *clock)
{
    *PUSH(&list->arrivals, clock) =
        (struct vb_list_entry){number, (uint16_t)low_bits(wake, WAKE_BITS)};
}

/* No timer is set further ahead than one period, so a tick that seems to be has passed. */
static inline uint32_t ticks_until_due(const struct work_list *timers, uint32_t ticks)
{
    uint32_t ahead = (uint32_t)low_bits(FRONT(&timers->entries)->wake - ticks, WAKE_BITS);

    return ahead > VB_SHORT_TICK_PERIOD_TICKS ? 0 : ahead;
}

static inline bool timer_is_due(const struct work_list *timers, uint32_t ticks, struct clock *clock)
{
    return CAN_POP(&timers->entries, clock) && ticks_until_due(timers, ticks) == 0;
}

#endif
