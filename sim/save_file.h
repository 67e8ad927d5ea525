/* A GTKWave save file: each engine's pins grouped by bus, then the ports of each of its blocks. */
#ifndef VB_SIM_SAVE_FILE_H
#define VB_SIM_SAVE_FILE_H

#include "sim/sim.h"

struct vb_shown_signal;

/* Starts zeroed. */
struct vb_save_file {
    struct vb_shown_signal *signals;
    size_t count;
    size_t capacity;
    bool out_of_memory;
};

/* Offers a vb_save_file the next signal of the waves, as in "engine0.vb_engine.reg_wdata_i [63:0]".
 */
void vb_save_file_add_signal(void *context, const char *name);
/* Writes it beside the waves, with .gtkw in place of .fst or else after their name. */
bool vb_save_file_write(struct vb_save_file *save_file, const char *waves_path,
                        uint64_t marker_picoseconds, struct vb_sim_error *error);
void vb_save_file_free(struct vb_save_file *save_file);

#endif
