/* The mutants that Yosys drew, as the folder of a sample lists them in mutants.ys. */
#ifndef VB_REGRESS_MUTATION_SAMPLE_H
#define VB_REGRESS_MUTATION_SAMPLE_H

#include <jansson.h>
#include <stdbool.h>

/*
 * Returns [{number, name, block, file, line, text}], numbered from 1, or NULL, having said why.
 * The texts of the lines come from the files under `sources`.
 */
json_t *vb_read_sample(const char *folder, const char *sources);

/* Gives `declared`, a reason, to the mutants that the file names. Returns false, having said why.
 */
bool vb_read_equivalents(json_t *mutants, const char *path);

#endif
