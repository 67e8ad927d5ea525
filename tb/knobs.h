/* The values of a run's knobs. Tests read them with vb_knob. */
#ifndef VB_TB_KNOBS_H
#define VB_TB_KNOBS_H

#include "tb/run.h"

/* The value of the knob "peer" that gives both engines one format; format N is N + 1. */
enum { VB_PEER_SAME = 0 };

/* Returns false and the cause unless every setting names a knob and a value in its range. */
bool vb_check_settings(const struct vb_run_options *options, struct vb_sim_error *error);

/* NULL unless it is set. */
const char *vb_text_knob(const char *name);

/* Puts each knob's value, drawn or set, in the trace. */
void vb_trace_knobs(void);

/* Writes the cause, and returns false. */
bool vb_reject(struct vb_sim_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
