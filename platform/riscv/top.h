/* What the SystemC side does for the core and its devices. Any of these may let time pass. */
#ifndef VB_PLATFORM_TOP_H
#define VB_PLATFORM_TOP_H

#include "platform/riscv/options.h"

/* The core has run one more instruction. True if other processes have had their turn. */
bool vb_top_count_instruction(void);
uint64_t vb_top_nanoseconds(void);

/* False if the engine answered with an error. */
bool vb_top_access_engine(bool is_write, uint32_t address, uint64_t *value, unsigned bytes);
void vb_top_reset_engine(void);

/* VB_MAP_IRQ bits. */
uint32_t vb_top_interrupts(void);
void vb_top_await_interrupt_change(void);

/* A line on standard error, with the time. */
void vb_top_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Ends the simulation. It does not return. */
void vb_top_stop(enum vb_platform_status status);

#endif
