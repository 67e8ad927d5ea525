/* Tells the model's user about misuse. The RTL has no counterpart. */
#ifndef VB_MODEL_EXPLAIN_H
#define VB_MODEL_EXPLAIN_H

#include "model/engine.h"

__attribute__((format(printf, 2, 3), cold, noinline)) void vb_explain(const struct vb_model *engine,
                                                                      const char *format, ...);

/* Says why the current command is refused, and returns the status. */
__attribute__((format(printf, 3, 4), cold, noinline)) enum vb_command_status
vb_refuse(const struct vb_model *engine, enum vb_command_status status, const char *format, ...);

#endif
