/* How fast the simulators are, in CPU time. */
#include "tb/bench/parts.h"
#include "tb/bench/trial.h"
#include "tb/state.h"

#include <inttypes.h>
#include <time.h>

enum {
    SHORTER_BY = 6, /* timed loads have fewer requests, for the RTL's sake */
    ATTEMPTS = 3,   /* each time is the best of so many */
};

enum timing {
    /* Whole runs. */
    LOCKSTEP,
    MODEL,
    MODEL_UNSKIPPED,
    RTL,
    /* Bare engines on recorded pins. */
    BARE_MODEL_BUSY,
    BARE_FASTEST_RTL_BUSY,
    BARE_CHECKED_RTL_WHOLE,
    TIMINGS,
    CYCLES = TIMINGS /* in a ratio, those of the run */
};

static const struct ratio {
    enum vb_measure measure;
    enum timing dividend;
    enum timing divisor;
    bool needs_rtl;
} RATIOS[] = {
    {VB_SPEED_OF_MODEL, CYCLES, MODEL, .needs_rtl = false},
    {VB_SKIPPING_GAIN, MODEL_UNSKIPPED, MODEL, .needs_rtl = false},
    {VB_SPEED_OF_RTL, CYCLES, RTL, .needs_rtl = true},
    {VB_SPEED_OF_LOCKSTEP, CYCLES, LOCKSTEP, .needs_rtl = true},
    {VB_MODEL_VS_RTL, BARE_FASTEST_RTL_BUSY, BARE_MODEL_BUSY, .needs_rtl = true},
    {VB_LOCKSTEP_VS_RTL, LOCKSTEP, BARE_CHECKED_RTL_WHOLE, .needs_rtl = true},
};

struct timings {
    bool is_needed[TIMINGS + 1];
    double best[TIMINGS + 1];   /* seconds; 0 until it is measured */
    struct vb_run_result first; /* of the runs, which must all be alike */
    uint64_t skipped_cycles;
};

/* Times can be compared only if the runs did the same. Stops the bench otherwise. */
static bool is_like_the_first(struct vb_bench *bench, const struct vb_trial *trial, enum vb_dut dut,
                              struct timings *timings)
{
    const struct vb_run_result *run = &trial->result;
    const struct vb_run_result *first = &timings->first;
    if (first->cycles == 0)
        timings->first = *run;
    if (run->cycles == first->cycles && run->digest == first->digest)
        return true;

    struct vb_failure *failure = &bench->result->failure;
    bench->result->passed = false;
    *failure = (struct vb_failure){.checker = "digest", .cycle = run->cycles};
    snprintf(failure->message, sizeof failure->message,
             "the runs for %s differ: with --dut %s and %" PRIu64
             " cycles skipped, one took %" PRIu64 " cycles with digest %016" PRIx64
             "; the first, with %" PRIu64 " skipped, took %" PRIu64 " with %016" PRIx64,
             vb_figure_of(trial->subject).key, vb_dut_name(dut), run->skipped_cycles, run->cycles,
             run->digest, first->skipped_cycles, first->cycles, first->digest);
    return false;
}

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
    for (unsigned timing = BARE_MODEL_BUSY; timing < TIMINGS; timing++)
        if (timings->is_needed[timing])
            keep_best(timings, timing, replay(bench, &trial, timing));
    return vb_end_trial(bench) && is_like_the_first(bench, &trial, VB_DUT_MODEL, timings);
}

static bool time_runs(struct vb_bench *bench, struct vb_trial trial, struct timings *timings)
{
    static const enum vb_dut DUT[BARE_MODEL_BUSY] = {[LOCKSTEP] = VB_DUT_LOCKSTEP,
                                                     [MODEL] = VB_DUT_MODEL,
                                                     [MODEL_UNSKIPPED] = VB_DUT_MODEL,
                                                     [RTL] = VB_DUT_RTL};
    for (unsigned timing = 0; timing < VB_COUNT(DUT); timing++) {
        if (!timings->is_needed[timing])
            continue;
        trial.skips_nothing = timing == MODEL_UNSKIPPED;
        double start = cpu_seconds();
        if (!vb_run_trial(bench, &trial, DUT[timing]) ||
            !is_like_the_first(bench, &trial, DUT[timing], timings))
            return false;
        keep_best(timings, timing, cpu_seconds() - start);
        if (timing == MODEL)
            timings->skipped_cycles = trial.result.skipped_cycles;
    }
    return true;
}

static void add_ratio(struct vb_bench *bench, struct vb_subject subject, const struct ratio *ratio,
                      const struct timings *timings)
{
    double value = timings->best[ratio->dividend] / timings->best[ratio->divisor];
    if (ratio->measure == VB_SKIPPING_GAIN)
        vb_add_figure(bench, subject, value,
                      "%" PRIu64 " of %" PRIu64 " cycles skipped, with the same digest",
                      timings->skipped_cycles, timings->first.cycles);
    else
        vb_add_figure(bench, subject, value, "A run of %" PRIu64 " cycles", timings->first.cycles);
}

static void measure(struct vb_bench *bench, struct vb_trial trial, bool with_rtl)
{
    struct timings timings = {0};
    bool is_wanted[VB_COUNT(RATIOS)];
    for (size_t index = 0; index < VB_COUNT(RATIOS); index++) {
        const struct ratio *ratio = &RATIOS[index];
        struct vb_subject subject = {ratio->measure, trial.subject.load, trial.subject.format};
        is_wanted[index] = (with_rtl || !ratio->needs_rtl) && vb_wants(bench, subject);
        if (is_wanted[index]) {
            trial.subject = subject;
            timings.is_needed[ratio->dividend] = true;
            timings.is_needed[ratio->divisor] = true;
        }
    }
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++)
        if (!time_runs(bench, trial, &timings) || !time_replays(bench, trial, &timings))
            return;

    timings.best[CYCLES] = (double)timings.first.cycles;
    for (size_t index = 0; index < VB_COUNT(RATIOS); index++) {
        trial.subject.measure = RATIOS[index].measure;
        if (is_wanted[index])
            add_ratio(bench, trial.subject, &RATIOS[index], &timings);
    }
}

void vb_measure_speed(struct vb_bench *bench, enum vb_format format)
{
    struct vb_load small = {VB_SMALL_LOAD(WRITE, 64)};
    struct vb_load large = {VB_LARGE_LOAD(WRITE, 64)};
    small.requests /= SHORTER_BY;
    large.requests /= SHORTER_BY;
    const struct vb_trial trials[] = {
        {{.load = "small", .format = format}, .body = vb_saturate, .load = &small},
        {{.load = "large", .format = format}, .body = vb_saturate, .load = &large},
        {{.load = "random", .format = format}, .test = "random"},
    };
    for (size_t index = 0; index < VB_COUNT(trials); index++)
        measure(bench, trials[index], vb_sim_has_rtl());

    /* Most of its cycles are waits for timers and for slow memory. */
    const struct vb_trial lossy = {{.load = "lossy", .format = format},
                                   .test = "random",
                                   .settings = {"drop=50000", "latency=400"}};
    measure(bench, lossy, false);
}
