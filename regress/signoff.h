/* Holds one configuration of a regression against the gates of its testplan. */
#ifndef VB_REGRESS_SIGNOFF_H
#define VB_REGRESS_SIGNOFF_H

#include <jansson.h>

/*
 * Judges what results.json holds, with what vb_load_evidence found, and takes anything that is
 * absent there as missing. Returns
 *   {obstacles: [text], gates: [{stage, is_met, missing: [text]}], reached: stage}.
 * An obstacle stands in the way of every gate. A gate is met only if those before it are, and
 * `reached` is absent if none is.
 */
json_t *vb_judge_signoff(json_t *results, json_t *pieces, const char *configuration);

/* Its formats and parameters, in a line. The caller frees it. */
char *vb_configuration_text(json_t *results, const char *configuration);

#endif
