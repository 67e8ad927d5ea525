/* What a sign-off takes besides the regression itself, from the folder `evidence` beside it. */
#ifndef VB_REGRESS_EVIDENCE_H
#define VB_REGRESS_EVIDENCE_H

#include <jansson.h>

/* The checks that only pass or fail, ending with NULL. */
extern const char *const vb_plain_checks[];

/*
 * Returns {KIND: its file's contents} for those checks and for mutation, and the results of the
 * regressions `soak` and `newest_verilator`. What is absent is left out, and what cannot be used is
 * {unusable: why}.
 */
json_t *vb_load_evidence(const char *folder);

#endif
