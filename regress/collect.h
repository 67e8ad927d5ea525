/*
 * The coverage of a regression. A run's hits are a part of its outcome, so they reach the journal
 * in the same line, and are merged from the outcomes at the end: none is lost or counted twice.
 */
#ifndef VB_REGRESS_COLLECT_H
#define VB_REGRESS_COLLECT_H

#include "regress/plan.h"

/* False of a pass that has no hits of the simulator's coverage model. */
bool vb_has_usable_hits(const struct vb_plan *plan, const struct vb_planned_run *run);

/* Fills the plan's coverage from the runs that passed. */
void vb_collect_coverage(struct vb_plan *plan);

/* The merged file and the UCIS XML of each configuration. These return false, having said why. */
bool vb_write_coverage_files(const struct vb_plan *plan);
bool vb_remove_coverage_files(const struct vb_plan *plan);

#endif
