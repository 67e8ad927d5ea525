/* Checks on an engine's output pins that need to know nothing of what they carry. */
#ifndef VB_SIM_PINS_H
#define VB_SIM_PINS_H

#include "sim/site.h"

/* True if every output is the same, payload pins aside while their valid pin is low. */
bool vb_pins_agree(const struct vb_pins_out *first, const struct vb_pins_out *second);

/* Writes "PIN is 0x01 FIRST_NAME and 0x02 SECOND_NAME" for each pin on which they do not agree. */
void vb_pins_describe(const struct vb_pins_out *first, const char *first_name,
                      const struct vb_pins_out *second, const char *second_name, char *text,
                      size_t text_size);

/* The first byte of a beat that is outside the mask and not zero, or -1. */
static inline int vb_pins_stray_lane(const uint8_t *beat, uint32_t mask)
{
    for (uint32_t unused = ~mask; unused != 0; unused &= unused - 1) {
        int lane = __builtin_ctz(unused);
        if (beat[lane] != 0)
            return lane;
    }
    return -1;
}

/* Holds the engine to AXI's rule that what it offers stays as it is until it is taken. */
struct vb_stability {
    bool stalled;
    struct vb_pins_out held; /* last cycle's outputs, with only the stalled channels valid */
};

/* Each channel that the engine drives, by its valid and ready pins, with its checker. */
#define VB_OUTPUT_CHANNELS(CHANNEL)                                                                \
    CHANNEL(reg_bvalid, reg_bready, "axi")                                                         \
    CHANNEL(reg_rvalid, reg_rready, "axi")                                                         \
    CHANNEL(mem_arvalid, mem_arready, "axi")                                                       \
    CHANNEL(mem_awvalid, mem_awready, "axi")                                                       \
    CHANNEL(mem_wvalid, mem_wready, "axi")                                                         \
    CHANNEL(tx_tvalid, tx_tready, "stream")

/* For a cycle on which the agents have set the ready pins. */
static inline bool vb_stability_is_stalled(const struct vb_site *site)
{
#define VB_OR_STALLED(valid, ready, checker) | (site->out->valid > site->in.ready)
    return 0 VB_OUTPUT_CHANNELS(VB_OR_STALLED);
}

void vb_stability_hold(struct vb_stability *stability, const struct vb_site *site);
/* For the cycle after a hold, before the agents act on its outputs. */
void vb_stability_check(struct vb_stability *stability, struct vb_site *site);

#endif
