/* What all parts of one simulation share: the cycle, the first failure and the digest. */
#ifndef VB_SIM_RUN_H
#define VB_SIM_RUN_H

#include <stdarg.h>
#include <string.h>

#include "sim/sim.h"

enum { VB_DIGEST_BLOCK_BYTES = 8192 };

/* Transfers gather in a block, since hashing each alone would cost more than the model does. */
struct vb_digest {
    uint64_t earlier_blocks;
    size_t used;
    uint8_t block[VB_DIGEST_BLOCK_BYTES];
};

struct vb_run {
    uint64_t cycle;
    bool stopping; /* vb_sim_run returns at the end of this cycle */
    bool in_cycle; /* so a call comes from a callback */
    bool failed;
    struct vb_recorder *recorder; /* or NULL */
    struct vb_failure failure;
    struct vb_digest digest;
};

uint64_t vb_digest_value(const struct vb_digest *digest);

/* Returns where the caller is to put its next bytes. */
static inline uint8_t *vb_digest_extend(struct vb_digest *digest, size_t length)
{
    if (digest->used + length > sizeof digest->block) {
        digest->earlier_blocks = vb_digest_value(digest);
        digest->used = 0;
    }
    digest->used += length;
    return digest->block + digest->used - length;
}

/* Records a failure, unless there is one already. Its message is the prefix, then the format. */
void vb_run_fail(struct vb_run *run, const char *checker, const char *prefix, const char *format,
                 va_list arguments);

/* Sets the cause and returns false. */
bool vb_sim_error_set(struct vb_sim_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
