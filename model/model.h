/* The cycle-accurate model of the engine. It sees pins only, and has no global state. */
#ifndef VB_MODEL_H
#define VB_MODEL_H

#include "vb_spec.h"

#include <stddef.h>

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

/*
 * Clock edges for which, out of reset and with no input valid, nothing would change but the time,
 * and no output would be valid. It is 0 while the engine is busy, and UINT64_MAX if only an input
 * can wake it.
 */
uint64_t vb_model_idle_cycles(const struct vb_model *model);

/* Stands for so many of those edges, at the cost of one. */
void vb_model_skip(struct vb_model *model, uint64_t cycles);

/* What a read of the register would give, with no cycle spent and no effect. */
uint64_t vb_model_read_register(const struct vb_model *model, uint32_t address);

/*
 * Hears in words what software, or a peer, did wrong: "QP 0x12: a doorbell in RESET is dropped".
 * The cycle counts from the last reset. Explaining changes nothing that the model does.
 */
typedef void vb_model_explainer(void *context, uint64_t cycle, const char *text);

/* NULL, as at first, keeps the model quiet. */
void vb_model_explain_to(struct vb_model *model, vb_model_explainer *explainer, void *context);

/* Saves all that is on the chip, at any cycle. Host memory and the buses are the caller's to save.
 */
size_t vb_model_saved_size(void);
void vb_model_save(const struct vb_model *model, void *bytes);

/* Returns NULL; or why the bytes cannot be restored, and then the model is as it was. */
const char *vb_model_restore(struct vb_model *model, const void *bytes, size_t size);

#endif
