/*
 * Invalidates the key that an inbound send names, before its last packet is written. Earlier jobs
 * land before this one commits, and later ones wait for it; that leaves outbound payload which
 * has passed its key check. Reading that waits for nothing but memory, so receive may wait for it.
 */
#include "model/engine.h"

bool vb_revoker_step(struct vb_model *engine, const struct vb_job *job, struct clock *clock)
{
    struct revoker *revoker = &engine->revoker;

    switch (revoker->phase) {
    case CHANGE_IDLE:
        *PUSH(&revoker->changer.requests, clock) = (struct vb_key_change){
            .key = job->immediate,
            .user = {.qpn = job->qpn, .pd = job->pd},
            .step = VB_KEY_STEP_INVALIDATE,
        };
        revoker->phase = CHANGE_ASKING;
        return false;
    case CHANGE_ASKING:
        if (CAN_POP(&revoker->changer.answers, clock)) {
            revoker->failed = POP(&revoker->changer.answers, clock)->failed;
            revoker->packets_mark = engine->entered[VB_STREAM_PACKETS];
            revoker->phase = CHANGE_DRAINING;
        }
        return false;
    case CHANGE_DRAINING:
        if (has_reached(engine->gather.packets_packed, revoker->packets_mark))
            revoker->phase = CHANGE_DONE;
        return false;
    default:
        return true;
    }
}
