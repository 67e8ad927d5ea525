/*
 * In lockstep the agents act on the model's outputs, so the RTL can take the same cycles later,
 * thousands at a time. Each then finds its code in the processor's caches.
 */
#ifndef VB_SIM_LAG_H
#define VB_SIM_LAG_H

#include "sim/engine.h"

enum { VB_MAX_LAG_CYCLES = 4096 };

/* The cycles that one engine's model has had, and its RTL has not. */
struct vb_lag {
    unsigned count;
    struct vb_kept_cycle {
        struct vb_pins_out outputs; /* of the model */
        struct vb_pins_in inputs;
    } cycles[VB_MAX_LAG_CYCLES];
};

/* In place of the RTL's clock edge, and before the model's. */
static inline void vb_lag_keep(struct vb_lag *lag, const struct vb_site *site)
{
    struct vb_kept_cycle *kept = &lag->cycles[lag->count++];
    kept->outputs = *site->out;
    kept->inputs = site->in;
}

/*
 * Between cycles: gives the RTL those that were kept, with all its checks. Returns false if one
 * failed, and that failure then takes the place of any later one.
 */
bool vb_lag_catch_up(struct vb_lag *lag, struct vb_engine *engine);

#endif
