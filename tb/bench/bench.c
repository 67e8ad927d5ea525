/* The bench's figures. docs/performance.md gives the method. */
#include "tb/bench/load.h"
#include "tb/report.h"
#include "tb/session.h"
#include "tb/state.h"
#include "tb/test.h"

#include <time.h>

enum {
    SPEED_RUN_DIVISOR = 6, /* runs that are timed are this much shorter, for the RTL's sake */
    ATTEMPTS = 3,          /* each time is the best of so many */
    DUTS = VB_DUT_RTL + 1,
};

/* A build that has neither takes its headlines from the formats that it has. */
static bool makes_headlines(enum vb_format format)
{
    const unsigned usual = (VB_ONLY(IRDMA) | VB_ONLY(MLX5)) & VB_FORMATS_BUILT;
    return usual == 0 || usual >> format & 1;
}

enum { SMALL, LARGE, LARGE_ON_ONE_QP, SMALL_ON_ONE_QP, LOADS };

static const struct vb_load LOAD[LOADS] = {
    [SMALL] = {"small", .qps = 64, .length = 64, .window = 4096, .requests = 49152},
    [LARGE] = {"large", .qps = 64, .length = 4096, .window = 512, .requests = 3072},
    [LARGE_ON_ONE_QP] = {"large_one_qp", .qps = 1, .length = 4096, .window = 512, .requests = 3072},
    [SMALL_ON_ONE_QP] = {"small_one_qp", .qps = 1, .length = 64, .window = 1024, .requests = 49152},
};

enum headline {
    CYCLES_PER_SMALL_WRITE,
    LARGE_WRITE_EFFICIENCY,
    SPEED_OF_MODEL,
    /* These need the RTL. */
    SPEED_OF_RTL,
    SPEED_OF_LOCKSTEP,
    MODEL_VS_RTL,
    LOCKSTEP_VS_RTL,
    HEADLINES
};

static const struct vb_figure HEADLINE[HEADLINES] = {
    [CYCLES_PER_SMALL_WRITE] = {"cycles_per_small_write",
                                .meaning = "64-byte RDMA writes over 64 QPs; the wire allows 5"},
    [LARGE_WRITE_EFFICIENCY] = {"large_write_efficiency",
                                .meaning = "Payload of 4 KiB writes over 32 bytes a cycle"},
    [SPEED_OF_MODEL] = {"model_cycles_per_second",
                        .meaning = "Whole runs of two engines on the model, with all checks"},
    [SPEED_OF_RTL] = {"rtl_cycles_per_second", .meaning = "The same runs on the RTL"},
    [SPEED_OF_LOCKSTEP] = {"lockstep_cycles_per_second", .meaning = "The same runs in lockstep"},
    [MODEL_VS_RTL] = {"model_vs_rtl",
                      .meaning = "Speed of the model over the fastest RTL, on the same busy pins"},
    [LOCKSTEP_VS_RTL] = {"lockstep_vs_rtl",
                         .meaning = "Time of a lockstep run over the RTL alone on the same pins"},
};

struct bench {
    struct vb_bench_result *result;
    struct vb_sim_error *error;
    bool with_speed;
    bool could_not_run;
    double speed_cycles;
    double speed_seconds[DUTS];
};

/* CPU seconds. The first are whole runs, by vb_dut; the rest are bare engines on recorded pins. */
enum { BARE_MODEL_BUSY = DUTS, BARE_FASTEST_RTL_BUSY, BARE_CHECKED_RTL_WHOLE, TIMES };

struct measurement {
    uint64_t cycles;
    uint64_t busy_cycles;
    double best[TIMES]; /* 0 until it is measured */
};

static void keep_best(struct measurement *measured, unsigned time, double seconds)
{
    if (measured->best[time] == 0 || seconds < measured->best[time])
        measured->best[time] = seconds;
}

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static double replay(struct bench *bench, enum vb_replay_target target, uint64_t from, uint64_t to)
{
    double total = 0;
    for (unsigned index = 0; index < VB_HOSTS && !bench->could_not_run; index++) {
        double seconds =
            vb_node_replay(vb_tb.machines[index].host.node, target, from, to, bench->error);
        bench->could_not_run = seconds < 0;
        total += seconds;
    }
    return total;
}

static void replay_all(struct bench *bench, const struct vb_load_run *run,
                       struct measurement *measured)
{
    uint64_t from = run->first_doorbell_cycle;
    uint64_t to = run->last_cqe_cycle;
    keep_best(measured, BARE_MODEL_BUSY, replay(bench, VB_REPLAY_MODEL, from, to));
    keep_best(measured, BARE_FASTEST_RTL_BUSY, replay(bench, VB_REPLAY_RTL_FASTEST, from, to));
    keep_best(measured, BARE_CHECKED_RTL_WHOLE,
              replay(bench, VB_REPLAY_RTL_CHECKED, 0, measured->cycles));
}

/* Returns false if the bench must stop, because a check failed or it could not run. */
static bool measure(struct bench *bench, const struct vb_load *load, enum vb_format format,
                    enum vb_dut dut, bool replays, struct measurement *measured)
{
    struct vb_load_run run;
    vb_prepare_load(&run, load, format, dut);
    double start = cpu_seconds();
    if (!vb_open_session(&run.options, replays, bench->error)) {
        bench->could_not_run = true;
        return false;
    }
    struct vb_run_result result;
    vb_play_session(&result);
    measured->cycles = result.cycles;
    measured->busy_cycles = run.last_cqe_cycle - run.first_doorbell_cycle;

