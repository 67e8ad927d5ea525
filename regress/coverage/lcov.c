/* Line and branch coverage as the tracefile of lcov, which geninfo(1) describes. */
#include "regress/coverage/internal.h"

#include <inttypes.h>

/* An `if` has two branches in each instance. lcov wants them numbered. */
static void put_branches(FILE *file, const struct vb_coverage *coverage,
                         const struct vb_cov_group *group)
{
    const struct vb_cov_point *points = coverage->points + group->first;
    struct vb_cov_figures figures = vb_cov_figures_of(coverage, &(struct vb_cov_waivers){0}, group);

    for (size_t i = 0, number = 0; i < group->count; i++) {
        number = i > 0 && points[i].line == points[i - 1].line ? number + 1 : 0;
        fprintf(file, "BRDA:%u,%zu,%zu,%" PRIu64 "\n", points[i].line, number / 2, number % 2,
                points[i].hits);
    }
    fprintf(file, "BRF:%zu\nBRH:%zu\n", figures.points, figures.covered);
}

static void put_source(FILE *file, const struct vb_coverage *coverage, size_t source)
{
    struct vb_cov_line *tally = vb_cov_tally_lines(coverage, source);
    size_t found = 0;
    size_t hit = 0;

    for (size_t line = 1; line <= coverage->sources[source].line_count; line++) {
        if (tally[line].points == 0)
            continue;
        if (found++ == 0)
            fprintf(file, "TN:\nSF:%s\n", coverage->sources[source].path);
        hit += tally[line].least_hits > 0;
        fprintf(file, "DA:%zu,%" PRIu64 "\n", line, tally[line].least_hits);
    }
    free(tally);
    if (found == 0)
        return;
    for (size_t i = 0; i < coverage->group_count; i++) {
        const struct vb_cov_group *group = &coverage->groups[i];
        if (group->kind == VB_COV_BRANCH && group->source == source)
            put_branches(file, coverage, group);
    }
    fprintf(file, "LF:%zu\nLH:%zu\nend_of_record\n", found, hit);
}

bool vb_cov_write_lcov(const struct vb_coverage *coverage, const char *path,
                       struct vb_cov_error *error)
{
    if (coverage->source_count == 0)
        return cov_refuse(error, "this coverage has no lines: they need an instrumented program");

    FILE *file = fopen(path, "we");
    for (size_t i = 0; file != NULL && i < VB_COV_NOTES; i++) {
        if (coverage->notes[i] != NULL)
            fprintf(file, "# %s: %s\n", vb_cov_note_keys[i], coverage->notes[i]);
    }
    for (size_t source = 0; file != NULL && source < coverage->source_count; source++)
        put_source(file, coverage, source);
    return cov_close(file, path, error);
}
