/* The engine's performance, as a part of a regression. */
#ifndef VB_REGRESS_PERFORMANCE_H
#define VB_REGRESS_PERFORMANCE_H

#include "regress/plan.h"

#include <jansson.h>

/*
 * NULL unless the whole of a suite that asks for it is run. Otherwise an object with the
 * `configuration`, the `dut`, and whichever there are of the headline `figures`, the `sweeps`, the
 * `shortfalls` from the accepted figures, and the `failure`.
 */
json_t *vb_measure_performance(const struct vb_plan *plan);

#endif
