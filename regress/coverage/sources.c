/* The source files that code coverage carries, so that a report shows the text that was built. */
#include "regress/coverage/internal.h"

size_t vb_cov_add_source(struct vb_coverage *coverage, const char *path, const char *text)
{
    for (size_t i = 0; i < coverage->source_count; i++) {
        if (strcmp(coverage->sources[i].path, path) == 0)
            return i;
    }
    coverage->sources =
        cov_grow(coverage->sources, coverage->source_count, sizeof *coverage->sources);

    struct vb_cov_source *source = &coverage->sources[coverage->source_count];
    *source = (struct vb_cov_source){.path = vb_printable(path), .text = vb_printable(text)};
    for (const char *at = source->text; *at != '\0'; at += *at == '\n') {
        source->lines = cov_grow(source->lines, source->line_count, sizeof *source->lines);
        source->lines[source->line_count++] = vb_allocated(strndup(at, strcspn(at, "\r\n")));
        at = strchrnul(at, '\n');
    }
    return coverage->source_count++;
}

void cov_free_sources(struct vb_coverage *coverage)
{
    for (size_t i = 0; i < coverage->source_count; i++) {
        struct vb_cov_source *source = &coverage->sources[i];

        for (size_t line = 0; line < source->line_count; line++)
            free(source->lines[line]);
        free(source->lines);
        free(source->text);
        free(source->path);
    }
    free(coverage->sources);
}

const char *vb_cov_source_line(const struct vb_cov_source *source, size_t line)
{
    return line >= 1 && line <= source->line_count ? source->lines[line - 1] : "";
}

static void tally_point(struct vb_cov_line *tally, size_t line_count,
                        const struct vb_cov_point *point)
{
    for (char *at = point->lines; at != NULL; at = *at == ',' ? at + 1 : NULL) {
        size_t first = strtoul(at, &at, 10);
        size_t last = *at == '-' ? strtoul(at + 1, &at, 10) : first;

        for (size_t line = first; line <= last && line <= line_count; line++) {
            if (tally[line].points++ == 0 || point->hits < tally[line].least_hits)
                tally[line].least_hits = point->hits;
            tally[line].covered += point->hits > 0;
        }
    }
}

struct vb_cov_line *vb_cov_tally_lines(const struct vb_coverage *coverage, size_t source)
{
    size_t line_count = coverage->sources[source].line_count;
    struct vb_cov_line *tally = cov_array(line_count + 1, sizeof *tally);

    for (size_t i = 0; i < coverage->group_count; i++) {
        const struct vb_cov_group *group = &coverage->groups[i];

        for (size_t point = 0; vb_cov_is_of_source(group, source) && point < group->count; point++)
            tally_point(tally, line_count, &coverage->points[group->first + point]);
    }
    return tally;
}
