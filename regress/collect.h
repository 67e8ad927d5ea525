/*
 * The coverage of a regression. A run's hits are a part of its outcome, so they reach the journal
 * in the same line, and are merged from the outcomes at the end: none is lost or counted twice.
 */
#ifndef VB_REGRESS_COLLECT_H
#define VB_REGRESS_COLLECT_H

#include "regress/plan.h"

#include <jansson.h>

/* False of a pass that has no hits of its program's coverage model. */
bool vb_has_usable_hits(const struct vb_plan *plan, const struct vb_planned_run *run);

/* Fills the plan's coverage from the runs that passed. */
void vb_collect_coverage(struct vb_plan *plan);

static inline struct vb_cov_figures vb_collected_figures(const struct vb_collected *collected,
                                                         enum vb_cov_kind kind)
{
    return vb_cov_figures_of_kind(&collected->merged, &collected->waivers, kind);
}

/* A line for each configuration that has any. */
void vb_print_code_coverage(FILE *out, const struct vb_plan *plan);

json_t *vb_describe_coverage(const struct vb_plan *plan, const struct vb_collected *collected);

/* Of each configuration: the merged file, the UCIS XML, and with code coverage the lcov file and a
 * folder of sources and their pages. These return false, having said why. */
bool vb_write_coverage_files(const struct vb_plan *plan);
bool vb_remove_coverage_files(const struct vb_plan *plan);

#endif
