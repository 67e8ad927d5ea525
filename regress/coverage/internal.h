/* What the files of the coverage library share. */
#ifndef VB_REGRESS_COVERAGE_INTERNAL_H
#define VB_REGRESS_COVERAGE_INTERNAL_H

#include "regress/coverage/coverage.h"
#include "regress/text.h"

#include <stdlib.h>
#include <string.h>

/* A coverage file is gzip around lines of JSON: a header, the model, each run, and the hits. */
#define COV_FILE_TYPE "verbatim coverage"
enum { COV_FORMAT_VERSION = 1, COV_HEX_PER_WORD = 16 };

/* Returns false, for the caller to pass on. */
bool cov_refuse(struct vb_cov_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Makes room for one more item in an array that only this function has sized. */
void *cov_grow(void *items, size_t count, size_t item_bytes);

/* Appends a run that has hit nothing yet. */
struct vb_cov_run *cov_new_run(struct vb_coverage *coverage, const struct vb_invocation *invocation,
                               uint64_t cycles);
void cov_drop_runs_from(struct vb_coverage *coverage, size_t first);

static inline size_t cov_words(const struct vb_coverage *coverage)
{
    return (coverage->point_count + 63) / 64;
}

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
