/* What a busy QP does to a light one, and how equally loaded QPs share the engine. */
#include "tb/bench/parts.h"
#include "tb/bench/trial.h"

enum {
    HUGE_BYTES = 4 << 20,
    LIGHT_REQUESTS = 24,
    MAX_PAUSE_CYCLES = 1000, /* before each, so that they meet the busy QP at every stage */
    RUN_UP_CYCLES = 10000,
    SHARING_QPS = 16,
};

struct row {
    const char *name;
    struct vb_load load;
};

/* The busy QP stops with the light one. Its count of requests only ends a wait that would not. */
static const struct row NEIGHBOURS[] = {
    {"huge_writes", {VB_WR_WRITE, HUGE_BYTES, .qps = 1, .window = 2, .requests = 32}},
    {"huge_reads", {VB_WR_READ, HUGE_BYTES, .qps = 1, .window = 2, .requests = 32}},
    {"small_writes", {VB_WR_WRITE, VB_SMALL_BYTES, .qps = 1, .window = 8192, .requests = 1 << 19}},
};

/* Each QP has enough outstanding to fill the wire by itself. */
static const struct row SHARERS[] = {
    {"small_writes",
     {VB_WR_WRITE, VB_SMALL_BYTES, SHARING_QPS, .window = SHARING_QPS * 1024, .requests = 49152}},
    {"large_writes",
     {VB_WR_WRITE, VB_LARGE_BYTES, SHARING_QPS, .window = SHARING_QPS * 64, .requests = 3072}},
    {"large_reads",
     {VB_WR_READ, VB_LARGE_BYTES, SHARING_QPS, .window = SHARING_QPS * 64, .requests = 3072}},
};

struct neighbour {
    struct vb_rig rig;
    bool may_stop;
};

static void keep_busy(void *argument)
{
    struct neighbour *busy = argument;
    const struct vb_load *load = busy->rig.load;
    for (uint32_t number = 0; number < load->requests && !busy->may_stop; number++) {
        vb_post_request(&busy->rig, busy->rig.senders[0], number);
        if (number + 1 >= load->window)
            vb_expect_send(busy->rig.senders[0], VB_WC_SUCCESS);
    }
}

static uint64_t time_request(const struct vb_rig *light)
{
    vb_sleep(vb_between(1, MAX_PAUSE_CYCLES));
    uint64_t doorbell_cycle = vb_now();
    vb_post_request(light, light->senders[0], 0);
    vb_expect_send(light->senders[0], VB_WC_SUCCESS);
    return vb_now() - doorbell_cycle;
}

static void wait_beside(const struct vb_load *load, struct vb_findings *findings)
{
    struct vb_load light_load = {load->opcode, VB_SMALL_BYTES, .qps = 1, .window = 64};
    struct vb_rig light = vb_build_rig(&light_load);
    struct neighbour busy = {.rig = vb_build_rig(load)};
    vb_slow_memory_down();
    time_request(&light); /* warms the caches */
    uint64_t alone = time_request(&light);

    struct vb_task *task = vb_spawn(keep_busy, &busy);
    vb_sleep(RUN_UP_CYCLES);
    vb_wait_for_doorbells(vb_host(0));
    for (unsigned number = 0; number < LIGHT_REQUESTS; number++) {
        uint64_t cycles = time_request(&light);
        if (cycles > alone + findings->longest_cycles)
            findings->longest_cycles = cycles - alone;
    }
    busy.may_stop = true;
    vb_join(task);
}

/* Each completion earns its QP a new request, so a favoured QP gets ahead without limit. */
static void share_out(const struct vb_load *load, struct vb_findings *findings)
{
    struct vb_rig rig = vb_build_rig(load);
    uint32_t depth = load->window / load->qps;
    uint32_t done[SHARING_QPS] = {0};
    vb_slow_memory_down();
    for (uint32_t number = 0; number < load->window; number++)
        vb_post_request(&rig, rig.senders[number % load->qps], number);

    for (uint32_t total = 0; total < load->requests;) {
        VB_WAIT_UNTIL(vb_poll(rig.senders[0]->send_cq) > 0);
        for (uint32_t qp = 0; qp < load->qps; qp++) {
            struct vb_end *sender = rig.senders[qp];
            for (uint32_t count = depth - vb_sends_outstanding(sender); count > 0; count--) {
                vb_expect_send(sender, VB_WC_SUCCESS);
                vb_post_request(&rig, sender, done[qp]++ * load->qps + qp);
                total++;
            }
        }
    }

    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    for (uint32_t qp = 0; qp < load->qps; qp++) {
        least = done[qp] < least ? done[qp] : least;
        most = done[qp] > most ? done[qp] : most;
    }
    findings->least_over_most = (double)least / most;
}

void vb_measure_fairness(struct vb_bench *bench, enum vb_format format)
{
    for (const struct row *row = NEIGHBOURS; row < NEIGHBOURS + VB_COUNT(NEIGHBOURS); row++) {
        const struct vb_load *load = &row->load;
        struct vb_subject subject = {VB_LIGHT_QP_WAIT, row->name, format};
        struct vb_trial trial = {subject, .body = wait_beside, .load = load};
        if (vb_wants(bench, subject) && vb_run_trial(bench, &trial, bench->options->dut))
            vb_add_figure(bench, subject, (double)trial.findings.longest_cycles,
                          "Beside a QP that keeps %u %s of %u bytes posted", load->window,
                          vb_requests_of(load), load->length);
    }
    for (const struct row *row = SHARERS; row < SHARERS + VB_COUNT(SHARERS); row++) {
        const struct vb_load *load = &row->load;
        struct vb_subject subject = {VB_FAIR_SHARE, row->name, format};
        struct vb_trial trial = {subject, .body = share_out, .load = load};
        if (vb_wants(bench, subject) && vb_run_trial(bench, &trial, bench->options->dut))
            vb_add_figure(bench, subject, trial.findings.least_over_most,
                          "%u QPs that each keep %u %s of %u bytes posted", load->qps,
                          load->window / load->qps, vb_requests_of(load), load->length);
    }
}
