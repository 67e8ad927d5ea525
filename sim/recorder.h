/* Writes all that reaches a simulation from outside to a tape, from which sim/replay.c repeats it.
 */
#ifndef VB_SIM_RECORDER_H
#define VB_SIM_RECORDER_H

#include "sim/site.h"
#include "sim/tape.h"

/* The bytes of a vb_link_config before its callback. */
#define VB_LINK_RATES_BYTES (offsetof(struct vb_link_config, max_wait_cycles) + sizeof(uint32_t))

/* Callbacks follow the register agent, so these calls act as they would after the cycle. */
static inline bool vb_may_come_from_callback(const struct vb_entry *call)
{
    return call->kind == VB_ENTRY_REGISTER_WRITE || call->kind == VB_ENTRY_REGISTER_READ ||
           call->kind == VB_ENTRY_FAIL;
}

/* Names what, besides the sources, decides the engine's timing. */
const char *vb_recorded_build(void);

struct vb_recorder *vb_recorder_open(struct vb_run *run, const struct vb_sim_config *config,
                                     struct vb_sim_error *error);
bool vb_recorder_close(struct vb_recorder *recorder, struct vb_sim_error *error);

/* These put the recorder between the harness and the callbacks. The link's rates are recorded. */
void vb_recorder_tap_node(struct vb_recorder *recorder, struct vb_site *site);
void vb_recorder_tap_link(struct vb_recorder *recorder, struct vb_link_config *link);

/* Records a call of the harness, if the run has a recorder. */
void vb_record_call(struct vb_run *run, struct vb_entry entry);

/* Records that the caller's own checker has just failed. */
void vb_recorder_add_failure(struct vb_recorder *recorder);

/* Between cycles: writes the block if it is full, or if asked to. */
void vb_recorder_flush(struct vb_recorder *recorder, bool only_if_full);

#endif
