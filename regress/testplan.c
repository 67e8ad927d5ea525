#include "regress/testplan.h"

#include "regress/build.h"
#include "regress/gates.h"
#include "regress/pins.h"
#include "regress/text.h"

#include <errno.h>
#include <unistd.h>

enum { MAX_TESTPOINTS = 2000 };

const char *const vb_stages[VB_STAGES] = {"V1", "V2", "V3"};

static unsigned read_formats_per_test(struct vb_yaml *yaml, const yaml_node_t *owner,
                                      unsigned preset)
{
    const yaml_node_t *node = vb_yaml_optional(yaml, owner, "formats_per_test");

    if (node == NULL)
        return preset;
    if (strcmp(vb_yaml_text(yaml, node), "all") == 0)
        return VB_MAX_FORMATS;
    return (unsigned)vb_yaml_number(yaml, node, 1, VB_MAX_FORMATS);
}

static void read_performance(struct vb_yaml *yaml, const yaml_node_t *node, struct vb_suite *suite)
{
    const yaml_node_t *file = vb_yaml_optional(yaml, node, "accepted_figures");
    const yaml_node_t *patterns = vb_yaml_optional(yaml, node, "only_figures");

    suite->performance = vb_yaml_flag(yaml, vb_yaml_optional(yaml, node, "performance"));
    if (!suite->performance && (file != NULL || patterns != NULL))
        vb_yaml_reject(yaml, node, "accepted_figures and only_figures need performance: true");
    if (vb_yaml_length(yaml, patterns) > VB_MAX_FIGURE_PATTERNS)
        vb_yaml_reject(yaml, patterns, "the list has more than %d texts", VB_MAX_FIGURE_PATTERNS);
    for (size_t i = 0; i < vb_yaml_length(yaml, patterns) && i < VB_MAX_FIGURE_PATTERNS; i++)
        suite->figure_patterns[suite->figure_pattern_count++] =
            vb_yaml_text(yaml, vb_yaml_item(yaml, patterns, i));
    if (file == NULL)
        return;

    /* A relative path starts at the testplan's folder. */
    const char *path = vb_yaml_text(yaml, file);
    const char *slash = strrchr(yaml->name, '/');
    int folder_length = path[0] == '/' || slash == NULL ? 0 : (int)(slash + 1 - yaml->name);
    suite->accepted_figures = vb_text("%.*s%s", folder_length, yaml->name, path);
    if (access(suite->accepted_figures, R_OK) != 0)
        vb_yaml_reject(yaml, file, "cannot read '%s': %s", suite->accepted_figures,
                       strerror(errno));
}

static void read_suite(struct vb_testplan *testplan, const yaml_node_t *node)
{
    static const char *const keys[] = {"name",          "time_limit",       "seed",
                                       "mixed_formats", "long_tests",       "all_configurations",
                                       "performance",   "accepted_figures", "only_figures",
                                       "code_coverage", "formats_per_test", NULL};
    struct vb_yaml *yaml = &testplan->yaml;
    struct vb_suite *suite = &testplan->suites[testplan->suite_count];

    vb_yaml_check_keys(yaml, node, keys);
    suite->name = vb_yaml_text(yaml, vb_yaml_required(yaml, node, "name"));
    suite->time_limit = (unsigned)vb_yaml_number(yaml, vb_yaml_required(yaml, node, "time_limit"),
                                                 1, VB_MAX_TIME_LIMIT);
    const yaml_node_t *seed = vb_yaml_optional(yaml, node, "seed");
    suite->has_seed = seed != NULL;
    suite->seed = vb_yaml_number(yaml, seed, 0, UINT64_MAX);
    read_performance(yaml, node, suite);
    suite->mixed_formats = vb_yaml_flag(yaml, vb_yaml_optional(yaml, node, "mixed_formats"));
    suite->formats_per_test = read_formats_per_test(yaml, node, VB_MAX_FORMATS);
    suite->long_tests = vb_yaml_flag(yaml, vb_yaml_optional(yaml, node, "long_tests"));
    suite->all_configurations =
        vb_yaml_flag(yaml, vb_yaml_optional(yaml, node, "all_configurations"));
    suite->code_runs = vb_read_code_runs(yaml, node);

    for (unsigned i = 0; i < testplan->suite_count; i++) {
        if (strcmp(testplan->suite_names[i], suite->name) == 0)
            vb_yaml_reject(yaml, node, "a second suite is named '%s'", suite->name);
    }
    testplan->suite_names[testplan->suite_count++] = suite->name;
}

