/* Compiled into Verilator's run-time library, so that it neither prints nor ends the process. */
#ifndef VB_SIM_VERILATOR_HOOKS_H
#define VB_SIM_VERILATOR_HOOKS_H

#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_FATAL
#define VL_PRINTF vb_verilator_printf

void vb_verilator_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
