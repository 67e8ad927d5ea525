/* The command line of verbatim-platform. */
#ifndef VB_PLATFORM_OPTIONS_H
#define VB_PLATFORM_OPTIONS_H

#include "sim/sim.h"

enum vb_platform_status { VB_PLATFORM_PASSED, VB_PLATFORM_FAILED, VB_PLATFORM_COULD_NOT_RUN };

struct vb_platform_options {
    const char *firmware;
    enum vb_dut dut;
    uint64_t time_limit_ms;
    const char *waves_path;
    const char *record_path;
};

/* Also arms the faults that are asked for. */
struct vb_platform_options vb_platform_parse_options(int argc, char **argv);

/* Says why, and exits with VB_PLATFORM_COULD_NOT_RUN. */
void vb_platform_refuse(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));

/* A number from 1 up, in decimal. Refuses anything else. */
uint32_t vb_platform_parse_count(const char *option, const char *text);

#endif