/* A bit for each name in the list. With no list, all of them. */
static unsigned read_set(struct vb_yaml *yaml, const yaml_node_t *list, const char *what,
                         const char *const *names, unsigned count)
{
    unsigned set = 0;

    if (list == NULL)
        return (unsigned)((1ULL << count) - 1);
    for (size_t i = 0; i < vb_yaml_length(yaml, list); i++)
        set |= 1U << vb_yaml_choice(yaml, vb_yaml_item(yaml, list, i), what, names, count);
    if (set == 0)
        vb_yaml_reject(yaml, list, "the list has no %s", what);
    return set;
}

size_t vb_read_test(struct vb_yaml *yaml, const yaml_node_t *node,
                    const struct vb_simulator *simulator)
{
    const char *name = vb_yaml_text(yaml, node);

    for (size_t i = 0; i < simulator->test_count; i++) {
        if (strcmp(simulator->tests[i].name, name) == 0)
            return i;
    }
    vb_yaml_reject(yaml, node, "unknown test '%s': see 'verbatim list'", name);
    return 0;
}

static void read_test(struct vb_yaml *yaml, const yaml_node_t *node, struct vb_testpoint *point,
                      const struct vb_simulator *simulator)
{
    size_t test = vb_read_test(yaml, node, simulator);

    if (yaml->failed)
        return;
    point->has_test[test] = simulator->tests[test].formats & point->formats;
    if (!point->has_test[test] && !(point->formats & simulator->formats_left_out))
        vb_yaml_reject(yaml, node, "test '%s' runs on none of this testpoint's formats",
                       simulator->tests[test].name);
    point->names_test[test] = true;
}

static void read_seeds(struct vb_testplan *testplan, const yaml_node_t *node,
                       struct vb_testpoint *point)
{
    struct vb_yaml *yaml = &testplan->yaml;

    vb_yaml_check_keys(yaml, node, testplan->suite_names);
    for (unsigned i = 0; i < testplan->suite_count; i++) {
        const yaml_node_t *count = vb_yaml_optional(yaml, node, testplan->suite_names[i]);
        if (count != NULL)
            point->seeds[i] = (unsigned)vb_yaml_number(yaml, count, 1, VB_MAX_SEEDS);
    }
}

static void read_group(struct vb_yaml *yaml, const yaml_node_t *node, struct vb_testpoint *point,
                       const struct vb_simulator *simulator)
{
    const struct vb_coverage *model = simulator->coverage_model;
    const char *name = vb_yaml_text(yaml, node);

    for (size_t i = 0; i < model->group_count; i++) {
        if (strcmp(model->groups[i].name, name) == 0) {
            point->has_group[i] = true;
            return;
        }
    }
    if (simulator->formats_left_out == 0 || !simulator->knows_group(name))
        vb_yaml_reject(yaml, node, "unknown coverage group '%s': see docs/coverage.md", name);
}

static void read_testpoint(struct vb_testplan *testplan, const yaml_node_t *node,
                           const struct vb_simulator *simulator)
{
    static const char *const keys[] = {
        "name",  "description", "stage",         "tests",   "formats",    "configurations",
        "seeds", "coverage",    "code_coverage", "sources", "mixed_runs", "formats_per_test",
        NULL};
    struct vb_yaml *yaml = &testplan->yaml;
    struct vb_testpoint *point = &testplan->testpoints[testplan->testpoint_count++];

    vb_yaml_check_keys(yaml, node, keys);
    point->name = vb_yaml_text(yaml, vb_yaml_required(yaml, node, "name"));
    point->description = vb_yaml_text(yaml, vb_yaml_required(yaml, node, "description"));
    point->stage = vb_stages[vb_yaml_choice(yaml, vb_yaml_required(yaml, node, "stage"), "stage",
                                            vb_stages, VB_STAGES)];
    point->formats = read_set(yaml, vb_yaml_optional(yaml, node, "formats"), "format",
                              simulator->formats, simulator->format_count);
    point->configurations =
        read_set(yaml, vb_yaml_optional(yaml, node, "configurations"), "configuration",
                 vb_build.configurations, vb_build.configuration_count);
    read_seeds(testplan, vb_yaml_required(yaml, node, "seeds"), point);
    const yaml_node_t *mixed = vb_yaml_optional(yaml, node, "mixed_runs");
    point->mixed_runs = mixed != NULL ? (unsigned)vb_yaml_number(yaml, mixed, 0, VB_MAX_SEEDS) : 1;
    point->formats_per_test = read_formats_per_test(yaml, node, 0);

    const yaml_node_t *tests = vb_yaml_required(yaml, node, "tests");
    point->has_test = vb_allocated(calloc(simulator->test_count + 1, sizeof *point->has_test));
    point->names_test = vb_allocated(calloc(simulator->test_count + 1, sizeof *point->names_test));
    for (size_t i = 0; i < vb_yaml_length(yaml, tests); i++)
        read_test(yaml, vb_yaml_item(yaml, tests, i), point, simulator);

    const yaml_node_t *groups = vb_yaml_optional(yaml, node, "coverage");
    point->has_group =
        vb_allocated(calloc(simulator->coverage_model->group_count + 1, sizeof *point->has_group));
    for (size_t i = 0; i < vb_yaml_length(yaml, groups); i++)
        read_group(yaml, vb_yaml_item(yaml, groups, i), point, simulator);

    point->code_runs = vb_read_code_runs(yaml, node);
    point->sources = vb_read_source_patterns(yaml, node);

    for (const struct vb_testpoint *other = testplan->testpoints; other < point; other++) {
        if (strcmp(other->name, point->name) == 0)
            vb_yaml_reject(yaml, node, "a second testpoint is named '%s'", point->name);
    }
}

