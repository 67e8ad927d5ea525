/* The platform that a test host gives its driver. */
#ifndef VB_TB_PORT_H
#define VB_TB_PORT_H

#include "tb/state.h"

struct vb_port vb_port_of(struct vb_machine *machine);

/* The body of a machine's daemon, which consumes events while their interrupt is raised. */
void vb_serve_interrupts(void *context);

/* Where the events of this type and object are counted, or NULL if there can be none. */
uint32_t *vb_event_count(struct vb_machine *machine, unsigned type, uint32_t number);

/* Stops the run unless a driver call succeeded. `action` completes "could not ...". */
void vb_demand(const struct vb_host *host, int result, const char *action);

#endif
