#include "regress/gates.h"

#include "regress/coverage/coverage.h"
#include "regress/evidence.h"
#include "regress/json.h"

static json_t *read_percent(struct vb_yaml *yaml, const yaml_node_t *node)
{
    return node != NULL ? json_integer((json_int_t)vb_yaml_number(yaml, node, 0, 100)) : NULL;
}

static json_t *read_coverage(struct vb_yaml *yaml, const yaml_node_t *node)
{
    const char *kinds[VB_COV_KINDS + 1] = {0};
    json_t *percents = vb_allocated(json_object());

    for (enum vb_cov_kind kind = 0; kind < VB_COV_KINDS; kind++)
        kinds[kind] = vb_cov_kinds[kind].name;
    vb_yaml_check_keys(yaml, node, kinds);
    for (const char **kind = kinds; *kind != NULL; kind++) {
        const yaml_node_t *percent = vb_yaml_optional(yaml, node, *kind);
        if (percent != NULL)
            json_object_set_new(percents, *kind, read_percent(yaml, percent));
    }
    return percents;
}

static json_t *read_checks(struct vb_yaml *yaml, const yaml_node_t *list)
{
    json_t *checks = vb_allocated(json_array());
    unsigned count = 0;

    while (vb_plain_checks[count] != NULL)
        count++;
    for (size_t i = 0; i < vb_yaml_length(yaml, list); i++) {
        unsigned check =
            vb_yaml_choice(yaml, vb_yaml_item(yaml, list, i), "check", vb_plain_checks, count);
        json_array_append_new(checks, json_string(vb_plain_checks[check]));
    }
    return checks;
}

static json_t *read_count(struct vb_yaml *yaml, const yaml_node_t *node)
{
    return node != NULL ? json_integer((json_int_t)vb_yaml_number(yaml, node, 1, VB_MAX_SEEDS))
                        : NULL;
}

static json_t *read_mutation(struct vb_yaml *yaml, const yaml_node_t *node)
{
    static const char *const keys[] = {"mutants", "caught", "caught_without_lockstep", NULL};

    if (node == NULL)
        return NULL;
    vb_yaml_check_keys(yaml, node, keys);
    json_t *demands = vb_allocated(json_object());
    for (const char *const *key = keys; *key != NULL; key++) {
        const yaml_node_t *value = vb_yaml_required(yaml, node, *key);
        json_object_set_new(demands, *key,
                            key == keys ? read_count(yaml, value) : read_percent(yaml, value));
    }
    return demands;
}

static json_t *read_version(struct vb_yaml *yaml, const yaml_node_t *node)
{
    const char *text = vb_yaml_text(yaml, node);
    char *end;

    if (node != NULL && !(strtod(text, &end) > 0 && *end == '\0'))
        vb_yaml_reject(yaml, node, "'%s' is not a version, such as 5.052", text);
    return node != NULL ? json_string(text) : NULL;
}

/* Each stage must come after *stage, which it becomes. */
static json_t *read_gate(struct vb_yaml *yaml, const yaml_node_t *node, int *stage)
{
    static const char *const keys[] = {
        "stage",  "pass_rate", "tickets", "coverage",         "waivers",
        "checks", "mutation",  "soak",    "newest_verilator", NULL};
    int earlier = *stage;

    vb_yaml_check_keys(yaml, node, keys);
    *stage = (int)vb_yaml_choice(yaml, vb_yaml_required(yaml, node, "stage"), "stage", vb_stages,
                                 VB_STAGES);
    if (*stage <= earlier)
        vb_yaml_reject(yaml, node, "the gates must be in the order of their stages, one for each");
    return json_pack("{s:s, s:o*, s:b, s:o, s:o*, s:o, s:o*, s:o*, s:o*}", "stage",
                     vb_stages[*stage], "pass_rate",
                     read_percent(yaml, vb_yaml_required(yaml, node, "pass_rate")), "tickets",
                     vb_yaml_flag(yaml, vb_yaml_optional(yaml, node, "tickets")), "coverage",
                     read_coverage(yaml, vb_yaml_optional(yaml, node, "coverage")), "waivers",
                     read_percent(yaml, vb_yaml_optional(yaml, node, "waivers")), "checks",
                     read_checks(yaml, vb_yaml_optional(yaml, node, "checks")), "mutation",
                     read_mutation(yaml, vb_yaml_optional(yaml, node, "mutation")), "soak",
                     read_count(yaml, vb_yaml_optional(yaml, node, "soak")), "newest_verilator",
                     read_version(yaml, vb_yaml_optional(yaml, node, "newest_verilator")));
}

json_t *vb_read_gates(struct vb_testplan *testplan, const yaml_node_t *node)
{
    static const char *const keys[] = {"suite", "gates", NULL};
    struct vb_yaml *yaml = &testplan->yaml;

    if (node == NULL)
        return NULL;
    vb_yaml_check_keys(yaml, node, keys);
    unsigned suite = vb_yaml_choice(yaml, vb_yaml_required(yaml, node, "suite"), "suite",
                                    testplan->suite_names, testplan->suite_count);
    const yaml_node_t *list = vb_yaml_required(yaml, node, "gates");
    json_t *gates = json_array();
    int stage = -1;
    for (size_t i = 0; i < vb_yaml_length(yaml, list); i++)
        json_array_append_new(gates, read_gate(yaml, vb_yaml_item(yaml, list, i), &stage));
    return json_pack("{s:s?, s:o}", "suite", testplan->suite_names[suite], "gates", gates);
}
