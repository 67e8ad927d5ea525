#include "regress/plan.h"

#include "regress/text.h"

#include <stdlib.h>
#include <string.h>

/* Counts are of runs on each pairing of formats. */
static const struct suite {
    const char *name;
    bool mixes_formats;
    unsigned directed_runs;
    unsigned random_runs;
    unsigned long_runs;
    unsigned time_limit;
} suites[] = {
    {.name = "smoke", .directed_runs = 1, .random_runs = 1, .time_limit = 100},
    {.name = "nightly",
     .mixes_formats = true,
     .directed_runs = 5,
     .random_runs = 50,
     .long_runs = 1,
     .time_limit = 900},
};

static const struct suite *find_suite(const char *name)
{
    for (size_t i = 0; i < sizeof suites / sizeof *suites; i++) {
        if (strcmp(suites[i].name, name) == 0)
            return &suites[i];
    }
    return NULL;
}

/* Like with like comes first. */
static void list_pairings(struct vb_plan *plan, const struct suite *suite)
{
    const char *const *names = plan->options->simulator.formats;
    unsigned formats = plan->options->simulator.format_count;

    plan->pairing_count = suite->mixes_formats ? formats * formats : formats;
    plan->pairings = vb_allocated(calloc(plan->pairing_count, sizeof *plan->pairings));
    for (unsigned i = 0; i < plan->pairing_count; i++) {
        unsigned format = i % formats;
        unsigned peer = (format + i / formats) % formats;
        char *name = format == peer ? vb_text("%s", names[format])
                                    : vb_text("%s+%s", names[format], names[peer]);
        plan->pairings[i] = (struct vb_pairing){format, peer, name};
    }
}

static bool takes_pairing(const struct vb_listed_test *test, const struct vb_pairing *pairing)
{
    return (test->formats >> pairing->format & 1) && (test->formats >> pairing->peer & 1);
}

static size_t count_runs(const struct vb_plan *plan, const struct suite *suite,
                         const struct vb_listed_test *test)
{
    const struct vb_regress_options *options = plan->options;
    unsigned each = test->is_long                       ? suite->long_runs
                    : strcmp(test->name, "random") == 0 ? suite->random_runs
                                                        : suite->directed_runs;
    size_t runs = 0;

    if (options->only_test != NULL && strcmp(options->only_test, test->name) != 0)
        return 0;
    if (test->model_only && strcmp(options->dut, "rtl") == 0)
        return 0;
    for (unsigned i = 0; i < plan->pairing_count; i++)
        runs += takes_pairing(test, &plan->pairings[i]) ? each : 0;
    return runs > 0 && options->seeds > 0 ? options->seeds : runs;
}

/* Each run has the next seed, and the pairings take turns. */
static void add_runs(struct vb_plan *plan, const struct vb_listed_test *test, size_t count)
{
    const struct vb_regress_options *options = plan->options;
    const char *const *formats = options->simulator.formats;

    plan->runs =
        vb_allocated(reallocarray(plan->runs, plan->run_count + count, sizeof *plan->runs));
    for (size_t turn = 0, added = 0; added < count; turn++) {
        unsigned index = (unsigned)(turn % plan->pairing_count);
        const struct vb_pairing *pairing = &plan->pairings[index];
        if (!takes_pairing(test, pairing))
            continue;
        struct vb_invocation invocation = {
            .program = options->simulator.name,
            .test = test->name,
            .seed = options->first_seed + added++,
            .format = formats[pairing->format],
            .peer = pairing->peer == pairing->format ? NULL : formats[pairing->peer],
            .dut = test->model_only ? "model" : options->dut,
        };
        plan->runs[plan->run_count++] =
            (struct vb_planned_run){.invocation = invocation, .pairing = index};
    }
}

bool vb_make_plan(struct vb_plan *plan, const struct vb_regress_options *options)
{
    const struct suite *suite = find_suite(options->suite);

    *plan = (struct vb_plan){.options = options};
    if (suite == NULL) {
        vb_complain("unknown suite '%s': choose smoke or nightly", options->suite);
        return false;
    }
    plan->time_limit = options->time_limit > 0 ? options->time_limit : suite->time_limit;
    list_pairings(plan, suite);
    for (size_t i = 0; i < options->simulator.test_count; i++) {
        const struct vb_listed_test *test = &options->simulator.tests[i];
        size_t count = count_runs(plan, suite, test);
        if (count > 0)
            add_runs(plan, test, count);
    }
    if (plan->run_count == 0)
        vb_complain("the %s suite has no run of %s with --dut %s", suite->name,
                    options->only_test != NULL ? options->only_test : "any test", options->dut);
    return plan->run_count > 0;
}

void vb_free_plan(struct vb_plan *plan)
{
    for (size_t i = 0; i < plan->run_count; i++) {
        free(plan->runs[i].digest);
        free(plan->runs[i].checker);
        free(plan->runs[i].message);
    }
    for (unsigned i = 0; i < plan->pairing_count; i++)
        free(plan->pairings[i].name);
    free(plan->runs);
    free(plan->pairings);
}

size_t vb_end_of_test(const struct vb_plan *plan, size_t first)
{
    size_t end = first;

    while (end < plan->run_count &&
           plan->runs[end].invocation.test == plan->runs[first].invocation.test)
        end++;
    return end;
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
    };
    return names[outcome];
}