    if (!result.passed) {
        bench->result->passed = false;
        bench->result->failure = result.failure;
        vb_add_line(&bench->result->failure, "The load was %s on %s, with --dut %s.", load->name,
                    vb_format_option(format), vb_dut_name(dut));
    } else if (replays) {
        replay_all(bench, &run, measured);
    } else {
        keep_best(measured, dut, cpu_seconds() - start);
    }
    bench->could_not_run |= !vb_close_session(bench->error);
    return result.passed && !bench->could_not_run;
}

/* Lists the figure of one load and format, and keeps the worst so far under its headline. */
static void report(struct bench *bench, enum headline headline, const struct vb_load *load,
                   enum vb_format format, double value)
{
    struct vb_bench_result *result = bench->result;
    struct vb_figure *figure = &result->figures[result->figure_count++];
    snprintf(figure->key, sizeof figure->key, "%s%.32s.%s.%s",
             makes_headlines(format) ? "" : "others.", HEADLINE[headline].key, load->name,
             vb_format_option(format));
    snprintf(figure->meaning, sizeof figure->meaning, "%u writes of %u bytes over %u QP%s",
             load->requests, load->length, load->qps, load->qps == 1 ? "" : "s");
    figure->value = value;

    double *worst = &result->figures[headline].value;
    bool less_is_better = headline == CYCLES_PER_SMALL_WRITE || headline == LOCKSTEP_VS_RTL;
    bool is_worse = *worst == 0 || (less_is_better ? value > *worst : value < *worst);
    /* The headline for small writes is that of 64 QPs by definition. */
    if (is_worse && load != &LOAD[SMALL_ON_ONE_QP] && makes_headlines(format))
        *worst = value;
}

static bool measure_engine(struct bench *bench, const struct vb_load *load, enum vb_format format)
{
    struct measurement measured = {0};
    if (!measure(bench, load, format, VB_DUT_MODEL, false, &measured))
        return false;
    double cycles_each = (double)measured.busy_cycles / load->requests;
    if (load->length == LOAD[SMALL].length)
        report(bench, CYCLES_PER_SMALL_WRITE, load, format, cycles_each);
    else
        report(bench, LARGE_WRITE_EFFICIENCY, load, format,
               load->length / cycles_each / VB_BEAT_BYTES);
    return true;
}

static bool time_once(struct bench *bench, const struct vb_load *load, enum vb_format format,
                      struct measurement *measured)
{
    if (!measure(bench, load, format, VB_DUT_MODEL, false, measured))
        return false;
    return !vb_sim_has_rtl() || (measure(bench, load, format, VB_DUT_RTL, false, measured) &&
                                 measure(bench, load, format, VB_DUT_LOCKSTEP, false, measured) &&
                                 measure(bench, load, format, VB_DUT_MODEL, true, measured));
}

static bool measure_speed(struct bench *bench, struct vb_load load, enum vb_format format)
{
    load.requests /= SPEED_RUN_DIVISOR;
    struct measurement measured = {0};
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++)
        if (!time_once(bench, &load, format, &measured))
            return false;

    const double *best = measured.best;
    bench->speed_cycles += (double)measured.cycles;
    for (unsigned dut = 0; dut < DUTS; dut++)
        bench->speed_seconds[dut] += best[dut];
    if (vb_sim_has_rtl()) {
        report(bench, MODEL_VS_RTL, &load, format,
               best[BARE_FASTEST_RTL_BUSY] / best[BARE_MODEL_BUSY]);
        report(bench, LOCKSTEP_VS_RTL, &load, format,
               best[VB_DUT_LOCKSTEP] / best[BARE_CHECKED_RTL_WHOLE]);
    }
    return true;
}

static bool measure_format(struct bench *bench, enum vb_format format)
{
    for (unsigned index = 0; index < LOADS; index++)
        if (!measure_engine(bench, &LOAD[index], format))
            return false;
    if (!bench->with_speed)
        return true;
    return measure_speed(bench, LOAD[SMALL], format) && measure_speed(bench, LOAD[LARGE], format);
}

static bool measure_apart(struct bench *bench, enum vb_format format)
{
    return measure_engine(bench, &LOAD[SMALL], format) &&
           measure_engine(bench, &LOAD[LARGE], format);
}

bool vb_run_bench(bool with_speed, struct vb_bench_result *result, struct vb_sim_error *error)
{
    struct bench bench = {.result = result, .error = error, .with_speed = with_speed};
    *result = (struct vb_bench_result){.passed = true};
    result->figure_count = !with_speed        ? SPEED_OF_MODEL
                           : vb_sim_has_rtl() ? HEADLINES
                                              : SPEED_OF_RTL;
    memcpy(result->figures, HEADLINE, result->figure_count * sizeof HEADLINE[0]);

    for (unsigned format = 0; vb_format_option(format); format++) {
        if (!vb_format_is_built(format))
            continue;
        if (!(makes_headlines(format) ? measure_format : measure_apart)(&bench, format)) {
            result->figure_count = 0;
            return !bench.could_not_run;
        }
    }
    if (!with_speed)
        return true;
    struct vb_figure *figures = result->figures;
    figures[SPEED_OF_MODEL].value = bench.speed_cycles / bench.speed_seconds[VB_DUT_MODEL];
    if (vb_sim_has_rtl()) {
        figures[SPEED_OF_RTL].value = bench.speed_cycles / bench.speed_seconds[VB_DUT_RTL];
        figures[SPEED_OF_LOCKSTEP].value =
            bench.speed_cycles / bench.speed_seconds[VB_DUT_LOCKSTEP];
    }
    return true;
}
