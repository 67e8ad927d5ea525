/* For callers that want more of a node than its pins. */
#ifndef VB_SIM_INSPECT_H
#define VB_SIM_INSPECT_H

#include "model/model.h"
#include "sim/sim.h"

/* NULL with VB_DUT_RTL. The simulation owns it, and clocks it. */
struct vb_model *vb_node_model(struct vb_node *node);

#endif
