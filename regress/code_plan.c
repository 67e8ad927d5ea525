#include "regress/code_plan.h"

#include "regress/plan.h"
#include "regress/text.h"

#include <fnmatch.h>
#include <xxhash.h>

struct vb_code_runs vb_read_code_runs(struct vb_yaml *yaml, const yaml_node_t *owner)
{
    static const char *const keys[] = {"lines", "toggles", NULL};
    const yaml_node_t *node = vb_yaml_optional(yaml, owner, "code_coverage");
    struct vb_code_runs code = {0};

    if (node == NULL)
        return code;
    vb_yaml_check_keys(yaml, node, keys);
    for (enum vb_collect level = VB_COLLECT_LINES; level < VB_COLLECT_LEVELS; level++) {
        const yaml_node_t *count = vb_yaml_optional(yaml, node, vb_collect_names[level]);

        code.is_given[level] = count != NULL;
        code.runs[level] = (unsigned)vb_yaml_number(yaml, count, 0, VB_MAX_RUNS);
    }
    return code;
}

const char **vb_read_source_patterns(struct vb_yaml *yaml, const yaml_node_t *owner)
{
    const yaml_node_t *list = vb_yaml_optional(yaml, owner, "sources");
    size_t count = vb_yaml_length(yaml, list);
    const char **patterns = vb_allocated(calloc(count + 1, sizeof *patterns));

    for (size_t i = 0; i < count; i++)
        patterns[i] = vb_yaml_text(yaml, vb_yaml_item(yaml, list, i));
    return patterns;
}

bool vb_wants_code_coverage(const struct vb_plan *plan)
{
    const struct vb_code_runs *code = &plan->testplan.suites[plan->suite].code_runs;

    return (code->is_given[VB_COLLECT_LINES] || code->is_given[VB_COLLECT_TOGGLES]) &&
           !plan->selection.no_code_coverage && strcmp(plan->selection.dut, "model") != 0;
}

/* A testpoint's count replaces the suite's. Of the testpoints that share a test, the most holds. */
static size_t count_runs(const struct vb_plan *plan, size_t test, enum vb_collect level)
{
    const struct vb_code_runs *suite = &plan->testplan.suites[plan->suite].code_runs;
    size_t most = 0;

    if (!vb_wants_code_coverage(plan) || plan->options->simulator.tests[test].model_only)
        return 0;
    for (size_t i = 0; i < plan->testplan.testpoint_count; i++) {
        const struct vb_testpoint *point = &plan->testplan.testpoints[i];
        size_t runs = (point->code_runs.is_given[level] ? &point->code_runs : suite)->runs[level];

        if (point->has_test[test] && runs > most)
            most = runs;
    }
    return most;
}

static void give_levels(struct vb_plan *plan, size_t first, size_t end)
{
    size_t lines = count_runs(plan, plan->runs[first].test, VB_COLLECT_LINES);
    size_t toggles = count_runs(plan, plan->runs[first].test, VB_COLLECT_TOGGLES);

    for (size_t turn = 0; first + turn < end; turn++) {
        enum vb_collect level = turn < toggles ? VB_COLLECT_TOGGLES
                                : turn < lines ? VB_COLLECT_LINES
                                               : VB_COLLECT_BINS;

        plan->runs[first + turn].invocation.collect = vb_collect_names[level];
        plan->runs_digest = XXH3_64bits_withSeed(&level, sizeof level, plan->runs_digest);
    }
}

static bool has_source(const struct vb_coverage *model, const char *pattern)
{
    for (size_t i = 0; i < model->source_count; i++) {
        if (fnmatch(pattern, model->sources[i].path, 0) == 0)
            return true;
    }
    return false;
}

static bool check_sources(const struct vb_testplan *testplan, const struct vb_coverage *model)
{
    for (size_t i = 0; i < testplan->testpoint_count; i++) {
        for (const char **pattern = testplan->testpoints[i].sources; *pattern != NULL; pattern++) {
            if (has_source(model, *pattern))
                continue;
            vb_complain("%s: testpoint '%s': no file with code coverage matches '%s'",
                        testplan->yaml.name, testplan->testpoints[i].name, *pattern);
            return false;
        }
    }
    return true;
}

bool vb_plan_code_coverage(struct vb_plan *plan)
{
    for (size_t first = 0, end; first < plan->run_count; first = end) {
        end = vb_end_of_test(plan, first);
        if (plan->programs[plan->runs[first].configuration].is_instrumented)
            give_levels(plan, first, end);
    }
    for (unsigned i = 0; i < vb_build.configuration_count; i++) {
        const struct vb_program *program = &plan->programs[i];
        if (program->is_instrumented && !check_sources(&plan->testplan, &program->coverage_model))
            return false;
    }
    return true;
}

bool vb_owns_group(const struct vb_testpoint *point, const struct vb_coverage *coverage,
                   size_t group)
{
    const struct vb_cov_group *own = &coverage->groups[group];

    if (own->kind == VB_COV_FUNCTIONAL)
        return point->has_group[group];
    for (const char **pattern = point->sources; *pattern != NULL; pattern++) {
        if (fnmatch(*pattern, coverage->sources[own->source].path, 0) == 0)
            return true;
    }
    return false;
}
