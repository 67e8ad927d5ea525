/* Runs a plan as Slurm job arrays, one array at a time. */
#ifndef VB_REGRESS_SLURM_H
#define VB_REGRESS_SLURM_H

#include "regress/farm.h"
#include "regress/progress.h"

/* Judges every pending run. Returns false, having said why, if it had to stop. */
bool vb_run_on_slurm(struct vb_progress *progress, const struct vb_farm *farm);

#endif
