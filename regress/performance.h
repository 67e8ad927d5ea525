/* The engine's performance, as a part of a regression. */
#ifndef VB_REGRESS_PERFORMANCE_H
#define VB_REGRESS_PERFORMANCE_H

#include "regress/plan.h"

#include <jansson.h>

/*
 * NULL unless the whole of a suite that asks for it is run. Otherwise an object with the
 * `configuration` and either the bench's headline `figures` or the `failure` that stopped it.
 */
json_t *vb_measure_performance(const struct vb_plan *plan);

#endif
