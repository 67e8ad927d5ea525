/* One engine's input pins, cycle by cycle from its reset, kept in memory. */
#ifndef VB_SIM_RECORDING_H
#define VB_SIM_RECORDING_H

#include "sim/site.h"

struct vb_recorded_cycle;

struct vb_recording {
    struct vb_recorded_cycle *cycles;
    size_t count;
    size_t capacity;
};

/* For each cycle, once the agents have set the inputs. */
void vb_recording_add(struct vb_recording *recording, struct vb_site *site);
void vb_recording_free(struct vb_recording *recording);

/* See vb_node_replay. */
double vb_recording_replay(const struct vb_recording *recording, enum vb_replay_target target,
                           uint64_t from_cycle, uint64_t to_cycle, struct vb_sim_error *error);

#endif
