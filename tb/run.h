/* The testbench as the command line sees it: the tests, their knobs, and one run. */
#ifndef VB_TB_RUN_H
#define VB_TB_RUN_H

#include "sim/sim.h"
#include "tb/formats.h"

#include <stdio.h>

/* ---- Tests and knobs ---- */

/* A number that --set KNOB=VALUE changes. A list of knobs ends with one that has no name. */
struct vb_knob {
    const char *name;
    const char *help;
    uint64_t min;
    uint64_t max;
    uint64_t preset;       /* the default */
    uint64_t preset_up_to; /* if above preset, each seed draws its default from preset to this */
    const char *(*value_name)(unsigned value); /* if not NULL, values are given by these names */
    bool (*check_text)(const char *text, struct vb_sim_error *error); /* if not NULL, it is text */
};

struct vb_test {
    const char *name;
    const char *description;
    void (*body)(void);
    unsigned formats;            /* bit N: it runs on format N. Left 0, it becomes all of them */
    unsigned features;           /* vb_feature bits: formats that lack one are left out */
    uint32_t opcodes;            /* likewise; bit N: it posts the vb_wr_opcode N on RC */
    unsigned traits;             /* likewise; vb_format_trait bits */
    bool is_long;                /* too slow for the smoke suite */
    bool model_only;             /* too slow for the RTL: refused with any other DUT */
    const struct vb_knob *knobs; /* its own, or NULL */
    struct vb_test *next;        /* in order of name */
};

const struct vb_test *vb_first_test(void);
const struct vb_test *vb_find_test(const char *name);

/* The knobs that every test has. "peer" gives the second engine another format. */
extern const struct vb_knob vb_common_knobs[];

/* ---- One run ---- */

struct vb_run_options {
    const struct vb_test *test;
    uint64_t seed;
    enum vb_format format;
    enum vb_dut dut;
    const char *const *settings; /* each KNOB=VALUE; of two for one knob the later holds */
    size_t setting_count;
    const char *waves_path; /* these five may be NULL */
    const char *pcap_path;
    FILE *trace;
    FILE *timeline; /* gets the life of each request, in the JSON that Perfetto opens */
    FILE *step_log; /* gets the kind and number of each step taken, a line for each */
    uint64_t waves_from_cycle;
    bool rtl_keeps_up;  /* in lockstep; else it lags, unless one of the five is there */
    uint64_t *bin_hits; /* NULL, or room for vb_sb_bin_count() counts, which a passing run fills */
};

struct vb_run_result {
    bool passed;
    uint64_t cycles;
    uint64_t skipped_cycles; /* those of them that were idle, on the model alone */
    uint64_t requests;       /* work requests posted, to send and to receive queues */
    uint64_t completions;    /* polled */
    uint64_t hostile_inputs;
    uint64_t digest;
    double seconds;
    bool overran;              /* the testbench had gone on when the RTL, which lagged, failed */
    struct vb_failure failure; /* unless it passed; the message may have several lines */
};

/*
 * Returns false and the cause if the test could not run: an unknown knob, a value out of range, a
 * format or DUT that the test does not take, a file that cannot be written. Runs go one at a time.
 */
bool vb_run_test(const struct vb_run_options *options, struct vb_run_result *result,
                 struct vb_sim_error *error);

#endif
