/* Compiled into the counting builds of the RTL, in place of Verilator's coverage library. That one
 * merges like instances, and gives its counts only as a file of many megabytes. */
#ifndef VB_SIM_INSTRUMENTS_COVER_HOOK_H
#define VB_SIM_INSTRUMENTS_COVER_HOOK_H

#include "verilated_cov.h"

void vb_verilator_add_counter(uint32_t *count, const char *file, int line, const char *instance,
                              const char *page, const char *comment, const char *lines);

/* The names are those of the generated function that uses the macro. */
#undef VL_COVER_INSERT
#define VL_COVER_INSERT(...)                                                                       \
    vb_verilator_add_counter(count32p, filenamep, lineno, hierp, pagep, commentp, linescovp)

#endif
