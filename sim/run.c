#include "sim/run.h"

#include <stdio.h>
#include <xxhash.h>

uint64_t vb_digest_value(const struct vb_digest *digest)
{
    return XXH3_64bits_withSeed(digest->block, digest->used, digest->earlier_blocks);
}

void vb_run_fail(struct vb_run *run, const char *checker, const char *prefix, const char *format,
                 va_list arguments)
{
    if (run->failed)
        return;
    run->failed = true;
    run->stopping = true;

    struct vb_failure *failure = &run->failure;
    failure->checker = checker;
    failure->cycle = run->cycle;
    int used = snprintf(failure->message, sizeof failure->message, "%s", prefix);
    vsnprintf(failure->message + used, sizeof failure->message - used, format, arguments);
}

bool vb_sim_error_set(struct vb_sim_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}
