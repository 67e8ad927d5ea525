#include "scoreboard/coverage.h"
#include "tb/knobs.h"
#include "tb/monitor.h"
#include "tb/port.h"
#include "tb/report.h"
#include "tb/rules.h"
#include "tb/scheduler.h"
#include "tb/session.h"
#include "tb/test.h"
#include "tb/timeline.h"

#include <inttypes.h>
#include <time.h>

enum { SLOW_BURST_CYCLES = 400 };

/*
 * B's addresses are the inverse of A's, so that every run has each bit both ways. All are unicast.
 * The last two bytes of an IPv4 address can number a handle, so they avoid the first numbers.
 */
static struct vb_host draw_host(unsigned index)
{
    const uint64_t unicast_mac = 0xfeffffffffff;
    struct vb_random random = vb_seeded_stream(VB_STREAM_ADDRESSES);
    uint64_t mac = vb_random_next(&random);
    uint32_t ipv4 = 32 + vb_random_below(&random, 127 - 32);
    for (unsigned byte = 1; byte < sizeof ipv4; byte++)
        ipv4 = ipv4 << 8 | (1 + vb_random_below(&random, UINT8_MAX - 1));
    return (struct vb_host){.index = index,
                            .name = index == 0 ? "A" : "B",
                            .mac = (index == 0 ? mac : ~mac) & unicast_mac,
                            .ipv4 = index == 0 ? ipv4 : ~ipv4};
}

static enum vb_format format_of_host(unsigned index)
{
    uint64_t peer = vb_knob("peer");
    return index == 0 || peer == VB_PEER_SAME ? vb_tb.options->format : peer - 1;
}

static bool check_test_takes(const struct vb_run_options *options, struct vb_sim_error *error)
{
    const struct vb_test *test = options->test;
    if (test->model_only && options->dut != VB_DUT_MODEL)
        return vb_reject(error, "%s is too long for the RTL; run it with --dut model", test->name);
    for (unsigned index = 0; index < VB_HOSTS; index++) {
        enum vb_format format = format_of_host(index);
        if (!vb_format_is_built(format))
            return vb_reject(error, "this build lacks the format %s: make's FORMATS left it out",
                             vb_format_option(format));
        if (!(test->formats >> format & 1))
            return vb_reject(error, "%s does not run on the format %s", test->name,
                             vb_format_option(format));
    }
    return true;
}

static struct vb_node_config set_up_machine(unsigned index, bool record)
{
    struct vb_machine *machine = &vb_tb.machines[index];
    machine->host = draw_host(index);
    machine->host.format = format_of_host(index);
    vb_space_init(&machine->memory, vb_random_child(vb_seeded_stream(VB_STREAM_MEMORY), index));
    return (struct vb_node_config){
        .mac = machine->host.mac,
        .memory = vb_memory_of(machine),
        .observer = vb_observer_of(machine),
        .timing = {.min_latency = vb_knob("latency"),
                   .max_latency = vb_knob("latency") + vb_knob("jitter"),
                   .slow_percent = vb_knob("slow"),
                   .slow_latency = SLOW_BURST_CYCLES,
                   .split_percent = vb_knob("split"),
                   .stall_percent = vb_knob("stall")},
        .record = record,
        .compare_boundaries = vb_knob("boundaries"),
    };
}

/* Whatever is written as the run goes on must end at its failure. */
static bool lets_rtl_lag(const struct vb_run_options *options)
{
    return !options->rtl_keeps_up && !options->trace && !options->timeline && !options->step_log;
}

bool vb_open_session(const struct vb_run_options *options, bool record, struct vb_sim_error *error)
{
    vb_tb = (struct vb_testbench){
        .options = options, .trace = options->trace, .timeline = options->timeline};
    if (!vb_check_settings(options, error) || !check_test_takes(options, error))
        return false;

    struct vb_node_config nodes[VB_HOSTS];
    for (unsigned index = 0; index < VB_HOSTS; index++)
        nodes[index] = set_up_machine(index, record);
    vb_tb.link = (struct vb_link_config){.latency = vb_knob("link_latency"),
                                         .stall_percent = vb_knob("stall"),
                                         .choose_fate = vb_apply_frame_rules};
    struct vb_sim_config config = {.dut = options->dut,
                                   .seed = options->seed,
                                   .node_count = VB_HOSTS,
                                   .nodes = nodes,
                                   .link = vb_tb.link,
                                   .waves_path = options->waves_path,
                                   .waves_from_cycle = options->waves_from_cycle,
                                   .pcap_path = options->pcap_path,
                                   .rtl_may_lag = lets_rtl_lag(options),
                                   .clocks_idle_cycles = !vb_knob("skip_idle")};
    vb_tb.sim = vb_sim_create(&config, error);
    if (!vb_tb.sim)
        return false;

    vb_tb.board = vb_sb_create();
    for (unsigned index = 0; index < VB_HOSTS; index++) {
        vb_tb.machines[index].host.node = vb_sim_node(vb_tb.sim, index);
        vb_start_judging(&vb_tb.machines[index]);
    }
    return true;
}

static void run_test_and_last_checks(void *unused)
{
    (void)unused;
    vb_trace_knobs();
    if (vb_text_knob("steps"))
        vb_choose_steps(vb_text_knob("steps"));
    vb_set_patience(vb_knob("patience"));
    for (unsigned index = 0; index < VB_HOSTS; index++)
        vb_spawn_daemon(vb_serve_interrupts, &vb_tb.machines[index]);

    vb_tb.options->test->body();

    vb_join_all();
    for (unsigned index = 0; index < VB_HOSTS; index++)
        vb_tb.machines[index].events_held = false;
    vb_settle();
    vb_check_faults_hit();
    if (vb_tb.checks == 0)
        vb_fail("the test checked nothing: it sent no request and made no check of its own");
    for (unsigned index = 0; index < VB_HOSTS; index++)
        vb_spawn(vb_show_state, &vb_tb.machines[index]);
    vb_join_all();
}

