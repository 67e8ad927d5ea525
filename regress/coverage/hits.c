/* One run's hits as a line of text, which travels with its result. */
#include "regress/coverage/internal.h"

#include <ctype.h>
#include <inttypes.h>

/* So that the sum over a million runs fits a file's signed counts. */
#define MOST_HITS ((uint64_t)1 << 43)

char *vb_cov_hits_as_text(const struct vb_coverage *coverage)
{
    char *text = NULL;
    size_t length;
    FILE *out = vb_allocated(open_memstream(&text, &length));

    fputs(coverage->model, out);
    for (size_t point = 0; point < coverage->point_count; point++) {
        if (coverage->points[point].hits > 0)
            fprintf(out, " %zu:%" PRIu64, point, coverage->points[point].hits);
    }
    fclose(out);
    return vb_allocated(text);
}

/* Steps over the separator and the number after it. */
static bool take_number(const char **at, char separator, uint64_t *number)
{
    char *end;

    if ((*at)[0] != separator || !isdigit((unsigned char)(*at)[1]))
        return false;
    *number = strtoull(*at + 1, &end, 10);
    *at = end;
    return true;
}

uint64_t *vb_cov_parse_hits(const struct vb_coverage *coverage, const char *text)
{
    size_t model_bytes = strlen(coverage->model);

    if (text == NULL || strncmp(text, coverage->model, model_bytes) != 0)
        return NULL;

    uint64_t *hits = cov_array(coverage->point_count, sizeof *hits);
    for (const char *at = text + model_bytes; *at != '\0';) {
        uint64_t point, count;

        if (!take_number(&at, ' ', &point) || !take_number(&at, ':', &count) ||
            point >= coverage->point_count || hits[point] > 0 || count > MOST_HITS) {
            free(hits);
            return NULL;
        }
        hits[point] = count;
    }
    return hits;
}
