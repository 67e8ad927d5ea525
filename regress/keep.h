/*
 * What it takes to repeat a regression's failures once the sources and programs have changed. Each
 * regression with failures has a folder for that in its results, which outlasts the next few.
 */
#ifndef VB_REGRESS_KEEP_H
#define VB_REGRESS_KEEP_H

#include "regress/plan.h"

/* Makes the folder, with the programs, the patch and a script. Returns false, having said why. */
bool vb_keep_failures(const struct vb_plan *plan);

/* A file of that folder: from the results' folder, and from the root. The caller frees them. */
char *vb_kept_name(const struct vb_plan *plan, const char *file);
char *vb_kept_path(const struct vb_plan *plan, const char *file);
char *vb_kept_program(const struct vb_plan *plan, unsigned configuration);

#endif
