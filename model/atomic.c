/*
 * Finds the value that answers an atomic: in its target, once every earlier write has landed; or,
 * for a duplicate, among the results that its QP has saved. The writer does the rest.
 */
#include "model/engine.h"

static void request(struct vb_model *engine, const struct vb_job *job, struct clock *clock)
{
    if (LEVEL(&engine->writer.landing, clock) ||
        !can_read(&engine->dma, VB_READ_CLIENT_ATOMIC, clock))
        return;
    if (job->kind == VB_JOB_KIND_ATOMIC)
        start_read(&engine->dma, VB_READ_CLIENT_ATOMIC, FRONT(&engine->scatter.spans)->address, 1,
                   clock);
    else
        start_read(&engine->dma, VB_READ_CLIENT_ATOMIC,
                   saved_results_of(&engine->registers.settings, job->qpn), VB_MAX_READS, clock);
    engine->atomic = (struct atomic){.phase = ATOMIC_READING};
}

/* PSNs wrap, so of two results with the same one the newer counts. */
static void search(struct atomic *atomic, const struct vb_placement *placement,
                   const struct vb_read_beat *beat)
{
    struct vb_inbound_read saved = vb_inbound_read_unpack(beat->data);
    unsigned age = (placement->result_slot - 1U - atomic->beats_taken) % VB_MAX_READS;

    if (!beat->error && age < placement->results && saved.psn == placement->job.psn &&
        (!atomic->found || age < atomic->age)) {
        atomic->original = saved.address;
        atomic->found = true;
        atomic->age = age;
    }
    if (++atomic->beats_taken == VB_MAX_READS)
        atomic->phase = ATOMIC_DONE;
}

static void take(struct vb_model *engine, const struct vb_placement *placement, struct clock *clock)
{
    struct atomic *atomic = &engine->atomic;
    const struct vb_read_beat *beat = take_beat(&engine->dma, VB_READ_CLIENT_ATOMIC, clock);

    if (placement->job.kind == VB_JOB_KIND_DUPLICATE_ATOMIC) {
        search(atomic, placement, beat);
        return;
    }
    atomic->original =
        little_endian_word(beat->data + beat_offset(FRONT(&engine->scatter.spans)->address));
    atomic->found = !beat->error;
    atomic->phase = ATOMIC_DONE;
}

bool vb_atomic_step(struct vb_model *engine, const struct vb_placement *placement,
                    struct clock *clock)
{
    enum atomic_phase phase = engine->atomic.phase;

    if (phase == ATOMIC_IDLE)
        request(engine, &placement->job, clock);
    else if (phase == ATOMIC_READING && has_beat(&engine->dma, VB_READ_CLIENT_ATOMIC, clock))
        take(engine, placement, clock);
    return phase == ATOMIC_DONE;
}
