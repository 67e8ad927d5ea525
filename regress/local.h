/* Runs a plan with processes of this machine: the simulators, or launchers that wait for them. */
#ifndef VB_REGRESS_LOCAL_H
#define VB_REGRESS_LOCAL_H

#include "regress/farm.h"
#include "regress/progress.h"

/*
 * Judges every pending run: through the launcher, unless the farm is NULL.
 * Returns false, having said why, if it had to stop.
 */
bool vb_run_locally(struct vb_progress *progress, const struct vb_farm *farm);

#endif
