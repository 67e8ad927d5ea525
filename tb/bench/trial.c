#include "tb/bench/trial.h"

#include "scoreboard/coverage.h"
#include "tb/report.h"
#include "tb/session.h"
#include "tb/state.h"

/* Memory is fast while the QPs are made, so that nearly all of a run's cycles are busy ones. */
static const char *const CONDITIONS[] = {"latency=1", "jitter=0", "slow=0",
                                         "split=0",   "stall=0",  "link_latency=100"};

/* Runs go one at a time. */
static struct vb_trial *under_way;
static struct vb_run_options options;

static void run_body(void)
{
    under_way->body(under_way->load, &under_way->findings);
}

static void choose_options(const struct vb_trial *trial, enum vb_dut dut)
{
    static const struct vb_test BODY = {
        .name = "bench", .body = run_body, .formats = VB_FORMATS_BUILT};
    static const char *settings[VB_COUNT(CONDITIONS) + VB_TRIAL_SETTINGS + 1];
    size_t count = 0;
    for (size_t index = 0; trial->body && index < VB_COUNT(CONDITIONS); index++)
        settings[count++] = CONDITIONS[index];
    for (size_t index = 0; index < VB_TRIAL_SETTINGS && trial->settings[index]; index++)
        settings[count++] = trial->settings[index];
    if (trial->skips_nothing)
        settings[count++] = "skip_idle=0";
    options = (struct vb_run_options){.test = trial->body ? &BODY : vb_find_test(trial->test),
                                      .seed = 1,
                                      .format = trial->subject.format,
                                      .dut = dut,
                                      .settings = settings,
                                      .setting_count = count};
}

bool vb_play_trial(struct vb_bench *bench, struct vb_trial *trial, enum vb_dut dut)
{
    under_way = trial;
    trial->findings = (struct vb_findings){0};
    choose_options(trial, dut);
    if (!vb_open_session(&options, trial->keeps_pins, bench->error)) {
        bench->could_not_run = true;
        return false;
    }
    /* Functional coverage is collected as in any other run. */
    options.bin_hits = vb_allocate(vb_sb_bin_count() * sizeof *options.bin_hits);
    vb_play_session(&trial->result);
    if (trial->result.passed)
        return true;

    bench->result->passed = false;
    bench->result->failure = trial->result.failure;
    vb_add_line(&bench->result->failure, "The run was for %s, with --dut %s.",
                vb_figure_of(trial->subject).key, vb_dut_name(dut));
    return vb_end_trial(bench);
}

bool vb_end_trial(struct vb_bench *bench)
{
    bench->could_not_run |= !vb_close_session(bench->error);
    return !vb_has_stopped(bench);
}

bool vb_run_trial(struct vb_bench *bench, struct vb_trial *trial, enum vb_dut dut)
{
    return vb_play_trial(bench, trial, dut) && vb_end_trial(bench);
}
