/* What the testplan says of code coverage: which runs count it, and whose holes its holes are. */
#ifndef VB_REGRESS_CODE_PLAN_H
#define VB_REGRESS_CODE_PLAN_H

#include "regress/coverage/coverage.h"
#include "regress/yaml_file.h"

struct vb_plan;
struct vb_testpoint;

/* For each level above the bins: how many runs of a test in a configuration, from the first. */
struct vb_code_runs {
    bool is_given[VB_COLLECT_LEVELS];
    unsigned runs[VB_COLLECT_LEVELS];
};

/* These read a key of a suite or a testpoint. The caller frees the list. */
struct vb_code_runs vb_read_code_runs(struct vb_yaml *yaml, const yaml_node_t *owner);
const char **vb_read_source_patterns(struct vb_yaml *yaml, const yaml_node_t *owner);

/* Whether the plan's programs are to be the instrumented ones. */
bool vb_wants_code_coverage(const struct vb_plan *plan);

/* Gives each run of the whole suite its level. Returns false, having said why, if a testpoint's
 * sources do not exist. */
bool vb_plan_code_coverage(struct vb_plan *plan);

bool vb_owns_group(const struct vb_testpoint *point, const struct vb_coverage *coverage,
                   size_t group);

#endif
