#include "sim/inspect.h"

#include "sim/node.h"

struct vb_model *vb_node_model(struct vb_node *node)
{
    return node->engine.model;
}
