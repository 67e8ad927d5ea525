/* How fast the engine takes a saturating load. */
#include "tb/bench/parts.h"
#include "tb/bench/trial.h"

enum { MANY_QPS = 65536 };

static const struct {
    enum vb_measure measure;
    bool on_every_format;
    const char *name;
    struct vb_load load;
} ROWS[] = {
    {VB_SMALL_WRITE, true, "small", {VB_SMALL_LOAD(WRITE, 64)}},
    {VB_SMALL_WRITE_ONE_QP, true, "small_one_qp", {VB_SMALL_LOAD(WRITE, 1)}},
    {VB_SMALL_SEND, true, "small", {VB_SMALL_LOAD(SEND, 64)}},
    {VB_SMALL_SEND, false, "small_one_qp", {VB_SMALL_LOAD(SEND, 1)}},
    {VB_LARGE_WRITE, true, "large", {VB_LARGE_LOAD(WRITE, 64)}},
    {VB_LARGE_WRITE, false, "large_one_qp", {VB_LARGE_LOAD(WRITE, 1)}},
    {VB_LARGE_SEND, true, "large", {VB_LARGE_LOAD(SEND, 64)}},
    {VB_LARGE_SEND, false, "large_one_qp", {VB_LARGE_LOAD(SEND, 1)}},
    {VB_LARGE_READ, true, "large", {VB_LARGE_LOAD(READ, 64)}},
    {VB_LARGE_READ, false, "large_one_qp", {VB_LARGE_LOAD(READ, 1)}},
};

static bool saturate(struct vb_bench *bench, struct vb_subject subject, const struct vb_load *load,
                     struct vb_findings *findings)
{
    struct vb_trial trial = {subject, .body = vb_saturate, .load = load};
    bool passed = vb_run_trial(bench, &trial, bench->options->dut);
    *findings = trial.findings;
    return passed;
}

static void add_figure(struct vb_bench *bench, struct vb_subject subject,
                       const struct vb_load *load, double value)
{
    vb_add_figure(bench, subject, value, "%u %s of %u bytes over %u QP%s", load->requests,
                  vb_requests_of(load), load->length, load->qps, load->qps == 1 ? "" : "s");
}

static void measure_uncached(struct vb_bench *bench, enum vb_format format)
{
    static const struct vb_load LOAD = {VB_WR_WRITE, VB_SMALL_BYTES, MANY_QPS, .window = 4096,
                                        .requests = MANY_QPS};
    const struct vb_subject cycles = {VB_UNCACHED_WRITE, "many_qps", format};
    const struct vb_subject misses[VB_HOSTS] = {{VB_UNCACHED_MISSES, "many_qps_requester", format},
                                                {VB_UNCACHED_MISSES, "many_qps_responder", format}};
    bool is_wanted = vb_wants(bench, cycles);
    for (unsigned host = 0; host < VB_HOSTS; host++)
        is_wanted |= vb_wants(bench, misses[host]);

    struct vb_findings findings;
    if (!is_wanted || !saturate(bench, cycles, &LOAD, &findings))
        return;
    add_figure(bench, cycles, &LOAD, vb_cycles_each(&LOAD, &findings));
    for (unsigned host = 0; host < VB_HOSTS; host++)
        add_figure(bench, misses[host], &LOAD,
                   (double)findings.qp_cache_misses[host] / LOAD.requests);
}

void vb_measure_throughput(struct vb_bench *bench, enum vb_format format)
{
    for (size_t row = 0; row < VB_COUNT(ROWS); row++) {
        const struct vb_load *load = &ROWS[row].load;
        struct vb_subject subject = {ROWS[row].measure, ROWS[row].name, format};
        struct vb_findings findings;
        if (!(ROWS[row].on_every_format || vb_makes_headlines(format)) ||
            !vb_wants(bench, subject) || !saturate(bench, subject, load, &findings))
            continue;
        double cycles = vb_cycles_each(load, &findings);
        add_figure(bench, subject, load,
                   load->length == VB_SMALL_BYTES ? cycles : load->length / cycles / VB_BEAT_BYTES);
    }
    if (vb_makes_headlines(format))
        measure_uncached(bench, format);
}
