/* Runs a suite of tests, each in a process of its own, and reports on it. */
#ifndef VB_REGRESS_H
#define VB_REGRESS_H

#include "regress/coverage/coverage.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define VB_VERSION "0.1.0"

/* The exit status of every command. */
enum vb_verdict { VB_PASSED = 0, VB_FAILED = 1, VB_COULD_NOT_RUN = 2 };

enum {
    VB_MAX_JOBS = 500, /* each keeps two files open, and the usual limit is 1024 */
    VB_MAX_FORMATS = 32,
    VB_MAX_SEEDS = 100000,
    VB_MAX_RUNS = 1000000,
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
    unsigned formats_left_out; /* bit N: this build lacks format N */
    const struct vb_coverage *coverage_model;
    bool (*knows_group)(const char *name); /* also one that the build's formats leave out */
    bool has_rtl;
    bool is_instrumented;
};

/* What decides the runs. Whatever is left NULL or 0 has its default, or its value in a journal. */
struct vb_selection {
    const char *testplan;
    const char *suite;
    const char *test;          /* only this one */
    const char *configuration; /* only this one */
    const char *dut;
    bool has_seed;
    uint64_t seed;
    unsigned seeds;      /* runs of each test in each configuration */
    unsigned time_limit; /* seconds for each run */
    unsigned shard;      /* from 1 */
    unsigned shards;
    unsigned no_code_coverage; /* 0 or 1 */
};

struct vb_regress_options {
    struct vb_simulator simulator;
    struct vb_selection selection;
    bool resume;
    char *const *merge; /* folders whose results are taken in place of running, ending with NULL */
    unsigned jobs;      /* 0: one for each core, or as many as Slurm likes */
    bool slurm;
    const char *launcher;       /* a shell command, or NULL */
    unsigned queue_limit;       /* seconds that the launcher may take on top of the time limit */
    const char *known_failures; /* a file, or NULL */
    const char *waivers;        /* likewise */
    const char *history;        /* NULL: history.sqlite in the folder */
    unsigned triage_limit;      /* seconds for rerunning and shrinking all failure groups */
    const char *folder;         /* for the journal and the reports */
    FILE *table;
};

/* If these could not run, they have said why on standard error. */
enum vb_verdict vb_regress(const struct vb_regress_options *options);

/* A farm's end of one run. The words are its command: PROGRAM run TEST and so on. */
enum vb_verdict vb_run_job(const char *path, char *const *words, unsigned time_limit,
                           const char *result_path);

#endif
