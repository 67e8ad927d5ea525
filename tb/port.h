/* The platform that a test host gives its driver. */
#ifndef VB_TB_PORT_H
#define VB_TB_PORT_H

#include "tb/state.h"

struct vb_port vb_port_of(struct vb_machine *machine);

/* The body of a machine's daemon, which consumes events while their interrupt is raised. */
void vb_serve_interrupts(void *context);

/* Where the events of this type and object are counted, or NULL if there can be none. */
struct vb_event_tally *vb_event_tally(struct vb_machine *machine, unsigned type, uint32_t number);

/* Of tb/sequences/cqs.c: takes a block that the driver has allocated to resize this CQ. */
void vb_adopt_cq_block(struct vb_cq_state *state, const struct vb_block *block);

/* Stops the run unless a driver call succeeded. `action` completes "could not ...". */
void vb_demand(const struct vb_host *host, int result, const char *action);

#endif
