#include "regress/gates.h"

#include "regress/coverage/coverage.h"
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

/* Each stage must come after *stage, which it becomes. */
static json_t *read_gate(struct vb_yaml *yaml, const yaml_node_t *node, int *stage)
{
    static const char *const keys[] = {"stage",    "pass_rate", "tickets",
                                       "coverage", "waivers",   NULL};
    int earlier = *stage;

    vb_yaml_check_keys(yaml, node, keys);
    *stage = (int)vb_yaml_choice(yaml, vb_yaml_required(yaml, node, "stage"), "stage", vb_stages,
                                 VB_STAGES);
    if (*stage <= earlier)
        vb_yaml_reject(yaml, node, "the gates must be in the order of their stages, one for each");
    return json_pack("{s:s, s:o*, s:b, s:o, s:o*}", "stage", vb_stages[*stage], "pass_rate",
                     read_percent(yaml, vb_yaml_required(yaml, node, "pass_rate")), "tickets",
                     vb_yaml_flag(yaml, vb_yaml_optional(yaml, node, "tickets")), "coverage",
                     read_coverage(yaml, vb_yaml_optional(yaml, node, "coverage")), "waivers",
                     read_percent(yaml, vb_yaml_optional(yaml, node, "waivers")));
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
