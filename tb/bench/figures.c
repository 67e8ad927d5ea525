#include "tb/bench/figures.h"

#include "tb/test.h"

#include <assert.h>
#include <fnmatch.h>
#include <stdarg.h>

enum worst { HIGHEST, LOWEST };
enum { UNGUARDED, GUARDED };

static const struct {
    const char *key;
    enum worst worst;
    bool is_guarded;
    const char *headline; /* what it means; NULL if there is none */
} MEASURE[VB_MEASURES] = {
    [VB_SMALL_WRITE] = {"cycles_per_small_write", HIGHEST, GUARDED,
                        "64-byte RDMA writes over 64 QPs; the wire allows 5"},
    [VB_SMALL_WRITE_ONE_QP] = {"cycles_per_one_qp_write", HIGHEST, GUARDED,
                               "64-byte writes on one QP"},
    [VB_SMALL_SEND] = {"cycles_per_small_send", HIGHEST, GUARDED,
                       "64-byte sends into posted receives"},
    [VB_LARGE_WRITE] = {"large_write_efficiency", LOWEST, GUARDED,
                        "Payload of 4 KiB writes over 32 bytes a cycle"},
    [VB_LARGE_SEND] = {"large_send_efficiency", LOWEST, GUARDED,
                       "Payload of 4 KiB sends over 32 bytes a cycle"},
    [VB_LARGE_READ] = {"large_read_efficiency", LOWEST, GUARDED,
                       "Payload of 4 KiB reads over 32 bytes a cycle"},
    [VB_UNCACHED_WRITE] = {"cycles_per_uncached_write", HIGHEST, GUARDED,
                           "64-byte writes over 65,536 QPs that share a CQ and a key"},
    [VB_UNCACHED_MISSES] = {"misses_per_uncached_write", LOWEST, UNGUARDED,
                            "Misses of an engine's QP cache, for each of those writes"},
    [VB_INLINE_LATENCY] = {"inline_latency_cycles", HIGHEST, GUARDED,
                           "Doorbell to first beat of an inline write, beyond one memory read"},
    [VB_LIGHT_QP_WAIT] = {"light_qp_wait_cycles", HIGHEST, GUARDED,
                          "Longest that a busy QP delays a request of another"},
    [VB_FAIR_SHARE] = {"fair_share", LOWEST, GUARDED,
                       "Least over most that equally loaded QPs complete"},
    [VB_RATE_BY_SIZE] = {"rate_by_size", LOWEST, GUARDED, NULL},
    [VB_RATE_BY_QPS] = {"rate_by_qps", LOWEST, GUARDED, NULL},
    [VB_SPEED_OF_MODEL] = {"model_cycles_per_second", LOWEST, UNGUARDED,
                           "Whole runs of two engines on the model, with all checks"},
    [VB_SPEED_OF_RTL] = {"rtl_cycles_per_second", LOWEST, UNGUARDED, "The same runs on the RTL"},
    [VB_SPEED_OF_LOCKSTEP] = {"lockstep_cycles_per_second", LOWEST, UNGUARDED,
                              "The same runs in lockstep"},
    [VB_MODEL_VS_RTL] = {"model_vs_rtl", LOWEST, UNGUARDED,
                         "Speed of the model over the fastest RTL, on the same busy pins"},
    [VB_LOCKSTEP_VS_RTL] = {"lockstep_vs_rtl", HIGHEST, UNGUARDED,
                            "Time of a lockstep run over the RTL alone on the same pins"},
    [VB_SKIPPING_GAIN] = {"skipping_speedup", LOWEST, UNGUARDED, NULL},
    [VB_TIME_GROWTH] = {"tenfold_time", HIGHEST, UNGUARDED,
                        "Time of `random` with ten times the requests, as a ratio"},
    [VB_MEMORY_GROWTH] = {"tenfold_memory", HIGHEST, UNGUARDED, "Its peak memory, likewise"},
    [VB_PEAK_MEMORY] = {"peak_mib", HIGHEST, UNGUARDED,
                        "Peak memory with 262,144 QPs alive and each used"},
};

