/* The UART, the control registers, and the bridge from the 32-bit bus to the engine. */
#ifndef VB_PLATFORM_DEVICES_H
#define VB_PLATFORM_DEVICES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct vb_bus_access {
    bool is_write;
    uint32_t address;
    unsigned bytes;
    uint32_t value;
    uint32_t pc;
};

/* Returns NULL, or why the access is a bus error. */
const char *vb_devices_access(struct vb_bus_access *access);

/* The last accesses to the engine's registers. */
void vb_devices_print_history(FILE *out);

#endif
