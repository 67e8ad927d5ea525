/* The bench's figures in cycles as they were last accepted, which no later ones may fall behind. */
#ifndef VB_CLI_ACCEPTED_FIGURES_H
#define VB_CLI_ACCEPTED_FIGURES_H

#include "tb/bench/bench.h"

#include <jansson.h>

#define VB_PERFORMANCE_CHECKER "performance"

/*
 * An object with a number for each key. A NULL path is the built-in tb/bench/accepted.json. A file
 * that is bad, or is of another configuration, ends the program.
 */
json_t *vb_load_accepted(const char *path);

/*
 * Fails the result if a figure is worse than accepted, has no accepted value, or should have been
 * measured and was not. Returns an array with the `figure` and any `accepted` and `measured` value
 * of each such.
 */
json_t *vb_check_accepted(json_t *accepted, const char *path,
                          const struct vb_bench_options *options, struct vb_bench_result *result);

/* Writes the result's figures, and those accepted before that this bench could not have measured.
 */
void vb_save_accepted(json_t *accepted, const char *path, const struct vb_bench_options *options,
                      const struct vb_bench_result *result);

#endif
