/* The coverage in index.html. */
#include "regress/html_coverage.h"

#include "regress/collect.h"
#include "regress/markup.h"
#include "regress/text.h"

#include <inttypes.h>
#include <stdlib.h>

static struct vb_cov_figures figures_of(const struct vb_collected *collected,
                                        const struct vb_cov_group *group)
{
    return vb_cov_figures_of(&collected->merged, &collected->waivers, group);
}

static size_t holes_in(struct vb_cov_figures figures)
{
    return figures.points - figures.covered - figures.waived;
}

static void add_count(xmlNode *line, uint64_t count)
{
    vb_add_classed(line, "td", "number", vb_text("%" PRIu64, count));
}

/* Frees the text. */
static void add_code(xmlNode *line, char *text)
{
    vb_add_text(vb_add_element(line, "td"), "code", text);
}

char *vb_testpoints_of(const struct vb_plan *plan, const struct vb_collected *collected,
                       size_t group)
{
    const char *separator = "";
    char *names = NULL;
    size_t length;
    FILE *text = vb_allocated(open_memstream(&names, &length));

    for (size_t i = 0; i < plan->testplan.testpoint_count; i++) {
        if (vb_owns_group(&plan->testplan.testpoints[i], &collected->merged, group)) {
            fprintf(text, "%s%s", separator, plan->testplan.testpoints[i].name);
            separator = ", ";
        }
    }
    if (*separator == '\0')
        fputs("no testpoint", text);
    fclose(text);
    return vb_allocated(names);
}

static void add_totals_of(xmlNode *table, const struct vb_collected *collected,
                          enum vb_cov_kind kind)
{
    struct vb_cov_figures figures = vb_collected_figures(collected, kind);

    if (figures.points == 0)
        return;
    xmlNode *line = vb_add_element(table, "tr");
    vb_add_text(line, "td", vb_text("%s", collected->configuration));
    vb_add_text(line, "td", vb_text("%s", vb_cov_kinds[kind].title));
    add_count(line, figures.points);
    add_count(line, figures.covered);
    add_count(line, figures.waived);
    add_count(line, holes_in(figures));
    vb_add_classed(line, "td", "number", vb_text("%.1f%%", vb_cov_without_waivers(figures)));
    vb_add_classed(line, "td", "number", vb_text("%.1f%%", vb_cov_with_waivers(figures)));
}

void vb_add_coverage_totals(xmlNode *body, const struct vb_plan *plan)
{
    /* clang-format off */
    static const char *const headings[] = {
        "Configuration", "Coverage of", "#Points", "#Covered", "#Waived", "#Holes",
        "#Without waivers", "#With waivers", NULL};
    /* clang-format on */
    xmlNode *table = vb_add_table(body, "totals", headings);

    for (unsigned i = 0; i < plan->coverage_count; i++) {
        for (enum vb_cov_kind kind = 0; kind < VB_COV_KINDS; kind++)
            add_totals_of(table, &plan->coverage[i], kind);
    }
}

static void add_holes(xmlNode *body, const struct vb_plan *plan,
                      const struct vb_collected *collected)
{
    static const char *const headings[] = {"Group", "Testpoint", "#Holes", "Bins", NULL};
    size_t count = holes_in(vb_collected_figures(collected, VB_COV_FUNCTIONAL));

    vb_add_text(body, "h3", vb_text("Holes in the functional bins: %zu", count));
    if (count == 0)
        return;

    xmlNode *table = vb_add_table(body, "holes", headings);
    for (size_t i = 0; i < collected->merged.group_count; i++) {
        const struct vb_cov_group *group = &collected->merged.groups[i];
        size_t holes = holes_in(figures_of(collected, group));

        if (holes == 0 || group->kind != VB_COV_FUNCTIONAL)
            continue;
        xmlNode *line = vb_add_element(table, "tr");
        vb_add_text(line, "td", vb_text("%s", group->name));
        vb_add_text(line, "td", vb_testpoints_of(plan, collected, i));
        add_count(line, holes);

        xmlNode *names = vb_add_element(line, "td");
        for (size_t point = group->first; point < group->first + group->count; point++) {
            if (vb_point_state(collected, point) == VB_POINT_HOLE)
                vb_add_text(names, "code", vb_text("%s", collected->merged.points[point].name));
        }
    }
}

