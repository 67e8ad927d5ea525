/* What the instruments share. The linker sends the calls that start an RTL, and that create and
 * clock a model, to their __wrap_ functions here; so the rest of sim/ pays nothing for them. */
#ifndef VB_SIM_INSTRUMENTS_INTERNAL_H
#define VB_SIM_INSTRUMENTS_INTERNAL_H

#include "sim/instruments.h"

/* Made by rules.mk. The last has no path. */
extern const struct vb_carried_file vb_carried_files[];

/* By the last part of the path. NULL for a file that is not carried, such as a generated one. */
const struct vb_carried_file *vb_find_carried_file(const char *path);

void vb_start_counting_rtl(bool with_toggles);
void vb_start_counting_model(void);

bool vb_read_rtl_points(vb_code_visitor *visit, void *context, struct vb_sim_error *error);
bool vb_read_model_points(vb_code_visitor *visit, void *context, struct vb_sim_error *error);

#endif
