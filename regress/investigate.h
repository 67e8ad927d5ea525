/* What the runner does about failures: it keeps what repeats them, reruns them and shrinks them. */
#ifndef VB_REGRESS_INVESTIGATE_H
#define VB_REGRESS_INVESTIGATE_H

#include "regress/triage.h"

/* In the results, for the programs, the patch and the files of the reruns. */
#define VB_FAILURES_FOLDER "verbatim-failures"
#define VB_KEPT_PATCH VB_FAILURES_FOLDER "/local.diff"

/* Fills in each group's findings. Returns false, having said why, if it could not keep a file. */
bool vb_investigate(struct vb_triage *triage, const struct vb_plan *plan);

/* The absolute path of the copy of a program with which a run failed. The caller frees it. */
char *vb_kept_program(const struct vb_plan *plan, unsigned configuration);

#endif