static void add_stale_waivers(xmlNode *body, const struct vb_collected *collected)
{
    if (vb_cov_count_stale(&collected->waivers) > 0)
        vb_add_text(body, "h3", vb_text("Stale waivers"));
    for (size_t i = 0; i < collected->waivers.count; i++) {
        char *staleness = vb_cov_staleness(&collected->merged, &collected->waivers, i);
        if (staleness != NULL)
            vb_add_classed(body, "p", "stale", staleness);
    }
}

static xmlNode *start_bin(xmlNode *table, const char *name, uint64_t hits)
{
    xmlNode *line = vb_add_element(table, "tr");

    add_code(line, vb_text("%s", name));
    add_count(line, hits);
    return line;
}

static void add_bin(xmlNode *table, const struct vb_collected *collected, size_t point,
                    const char *testpoints)
{
    const struct vb_coverage *merged = &collected->merged;
    xmlNode *line = start_bin(table, merged->points[point].name, merged->points[point].hits);

    switch (vb_point_state(collected, point)) {
    case VB_POINT_HOLE:
        vb_add_classed(line, "td", "fail", vb_text("Hole in %s", testpoints));
        break;
    case VB_POINT_WAIVED:
        vb_add_text(line, "td",
                    vb_text("Waived: %s", vb_cov_waiver_of(&collected->waivers, point)));
        break;
    default:
        add_code(line, vb_cov_run_line(vb_cov_witness(merged, point), collected->program));
    }
}

static void add_exclusions(xmlNode *table, const struct vb_coverage *merged, size_t group)
{
    for (size_t i = 0; i < merged->exclusion_count; i++) {
        const struct vb_cov_exclusion *exclusion = &merged->exclusions[i];

        if (exclusion->group == group)
            vb_add_classed(start_bin(table, exclusion->name, 0), "td", "idle",
                           vb_text("%s: %s", exclusion->illegal ? "Illegal" : "Impossible",
                                   exclusion->reason));
    }
}

static void add_group_summary(xmlNode *summary, const struct vb_collected *collected,
                              const struct vb_cov_group *group)
{
    struct vb_cov_figures figures = figures_of(collected, group);

    vb_add_text(summary, "b", vb_text("%s", group->name));
    xmlNode *bar = vb_add_element(summary, "progress");
    vb_set_attribute(bar, "max", vb_text("100"));
    vb_set_attribute(bar, "value", vb_text("%.1f", vb_cov_without_waivers(figures)));
    vb_add_classed(summary, "span", "number",
                   vb_text("%zu of %zu", figures.covered, figures.points));
    vb_add_classed(summary, "span", "number", vb_text("%.1f%%", vb_cov_without_waivers(figures)));
    if (figures.waived > 0)
        vb_add_classed(
            summary, "span", "idle",
            vb_text("%.1f%% with %zu waived", vb_cov_with_waivers(figures), figures.waived));
}

static void add_group(xmlNode *body, const struct vb_plan *plan,
                      const struct vb_collected *collected, size_t number)
{
    static const char *const headings[] = {"Bin", "#Hits", "Shortest run that hit it", NULL};
    const struct vb_cov_group *group = &collected->merged.groups[number];
    xmlNode *details = vb_add_element(body, "details");
    char *testpoints = vb_testpoints_of(plan, collected, number);

    add_group_summary(vb_add_element(details, "summary"), collected, group);
    vb_add_text(details, "p", vb_text("%s. Testpoint: %s.", group->description, testpoints));

    xmlNode *table = vb_add_table(details, "bins", headings);
    for (enum vb_point_state state = VB_POINT_HOLE; state < VB_POINT_STATES; state++) {
        for (size_t point = group->first; point < group->first + group->count; point++) {
            if (vb_point_state(collected, point) == state)
                add_bin(table, collected, point, testpoints);
        }
    }
    add_exclusions(table, &collected->merged, number);
    free(testpoints);
}

