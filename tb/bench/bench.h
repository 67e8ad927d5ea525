/* The bench as the command line sees it. docs/performance.md gives the loads and the method. */
#ifndef VB_TB_BENCH_BENCH_H
#define VB_TB_BENCH_BENCH_H

#include "tb/run.h"

enum vb_bench_part {
    VB_BENCH_ENGINE = 1 << 0, /* in cycles, which no machine affects */
    VB_BENCH_SWEEPS = 1 << 1, /* likewise */
    VB_BENCH_SPEED = 1 << 2,
    VB_BENCH_SCALE = 1 << 3,
};

struct vb_bench_options {
    unsigned parts;  /* vb_bench_part bits */
    enum vb_dut dut; /* of the figures in cycles */
    /* If there are any, only figures whose key holds one of them. A * stands for any text. */
    const char *const *patterns;
    size_t pattern_count;
};

enum { VB_MAX_FIGURES = 256 };

/* It starts the keys of formats that count toward no headline. */
#define VB_OTHER_FORMATS "others."

/* Only figures in cycles can be held to an accepted value. A headline needs no guard of its own. */
enum vb_guard { VB_UNGUARDED, VB_MUST_NOT_RISE, VB_MUST_NOT_FALL };

struct vb_figure {
    char key[96]; /* its name in JSON */
    char meaning[128];
    double value;
    enum vb_guard guard;
    bool is_of_stand_in; /* its format makes headlines only as the build lacks the usual ones */
};

struct vb_bench_result {
    bool passed; /* false if a check failed under one of the loads */
    struct vb_failure failure;
    size_t figure_count;
    struct vb_figure figures[VB_MAX_FIGURES]; /* the headlines first */
};

/* Returns false and the cause if it could not run. Without the RTL it has fewer figures. */
bool vb_run_bench(const struct vb_bench_options *options, struct vb_bench_result *result,
                  struct vb_sim_error *error);

/* False if the options leave out a figure with this key, or the build lacks its format. */
bool vb_would_measure(const struct vb_bench_options *options, const char *key);

#endif
