/* What the bench measures, and the list of its figures so far. */
#ifndef VB_TB_BENCH_FIGURES_H
#define VB_TB_BENCH_FIGURES_H

#include "tb/bench/bench.h"

enum vb_measure {
    VB_SMALL_WRITE,
    VB_SMALL_WRITE_ONE_QP,
    VB_SMALL_SEND,
    VB_LARGE_WRITE,
    VB_LARGE_SEND,
    VB_LARGE_READ,
    VB_UNCACHED_WRITE,
    VB_UNCACHED_MISSES,
    VB_INLINE_LATENCY,
    VB_LIGHT_QP_WAIT,
    VB_FAIR_SHARE,
    VB_RATE_BY_SIZE,
    VB_RATE_BY_QPS,
    VB_SPEED_OF_MODEL,
    VB_SPEED_OF_RTL,
    VB_SPEED_OF_LOCKSTEP,
    VB_MODEL_VS_RTL,
    VB_LOCKSTEP_VS_RTL,
    VB_SKIPPING_GAIN,
    VB_TIME_GROWTH,
    VB_MEMORY_GROWTH,
    VB_PEAK_MEMORY,
    VB_MEASURES
};

/* One figure: a measure, under a load, on a format. */
struct vb_subject {
    enum vb_measure measure;
    const char *load;
    enum vb_format format;
};

struct vb_bench {
    const struct vb_bench_options *options;
    struct vb_bench_result *result;
    struct vb_sim_error *error;
    bool could_not_run;
    struct {
        bool is_measured;
        bool has_gap; /* one of the figures beneath it was not asked for */
        double worst;
    } headlines[VB_MEASURES];
};

bool vb_makes_headlines(enum vb_format format);

/* With its key, and no value yet. */
struct vb_figure vb_figure_of(struct vb_subject subject);

/* False if the options leave the figure out, or if the bench has stopped. */
bool vb_wants(struct vb_bench *bench, struct vb_subject subject);

void vb_add_figure(struct vb_bench *bench, struct vb_subject subject, double value,
                   const char *meaning, ...) __attribute__((format(printf, 4, 5)));

/* Puts in front the worst figure of each measure, unless some were left out. */
void vb_add_headlines(struct vb_bench *bench);

static inline bool vb_has_stopped(const struct vb_bench *bench)
{
    return bench->could_not_run || !bench->result->passed;
}

#endif
