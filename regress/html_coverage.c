/* The coverage in index.html. */
#include "regress/markup.h"
#include "regress/text.h"

#include <inttypes.h>
#include <stdlib.h>

/* In the order in which a group lists them. */
enum bin_state { HOLE, WAIVED, COVERED, BIN_STATES };

static enum bin_state state_of(const struct vb_collected *collected, size_t point)
{
    if (vb_cov_is_hole(&collected->merged, &collected->waivers, point))
        return HOLE;
    return collected->merged.points[point].hits > 0 ? COVERED : WAIVED;
}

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

/* The names of the testpoints that own the group. The caller frees them. */
static char *testpoints_of(const struct vb_plan *plan, size_t group)
{
    const char *separator = "";
    char *names = NULL;
    size_t length;
    FILE *text = vb_allocated(open_memstream(&names, &length));

    for (size_t i = 0; i < plan->testplan.testpoint_count; i++) {
        if (plan->testplan.testpoints[i].has_group[group]) {
            fprintf(text, "%s%s", separator, plan->testplan.testpoints[i].name);
            separator = ", ";
        }
    }
    fclose(text);
    return vb_allocated(names);
}

void vb_add_coverage_totals(xmlNode *body, const struct vb_plan *plan)
{
    /* clang-format off */
    static const char *const headings[] = {
        "Coverage of", "#Passing runs", "#Bins", "#Covered", "#Waived", "#Holes",
        "#Without waivers", "#With waivers", "#Stale waivers", NULL};
    /* clang-format on */
    xmlNode *table = vb_add_table(body, "totals", headings);

    for (unsigned i = 0; i < plan->coverage_count; i++) {
        const struct vb_collected *collected = &plan->coverage[i];
        struct vb_cov_figures figures = figures_of(collected, NULL);
        xmlNode *line = vb_add_element(table, "tr");

        vb_add_text(line, "td", vb_text("%s", collected->configuration));
        add_count(line, collected->merged.run_count);
        add_count(line, figures.points);
        add_count(line, figures.covered);
        add_count(line, figures.waived);
        add_count(line, holes_in(figures));
        vb_add_classed(line, "td", "number", vb_text("%.1f%%", vb_cov_without_waivers(figures)));
        vb_add_classed(line, "td", "number", vb_text("%.1f%%", vb_cov_with_waivers(figures)));
        add_count(line, vb_cov_count_stale(&collected->waivers));
    }
}

static void add_holes(xmlNode *body, const struct vb_plan *plan,
                      const struct vb_collected *collected)
{
    static const char *const headings[] = {"Group", "Testpoint", "#Holes", "Bins", NULL};
    size_t count = holes_in(figures_of(collected, NULL));

    vb_add_text(body, "h3", vb_text("Holes: %zu", count));
    if (count == 0)
        return;

    xmlNode *table = vb_add_table(body, "holes", headings);
    for (size_t i = 0; i < collected->merged.group_count; i++) {
        const struct vb_cov_group *group = &collected->merged.groups[i];
        size_t holes = holes_in(figures_of(collected, group));

        if (holes == 0)
            continue;
        xmlNode *line = vb_add_element(table, "tr");
        vb_add_text(line, "td", vb_text("%s", group->name));
        vb_add_text(line, "td", testpoints_of(plan, i));
        add_count(line, holes);

        xmlNode *names = vb_add_element(line, "td");
        for (size_t point = group->first; point < group->first + group->count; point++) {
            if (state_of(collected, point) == HOLE)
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

    switch (state_of(collected, point)) {
    case HOLE:
        vb_add_classed(line, "td", "fail", vb_text("Hole in %s", testpoints));
        break;
    case WAIVED:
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
    char *testpoints = testpoints_of(plan, number);

    add_group_summary(vb_add_element(details, "summary"), collected, group);
    vb_add_text(details, "p", vb_text("%s. Testpoint: %s.", group->description, testpoints));

    xmlNode *table = vb_add_table(details, "bins", headings);
    for (enum bin_state state = HOLE; state < BIN_STATES; state++) {
        for (size_t point = group->first; point < group->first + group->count; point++) {
            if (state_of(collected, point) == state)
                add_bin(table, collected, point, testpoints);
        }
    }
    add_exclusions(table, &collected->merged, number);
    free(testpoints);
}

void vb_add_coverage(xmlNode *body, const struct vb_plan *plan,
                     const struct vb_collected *collected)
{
    add_holes(body, plan, collected);
    add_stale_waivers(body, collected);
    vb_add_text(body, "h3", vb_text("Groups, which open to show their bins"));
    for (size_t i = 0; i < collected->merged.group_count; i++)
        add_group(body, plan, collected, i);
}
