/* What the coverage in index.html shares with the pages of the source files. */
#ifndef VB_REGRESS_HTML_COVERAGE_H
#define VB_REGRESS_HTML_COVERAGE_H

#include "regress/plan.h"

/* In the order in which the pages list them. */
enum vb_point_state { VB_POINT_HOLE, VB_POINT_WAIVED, VB_POINT_COVERED, VB_POINT_STATES };

static inline enum vb_point_state vb_point_state(const struct vb_collected *collected, size_t point)
{
    if (vb_cov_is_hole(&collected->merged, &collected->waivers, point))
        return VB_POINT_HOLE;
    return collected->merged.points[point].hits > 0 ? VB_POINT_COVERED : VB_POINT_WAIVED;
}

/* The names of those that own the group. The caller frees them. */
char *vb_testpoints_of(const struct vb_plan *plan, const struct vb_collected *collected,
                       size_t group);

/* Returns false if the file did not take it. */
bool vb_write_source_page(const struct vb_plan *plan, const struct vb_collected *collected,
                          size_t source, FILE *file);

#endif
