/* What the key unit does to one entry of the key table. */
#ifndef VB_MODEL_KEY_RULES_H
#define VB_MODEL_KEY_RULES_H

#include "model/engine.h"

/* A parent that has one window fewer after an operation. */
struct release {
    bool is_due;
    uint32_t parent;
};

void vb_key_check(const struct vb_model *engine, const struct vb_key_context *key,
                  const struct vb_piece *piece, struct vb_checked_piece *checked);
struct release vb_key_change(const struct vb_model *engine, struct vb_key_context *key,
                             struct vb_key_change *change);
struct release vb_key_run_command(struct vb_model *engine, struct vb_key_context *key);

#endif
