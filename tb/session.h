/* A run in steps, for the bench, which looks at the simulation before it is taken down. */
#ifndef VB_TB_SESSION_H
#define VB_TB_SESSION_H

#include "tb/run.h"

/* Sets up vb_tb, or returns false and the cause. With `record`, the nodes keep their pins. */
bool vb_open_session(const struct vb_run_options *options, bool record, struct vb_sim_error *error);

/* Runs the test and the checks that follow it. Fills in all of the result but its seconds. */
void vb_play_session(struct vb_run_result *result);

/* Returns false and the cause if the waves or the capture could not be written. */
bool vb_close_session(struct vb_sim_error *error);

#endif
