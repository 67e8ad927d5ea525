/*
 * Makes the change to a key that a send WQE asks for, one at a time. The WQE may complete only
 * once all that had passed a key check before the change has left the pipelines.
 */
#include "model/engine.h"

static void take_answer(struct vb_model *engine, struct clock *clock)
{
    struct binder *binder = &engine->binder;
    const struct vb_key_change *answer = POP(&binder->changer.answers, clock);

    if (answer->step == VB_KEY_STEP_PIN && !answer->failed) {
        struct vb_key_change *request = PUSH(&binder->changer.requests, clock);

        *request = *answer;
        request->step = VB_KEY_STEP_BIND;
        return;
    }
    binder->failed = answer->failed;
    binder->packets_mark = engine->entered[VB_STREAM_PACKETS];
    binder->jobs_mark = engine->entered[VB_STREAM_JOBS];
    binder->phase = CHANGE_DRAINING;
}

static void finish(struct vb_model *engine, struct clock *clock)
{
    struct binder *binder = &engine->binder;
    struct vb_retirement *retirement = PUSH(&binder->finished, clock);

    *retirement = POP(&engine->qp_ctx.key_work, clock)->retirement;
    retirement->failed = binder->failed;
    binder->phase = CHANGE_IDLE;
}

void vb_binder_step(struct vb_model *engine, struct clock *clock)
{
    struct binder *binder = &engine->binder;

    if (!CAN_POP(&engine->qp_ctx.key_work, clock))
        return;
    switch (binder->phase) {
    case CHANGE_IDLE:
        *PUSH(&binder->changer.requests, clock) = FRONT(&engine->qp_ctx.key_work)->change;
        binder->phase = CHANGE_ASKING;
        break;
    case CHANGE_ASKING:
        if (CAN_POP(&binder->changer.answers, clock))
            take_answer(engine, clock);
        break;
    case CHANGE_DRAINING:
        /* A mark that is passed follows its count, which could otherwise run half a lap ahead. */
        if (has_reached(engine->left[VB_STREAM_PACKETS], binder->packets_mark))
            binder->packets_mark = engine->left[VB_STREAM_PACKETS];
        if (has_reached(engine->left[VB_STREAM_JOBS], binder->jobs_mark))
            binder->jobs_mark = engine->left[VB_STREAM_JOBS];
        if (binder->packets_mark == engine->left[VB_STREAM_PACKETS] &&
            binder->jobs_mark == engine->left[VB_STREAM_JOBS])
            binder->phase = CHANGE_DONE;
        break;
    case CHANGE_DONE:
        if (CAN_PUSH(&binder->finished, clock))
            finish(engine, clock);
        break;
    }
}
