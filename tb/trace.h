/* The lines of --trace that tell of the pins. */
#ifndef VB_TB_TRACE_H
#define VB_TB_TRACE_H

#include "tb/state.h"

/* Call these only while there is a trace. The context is a machine. */
void vb_trace_register(void *context, uint32_t address, uint64_t value, unsigned length);
void vb_trace_burst(const struct vb_machine *machine, const struct vb_burst *burst,
                    enum vb_bus_fault fault);
void vb_trace_write(const struct vb_machine *machine, struct vb_place place, const uint8_t *bytes,
                    size_t length);
void vb_trace_frame(const struct vb_machine *machine, const char *direction,
                    const struct vb_link_frame *frame);

#endif
