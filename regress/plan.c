#include "regress/plan.h"

#include "regress/pairings.h"
#include "regress/text.h"

#include <sys/random.h>
#include <xxhash.h>

static bool is_selected(const struct vb_plan *plan, const struct vb_planned_run *run)
{
    const struct vb_selection *selection = &plan->selection;
    const struct vb_suite *suite = &plan->testplan.suites[plan->suite];
    const struct vb_listed_test *test = &plan->options->simulator.tests[run->test];
    const char *only = selection->configuration;

    if (only == NULL && !suite->all_configurations)
        only = vb_build.configuration;
    if (only != NULL && strcmp(only, vb_build.configurations[run->configuration]) != 0)
        return false;
    if (selection->test != NULL && strcmp(selection->test, test->name) != 0)
        return false;
    if (test->model_only && strcmp(selection->dut, "rtl") == 0)
        return false;
    return suite->long_tests || !test->is_long;
}

static void add_run(struct vb_plan *plan, struct vb_planned_run run, uint64_t seed)
{
    const struct vb_simulator *simulator = &plan->options->simulator;
    const struct vb_listed_test *test = &simulator->tests[run.test];
    const struct vb_pairing *pairing = &plan->pairings[run.pairing];

    run.number = plan->run_count;
    run.invocation = (struct vb_invocation){
        .program = plan->programs[run.configuration].name,
        .test = test->name,
        .seed = seed,
        .format = simulator->formats[pairing->format],
        .peer = pairing->peer == pairing->format ? NULL : simulator->formats[pairing->peer],
        .dut = test->model_only ? "model" : plan->selection.dut,
    };
    plan->runs[plan->run_count++] = run;

    const uint64_t identity[] = {run.test, run.configuration, pairing->format, pairing->peer, seed};
    plan->runs_digest = XXH3_64bits_withSeed(identity, sizeof identity, plan->runs_digest);
}

static bool make_room(struct vb_plan *plan, unsigned configuration, size_t count)
{
    struct vb_program *program = &plan->programs[configuration];

    if (plan->run_count + count > VB_MAX_RUNS) {
        vb_complain("the suite is over the limit of %d runs", VB_MAX_RUNS);
        return false;
    }
    plan->runs =
        vb_allocated(reallocarray(plan->runs, plan->run_count + count, sizeof *plan->runs));
    if (program->name != NULL)
        return true;
    bool opened =
        vb_open_program(program, &plan->options->simulator, vb_build.configurations[configuration],
                        vb_wants_code_coverage(plan));
    plan->build_digest ^= program->digest;
    return opened;
}

/* Each run has the next seed, and the pairings take turns while they want more. */
static bool add_runs(struct vb_plan *plan, size_t test, unsigned configuration)
{
    struct vb_planned_run run = {.test = test, .configuration = configuration};

    if (!is_selected(plan, &run))
        return true;
    size_t *wanted = vb_allocated(calloc(plan->pairing_count, sizeof *wanted));
    size_t count = vb_deal_runs(plan, test, configuration, wanted);
    bool fits = count == 0 || make_room(plan, configuration, count);
    for (size_t turn = 0, added = 0; fits && added < count; turn++) {
        run.pairing = (unsigned)(turn % plan->pairing_count);
        if (turn / plan->pairing_count < wanted[run.pairing])
            add_run(plan, run, plan->selection.seed + added++);
    }
    free(wanted);
    return fits;
}

static void set_knobs(struct vb_plan *plan, struct vb_planned_run *run, const struct vb_pin *pin)
{
    run->is_pinned = true;
    run->invocation.settings = pin->settings;
    run->invocation.setting_count = pin->setting_count;
    for (size_t i = 0; i < pin->setting_count; i++)
        plan->runs_digest =
            XXH3_64bits_withSeed(pin->settings[i], strlen(pin->settings[i]), plan->runs_digest);
}

