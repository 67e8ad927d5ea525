/* The coverage in results.json. */
#include "regress/collect.h"
#include "regress/text.h"

static void add_figures(json_t *object, struct vb_cov_figures figures)
{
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
    json_t *object = vb_allocated(
        json_pack("{s:s, s:s}", "name", group->name, "kind", vb_cov_kinds[group->kind].name));
    json_t *testpoints = json_array();
    json_t *holes = json_array();

    for (size_t i = 0; i < plan->testplan.testpoint_count; i++) {
        if (vb_owns_group(&plan->testplan.testpoints[i], &collected->merged, number))
            json_array_append_new(testpoints, json_string(plan->testplan.testpoints[i].name));
    }
    for (size_t point = group->first; point < group->first + group->count; point++) {
        if (vb_cov_is_hole(&collected->merged, &collected->waivers, point))
            json_array_append_new(holes, json_string(collected->merged.points[point].name));
    }
    add_figures(object, vb_cov_figures_of(&collected->merged, &collected->waivers, group));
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

/* A kind that was not collected is absent. */
static json_t *describe_kinds(const struct vb_collected *collected)
{
    json_t *kinds = json_object();

    for (enum vb_cov_kind kind = 0; kind < VB_COV_KINDS; kind++) {
        struct vb_cov_figures figures = vb_collected_figures(collected, kind);

        if (figures.points == 0)
            continue;
        json_t *object = json_object();
        add_figures(object, figures);
        json_object_set_new(kinds, vb_cov_kinds[kind].name, object);
    }
    return kinds;
}

json_t *vb_describe_coverage(const struct vb_plan *plan, const struct vb_collected *collected)
{
    json_t *object = vb_allocated(json_pack("{s:s, s:I}", "configuration", collected->configuration,
                                            "runs", (json_int_t)collected->merged.run_count));
    json_t *groups = json_array();

    for (size_t i = 0; i < collected->merged.group_count; i++)
        json_array_append_new(groups, describe_coverage_group(plan, collected, i));
    add_figures(object, vb_collected_figures(collected, VB_COV_FUNCTIONAL));
    json_object_set_new(object, "kinds", describe_kinds(collected));
    json_object_set_new(object, "stale_waivers", describe_stale_waivers(collected));
    json_object_set_new(object, "groups", groups);
    return object;
}
