/* Coverage as text. */
#include "regress/coverage/internal.h"

#include <fnmatch.h>
#include <inttypes.h>

static void print_holes(FILE *out, const struct vb_coverage *coverage,
                        const struct vb_cov_waivers *waivers)
{
    struct vb_cov_figures all = vb_cov_figures_of(coverage, waivers, NULL);

    fprintf(out, "Holes: %zu\n", all.points - all.covered - all.waived);
    for (size_t point = 0; point < coverage->point_count; point++) {
        if (vb_cov_is_hole(coverage, waivers, point))
            fprintf(out, "  %s\n", coverage->points[point].name);
    }
    if (waivers->path != NULL)
        fprintf(out, "\nWaived holes: %zu\n", all.waived);
    for (size_t point = 0; point < coverage->point_count; point++) {
        const char *reason = vb_cov_waiver_of(waivers, point);
        if (reason != NULL)
            fprintf(out, "  %s: %s\n", coverage->points[point].name, reason);
    }
}

static void print_stale_waivers(FILE *out, const struct vb_coverage *coverage,
                                const struct vb_cov_waivers *waivers)
{
    if (vb_cov_count_stale(waivers) > 0)
        fputs("\nStale waivers:\n", out);
    for (size_t i = 0; i < waivers->count; i++) {
        char *staleness = vb_cov_staleness(coverage, waivers, i);

        if (staleness != NULL)
            fprintf(out, "  %s\n", staleness);
        free(staleness);
    }
}

static void print_row(FILE *out, const char *name, struct vb_cov_figures figures)
{
    fprintf(out, "%-20s %7zu %7zu %7zu %14.1f%% %14.1f%%\n", name, figures.points, figures.covered,
            figures.waived, vb_cov_without_waivers(figures), vb_cov_with_waivers(figures));
}

void vb_cov_print_summary(FILE *out, const struct vb_coverage *coverage,
                          const struct vb_cov_waivers *waivers)
{
    print_holes(out, coverage, waivers);
    print_stale_waivers(out, coverage, waivers);

    fprintf(out, "\n%-20s %7s %7s %7s %15s %15s\n", "Group or kind", "Points", "Covered", "Waived",
            "Without waivers", "With waivers");
    for (size_t i = 0; i < coverage->group_count; i++) {
        const struct vb_cov_group *group = &coverage->groups[i];
        if (group->kind == VB_COV_FUNCTIONAL)
            print_row(out, group->name, vb_cov_figures_of(coverage, waivers, group));
    }
    fputc('\n', out);
    for (enum vb_cov_kind kind = 0; kind < VB_COV_KINDS; kind++) {
        struct vb_cov_figures figures = vb_cov_figures_of_kind(coverage, waivers, kind);
        if (figures.points > 0)
            print_row(out, vb_cov_kinds[kind].name, figures);
    }
    fprintf(out, "\nRuns: %zu. Illegal or impossible, and left out: %zu. Build %s, model %s.\n",
            coverage->run_count, coverage->exclusion_count, coverage->build, coverage->model);
}

static void print_run(FILE *out, const struct vb_cov_run *run, const char *program)
{
    char *line = vb_cov_run_line(run, program);

    fprintf(out, "%s\n", line);
    free(line);
}

size_t vb_cov_print_points(FILE *out, const struct vb_coverage *coverage,
                           const struct vb_cov_waivers *waivers, const char *pattern,
                           const char *program)
{
    size_t matches = 0;

    for (size_t point = 0; point < coverage->point_count; point++) {
        if (fnmatch(pattern, coverage->points[point].name, 0) != 0)
            continue;
        const struct vb_cov_run *witness = vb_cov_witness(coverage, point);
        const char *reason = vb_cov_waiver_of(waivers, point);

        matches++;
        fprintf(out, "%s\t%" PRIu64 "\t", coverage->points[point].name,
                coverage->points[point].hits);
        if (witness != NULL)
            print_run(out, witness, program);
        else if (reason != NULL)
            fprintf(out, "waived: %s\n", reason);
        else
            fputs("hole\n", out);
    }
    for (size_t i = 0; i < coverage->exclusion_count; i++) {
        const struct vb_cov_exclusion *exclusion = &coverage->exclusions[i];

        if (fnmatch(pattern, exclusion->name, 0) != 0)
            continue;
        matches++;
        fprintf(out, "%s\t0\t%s: %s\n", exclusion->name,
                exclusion->illegal ? "illegal" : "impossible", exclusion->reason);
    }
    return matches;
}

void vb_cov_print_ranking(FILE *out, const struct vb_coverage *coverage, const char *program)
{
    struct vb_cov_ranking ranking = vb_cov_rank(coverage);
    size_t covered = 0;

    fprintf(out, "%7s %7s %11s  %s\n", "Adds", "Total", "Cycles", "Run");
    for (size_t i = 0; i < ranking.count; i++) {
        const struct vb_cov_run *run = &coverage->runs[ranking.ranks[i].run];

        covered += ranking.ranks[i].new_points;
        fprintf(out, "%7zu %7zu %11" PRIu64 "  ", ranking.ranks[i].new_points, covered,
                run->cycles);
        print_run(out, run, program);
    }
    fprintf(out, "\n%zu of %zu runs hit all %zu covered points. ", ranking.count,
            coverage->run_count, covered);
    if (ranking.count == ranking.lower_bound)
        fputs("No smaller set does.\n", out);
    else
        fprintf(out, "None can be left out; another set may be smaller, but has at least %zu.\n",
                ranking.lower_bound);
    free(ranking.ranks);
}