/* A pin is in each suite that runs its test on its formats and in its configuration. */
static bool add_pinned_runs(struct vb_plan *plan, size_t test, unsigned configuration)
{
    const struct vb_testplan *testplan = &plan->testplan;
    struct vb_planned_run run = {.test = test, .configuration = configuration};

    for (const struct vb_pin *pin = testplan->pins; pin < testplan->pins + testplan->pin_count;
         pin++) {
        if (pin->test != test || pin->configuration != configuration)
            continue;
        for (run.pairing = 0; run.pairing < plan->pairing_count; run.pairing++) {
            const struct vb_pairing *pairing = &plan->pairings[run.pairing];
            if (pairing->format != pin->format || pairing->peer != pin->peer ||
                !is_selected(plan, &run) || !vb_is_wanted(plan, &run))
                continue;
            if (!make_room(plan, configuration, 1))
                return false;
            add_run(plan, run, pin->seed);
            set_knobs(plan, &plan->runs[plan->run_count - 1], pin);
        }
    }
    return true;
}

static void keep_shard(struct vb_plan *plan)
{
    size_t kept = 0;

    for (size_t i = plan->selection.shard - 1; i < plan->run_count; i += plan->selection.shards)
        plan->runs[kept++] = plan->runs[i];
    plan->run_count = kept;
}

static bool find_suite(struct vb_plan *plan)
{
    const struct vb_testplan *testplan = &plan->testplan;

    for (plan->suite = 0; plan->suite < testplan->suite_count; plan->suite++) {
        if (strcmp(testplan->suite_names[plan->suite], plan->selection.suite) == 0)
            return true;
    }
    char *names = vb_shell_line((char *const *)testplan->suite_names);
    vb_complain("unknown suite '%s': %s has %s", plan->selection.suite, testplan->yaml.name, names);
    free(names);
    return false;
}

static bool choose_seed(struct vb_selection *selection, const struct vb_suite *suite)
{
    uint32_t drawn; /* short enough to type */

    if (selection->has_seed)
        return true;
    if (!suite->has_seed && selection->shards > 1) {
        vb_complain("--shard needs --seed, or each shard would draw its own");
        return false;
    }
    if (getrandom(&drawn, sizeof drawn, 0) != sizeof drawn) {
        vb_complain("cannot draw a seed: give one with --seed");
        return false;
    }
    selection->seed = suite->has_seed ? suite->seed : drawn;
    selection->has_seed = true;
    return true;
}

static bool fill_defaults(struct vb_plan *plan)
{
    struct vb_selection *selection = &plan->selection;

    if (selection->suite == NULL)
        selection->suite = "smoke";
    if (selection->dut == NULL)
        selection->dut = "lockstep";
    if (selection->shards == 0)
        selection->shard = selection->shards = 1;
    if (!find_suite(plan))
        return false;
    if (!plan->options->simulator.has_rtl && strcmp(selection->dut, "model") != 0) {
        vb_complain("this build has no RTL: use --dut model");
        return false;
    }
    if (selection->time_limit == 0)
        selection->time_limit = plan->testplan.suites[plan->suite].time_limit;
    return choose_seed(selection, &plan->testplan.suites[plan->suite]);
}

bool vb_make_plan(struct vb_plan *plan, const struct vb_regress_options *options,
                  const struct vb_selection *selection)
{
    *plan = (struct vb_plan){.options = options, .selection = *selection};
    plan->programs = vb_allocated(calloc(vb_build.configuration_count, sizeof *plan->programs));
    if (!vb_read_testplan(&plan->testplan, selection->testplan, &options->simulator) ||
        !fill_defaults(plan))
        return false;
    if (options->waivers != NULL && !vb_cov_read_waivers(&plan->waivers, options->waivers))
        return false;
    vb_list_pairings(plan);
    for (size_t test = 0; test < options->simulator.test_count; test++) {
        for (unsigned i = 0; i < vb_build.configuration_count; i++) {
            if (!add_runs(plan, test, i) || !add_pinned_runs(plan, test, i))
                return false;
        }
    }
    if (!vb_plan_code_coverage(plan))
        return false;
    keep_shard(plan);
    if (plan->run_count == 0)
        vb_complain("%sthe %s suite has no run of %s with --dut %s",
                    selection->shards > 1 ? "this shard of " : "", plan->selection.suite,
                    selection->test != NULL ? selection->test : "any test", plan->selection.dut);
    return plan->run_count > 0;
}

