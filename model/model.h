/* The cycle-accurate model of the engine. It sees pins only, and has no global state. */
#ifndef VB_MODEL_H
#define VB_MODEL_H

#include "vb_spec.h"

struct vb_model;

/* Returns a model in its reset state, or NULL if there is no memory. */
struct vb_model *vb_model_create(void);
void vb_model_destroy(struct vb_model *model);

/*
 * The output pins as they stand before the next clock edge. The pointer stays good, and each
 * clock edge updates what it points to. A payload pin means nothing while its valid pin is low.
 */
const struct vb_pins_out *vb_model_outputs(const struct vb_model *model);

/* One rising clock edge. */
void vb_model_clock(struct vb_model *model, const struct vb_pins_in *inputs);

/* What a read of the register would give, with no cycle spent and no effect. */
uint64_t vb_model_read_register(const struct vb_model *model, uint32_t address);

/*
 * True while a timer runs. Without one, a model whose pins have had no transfer for
 * VB_MODEL_SETTLING_CYCLES does nothing more until it gets an input, so its clock may be stopped.
 */
bool vb_model_has_timers(const struct vb_model *model);
#define VB_MODEL_SETTLING_CYCLES (VB_CLEAR_CYCLES + 1024)

#endif