enum { USUAL_FORMATS = (VB_ONLY(IRDMA) | VB_ONLY(MLX5)) & VB_FORMATS_BUILT };

/* A build that has neither takes its headlines from the formats that it has. */
bool vb_makes_headlines(enum vb_format format)
{
    return USUAL_FORMATS == 0 || USUAL_FORMATS >> format & 1;
}

struct vb_figure vb_figure_of(struct vb_subject subject)
{
    struct vb_figure figure = {.is_of_stand_in = USUAL_FORMATS == 0};
    snprintf(figure.key, sizeof figure.key, "%s%s.%s.%s",
             vb_makes_headlines(subject.format) ? "" : VB_OTHER_FORMATS,
             MEASURE[subject.measure].key, subject.load, vb_format_option(subject.format));
    if (MEASURE[subject.measure].is_guarded)
        figure.guard =
            MEASURE[subject.measure].worst == HIGHEST ? VB_MUST_NOT_RISE : VB_MUST_NOT_FALL;
    return figure;
}

static bool is_asked_for(const struct vb_bench_options *options, const char *key)
{
    for (size_t index = 0; index < options->pattern_count; index++) {
        char anywhere[strlen(options->patterns[index]) + sizeof "**"];
        snprintf(anywhere, sizeof anywhere, "*%s*", options->patterns[index]);
        if (fnmatch(anywhere, key, FNM_NOESCAPE) == 0)
            return true;
    }
    return options->pattern_count == 0;
}

bool vb_would_measure(const struct vb_bench_options *options, const char *key)
{
    const char *dot = strrchr(key, '.');
    enum vb_format format;
    if (!dot || !vb_format_from_option(dot + 1, &format))
        return is_asked_for(options, key);

    struct vb_figure figure;
    snprintf(figure.key, sizeof figure.key, "%s%s",
             vb_makes_headlines(format) ? "" : VB_OTHER_FORMATS, key);
    return vb_format_is_built(format) && is_asked_for(options, figure.key);
}

bool vb_wants(struct vb_bench *bench, struct vb_subject subject)
{
    bool wanted = is_asked_for(bench->options, vb_figure_of(subject).key);
    if (!wanted && vb_makes_headlines(subject.format))
        bench->headlines[subject.measure].has_gap = true;
    return wanted && !vb_has_stopped(bench);
}

static struct vb_figure *insert_figure(struct vb_bench_result *result, size_t place)
{
    assert(result->figure_count < VB_MAX_FIGURES);
    struct vb_figure *figure = &result->figures[place];
    memmove(figure + 1, figure, (result->figure_count++ - place) * sizeof *figure);
    return figure;
}

void vb_add_figure(struct vb_bench *bench, struct vb_subject subject, double value,
                   const char *meaning, ...)
{
    if (!vb_wants(bench, subject))
        return;
    struct vb_figure *figure = insert_figure(bench->result, bench->result->figure_count);
    *figure = vb_figure_of(subject);
    figure->value = value;
    va_list arguments;
    va_start(arguments, meaning);
    vsnprintf(figure->meaning, sizeof figure->meaning, meaning, arguments);
    va_end(arguments);

    if (!vb_makes_headlines(subject.format))
        return;
    double *worst = &bench->headlines[subject.measure].worst;
    bool is_worse = MEASURE[subject.measure].worst == HIGHEST ? value > *worst : value < *worst;
    if (is_worse || !bench->headlines[subject.measure].is_measured)
        *worst = value;
    bench->headlines[subject.measure].is_measured = true;
}

void vb_add_headlines(struct vb_bench *bench)
{
    size_t place = 0;
    for (unsigned measure = 0; measure < VB_MEASURES; measure++) {
        if (!MEASURE[measure].headline || !bench->headlines[measure].is_measured ||
            bench->headlines[measure].has_gap)
            continue;
        struct vb_figure *figure = insert_figure(bench->result, place++);
        *figure = (struct vb_figure){.value = bench->headlines[measure].worst};
        snprintf(figure->key, sizeof figure->key, "%s", MEASURE[measure].key);
        snprintf(figure->meaning, sizeof figure->meaning, "%s", MEASURE[measure].headline);
    }
}
