/* What a failure's message says beyond its checker's own words. */
#ifndef VB_TB_REPORT_H
#define VB_TB_REPORT_H

#include "sim/sim.h"

/* Adds the outstanding requests to a hang, and the QP and request concerned to a mismatch. */
void vb_explain_failure(struct vb_failure *failure);

void vb_add_line(struct vb_failure *failure, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
