/* Finds a small subset of a run's steps (tb/steps.h) with which it still fails. */
#ifndef VB_REGRESS_SHRINK_H
#define VB_REGRESS_SHRINK_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

struct vb_step {
    char kind[32];
    uint64_t number;
};

/* Sorted by kind, then by number. */
struct vb_steps {
    struct vb_step *items;
    size_t count;
};

/* From a file of `run --step-log`; none if it is missing or too long. The caller frees the items.
 */
struct vb_steps vb_read_step_log(const char *path);

/* "steps=...", for --set. The caller frees it. */
char *vb_steps_as_setting(const struct vb_steps *steps);

/* An object with the count of each kind. */
json_t *vb_count_steps(const struct vb_steps *steps);

enum vb_trial { VB_STILL_FAILS, VB_FAILS_NO_MORE, VB_OUT_OF_TIME };

/* Runs with only these steps. If it still fails, it may drop those that the run never came to. */
typedef enum vb_trial vb_try_steps(void *context, struct vb_steps *steps);

/* Returns true if no single step of those that are left can go; false if the time ran out. */
bool vb_shrink(struct vb_steps *steps, vb_try_steps *try_steps, void *context);

#endif
