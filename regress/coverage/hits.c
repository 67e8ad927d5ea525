/* One run's hits as a line of text, which travels with its result. */
#include "regress/coverage/internal.h"

#include <ctype.h>
#include <inttypes.h>

/* So that the sum over a million runs fits a file's signed counts. */
#define MOST_HITS ((uint64_t)1 << 43)

static const char hex_digits[] = "0123456789abcdef";

char *cov_bits_as_text(const struct vb_coverage *coverage, const uint64_t *bits)
{
    size_t length = 16 * cov_words(coverage);
    char *text = cov_array(length + 1, 1);

    for (size_t digit = 0; digit < length; digit++)
        text[digit] = hex_digits[bits[digit / 16] >> digit % 16 * 4 & 15];
    while (length > 0 && text[length - 1] == '0')
        text[--length] = '\0';
    return text;
}

bool cov_parse_bits(const struct vb_coverage *coverage, const char *text, uint64_t *zeroed_bits)
{
    size_t length = strspn(text, hex_digits);
    size_t in_last_word = coverage->point_count % 64;

    if (text[length] != '\0' || length > 16 * cov_words(coverage))
        return false;
    for (size_t digit = 0; digit < length; digit++) {
        uint64_t value =
            (uint64_t)(text[digit] <= '9' ? text[digit] - '0' : text[digit] - 'a' + 10);
        zeroed_bits[digit / 16] |= value << digit % 16 * 4;
    }
    return in_last_word == 0 || zeroed_bits[cov_words(coverage) - 1] >> in_last_word == 0;
}

char *vb_cov_hits_as_text(const struct vb_coverage *coverage)
{
    char *text = NULL;
    size_t length;
    FILE *out = vb_allocated(open_memstream(&text, &length));

    fputs(coverage->model, out);
    for (size_t point = 0; point < coverage->bin_count; point++) {
        if (coverage->points[point].hits > 0)
            fprintf(out, " %zu:%" PRIu64, point, coverage->points[point].hits);
    }
    if (coverage->point_count > coverage->bin_count) {
        char *bits = cov_bits_as_text(coverage, coverage->runs[0].hit);
        fprintf(out, "/%s", bits);
        free(bits);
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

static bool take_bins(const struct vb_coverage *coverage, const char **at, uint64_t *hits)
{
    while (**at == ' ') {
        uint64_t bin, count;

        if (!take_number(at, ' ', &bin) || !take_number(at, ':', &count) ||
            bin >= coverage->bin_count || hits[bin] > 0 || count > MOST_HITS)
            return false;
        hits[bin] = count;
    }
    return true;
}

static bool take_code_points(const struct vb_coverage *coverage, const char *at, uint64_t *hits)
{
    if (coverage->point_count == coverage->bin_count)
        return *at == '\0';

    struct vb_cov_run run = {.hit = cov_new_bits(coverage)};
    bool valid = *at == '/' && cov_parse_bits(coverage, at + 1, run.hit);
    for (size_t point = coverage->bin_count; point < coverage->point_count; point++)
        hits[point] = vb_cov_run_hit(&run, point);
    free(run.hit);
    return valid;
}

uint64_t *vb_cov_parse_hits(const struct vb_coverage *coverage, const char *text)
{
    size_t model_bytes = strlen(coverage->model);

    if (text == NULL || strncmp(text, coverage->model, model_bytes) != 0)
        return NULL;

    uint64_t *hits = cov_array(coverage->point_count, sizeof *hits);
    const char *at = text + model_bytes;
    if (take_bins(coverage, &at, hits) && take_code_points(coverage, at, hits))
        return hits;
    free(hits);
    return NULL;
}
