/* Runs a suite of tests, each in a process of its own, and reports on it. */
#ifndef VB_REGRESS_H
#define VB_REGRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define VB_VERSION "0.1.0"

/* The exit status of every command. */
enum vb_verdict { VB_PASSED = 0, VB_FAILED = 1, VB_COULD_NOT_RUN = 2 };

enum {
    VB_MAX_JOBS = 500, /* each keeps two files open, and the usual limit is 1024 */
    VB_MAX_SEEDS = 100000,
    VB_MAX_TIME_LIMIT = 1000000,
};

/* What the runner knows of a test. */
struct vb_listed_test {
    const char *name;
    unsigned formats; /* bit N: it runs on the simulator's format N */
    bool is_long;
    bool model_only;
};

/* A program that takes the arguments of `verbatim run`. */
struct vb_simulator {
    const char *path; /* the file to execute */
    const char *name; /* what the user would type for it */
    const struct vb_listed_test *tests;
    size_t test_count;
    const char *const *formats;
    unsigned format_count;
};

struct vb_regress_options {
    struct vb_simulator simulator;
    const char *suite;
    const char *only_test; /* or NULL for all of the suite */
    const char *dut;
    uint64_t first_seed;
    unsigned seeds;      /* runs of each test, or 0 for the suite's own count */
    unsigned time_limit; /* seconds for each run, or 0 for the suite's own */
    unsigned jobs;
    const char *folder; /* for the reports */
    FILE *table;
};

/* If it could not run, it has said why on standard error. */
enum vb_verdict vb_regress(const struct vb_regress_options *options);

#endif
