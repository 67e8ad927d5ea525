/* results.json. Seeds are strings, since many readers of JSON round numbers above 2^53. */
#include "regress/collect.h"
#include "regress/files.h"
#include "regress/json.h"
#include "regress/report.h"

#include <errno.h>
#include <inttypes.h>
#include <time.h>

/* Goes up when a key is removed or changes its meaning. */
enum { FORMAT_VERSION = 1 };

static json_t *describe_failure(const struct vb_planned_run *run)
{
    json_t *cycle = run->checker != NULL ? json_integer((json_int_t)run->failure_cycle) : NULL;
    json_t *failure =
        json_pack("{s:s*, s:o*, s:s, s:o}", "checker", run->checker, "cycle", cycle, "message",
                  run->message, "reproduce", vb_json_text(vb_invocation_line(&run->invocation)));

    if (vb_has_failed(run))
        json_object_set_new(failure, "signature", vb_json_text(vb_signature(run)));
    return vb_allocated(failure);
}

/* The names whose bits are set. */
static json_t *list_names(const char *const *names, size_t count, uint64_t set)
{
    json_t *list = vb_allocated(json_array());

    for (size_t i = 0; i < count; i++) {
        if (set == UINT64_MAX || (set >> i & 1))
            json_array_append_new(list, json_string(names[i]));
    }
    return list;
}

static json_t *describe_run(const struct vb_planned_run *run)
{
    const struct vb_invocation *invocation = &run->invocation;
    json_t *object = vb_allocated(json_object());

    json_object_set_new(object, "test", json_string(invocation->test));
    json_object_set_new(object, "seed", json_sprintf("%" PRIu64, invocation->seed));
    json_object_set_new(object, "format", json_string(invocation->format));
    json_object_set_new(
        object, "peer",
        json_string(invocation->peer != NULL ? invocation->peer : invocation->format));
    json_object_set_new(object, "configuration",
                        json_string(vb_build.configurations[run->configuration]));
    json_object_set_new(object, "dut", json_string(invocation->dut));
    json_object_set_new(object, "status", json_string(vb_outcome_name(run->outcome)));
    json_object_set_new(object, "seconds", json_real(run->seconds));
    if (run->is_pinned)
        json_object_set_new(
            object, "pinned",
            list_names(invocation->settings, invocation->setting_count, UINT64_MAX));
    if (run->lost_attempts > 0)
        json_object_set_new(object, "lost_attempts", json_integer(run->lost_attempts));
    if (run->digest != NULL) {
        json_object_set_new(object, "cycles", json_integer((json_int_t)run->cycles));
        json_object_set_new(object, "digest", json_string(run->digest));
    }
    if (run->outcome != VB_OUTCOME_PASS)
        json_object_set_new(object, "failure", describe_failure(run));
    return object;
}

static void add_tally(json_t *object, const struct vb_tally *tally)
{
    json_object_set_new(object, "passed", json_integer((json_int_t)tally->passed));
    json_object_set_new(object, "failed", json_integer((json_int_t)tally->failed));
    json_object_set_new(object, "lost", json_integer((json_int_t)tally->lost));
}

static void add_scope(json_t *object, const struct vb_simulator *simulator,
                      const struct vb_testpoint *point)
{
    json_t *tests = json_array();

    for (size_t i = 0; i < simulator->test_count; i++) {
        if (point->has_test[i])
            json_array_append_new(tests, json_string(simulator->tests[i].name));
    }
    json_object_set_new(object, "tests", tests);
    json_object_set_new(object, "formats",
                        list_names(simulator->formats, simulator->format_count,
                                   point->formats & ~simulator->formats_left_out));
    json_object_set_new(
        object, "configurations",
        list_names(vb_build.configurations, vb_build.configuration_count, point->configurations));
}

static json_t *describe_testpoint(const struct vb_plan *plan, const struct vb_testpoint *point)
{
    struct vb_tally tally = vb_tally_testpoint(plan, point);
    const struct vb_coverage *model = plan->options->simulator.coverage_model;
    json_t *coverage = json_array();

    for (size_t i = 0; i < model->group_count; i++) {
        if (point->has_group[i])
            json_array_append_new(coverage, json_string(model->groups[i].name));
    }
    json_t *object = json_pack("{s:s, s:s, s:s, s:o, s:I}", "name", point->name, "description",
                               point->description, "stage", point->stage, "coverage", coverage,
                               "runs", (json_int_t)tally.runs);
    add_tally(object, &tally);
    add_scope(object, &plan->options->simulator, point);
    json_object_set_new(object, "pass_rate",
                        tally.runs > 0 ? json_real((double)tally.passed / (double)tally.runs)
                                       : json_null());
    return vb_allocated(object);
}

static json_t *describe_group(const struct vb_plan *plan, const struct vb_failure_group *group)
{
    const struct vb_known_failure *known = group->known;
    json_t *object = json_pack(
        "{s:s, s:s, s:s*, s:s*, s:I, s:I}", "signature", group->signature, "status",
        vb_is_known(group) ? "known" : "new", "ticket", known != NULL ? known->ticket : NULL,
        "expires", known != NULL ? known->expires : NULL, "runs", (json_int_t)group->count,
        "shortest", (json_int_t)(group->shortest - plan->runs));

    json_object_update(object, group->findings);
    return vb_allocated(object);
}

