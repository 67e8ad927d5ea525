/* What the CQ unit does to one CQ's context. */
#ifndef VB_MODEL_CQ_RULES_H
#define VB_MODEL_CQ_RULES_H

#include "model/engine.h"

/* The two passes of an errand. */
void vb_cq_look(const struct vb_model *engine, struct vb_cq_context *cq, struct vb_cq_item *item);
void vb_cq_append(struct vb_model *engine, struct vb_cq_context *cq, const struct vb_cq_item *item,
                  struct vb_cqe_write *write);

void vb_cq_run_command(struct vb_model *engine, struct vb_cq_context *cq);

static inline bool cq_is_usable(const struct vb_cq_context *cq)
{
    return cq->exists && !cq->failed;
}

#endif
