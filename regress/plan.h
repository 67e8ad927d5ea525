/* A suite as a list of runs, and what became of each. */
#ifndef VB_REGRESS_PLAN_H
#define VB_REGRESS_PLAN_H

#include "regress/build.h"
#include "regress/invocation.h"
#include "regress/testplan.h"

/* A run that nothing has judged has not passed. */
enum vb_outcome {
    VB_OUTCOME_PENDING,
    VB_OUTCOME_PASS,
    VB_OUTCOME_FAIL,    /* a check failed */
    VB_OUTCOME_TIMEOUT, /* killed at the time limit */
    VB_OUTCOME_CRASH,   /* ended by a signal */
    VB_OUTCOME_ERROR,   /* could not run, or gave no result that agrees with its exit status */
    VB_OUTCOME_LOST     /* the farm gave no result, which says nothing of the design */
};

struct vb_planned_run {
    struct vb_invocation invocation;
    size_t number;          /* in the whole suite, of which the plan may be a shard */
    size_t test;            /* an index into the simulator's tests */
    unsigned configuration; /* an index into vb_build.configurations */
    unsigned pairing;       /* an index into the plan's pairings */
    bool is_pinned;
    unsigned lost_attempts;
    enum vb_outcome outcome;
    double seconds;
    uint64_t cycles;
    char *digest;  /* NULL without a result */
    char *checker; /* NULL unless a check failed */
    uint64_t failure_cycle;
    char *message; /* NULL if it passed */
    char *hits;    /* NULL unless it passed; see vb_cov_hits_as_text */
};

/* The formats of the two engines. */
struct vb_pairing {
    unsigned format;
    unsigned peer;
    char *name;
};

/* The coverage of the runs that passed in one configuration. */
struct vb_collected {
    const char *configuration;
    const char *program;
    struct vb_coverage merged;
    struct vb_cov_waivers waivers;
};

struct vb_plan {
    const struct vb_regress_options *options;
    struct vb_selection selection; /* with the defaults filled in */
    struct vb_testplan testplan;
    unsigned suite;              /* an index into the testplan's suites */
    struct vb_program *programs; /* for each configuration; open if it has runs */
    struct vb_pairing *pairings;
    unsigned pairing_count;
    unsigned like_pairings;      /* the first so many have one format on both engines */
    struct vb_planned_run *runs; /* by test, then by configuration */
    size_t run_count;
    uint64_t runs_digest;  /* of the commands of all shards */
    uint64_t build_digest; /* of their programs */
    double seconds;        /* on the wall clock, for all of it */

    struct vb_cov_waivers waivers; /* as they were read */
    struct vb_collected *coverage; /* at the end, for each configuration that the suite runs */
    unsigned coverage_count;
};

struct vb_tally {
    size_t runs;
    size_t passed;
    size_t failed;
    size_t lost;
};

/* Returns false, having said why, if it has no run. Either way the plan must be freed. */
bool vb_make_plan(struct vb_plan *plan, const struct vb_regress_options *options,
                  const struct vb_selection *selection);
void vb_free_plan(struct vb_plan *plan);

/* The options that make it other than the whole suite, each after a blank. The caller frees it. */
char *vb_narrowing(const struct vb_selection *selection);

/* Makes the run pending again. */
void vb_forget_outcome(struct vb_planned_run *run);

/* The index after the last run of the test and configuration whose runs start at first. */
size_t vb_end_of_test(const struct vb_plan *plan, size_t first);

bool vb_has_failed(const struct vb_planned_run *run);
struct vb_tally vb_tally_plan(const struct vb_plan *plan);
struct vb_tally vb_tally_testpoint(const struct vb_plan *plan, const struct vb_testpoint *point);
size_t vb_count_outcome(const struct vb_plan *plan, enum vb_outcome outcome);
const char *vb_outcome_name(enum vb_outcome outcome);

#endif
