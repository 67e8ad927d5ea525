/* The driver's port on this board. */
#ifndef PORT_H
#define PORT_H

#include "driver/port.h"

/* Takes back all memory, so reset the engine first. */
struct vb_port open_port(void (*on_event)(void *context, const struct vb_event_entry *event));

#endif
