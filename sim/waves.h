/* The RTL's waves as an FST file, in which a cycle is a nanosecond, with GTKWave's save file. */
#ifndef VB_SIM_WAVES_H
#define VB_SIM_WAVES_H

#include "sim/rtl.h"

struct vb_waves;

struct vb_waves *vb_waves_open(struct vb_rtl *rtl, const char *path, struct vb_sim_error *error);
/* Writes one cycle of engines whose inputs for it have been set. It leaves their clocks low. */
void vb_waves_write(struct vb_waves *waves, unsigned engine_count, uint64_t cycle);
/* Frees the waves, with the save file's marker on that cycle. False and the cause if they failed.
 */
bool vb_waves_close(struct vb_waves *waves, uint64_t marked_cycle, struct vb_sim_error *error);

#endif
