/*
 * Finds the receive for a job that admission could not give one. It carries one claim back and
 * forth between the QP unit, which has the rules (receives.c), and memory. Later jobs wait.
 */
#include "model/engine.h"

static void visit(struct claimer *claimer, struct clock *clock)
{
    *PUSH(&claimer->requests, clock) = claimer->claim;
    claimer->phase = CLAIM_VISITING;
}

static void begin(struct vb_model *engine, const struct vb_admission *admission,
                  struct clock *clock)
{
    const struct vb_job *job = &admission->job;
    struct vb_claim *claim = &engine->claimer.claim;

    if (admission->probes && !has_beat(&engine->dma, VB_READ_CLIENT_RECEIVE_PROBE, clock))
        return;
    *claim = (struct vb_claim){
        .qpn = job->qpn,
        .cursor = job->cursor,
        .step = VB_CLAIM_STEP_ASK,
        .epoch = job->epoch,
        .opens = admission->opens,
        .last = info_of(job->opcode)->last,
    };
    if (admission->probes)
        claim->sighting = (uint8_t)sighting_in(
            take_beat(&engine->dma, VB_READ_CLIENT_RECEIVE_PROBE, clock), admission, job->cursor);
    visit(&engine->claimer, clock);
}

static void take_answer(struct claimer *claimer, struct clock *clock)
{
    claimer->claim = *POP(&claimer->answers, clock);
    if (claimer->claim.step <= VB_CLAIM_STEP_TAKE)
        visit(claimer, clock);
    else
        claimer->phase = claimer->claim.step == VB_CLAIM_STEP_DONE ? CLAIM_DONE : CLAIM_ADDRESSING;
}

static struct vb_location wanted_word(const struct vb_claim *claim,
                                      const struct vb_admission *admission)
{
    if (claim->step == VB_CLAIM_STEP_PROBE)
        return probe_location(&admission->ring, claim->cursor, admission->record_address);
    if (claim->step == VB_CLAIM_STEP_COUNT)
        return plain_location(claim->record_address);
    return link_location(&admission->ring, claim->cursor, claim->record_address);
}

static void request_word(struct vb_model *engine, const struct vb_admission *admission,
                         struct clock *clock)
{
    struct vb_location word = wanted_word(&engine->claimer.claim, admission);

    if (!can_read(&engine->dma, VB_READ_CLIENT_CLAIM, clock) ||
        !reach_page(&engine->ring_pages, VB_RING_USER_CLAIM, &word))
        return;
    start_read(&engine->dma, VB_READ_CLIENT_CLAIM,
               bus_address(&engine->ring_pages, VB_RING_USER_CLAIM, &word), 1, clock);
    engine->claimer.phase = CLAIM_READING;
}

static void take_word(struct vb_model *engine, const struct vb_admission *admission,
                      struct clock *clock)
{
    const struct receives *receives = receives_of(&admission->ring);
    const struct vb_read_beat *beat = take_beat(&engine->dma, VB_READ_CLIENT_CLAIM, clock);
    struct vb_claim *claim = &engine->claimer.claim;
    const uint8_t *word = beat->data + beat_offset(wanted_word(claim, admission).offset);

    if (claim->step == VB_CLAIM_STEP_PROBE) {
        claim->sighting = (uint8_t)sighting_in(beat, admission, claim->cursor);
    } else if (beat->error) {
        claim->sighting = VB_SIGHTING_BUS_ERROR;
    } else if (claim->step == VB_CLAIM_STEP_COUNT) {
        claim->count = receives->read_count(word);
        claim->has_count = true;
    } else {
        claim->link = (uint16_t)receives->read_link(&admission->ring, word);
        claim->has_link = true;
    }
    claim->step = claim->from_srq ? VB_CLAIM_STEP_TAKE : VB_CLAIM_STEP_ASK;
    visit(&engine->claimer, clock);
}

bool vb_claimer_step(struct vb_model *engine, const struct vb_admission *admission,
                     struct clock *clock)
{
    struct claimer *claimer = &engine->claimer;

    switch (claimer->phase) {
    case CLAIM_IDLE:
        begin(engine, admission, clock);
        return false;
    case CLAIM_VISITING:
        if (CAN_POP(&claimer->answers, clock))
            take_answer(claimer, clock);
        return false;
    case CLAIM_ADDRESSING:
        request_word(engine, admission, clock);
        return false;
    case CLAIM_READING:
        if (has_beat(&engine->dma, VB_READ_CLIENT_CLAIM, clock))
            take_word(engine, admission, clock);
        return false;
    default:
        return true;
    }
}
