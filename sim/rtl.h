/* The Verilated RTL, as seen from C. One vb_rtl holds all engines, so that they share the waves. */
#ifndef VB_SIM_RTL_H
#define VB_SIM_RTL_H

#include "sim/sim.h"
#include "vb_spec.h"

enum vb_rtl_build {
    VB_RTL_CHECKED, /* with assertions, waves and random initial state */
    VB_RTL_FASTEST
};

typedef void vb_signal_visitor(void *context, const char *name);

/* Where a vector, or an array of them, lies for as long as the RTL does. Bit 0 is in byte 0. */
struct vb_rtl_signal {
    const uint8_t *bytes;
    unsigned bits; /* of one element */
    unsigned element_bytes;
    unsigned elements;
};

struct vb_rtl {
    /* The message of the first assertion that has failed, or NULL. */
    const char *complaint;

    void (*destroy)(struct vb_rtl *rtl);
    void (*set_inputs)(struct vb_rtl *rtl, unsigned engine, const struct vb_pins_in *inputs);
    /* Sets the clock pin and lets the logic settle. */
    void (*set_clock)(struct vb_rtl *rtl, unsigned engine, bool level);
    void (*get_outputs)(struct vb_rtl *rtl, unsigned engine, struct vb_pins_out *outputs);

    /* The rest is for VB_RTL_CHECKED alone. The path must be one that can be written. */
    void (*open_waves)(struct vb_rtl *rtl, const char *path);
    void (*dump_waves)(struct vb_rtl *rtl, uint64_t picoseconds);
    /* Then reads the file back, and visits each signal by its full name. False if it cannot. */
    bool (*close_waves)(struct vb_rtl *rtl, vb_signal_visitor *visit, void *context);
    /* False unless the instance below vb_engine has it, and sim/boundaries.vlt names it. */
    bool (*find_signal)(struct vb_rtl *rtl, unsigned engine, const char *instance, const char *name,
                        struct vb_rtl_signal *signal);
};

/*
 * Returns engines that started in a state drawn from the seed and have had one cycle of reset, or
 * NULL and the cause.
 */
struct vb_rtl *vb_rtl_create(enum vb_rtl_build build, unsigned engine_count, uint64_t seed,
                             struct vb_sim_error *error);

#endif