static void read_testpoints(struct vb_testplan *testplan, const yaml_node_t *list,
                            const struct vb_simulator *simulator)
{
    struct vb_yaml *yaml = &testplan->yaml;
    size_t count = vb_yaml_length(yaml, list);

    if (count > MAX_TESTPOINTS)
        vb_yaml_reject(yaml, list, "more than %d testpoints", MAX_TESTPOINTS);
    testplan->testpoints = vb_allocated(calloc(count + 1, sizeof *testplan->testpoints));
    for (size_t i = 0; i < count && !yaml->failed; i++)
        read_testpoint(testplan, vb_yaml_item(yaml, list, i), simulator);

    for (size_t test = 0; test < simulator->test_count; test++) {
        bool planned = simulator->tests[test].formats == 0;
        for (size_t i = 0; i < testplan->testpoint_count; i++)
            planned |= testplan->testpoints[i].names_test[test];
        if (!planned)
            vb_yaml_reject(yaml, list, "test '%s' is in no testpoint", simulator->tests[test].name);
    }
    for (size_t group = 0; group < simulator->coverage_model->group_count; group++) {
        bool planned = false;
        for (size_t i = 0; i < testplan->testpoint_count; i++)
            planned |= testplan->testpoints[i].has_group[group];
        if (!planned)
            vb_yaml_reject(yaml, list, "coverage group '%s' is in no testpoint",
                           simulator->coverage_model->groups[group].name);
    }
}

bool vb_read_testplan(struct vb_testplan *testplan, const char *path,
                      const struct vb_simulator *simulator)
{
    static const char *const keys[] = {"suites", "testpoints", "pinned", "signoff", NULL};
    struct vb_yaml *yaml = &testplan->yaml;

    *testplan = (struct vb_testplan){0};
    const yaml_node_t *root =
        path != NULL ? vb_yaml_load(yaml, path)
                     : vb_yaml_parse(yaml, "regress/testplan.yaml", vb_built_in_testplan,
                                     strlen(vb_built_in_testplan));
    vb_yaml_check_keys(yaml, root, keys);

    const yaml_node_t *suites = vb_yaml_required(yaml, root, "suites");
    if (vb_yaml_length(yaml, suites) > VB_MAX_SUITES)
        vb_yaml_reject(yaml, suites, "more than %d suites", VB_MAX_SUITES);
    for (size_t i = 0; i < vb_yaml_length(yaml, suites); i++)
        read_suite(testplan, vb_yaml_item(yaml, suites, i));
    read_testpoints(testplan, vb_yaml_required(yaml, root, "testpoints"), simulator);
    vb_read_pins(testplan, vb_yaml_optional(yaml, root, "pinned"), simulator);
    testplan->signoff = vb_read_gates(testplan, vb_yaml_optional(yaml, root, "signoff"));
    return !yaml->failed;
}

void vb_free_testplan(struct vb_testplan *testplan)
{
    for (unsigned i = 0; i < testplan->suite_count; i++)
        free(testplan->suites[i].accepted_figures);
    for (size_t i = 0; i < testplan->testpoint_count; i++) {
        free(testplan->testpoints[i].names_test);
        free(testplan->testpoints[i].has_test);
        free(testplan->testpoints[i].has_group);
        free(testplan->testpoints[i].sources);
    }
    for (size_t i = 0; i < testplan->pin_count; i++)
        free(testplan->pins[i].settings);
    free(testplan->pins);
    free(testplan->testpoints);
    json_decref(testplan->signoff);
    vb_yaml_free(&testplan->yaml);
}
