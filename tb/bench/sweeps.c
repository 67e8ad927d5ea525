/* The rate of writes against their length, and against the number of QPs. */
#include "tb/bench/parts.h"
#include "tb/bench/trial.h"

enum {
    STEP = 4, /* from one point to the next */
    SHORTEST = 16,
    LONGEST = 65536,
    MOST_QPS = 16384,
    QPS = 64,
    DEEPEST_WINDOW = 4096,
    WINDOW_BYTES = 4 << 20,
    WINDOWS = 6, /* in a run */
};

static void measure_point(struct vb_bench *bench, enum vb_measure measure, enum vb_format format,
                          uint32_t length, uint32_t qps)
{
    uint32_t window =
        WINDOW_BYTES / length < DEEPEST_WINDOW ? WINDOW_BYTES / length : DEEPEST_WINDOW;
    struct vb_load load = {VB_WR_WRITE, length, qps, window, .requests = WINDOWS * window};
    bool is_by_size = measure == VB_RATE_BY_SIZE;
    char point[16];
    snprintf(point, sizeof point, "%u", is_by_size ? length : qps);

    struct vb_subject subject = {measure, point, format};
    struct vb_trial trial = {subject, .body = vb_saturate, .load = &load};
    if (!vb_wants(bench, subject) || !vb_run_trial(bench, &trial, bench->options->dut))
        return;
    double cycles = vb_cycles_each(&load, &trial.findings);
    if (is_by_size)
        vb_add_figure(bench, subject, length / cycles, "Payload bytes a cycle, over %d QPs", QPS);
    else
        vb_add_figure(bench, subject, 1000 / cycles, "%u-byte writes in 1,000 cycles", length);
}

void vb_measure_sweeps(struct vb_bench *bench, enum vb_format format)
{
    for (uint32_t length = SHORTEST; length <= LONGEST; length *= STEP)
        measure_point(bench, VB_RATE_BY_SIZE, format, length, QPS);
    for (uint32_t qps = 1; qps <= MOST_QPS; qps *= STEP)
        measure_point(bench, VB_RATE_BY_QPS, format, VB_SMALL_BYTES, qps);
}
