/* What the files of the coverage library share. */
#ifndef VB_REGRESS_COVERAGE_INTERNAL_H
#define VB_REGRESS_COVERAGE_INTERNAL_H

#include "regress/coverage/coverage.h"
#include "regress/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* A coverage file is gzip around lines of JSON: a header, the model, each run, and the hits. */
#define COV_FILE_TYPE "verbatim coverage"
enum { COV_FORMAT_VERSION = 1 };

/* Returns false, for the caller to pass on. */
bool cov_refuse(struct vb_cov_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Makes room for one more item in an array that only this function has sized. */
void *cov_grow(void *items, size_t count, size_t item_bytes);

/* Appends a run that has hit nothing yet. */
struct vb_cov_run *cov_new_run(struct vb_coverage *coverage, const struct vb_invocation *invocation,
                               uint64_t cycles);
void cov_drop_runs_from(struct vb_coverage *coverage, size_t first);

/* Makes it the witness of its points where it is shortest, and counts it for its code points. */
void cov_credit_run(struct vb_coverage *coverage, size_t number);

void cov_free_sources(struct vb_coverage *coverage);

json_t *cov_model_as_json(const struct vb_coverage *coverage);

/* NULL, or the limit that it exceeds, such as "4,096 sources". */
const char *cov_exceeded_limit(const json_t *model);

/* Gives it to empty coverage, and seals it. Returns false if it is malformed. */
bool cov_take_model(struct vb_coverage *coverage, json_t *model);

/* Hex digits, of four points each, up to the last that was hit. The caller frees them. */
char *cov_bits_as_text(const struct vb_coverage *coverage, const uint64_t *bits);
bool cov_parse_bits(const struct vb_coverage *coverage, const char *text, uint64_t *zeroed_bits);

/* Closes a file that may be NULL, and says whether all was written. */
bool cov_close(FILE *file, const char *path, struct vb_cov_error *error);

static inline size_t cov_words(const struct vb_coverage *coverage)
{
    return (coverage->point_count + 63) / 64;
}

/* The first point from this one on that the run hit, or the count of points. */
static inline size_t cov_next_hit(const struct vb_coverage *coverage, const struct vb_cov_run *run,
                                  size_t point)
{
    for (; point < coverage->point_count; point = (point | 63) + 1) {
        uint64_t rest = run->hit[point / 64] >> point % 64;
        if (rest != 0)
            return point + (size_t)__builtin_ctzll(rest);
    }
    return coverage->point_count;
}

#define COV_FOR_EACH_HIT(point, coverage, run)                                                     \
    for (size_t point = cov_next_hit(coverage, run, 0); (point) < (coverage)->point_count;         \
         (point) = cov_next_hit(coverage, run, (point) + 1))

/* Zeroed, and never NULL. */
static inline void *cov_array(size_t count, size_t item_bytes)
{
    return vb_allocated(calloc(count > 0 ? count : 1, item_bytes));
}

static inline uint64_t *cov_new_bits(const struct vb_coverage *coverage)
{
    return cov_array(cov_words(coverage), sizeof(uint64_t));
}

static inline void cov_add_bits(const struct vb_coverage *coverage, uint64_t *to,
                                const uint64_t *bits)
{
    for (size_t word = 0; word < cov_words(coverage); word++)
        to[word] |= bits[word];
}

#endif
