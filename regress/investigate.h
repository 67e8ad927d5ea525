/* What the runner does about failures: it keeps what repeats them, reruns them and shrinks them. */
#ifndef VB_REGRESS_INVESTIGATE_H
#define VB_REGRESS_INVESTIGATE_H

#include "regress/triage.h"

/* Fills in each group's findings. Returns false, having said why, if it could not keep a file. */
bool vb_investigate(struct vb_triage *triage, const struct vb_plan *plan);

#endif