void vb_play_session(struct vb_run_result *result)
{
    if (vb_tb.timeline)
        vb_begin_timeline();
    vb_run_tasks(run_test_and_last_checks, NULL);

    bool overran = !vb_sim_catch_up(vb_tb.sim);
    const struct vb_failure *failure = vb_sim_failure(vb_tb.sim);
    if (vb_tb.timeline)
        vb_end_timeline(failure);
    *result = (struct vb_run_result){.passed = !failure,
                                     .overran = overran,
                                     .cycles = vb_now(),
                                     .skipped_cycles = vb_sim_skipped_cycles(vb_tb.sim),
                                     .requests = vb_tb.requests,
                                     .completions = vb_tb.completions,
                                     .hostile_inputs = vb_tb.hostile_inputs,
                                     .digest = vb_sim_digest(vb_tb.sim)};
    if (failure) {
        result->failure = *failure;
        vb_explain_failure(&result->failure);
    } else if (vb_tb.options->bin_hits) {
        memcpy(vb_tb.options->bin_hits, vb_sb_bin_hits(vb_tb.board),
               vb_sb_bin_count() * sizeof(uint64_t));
    }
}

bool vb_close_session(struct vb_sim_error *error)
{
    bool written = vb_sim_finish(vb_tb.sim, error);
    vb_sim_destroy(vb_tb.sim);
    vb_sb_destroy(vb_tb.board);
    vb_free_all();
    vb_tb = (struct vb_testbench){0};
    return written;
}

static bool run_once(const struct vb_run_options *options, struct vb_run_result *result,
                     struct vb_sim_error *error)
{
    if (!vb_open_session(options, false, error))
        return false;
    vb_play_session(result);
    return vb_close_session(error);
}

static struct vb_run_options without_outputs(const struct vb_run_options *options)
{
    struct vb_run_options quiet = *options;
    quiet.waves_path = NULL;
    quiet.pcap_path = NULL;
    quiet.trace = NULL;
    quiet.timeline = NULL;
    quiet.bin_hits = NULL;
    return quiet;
}

/* It becomes the second line, which a long list of requests cannot crowd out. */
static void name_first_boundary(const struct vb_run_options *options, struct vb_failure *failure)
{
    const char *settings[options->setting_count + 1];
    struct vb_run_options deeper = without_outputs(options);
    for (size_t i = 0; i < options->setting_count; i++)
        settings[i] = options->settings[i];
    settings[deeper.setting_count++] = "boundaries=1";
    deeper.settings = settings;

    struct vb_run_result result;
    struct vb_sim_error error;
    if (!run_once(&deeper, &result, &error) || result.passed)
        return;

    struct vb_failure whole = *failure;
    const struct vb_failure *first = &result.failure;
    const char *rest = strchr(whole.message, '\n');
    *strchrnul(failure->message, '\n') = '\0';
    if (strcmp(first->checker, "boundary") == 0)
        vb_add_line(failure, "First difference between blocks, at cycle %" PRIu64 ": %.*s",
                    first->cycle, (int)strcspn(first->message, "\n"), first->message);
    else if (strcmp(first->checker, "lockstep") == 0)
        vb_add_line(failure, "No queue between blocks differed before the pins did.");
    if (rest)
        vb_add_line(failure, "%s", rest + 1);
}

/* Tells a change of the RTL's timing, which the model has not followed, from a fault in the RTL. */
static void judge_rtl_alone(const struct vb_run_options *options, struct vb_failure *failure)
{
    struct vb_run_options alone = without_outputs(options);
    alone.dut = VB_DUT_RTL;

    struct vb_run_result result;
    struct vb_sim_error error;
    if (!run_once(&alone, &result, &error))
        vb_add_line(failure, "The RTL alone could not be run: %s", error.message);
    else if (result.passed)
        vb_add_line(failure, "The RTL alone passes the scoreboard and all other checks.");
    else
        vb_add_line(failure, "The RTL alone fails too (%s, cycle %" PRIu64 "): %s",
                    result.failure.checker, result.failure.cycle, result.failure.message);
}

/* Stops in the failing cycle this time, so that the report tells of what was under way then. */
static void repeat_with_rtl_in_step(const struct vb_run_options *options,
                                    struct vb_run_result *result)
{
    struct vb_run_options in_step = without_outputs(options);
    in_step.rtl_keeps_up = true;

    struct vb_run_result exact;
    struct vb_sim_error error;
    if (run_once(&in_step, &exact, &error) && !exact.passed)
        *result = exact;
}

static double wall_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool vb_run_test(const struct vb_run_options *options, struct vb_run_result *result,
                 struct vb_sim_error *error)
{
    double start = wall_seconds();
    if (!run_once(options, result, error))
        return false;
    if (result->overran)
        repeat_with_rtl_in_step(options, result);
    result->seconds = wall_seconds() - start;
    /* Steps are logged for shrinking, which needs many runs and only their signatures. */
    if (!result->passed && !options->step_log && strcmp(result->failure.checker, "lockstep") == 0) {
        name_first_boundary(options, &result->failure);
        judge_rtl_alone(options, &result->failure);
    }
    return true;
}
