#include "tb/bench/parts.h"
#include "tb/knobs.h"
#include "tb/test.h"

static const struct {
    void (*measure)(struct vb_bench *bench, enum vb_format format);
    enum vb_bench_part part;
    bool on_every_format; /* otherwise only on those that make the headlines */
} STAGES[] = {
    /* These two come first, since a child process starts as large as its parent has grown. */
    {vb_measure_growth, VB_BENCH_SPEED, .on_every_format = false},
    {vb_measure_many_qps, VB_BENCH_SCALE, .on_every_format = false},
    {vb_measure_throughput, VB_BENCH_ENGINE, .on_every_format = true},
    {vb_measure_latency, VB_BENCH_ENGINE, .on_every_format = true},
    {vb_measure_fairness, VB_BENCH_ENGINE, .on_every_format = false},
    {vb_measure_sweeps, VB_BENCH_SWEEPS, .on_every_format = false},
    {vb_measure_speed, VB_BENCH_SPEED, .on_every_format = false},
};

bool vb_run_bench(const struct vb_bench_options *options, struct vb_bench_result *result,
                  struct vb_sim_error *error)
{
    struct vb_bench bench = {.options = options, .result = result, .error = error};
    *result = (struct vb_bench_result){.passed = true};

    for (size_t stage = 0; stage < VB_COUNT(STAGES); stage++) {
        if (!(options->parts & STAGES[stage].part))
            continue;
        for (unsigned format = 0; format < VB_FORMAT_COUNT; format++)
            if (vb_format_is_built(format) &&
                (STAGES[stage].on_every_format || vb_makes_headlines(format)))
                STAGES[stage].measure(&bench, format);
    }
    if (vb_has_stopped(&bench)) {
        result->figure_count = 0;
        return !bench.could_not_run;
    }
    if (result->figure_count == 0)
        return vb_reject(error, "--only matches no figure that this build has in these parts");
    vb_add_headlines(&bench);
    return true;
}