static void add_summaries(json_t *results, const struct vb_plan *plan,
                          const struct vb_triage *triage)
{
    json_t *testpoints = json_array();
    json_t *groups = json_array();
    json_t *coverage = json_array();

    for (size_t i = 0; i < plan->testplan.testpoint_count; i++)
        json_array_append_new(testpoints, describe_testpoint(plan, &plan->testplan.testpoints[i]));
    for (size_t i = 0; i < triage->group_count; i++)
        json_array_append_new(groups, describe_group(plan, &triage->groups[i]));
    for (unsigned i = 0; i < plan->coverage_count; i++)
        json_array_append_new(coverage, vb_describe_coverage(plan, &plan->coverage[i]));
    json_object_set_new(results, "testpoints", testpoints);
    json_object_set_new(results, "failure_groups", groups);
    json_object_set(results, "absent_failures", triage->absent);
    json_object_set_new(results, "coverage", coverage);
}

static void add_build(json_t *results, const struct vb_plan *plan)
{
    const struct vb_simulator *simulator = &plan->options->simulator;

    json_object_set_new(results, "verbatim", json_string(VB_VERSION));
    json_object_set_new(results, "commit", json_string(vb_build.commit));
    json_object_set_new(
        results, "tools",
        json_pack("{s:s, s:s}", "compiler", vb_build.compiler, "verilator", vb_build.verilator));
    json_object_set_new(
        results, "formats",
        list_names(simulator->formats, simulator->format_count, ~simulator->formats_left_out));
    for (unsigned i = 0; i < vb_build.configuration_count; i++)
        json_object_set_new(vb_object_at(results, "configurations"), vb_build.configurations[i],
                            json_string(vb_build.parameters[i]));
}

static void add_selection(json_t *results, const struct vb_selection *selection)
{
    if (selection->testplan != NULL)
        json_object_set_new(results, "testplan",
                            vb_json_text(vb_absolute_path(selection->testplan)));
    json_object_set_new(results, "suite", json_string(selection->suite));
    json_object_set_new(results, "dut", json_string(selection->dut));
    json_object_set_new(results, "seed", json_sprintf("%" PRIu64, selection->seed));
    json_object_set_new(results, "shard",
                        json_sprintf("%u/%u", selection->shard, selection->shards));
    if (selection->test != NULL)
        json_object_set_new(results, "only_test", json_string(selection->test));
    if (selection->seeds > 0)
        json_object_set_new(results, "seeds", json_integer(selection->seeds));
}

json_t *vb_describe_results(const struct vb_plan *plan, const struct vb_triage *triage,
                            json_t *performance)
{
    struct vb_tally tally = vb_tally_plan(plan);
    bool has_failed = tally.failed > 0 || json_object_get(performance, "failure") != NULL;
    json_t *results = vb_allocated(json_pack("{s:i}", "format_version", FORMAT_VERSION));
    json_t *runs = vb_allocated(json_array());
    char now[sizeof "YYYY-MM-DD hh:mm:ss"];

    add_build(results, plan);
    add_selection(results, &plan->selection);
    json_object_set_new(results, "status",
                        json_string(has_failed                   ? "fail"
                                    : tally.passed == tally.runs ? "pass"
                                                                 : "lost"));
    add_tally(results, &tally);
    json_object_set_new(results, "seconds", json_real(plan->seconds));
    strftime(now, sizeof now, "%F %T", gmtime(&(time_t){time(NULL)}));
    json_object_set_new(results, "finished", json_string(now));
    json_object_set(results, "signoff", plan->testplan.signoff);
    json_object_set_new(results, "performance", performance);
    add_summaries(results, plan, triage);
    for (size_t i = 0; i < plan->run_count; i++)
        json_array_append_new(runs, describe_run(&plan->runs[i]));
    json_object_set_new(results, "runs", runs);
    return results;
}

bool vb_write_results_json(const struct vb_report *report, FILE *file)
{
    return json_dumpf(report->results, file, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0 &&
           fputc('\n', file) != EOF;
}

json_t *vb_load_results(const char *folder)
{
    char *path = vb_text("%s/results.json", folder);
    FILE *file = fopen(path, "re");
    json_error_t error;
    json_t *results = file != NULL ? json_loadf(file, 0, &error) : NULL;

    if (file == NULL)
        vb_complain("cannot read '%s': %s. Only a regression that has finished leaves one", path,
                    strerror(errno));
    else if (results == NULL)
        vb_complain("%s:%d: %s", path, error.line, error.text);
    if (results != NULL && vb_number_at(results, "format_version") != FORMAT_VERSION) {
        vb_complain("'%s' does not have format_version %d", path, FORMAT_VERSION);
        json_decref(results);
        results = NULL;
    }
    if (file != NULL)
        fclose(file);
    free(path);
    return results;
}
