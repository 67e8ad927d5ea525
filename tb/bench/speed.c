/* How fast the simulators are, in CPU time. */
#include "tb/bench/parts.h"
#include "tb/bench/trial.h"
#include "tb/state.h"

#include <time.h>

enum {
    SHORTER_BY = 6, /* timed loads have fewer requests, for the RTL's sake */
    ATTEMPTS = 3,   /* each time is the best of so many */
};

/* The first three are whole runs. The rest are bare engines on recorded pins. */
enum timing {
    LOCKSTEP = VB_DUT_LOCKSTEP,
    MODEL = VB_DUT_MODEL,
    RTL = VB_DUT_RTL,
    BARE_MODEL_BUSY,
    BARE_FASTEST_RTL_BUSY,
    BARE_CHECKED_RTL_WHOLE,
    TIMINGS,
    CYCLES = TIMINGS /* in a ratio, those of the run */
};

static const struct {
    enum vb_measure measure;
    enum timing dividend;
    enum timing divisor;
} RATIOS[] = {
    {VB_SPEED_OF_MODEL, CYCLES, MODEL},
    {VB_SPEED_OF_RTL, CYCLES, RTL},
    {VB_SPEED_OF_LOCKSTEP, CYCLES, LOCKSTEP},
    {VB_MODEL_VS_RTL, BARE_FASTEST_RTL_BUSY, BARE_MODEL_BUSY},
    {VB_LOCKSTEP_VS_RTL, LOCKSTEP, BARE_CHECKED_RTL_WHOLE},
};

struct timings {
    bool is_needed[TIMINGS + 1];
    double best[TIMINGS + 1]; /* seconds; 0 until it is measured */
};

static void keep_best(struct timings *timings, enum timing timing, double seconds)
{
    if (timings->best[timing] == 0 || seconds < timings->best[timing])
        timings->best[timing] = seconds;
}

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static double replay(struct vb_bench *bench, const struct vb_trial *trial, enum timing timing)
{
    static const enum vb_replay_target TARGET[TIMINGS] = {
        [BARE_MODEL_BUSY] = VB_REPLAY_MODEL,
        [BARE_FASTEST_RTL_BUSY] = VB_REPLAY_RTL_FASTEST,
        [BARE_CHECKED_RTL_WHOLE] = VB_REPLAY_RTL_CHECKED};
    /* `random` has no set-up apart from its work. */
    bool is_whole = timing == BARE_CHECKED_RTL_WHOLE || !trial->body;
    uint64_t from = is_whole ? 0 : trial->findings.first_doorbell_cycle;
    uint64_t to = is_whole ? trial->result.cycles : trial->findings.last_cqe_cycle;

    double total = 0;
    for (unsigned index = 0; index < VB_HOSTS && !bench->could_not_run; index++) {
        struct vb_node *node = vb_tb.machines[index].host.node;
        double seconds = vb_node_replay(node, TARGET[timing], from, to, bench->error);
        bench->could_not_run = seconds < 0;
        total += seconds;
    }
    return total;
}

static bool time_replays(struct vb_bench *bench, struct vb_trial trial, struct timings *timings)
{
    if (!timings->is_needed[BARE_MODEL_BUSY] && !timings->is_needed[BARE_CHECKED_RTL_WHOLE])
        return true;
    trial.keeps_pins = true;
    if (!vb_play_trial(bench, &trial, VB_DUT_MODEL))
        return false;
    timings->best[CYCLES] = (double)trial.result.cycles;
    for (unsigned timing = BARE_MODEL_BUSY; timing < TIMINGS; timing++)
        if (timings->is_needed[timing])
            keep_best(timings, timing, replay(bench, &trial, timing));
    return vb_end_trial(bench);
}

static bool time_runs(struct vb_bench *bench, struct vb_trial trial, struct timings *timings)
{
    for (unsigned dut = 0; dut < BARE_MODEL_BUSY; dut++) {
        if (!timings->is_needed[dut])
            continue;
        double start = cpu_seconds();
        if (!vb_run_trial(bench, &trial, dut))
            return false;
        keep_best(timings, dut, cpu_seconds() - start);
        timings->best[CYCLES] = (double)trial.result.cycles;
    }
    return true;
}

static struct vb_subject subject_of(const struct vb_trial *trial, size_t ratio)
{
    return (struct vb_subject){RATIOS[ratio].measure, trial->subject.load, trial->subject.format};
}

/* A NULL load is the test `random`. */
static void measure(struct vb_bench *bench, const char *name, enum vb_format format,
                    const struct vb_load *load)
{
    struct vb_trial trial = {
        {.load = name, .format = format}, .body = load ? vb_saturate : NULL, .load = load};
    struct timings timings = {0};
    size_t ratios = vb_sim_has_rtl() ? VB_COUNT(RATIOS) : 1;
    for (size_t ratio = 0; ratio < ratios; ratio++) {
        if (vb_wants(bench, subject_of(&trial, ratio))) {
            trial.subject = subject_of(&trial, ratio);
            timings.is_needed[RATIOS[ratio].dividend] = true;
            timings.is_needed[RATIOS[ratio].divisor] = true;
        }
    }
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++)
        if (!time_runs(bench, trial, &timings) || !time_replays(bench, trial, &timings))
            return;

    for (size_t ratio = 0; ratio < ratios; ratio++) {
        double divisor = timings.best[RATIOS[ratio].divisor];
        if (divisor > 0)
            vb_add_figure(bench, subject_of(&trial, ratio),
                          timings.best[RATIOS[ratio].dividend] / divisor, "A run of %.0f cycles",
                          timings.best[CYCLES]);
    }
}

void vb_measure_speed(struct vb_bench *bench, enum vb_format format)
{
    struct vb_load small = {VB_SMALL_LOAD(WRITE, 64)};
    struct vb_load large = {VB_LARGE_LOAD(WRITE, 64)};
    small.requests /= SHORTER_BY;
    large.requests /= SHORTER_BY;
    measure(bench, "small", format, &small);
    measure(bench, "large", format, &large);
    measure(bench, "random", format, NULL);
}
