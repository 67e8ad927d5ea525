/*
 * A warden judges, in place of the scoreboard, what belongs to a user that keeps no rules. Each
 * call that returns true has taken the observation, and the testbench then passes it no further.
 */
#ifndef VB_TB_WARDEN_H
#define VB_TB_WARDEN_H

#include "sim/sim.h"
#include "tb/memory.h"

struct vb_warden {
    bool (*takes_read)(struct vb_warden *warden, const struct vb_burst *burst);
    /* Of any mapped bytes, just before the engine gets them. */
    void (*sees_sample)(struct vb_warden *warden, struct vb_place place, size_t length);
    bool (*takes_write)(struct vb_warden *warden, uint64_t address, const uint8_t *bytes,
                        size_t length);
    bool (*takes_frame)(struct vb_warden *warden, const struct vb_link_frame *sent);
    bool (*takes_event)(struct vb_warden *warden, const struct vb_event_entry *event);
    /* A store of the driver's, which then does not reach the engine. */
    bool (*takes_store)(struct vb_warden *warden, uint32_t address, uint64_t value, unsigned bytes);
};

#endif
