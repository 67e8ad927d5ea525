/* Runs a plan on this machine. */
#ifndef VB_REGRESS_LOCAL_H
#define VB_REGRESS_LOCAL_H

#include "regress/plan.h"

/*
 * Judges every run, and calls back after each. No process outlives the caller, however that ends.
 * Returns false, having said why, if a process could not be made.
 */
bool vb_run_locally(struct vb_plan *plan, void (*judged)(void *context), void *context);

#endif
