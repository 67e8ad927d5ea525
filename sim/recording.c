#include "sim/recording.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "model/model.h"
#include "sim/rtl.h"

enum { FIRST_CAPACITY = 1 << 12, MAX_CYCLES = 1 << 23 };

struct vb_recorded_cycle {
    struct vb_pins_in inputs;
    /* A few of the outputs, enough to tell that a replay does the work that was recorded. */
    uint8_t activity;
};

/* The model or the RTL, with nothing around it. */
struct bare_engine {
    struct vb_model *model;
    struct vb_rtl *rtl;
    struct vb_pins_out rtl_outputs;
    const struct vb_pins_out *outputs;
};

static uint8_t activity_of(const struct vb_pins_out *out)
{
    return out->mem_arvalid | out->mem_wvalid << 1 | out->tx_tvalid << 2 | out->reg_bvalid << 3;
}

static bool grow(struct vb_recording *recording, struct vb_site *site)
{
    size_t capacity = recording->capacity ? 2 * recording->capacity : FIRST_CAPACITY;
    struct vb_recorded_cycle *cycles =
        capacity > MAX_CYCLES ? NULL : realloc(recording->cycles, capacity * sizeof *cycles);
    if (!cycles) {
        vb_site_fail(site, "harness", "a recording has no room for more than %zu cycles",
                     recording->count);
        return false;
    }
    recording->cycles = cycles;
    recording->capacity = capacity;
    return true;
}

void vb_recording_add(struct vb_recording *recording, struct vb_site *site)
{
    if (recording->count < recording->capacity || grow(recording, site))
        recording->cycles[recording->count++] =
            (struct vb_recorded_cycle){site->in, activity_of(site->out)};
}

void vb_recording_free(struct vb_recording *recording)
{
    free(recording->cycles);
}

static bool create_bare(struct bare_engine *engine, enum vb_replay_target target,
                        struct vb_sim_error *error)
{
    if (target == VB_REPLAY_MODEL) {
        engine->model = vb_model_create();
        if (!engine->model) {
            vb_sim_error_set(error, "there is no memory for the model");
            return false;
        }
        engine->outputs = vb_model_outputs(engine->model);
        return true;
    }
    enum vb_rtl_build build = target == VB_REPLAY_RTL_FASTEST ? VB_RTL_FASTEST : VB_RTL_CHECKED;
    engine->rtl = vb_rtl_create(build, 1, 0, error);
    if (!engine->rtl)
        return false;
    engine->rtl->get_outputs(engine->rtl, 0, &engine->rtl_outputs);
    engine->outputs = &engine->rtl_outputs;
    return true;
}

static bool play(const struct vb_recording *recording, struct bare_engine *engine, uint64_t cycle,
                 uint64_t end, struct vb_sim_error *error)
{
    struct vb_rtl *rtl = engine->rtl;
    for (; cycle < end; cycle++) {
        const struct vb_recorded_cycle *recorded = &recording->cycles[cycle];
        if (activity_of(engine->outputs) != recorded->activity)
            return vb_sim_error_set(error, "the replay left the recording at cycle %" PRIu64,
                                    cycle);
        if (!rtl) {
            vb_model_clock(engine->model, &recorded->inputs);
            continue;
        }
        rtl->set_inputs(rtl, 0, &recorded->inputs);
        rtl->set_clock(rtl, 0, false);
        rtl->set_clock(rtl, 0, true);
        rtl->get_outputs(rtl, 0, &engine->rtl_outputs);
    }
    if (rtl && rtl->complaint)
        return vb_sim_error_set(error, "an assertion failed in the replay: %s", rtl->complaint);
    return true;
}

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

double vb_recording_replay(const struct vb_recording *recording, enum vb_replay_target target,
                           uint64_t from_cycle, uint64_t to_cycle, struct vb_sim_error *error)
{
    if (from_cycle >= to_cycle || to_cycle > recording->count) {
        vb_sim_error_set(error, "cannot replay cycles %" PRIu64 " to %" PRIu64 " of %zu recorded",
                         from_cycle, to_cycle, recording->count);
        return -1;
    }
    struct bare_engine engine = {0};
    if (!create_bare(&engine, target, error))
        return -1;

    bool played = play(recording, &engine, 0, from_cycle, error);
    double start = cpu_seconds();
    played = played && play(recording, &engine, from_cycle, to_cycle, error);
    double seconds = cpu_seconds() - start;

    if (engine.rtl)
        engine.rtl->destroy(engine.rtl);
    else
        vb_model_destroy(engine.model);
    return played ? seconds : -1;
}