char *vb_narrowing(const struct vb_selection *selection)
{
    char *text = NULL;
    size_t length;
    FILE *options = vb_allocated(open_memstream(&text, &length));

    if (selection->test != NULL)
        fprintf(options, " --test %s", selection->test);
    if (selection->configuration != NULL)
        fprintf(options, " --config %s", selection->configuration);
    if (selection->seeds > 0)
        fprintf(options, " --seeds %u", selection->seeds);
    if (selection->shards > 1)
        fprintf(options, " --shard %u/%u", selection->shard, selection->shards);
    fclose(options);
    return vb_allocated(text);
}

void vb_forget_outcome(struct vb_planned_run *run)
{
    free(run->digest);
    free(run->checker);
    free(run->message);
    free(run->hits);
    run->digest = run->checker = run->message = run->hits = NULL;
    run->outcome = VB_OUTCOME_PENDING;
}

void vb_free_plan(struct vb_plan *plan)
{
    for (size_t i = 0; i < plan->run_count; i++)
        vb_forget_outcome(&plan->runs[i]);
    for (unsigned i = 0; i < plan->pairing_count; i++)
        free(plan->pairings[i].name);
    for (unsigned i = 0; i < vb_build.configuration_count; i++)
        vb_close_program(&plan->programs[i]);
    for (unsigned i = 0; i < plan->coverage_count; i++) {
        vb_cov_clear(&plan->coverage[i].merged);
        vb_cov_free_waivers(&plan->coverage[i].waivers);
    }
    vb_cov_free_waivers(&plan->waivers);
    free(plan->coverage);
    free(plan->runs);
    free(plan->pairings);
    free(plan->programs);
    vb_free_testplan(&plan->testplan);
}

size_t vb_end_of_test(const struct vb_plan *plan, size_t first)
{
    size_t end = first;

    while (end < plan->run_count && plan->runs[end].test == plan->runs[first].test &&
           plan->runs[end].configuration == plan->runs[first].configuration)
        end++;
    return end;
}

bool vb_has_failed(const struct vb_planned_run *run)
{
    return run->outcome != VB_OUTCOME_PENDING && run->outcome != VB_OUTCOME_PASS &&
           run->outcome != VB_OUTCOME_LOST;
}

static void count_run(struct vb_tally *tally, const struct vb_planned_run *run)
{
    tally->runs++;
    tally->passed += run->outcome == VB_OUTCOME_PASS;
    tally->failed += vb_has_failed(run);
    tally->lost += run->outcome == VB_OUTCOME_LOST;
}

struct vb_tally vb_tally_plan(const struct vb_plan *plan)
{
    struct vb_tally tally = {0};

    for (size_t i = 0; i < plan->run_count; i++)
        count_run(&tally, &plan->runs[i]);
    return tally;
}

struct vb_tally vb_tally_testpoint(const struct vb_plan *plan, const struct vb_testpoint *point)
{
    struct vb_tally tally = {0};

    for (size_t i = 0; i < plan->run_count; i++) {
        if (vb_testpoint_wants(plan, point, &plan->runs[i]))
            count_run(&tally, &plan->runs[i]);
    }
    return tally;
}

size_t vb_count_outcome(const struct vb_plan *plan, enum vb_outcome outcome)
{
    size_t count = 0;

    for (size_t i = 0; i < plan->run_count; i++)
        count += plan->runs[i].outcome == outcome;
    return count;
}

const char *vb_outcome_name(enum vb_outcome outcome)
{
    static const char *const names[] = {
        [VB_OUTCOME_PENDING] = "pending", [VB_OUTCOME_PASS] = "pass",
        [VB_OUTCOME_FAIL] = "fail",       [VB_OUTCOME_TIMEOUT] = "timeout",
        [VB_OUTCOME_CRASH] = "crash",     [VB_OUTCOME_ERROR] = "error",
        [VB_OUTCOME_LOST] = "lost",
    };
    return names[outcome];
}
