/* The testplan's section `signoff`: what each stage demands. */
#ifndef VB_REGRESS_GATES_H
#define VB_REGRESS_GATES_H

#include "regress/testplan.h"

/* Returns it as results.json carries it, or NULL if the node is. */
json_t *vb_read_gates(struct vb_testplan *testplan, const yaml_node_t *node);

#endif
