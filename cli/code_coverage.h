/* The instruments' points, as coverage. */
#ifndef VB_CLI_CODE_COVERAGE_H
#define VB_CLI_CODE_COVERAGE_H

#include "regress/coverage/coverage.h"

/* Adds them, if the program has any, to a functional model and seals it. Returns a count for each
 * of its points, with 0 for the bins. The caller frees it. */
uint64_t *vb_add_code_coverage(struct vb_coverage *coverage);

#endif
