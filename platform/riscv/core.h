/* The RV32 core: Unicorn, in machine mode, with the external interrupt added. */
#ifndef VB_PLATFORM_CORE_H
#define VB_PLATFORM_CORE_H

#include <stdint.h>

/* Runs the firmware until something calls vb_top_stop. */
void vb_core_run(uint8_t *ram, uint32_t entry);

/* Prints where the core is, and the last register accesses, to standard error. */
void vb_core_report(void);

#endif
