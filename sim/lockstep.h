/* Compares the outputs of model and RTL. */
#ifndef VB_SIM_LOCKSTEP_H
#define VB_SIM_LOCKSTEP_H

#include "sim/node.h"

/* For the start of a cycle, before anything has acted on its outputs. A failure sets the clue. */
void vb_lockstep_check(struct vb_node *node, struct vb_clue *clue);

#endif
