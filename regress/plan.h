/* A suite as a list of runs, and what became of each. */
#ifndef VB_REGRESS_PLAN_H
#define VB_REGRESS_PLAN_H

#include "regress/invocation.h"
#include "regress/regress.h"

/* A run that nothing has judged has not passed. */
enum vb_outcome {
    VB_OUTCOME_PENDING,
    VB_OUTCOME_PASS,
    VB_OUTCOME_FAIL,    /* a check failed */
    VB_OUTCOME_TIMEOUT, /* killed at the time limit */
    VB_OUTCOME_CRASH,   /* ended by a signal */
    VB_OUTCOME_ERROR    /* could not run, or gave no result that agrees with its exit status */
};

struct vb_planned_run {
    struct vb_invocation invocation;
    unsigned pairing; /* an index into the plan's pairings */
    enum vb_outcome outcome;
    double seconds;
    uint64_t cycles;
    char *digest;  /* NULL without a result */
    char *checker; /* NULL unless a check failed */
    uint64_t failure_cycle;
    char *message; /* NULL if it passed */
};

/* The formats of the two engines. */
struct vb_pairing {
    unsigned format;
    unsigned peer;
    char *name;
};

struct vb_plan {
    const struct vb_regress_options *options;
    unsigned time_limit;
    struct vb_pairing *pairings;
    unsigned pairing_count;
    struct vb_planned_run *runs; /* those of one test are adjacent */
    size_t run_count;
    double seconds; /* on the wall clock, for all of it */
};

/* Returns false, having said why, if there is no such suite or it has no run. */
bool vb_make_plan(struct vb_plan *plan, const struct vb_regress_options *options);
void vb_free_plan(struct vb_plan *plan);

/* The index after the last run of the test whose runs start at first. */
size_t vb_end_of_test(const struct vb_plan *plan, size_t first);

size_t vb_count_outcome(const struct vb_plan *plan, enum vb_outcome outcome);
const char *vb_outcome_name(enum vb_outcome outcome);

#endif
