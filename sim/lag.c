#include "sim/lag.h"

#include "sim/pins.h"

static void play(struct vb_engine *engine, const struct vb_kept_cycle *kept)
{
    if (vb_pins_agree(&kept->outputs, &engine->rtl_outputs)) {
        vb_engine_clock_rtl(engine, &kept->inputs);
        return;
    }
    char pins[sizeof engine->site->run->failure.message];
    vb_pins_describe(&kept->outputs, "in the model", &engine->rtl_outputs, "in the RTL", pins,
                     sizeof pins);
    vb_site_fail(engine->site, "lockstep", "%s", pins);
}

bool vb_lag_catch_up(struct vb_lag *lag, struct vb_engine *engine)
{
    struct vb_run *run = engine->site->run;
    const uint64_t now = run->cycle;
    const uint64_t first = now - lag->count;
    const bool had_failed = run->failed;
    const uint64_t end = had_failed && run->failure.cycle < now ? run->failure.cycle + 1 : now;

    lag->count = 0;
    /* The engines share one complaint, which must not be laid at another's door. */
    if (engine->rtl->complaint)
        return false;

    /* The run goes back in time, so that a failure gets the cycle that it belongs to. */
    run->failed = false;
    for (run->cycle = first; run->cycle < end && !run->failed; run->cycle++)
        play(engine, &lag->cycles[run->cycle - first]);
    bool agrees = !run->failed;

    run->cycle = now;
    run->failed |= had_failed;
    return agrees;
}
