/* A trial: one run of the testbench for the bench, with every check on. */
#ifndef VB_TB_BENCH_TRIAL_H
#define VB_TB_BENCH_TRIAL_H

#include "tb/bench/figures.h"
#include "tb/bench/load.h"

enum { VB_TRIAL_SETTINGS = 2 };

struct vb_trial {
    struct vb_subject subject; /* a figure that it is for */
    /* Either a body with its load, which runs under the bench's conditions, or a test's name. */
    void (*body)(const struct vb_load *load, struct vb_findings *findings);
    const struct vb_load *load;
    const char *test;
    const char *settings[VB_TRIAL_SETTINGS]; /* each KNOB=VALUE, or NULL */
    bool skips_nothing;
    bool keeps_pins; /* for vb_node_replay */
    /* What came of it. */
    struct vb_findings findings;
    struct vb_run_result result;
};

/* Each returns false, and stops the bench, if a check failed or the trial could not run. */
bool vb_run_trial(struct vb_bench *bench, struct vb_trial *trial, enum vb_dut dut);

/* The same in two steps, between which vb_tb stands as the run left it. A failed play is ended. */
bool vb_play_trial(struct vb_bench *bench, struct vb_trial *trial, enum vb_dut dut);
bool vb_end_trial(struct vb_bench *bench);

#endif
