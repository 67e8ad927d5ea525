/* results.json. Seeds are strings, since many readers of JSON round numbers above 2^53. */
#include "regress/report.h"
#include "regress/text.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

/* Goes up when a key is removed or changes its meaning. */
enum { FORMAT_VERSION = 1 };

static json_t *describe_failure(const struct vb_planned_run *run)
{
    char *line = vb_invocation_line(&run->invocation);
    char *reproduce = vb_printable(line);
    json_t *cycle = run->checker != NULL ? json_integer((json_int_t)run->failure_cycle) : NULL;
    json_t *failure = json_pack("{s:s*, s:o*, s:s, s:s}", "checker", run->checker, "cycle", cycle,
                                "message", run->message, "reproduce", reproduce);

    if (vb_has_failed(run)) {
        char *signature = vb_signature(run);
        json_object_set_new(failure, "signature", json_string(signature));
        free(signature);
    }
    free(reproduce);
    free(line);
    return vb_allocated(failure);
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
    json_object_set_new(object, "pass_rate",
                        tally.runs > 0 ? json_real((double)tally.passed / (double)tally.runs)
                                       : json_null());
    return vb_allocated(object);
}

static json_t *describe_group(const struct vb_plan *plan, const struct vb_failure_group *group)
{
    return json_pack("{s:s, s:s, s:s*, s:I, s:I}", "signature", group->signature, "status",
                     vb_is_known(group) ? "known" : "new", "ticket",
                     group->known != NULL ? group->known->ticket : NULL, "runs",
                     (json_int_t)group->count, "shortest",
                     (json_int_t)(group->shortest - plan->runs));
}

/* Of one group, or with NULL of all. */
static void add_figures(json_t *object, const struct vb_collected *collected,
                        const struct vb_cov_group *group)
{
    struct vb_cov_figures figures =
        vb_cov_figures_of(&collected->merged, &collected->waivers, group);

    json_object_set_new(object, "points", json_integer((json_int_t)figures.points));
    json_object_set_new(object, "covered", json_integer((json_int_t)figures.covered));
    json_object_set_new(object, "waived", json_integer((json_int_t)figures.waived));
    json_object_set_new(object, "percent", json_real(vb_cov_without_waivers(figures)));
    json_object_set_new(object, "percent_with_waivers", json_real(vb_cov_with_waivers(figures)));
}

static json_t *describe_coverage_group(const struct vb_plan *plan,
                                       const struct vb_collected *collected, size_t number)
{
    const struct vb_cov_group *group = &collected->merged.groups[number];
    json_t *object = vb_allocated(json_pack("{s:s}", "name", group->name));
    json_t *testpoints = json_array();
    json_t *holes = json_array();

    for (size_t i = 0; i < plan->testplan.testpoint_count; i++) {
        if (plan->testplan.testpoints[i].has_group[number])
            json_array_append_new(testpoints, json_string(plan->testplan.testpoints[i].name));
    }
    for (size_t point = group->first; point < group->first + group->count; point++) {
        if (vb_cov_is_hole(&collected->merged, &collected->waivers, point))
            json_array_append_new(holes, json_string(collected->merged.points[point].name));
    }
    add_figures(object, collected, group);
    json_object_set_new(object, "testpoints", testpoints);
    json_object_set_new(object, "holes", holes);
    return object;
}

static json_t *describe_stale_waivers(const struct vb_collected *collected)
{
    json_t *lines = json_array();

    for (size_t i = 0; i < collected->waivers.count; i++) {
        char *staleness = vb_cov_staleness(&collected->merged, &collected->waivers, i);
        if (staleness == NULL)
            continue;
        char *printable = vb_printable(staleness);
        json_array_append_new(lines, json_string(printable));
        free(printable);
        free(staleness);
    }
    return lines;
}

static json_t *describe_coverage(const struct vb_plan *plan, const struct vb_collected *collected)
{
    json_t *object = vb_allocated(json_pack("{s:s, s:I}", "configuration", collected->configuration,
                                            "runs", (json_int_t)collected->merged.run_count));
    json_t *groups = json_array();

    for (size_t i = 0; i < collected->merged.group_count; i++)
        json_array_append_new(groups, describe_coverage_group(plan, collected, i));
    add_figures(object, collected, NULL);
    json_object_set_new(object, "stale_waivers", describe_stale_waivers(collected));
    json_object_set_new(object, "groups", groups);
    return object;
}

static void add_summaries(json_t *results, const struct vb_plan *plan,
                          const struct vb_triage *triage)
{
    json_t *testpoints = json_array();
    json_t *groups = json_array();
    json_t *not_seen = json_array();
    json_t *coverage = json_array();

    for (size_t i = 0; i < plan->testplan.testpoint_count; i++)
        json_array_append_new(testpoints, describe_testpoint(plan, &plan->testplan.testpoints[i]));
    for (size_t i = 0; i < triage->group_count; i++)
        json_array_append_new(groups, describe_group(plan, &triage->groups[i]));
    for (size_t i = 0; i < triage->known_count; i++) {
        if (!triage->known[i].was_seen)
            json_array_append_new(not_seen, json_string(triage->known[i].ticket));
    }
    for (unsigned i = 0; i < plan->coverage_count; i++)
        json_array_append_new(coverage, describe_coverage(plan, &plan->coverage[i]));
    json_object_set_new(results, "testpoints", testpoints);
    json_object_set_new(results, "failure_groups", groups);
    json_object_set_new(results, "known_not_seen", not_seen);
    json_object_set_new(results, "coverage", coverage);
}

bool vb_write_results_json(const struct vb_plan *plan, const struct vb_triage *triage, FILE *file)
{
    const struct vb_selection *selection = &plan->selection;
    struct vb_tally tally = vb_tally_plan(plan);
    json_t *results = vb_allocated(json_object());
    json_t *runs = vb_allocated(json_array());

    for (size_t i = 0; i < plan->run_count; i++)
        json_array_append_new(runs, describe_run(&plan->runs[i]));
    json_object_set_new(results, "format_version", json_integer(FORMAT_VERSION));
    json_object_set_new(results, "verbatim", json_string(VB_VERSION));
    json_object_set_new(results, "commit", json_string(vb_build.commit));
    json_object_set_new(
        results, "tools",
        json_pack("{s:s, s:s}", "compiler", vb_build.compiler, "verilator", vb_build.verilator));
    json_object_set_new(results, "suite", json_string(selection->suite));
    json_object_set_new(results, "dut", json_string(selection->dut));
    json_object_set_new(results, "seed", json_sprintf("%" PRIu64, selection->seed));
    json_object_set_new(results, "shard",
                        json_sprintf("%u/%u", selection->shard, selection->shards));
    json_object_set_new(results, "status",
                        json_string(tally.passed == tally.runs ? "pass"
                                    : tally.failed > 0         ? "fail"
                                                               : "lost"));
    add_tally(results, &tally);
    json_object_set_new(results, "seconds", json_real(plan->seconds));
    add_summaries(results, plan, triage);
    json_object_set_new(results, "runs", runs);

    bool written = json_dumpf(results, file, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0 &&
                   fputc('\n', file) != EOF;
    json_decref(results);
    return written;
}
