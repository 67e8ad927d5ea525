#include "sim/engine.h"

#include "sim/pins.h"

#include <stdlib.h>

bool vb_engine_init(struct vb_engine *engine, struct vb_site *site, bool with_model,
                    struct vb_rtl *rtl)
{
    *engine = (struct vb_engine){.site = site, .rtl = rtl};
    site->out = &engine->rtl_outputs;
    if (rtl)
        rtl->get_outputs(rtl, site->index, &engine->rtl_outputs);
    if (!with_model)
        return true;

    engine->model = vb_model_create();
    if (engine->model)
        site->out = vb_model_outputs(engine->model);
    return engine->model != NULL;
}

void vb_engine_free(struct vb_engine *engine)
{
    if (engine->model)
        vb_model_destroy(engine->model);
    free(engine->queue_pairs);
}

/* The agents act on outputs read before the inputs were set, so those must not follow them. */
static void check_outputs_are_registered(struct vb_engine *engine)
{
    struct vb_pins_out settled;
    engine->rtl->get_outputs(engine->rtl, engine->site->index, &settled);
    if (vb_pins_agree(&engine->rtl_outputs, &settled))
        return;
    char differences[sizeof engine->site->run->failure.message];
    vb_pins_describe(&engine->rtl_outputs, "before the inputs change", &settled, "after",
                     differences, sizeof differences);
    vb_site_fail(engine->site, "axi", "an output of the RTL is not registered: %s", differences);
}

void vb_engine_clock_rtl(struct vb_engine *engine, const struct vb_pins_in *inputs)
{
    struct vb_rtl *rtl = engine->rtl;
    struct vb_site *site = engine->site;

    rtl->set_inputs(rtl, site->index, inputs);
    rtl->set_clock(rtl, site->index, false);
    check_outputs_are_registered(engine);
    rtl->set_clock(rtl, site->index, true);
    rtl->get_outputs(rtl, site->index, &engine->rtl_outputs);
    if (rtl->complaint)
        vb_site_fail(site, "assertion", "%s", rtl->complaint);
}