struct source_row {
    size_t source;
    size_t group; /* any of its own */
    struct vb_cov_figures figures[VB_COV_KINDS];
    size_t holes; /* toggles aside, which would outweigh the rest */
};

static int by_holes(const void *first, const void *second)
{
    const struct source_row *a = first;
    const struct source_row *b = second;
    size_t a_toggles = holes_in(a->figures[VB_COV_TOGGLE]);
    size_t b_toggles = holes_in(b->figures[VB_COV_TOGGLE]);

    if (a->holes != b->holes)
        return a->holes > b->holes ? -1 : 1;
    if (a_toggles != b_toggles)
        return a_toggles > b_toggles ? -1 : 1;
    return a->source < b->source ? -1 : 1;
}

static void add_source_row(xmlNode *table, const struct vb_plan *plan,
                           const struct vb_collected *collected, const struct source_row *row)
{
    const char *path = collected->merged.sources[row->source].path;
    xmlNode *line = vb_add_element(table, "tr");
    xmlNode *link = vb_add_text(vb_add_element(line, "td"), "a", vb_text("%s", path));

    vb_set_attribute(link, "href", vb_text("coverage-%s/%s.html", collected->configuration, path));
    for (enum vb_cov_kind kind = VB_COV_COVER; kind < VB_COV_KINDS; kind++) {
        struct vb_cov_figures figures = row->figures[kind];

        vb_add_classed(line, "td", holes_in(figures) > 0 ? "number fail" : "number pass",
                       figures.points > 0 ? vb_text("%zu of %zu", holes_in(figures), figures.points)
                                          : vb_text("%s", ""));
    }
    vb_add_text(line, "td", vb_testpoints_of(plan, collected, row->group));
}

static void add_sources(xmlNode *body, const struct vb_plan *plan,
                        const struct vb_collected *collected)
{
    static const char *const headings[] = {
        "File",         "#Cover points", "#Lines",    "#Branches",
        "#Model lines", "#Toggles",      "Testpoint", NULL};
    const struct vb_coverage *merged = &collected->merged;
    struct source_row *rows = vb_allocated(calloc(merged->source_count, sizeof *rows));

    for (size_t i = 0; i < merged->group_count; i++) {
        const struct vb_cov_group *group = &merged->groups[i];
        struct source_row *row = &rows[group->source];

        if (group->kind == VB_COV_FUNCTIONAL)
            continue;
        row->source = group->source;
        row->group = i;
        row->figures[group->kind] = figures_of(collected, group);
        row->holes += group->kind != VB_COV_TOGGLE ? holes_in(row->figures[group->kind]) : 0;
    }
    qsort(rows, merged->source_count, sizeof *rows, by_holes);

    vb_add_text(body, "h3", vb_text("Holes in the code, by file"));
    xmlNode *table = vb_add_table(body, "sources", headings);
    for (size_t i = 0; i < merged->source_count; i++)
        add_source_row(table, plan, collected, &rows[i]);
    free(rows);
}

void vb_add_coverage(xmlNode *body, const struct vb_plan *plan,
                     const struct vb_collected *collected)
{
    const struct vb_coverage *merged = &collected->merged;

    add_holes(body, plan, collected);
    add_stale_waivers(body, collected);
    if (merged->source_count > 0 && merged->run_count > 0)
        add_sources(body, plan, collected);
    vb_add_text(body, "h3", vb_text("Functional groups, which open to show their bins"));
    for (size_t i = 0; i < merged->group_count && merged->groups[i].kind == VB_COV_FUNCTIONAL; i++)
        add_group(body, plan, collected, i);
}
