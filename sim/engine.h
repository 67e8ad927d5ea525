/* One engine behind its pins: the model, the RTL, or both in lockstep. */
#ifndef VB_SIM_ENGINE_H
#define VB_SIM_ENGINE_H

#include "model/model.h"
#include "sim/rtl.h"
#include "sim/site.h"

struct vb_engine {
    struct vb_site *site;
    struct vb_model *model; /* or NULL */
    struct vb_rtl *rtl;     /* or NULL; it is shared with the other engines */
    struct vb_pins_out rtl_outputs;
    struct vb_queue_pairs *queue_pairs; /* NULL until boundaries are compared */
};

/* Points the site at the outputs, which in lockstep are the model's. False if memory ran out. */
bool vb_engine_init(struct vb_engine *engine, struct vb_site *site, bool with_model,
                    struct vb_rtl *rtl);
void vb_engine_free(struct vb_engine *engine);

void vb_engine_clock_rtl(struct vb_engine *engine, const struct vb_pins_in *inputs);

/* The clock edge that ends a cycle, with the site's inputs. */
static inline void vb_engine_clock(struct vb_engine *engine)
{
    if (engine->model)
        vb_model_clock(engine->model, &engine->site->in);
    if (engine->rtl)
        vb_engine_clock_rtl(engine, &engine->site->in);
}

#endif
