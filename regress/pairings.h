/* Which formats the two engines have in each run of a test. */
#ifndef VB_REGRESS_PAIRINGS_H
#define VB_REGRESS_PAIRINGS_H

#include "regress/plan.h"

/* Gives the plan those of its suite, among the formats that are built. */
void vb_list_pairings(struct vb_plan *plan);

/* Whether the testpoint, or any, takes runs of this test, configuration and pairing. */
bool vb_testpoint_wants(const struct vb_plan *plan, const struct vb_testpoint *point,
                        const struct vb_planned_run *run);
bool vb_is_wanted(const struct vb_plan *plan, const struct vb_planned_run *run);

/*
 * Raises the count of each pairing to the most runs that it may get, and returns how many there
 * are in all. That is their sum, unless --seeds has set it.
 */
size_t vb_deal_runs(const struct vb_plan *plan, size_t test, unsigned configuration,
                    size_t *counts);

#endif
