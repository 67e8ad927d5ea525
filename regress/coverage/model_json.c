/* The coverage model as JSON, both ways. */
#include "regress/coverage/internal.h"

#include <limits.h>

/* How many points from this one on are NAME.0, NAME.1 and so on, on one line: a signal's bits. */
static size_t count_bits(const struct vb_cov_point *first, const struct vb_cov_point *end)
{
    const char *dot = strrchr(first->name, '.');
    size_t stem = dot != NULL ? (size_t)(dot + 1 - first->name) : 0;
    size_t bits = 0;

    for (const struct vb_cov_point *point = first; dot != NULL && point < end; point++, bits++) {
        char index[24];

        snprintf(index, sizeof index, "%zu", bits);
        if (point->line != first->line || point->lines != NULL ||
            strncmp(point->name, first->name, stem) != 0 || strcmp(point->name + stem, index) != 0)
            break;
    }
    return bits;
}

static json_t *points_as_json(const struct vb_coverage *coverage, const struct vb_cov_group *group)
{
    const struct vb_cov_point *point = coverage->points + group->first;
    const struct vb_cov_point *end = point + group->count;
    json_t *list = json_array();

    while (point < end) {
        size_t bits = group->kind == VB_COV_TOGGLE ? count_bits(point, end) : 0;
        size_t stem = strlen(point->name) - (bits > 0 ? strlen(".0") : 0);

        json_array_append_new(
            list, group->kind == VB_COV_FUNCTIONAL
                      ? json_string(point->name)
                      : json_pack("[s%, I, s, I]", point->name, stem, (json_int_t)point->line,
                                  point->lines != NULL ? point->lines : "", (json_int_t)bits));
        point += bits > 0 ? bits : 1;
    }
    return list;
}

static json_t *group_as_json(const struct vb_coverage *coverage, size_t number)
{
    const struct vb_cov_group *group = &coverage->groups[number];
    const char *kind = vb_cov_kinds[group->kind].name;
    json_t *points = points_as_json(coverage, group);

    if (group->kind != VB_COV_FUNCTIONAL)
        return json_pack("{s:s, s:I, s:o}", "kind", kind, "source", (json_int_t)group->source,
                         "points", points);

    json_t *exclusions = json_array();
    for (size_t i = 0; i < coverage->exclusion_count; i++) {
        const struct vb_cov_exclusion *exclusion = &coverage->exclusions[i];
        if (exclusion->group == number)
            json_array_append_new(exclusions,
                                  json_pack("{s:s, s:b, s:s}", "name", exclusion->name, "illegal",
                                            exclusion->illegal, "reason", exclusion->reason));
    }
    return json_pack("{s:s, s:s, s:s, s:o, s:o}", "kind", kind, "name", group->name, "description",
                     group->description, "points", points, "exclusions", exclusions);
}

json_t *cov_model_as_json(const struct vb_coverage *coverage)
{
    json_t *sources = json_array();
    json_t *groups = json_array();

    for (size_t i = 0; i < coverage->source_count; i++)
        json_array_append_new(sources, json_pack("{s:s, s:s}", "path", coverage->sources[i].path,
                                                 "text", coverage->sources[i].text));
    for (size_t number = 0; number < coverage->group_count; number++)
        json_array_append_new(groups, group_as_json(coverage, number));
    return json_pack("{s:o, s:o}", "sources", sources, "groups", groups);
}

static bool take_functional_group(struct vb_coverage *coverage, json_t *group, const json_t *points)
{
    const char *name, *description, *reason;
    json_t *exclusions;
    int illegal;

    if (coverage->point_count > coverage->bin_count ||
        json_unpack(group, "{s:s, s:s, s:o}", "name", &name, "description", &description,
                    "exclusions", &exclusions) != 0)
        return false;
    vb_cov_add_group(coverage, name, description);
    for (size_t i = 0; i < json_array_size(points); i++) {
        if (json_unpack(json_array_get(points, i), "s", &name) != 0)
            return false;
        vb_cov_add_point(coverage, name);
    }
    for (size_t i = 0; i < json_array_size(exclusions); i++) {
        if (json_unpack(json_array_get(exclusions, i), "{s:s, s:b, s:s}", "name", &name, "illegal",
                        &illegal, "reason", &reason) != 0)
            return false;
        vb_cov_add_exclusion(coverage, name, illegal, reason);
    }
    return true;
}

static bool take_code_point(struct vb_coverage *coverage, json_t *point)
{
    const char *name, *lines;
    json_int_t line, bits;

    if (json_unpack(point, "[s, I, s, I]", &name, &line, &lines, &bits) != 0 || line < 1 ||
        line > INT_MAX || strlen(name) > PATH_MAX || bits < 0)
        return false;
    if (bits == 0)
        vb_cov_add_code_point(coverage, name, (unsigned)line, lines);
    for (json_int_t bit = 0; bit < bits; bit++) {
        char *name_of_bit = vb_text("%s.%lld", name, bit);
        vb_cov_add_code_point(coverage, name_of_bit, (unsigned)line, NULL);
        free(name_of_bit);
    }
    return true;
}

static bool take_group(struct vb_coverage *coverage, json_t *group)
{
    enum vb_cov_kind kind = 0;
    const char *kind_name;
    json_int_t source = -1;
    json_t *points;

    if (json_unpack(group, "{s:s, s:o, s?I}", "kind", &kind_name, "points", &points, "source",
                    &source) != 0)
        return false;
    while (kind < VB_COV_KINDS && strcmp(kind_name, vb_cov_kinds[kind].name) != 0)
        kind++;
    if (kind == VB_COV_FUNCTIONAL)
        return take_functional_group(coverage, group, points);
    if (kind == VB_COV_KINDS || (size_t)source >= coverage->source_count)
        return false;

    vb_cov_add_code_group(coverage, kind, (size_t)source);
    for (size_t i = 0; i < json_array_size(points); i++) {
        if (!take_code_point(coverage, json_array_get(points, i)))
            return false;
    }
    return true;
}

bool cov_take_model(struct vb_coverage *coverage, json_t *model)
{
    const json_t *sources = json_object_get(model, "sources");
    const json_t *groups = json_object_get(model, "groups");
    const char *path, *text;

    for (size_t i = 0; i < json_array_size(sources); i++) {
        if (json_unpack(json_array_get(sources, i), "{s:s, s:s}", "path", &path, "text", &text) !=
            0)
            return false;
        vb_cov_add_source(coverage, path, text);
    }
    for (size_t i = 0; i < json_array_size(groups); i++) {
        if (!take_group(coverage, json_array_get(groups, i)))
            return false;
    }
    vb_cov_seal_model(coverage);
    return true;
}

void vb_cov_copy_model(struct vb_coverage *coverage, const struct vb_coverage *from)
{
    json_t *model = cov_model_as_json(from);

    cov_take_model(coverage, model);
    json_decref(model);
}
