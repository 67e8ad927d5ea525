/* The platform that a test host gives its driver. */
#ifndef VB_TB_PORT_H
#define VB_TB_PORT_H

#include "tb/state.h"

struct vb_port vb_port_of(struct vb_machine *machine);

/* For a register of any event queue, that of queue 0; for all others, the address itself. */
static inline uint32_t vb_event_register(uint32_t address)
{
    uint32_t offset = address - VB_REG_EVENT_RING;
    bool is_of_a_queue = offset < VB_EVENT_QUEUES * VB_EVENT_QUEUE_STRIDE;
    return is_of_a_queue ? VB_REG_EVENT_RING + offset % VB_EVENT_QUEUE_STRIDE : address;
}

/* The body of a machine's daemon, which consumes events while their interrupt is raised. */
void vb_serve_interrupts(void *context);

/* Where the events of this type and object are counted, or NULL if there can be none. */
struct vb_event_tally *vb_event_tally(struct vb_machine *machine, unsigned type, uint32_t number);

/* Of tb/sequences/cqs.c: takes a block that the driver has allocated to resize this CQ. */
void vb_adopt_cq_block(struct vb_cq_state *state, const struct vb_block *block);

/* Stops the run unless a driver call succeeded. `action` completes "could not ...". */
void vb_demand(const struct vb_host *host, int result, const char *action);

#endif
