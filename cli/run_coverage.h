/* What `verbatim run` does for --coverage, --against, --collect and --hits. */
#ifndef VB_CLI_RUN_COVERAGE_H
#define VB_CLI_RUN_COVERAGE_H

#include "regress/coverage/coverage.h"

#include <jansson.h>

struct vb_run_coverage {
    const char *path; /* these three may be NULL */
    const char *baseline_path;
    const char *collect;
    bool wants_hits;

    uint64_t *bin_hits; /* for the run to fill; NULL if nothing is asked for */
    struct vb_coverage own;
    struct vb_coverage baseline;
};

/* Gives empty coverage the scoreboard's groups and points. */
void vb_describe_coverage_model(struct vb_coverage *own);

/* Also true of a group that only formats reach which this build lacks. */
bool vb_is_group_of_any_build(const char *name);

/* A coverage file with all points of this program, and no run. */
void vb_write_coverage_model(const char *path);

/* Refuses what it can before the run takes its time, and removes an earlier run's file. */
void vb_begin_run_coverage(struct vb_run_coverage *coverage, bool with_waves);

/* After a pass: writes the file. Returns {points, covered, adds, hits}, or NULL if unasked. */
json_t *vb_keep_run_coverage(struct vb_run_coverage *coverage,
                             const struct vb_invocation *invocation, uint64_t cycles);
void vb_print_run_coverage(const json_t *figures);

void vb_free_run_coverage(struct vb_run_coverage *coverage);

#endif
