/*
 * Finds out whether a receive is posted, and only then fetches the WQE of a job that needs one:
 * bytes read before a WQE was known to be valid may be stale.
 */
#include "model/engine.h"

static void request(struct vb_model *engine, struct clock *clock)
{
    const struct vb_admission *admission = FRONT(&engine->qp_ctx.admissions);

    if (!CAN_PUSH(&engine->probe.reading, clock) ||
        !can_read(&engine->dma, VB_READ_CLIENT_RECEIVE_PROBE, clock))
        return;
    if (admission->probes) {
        struct vb_location word =
            probe_location(&admission->ring, admission->job.cursor, admission->record_address);

        if (!reach_page(&engine->ring_pages, VB_RING_USER_PROBE, &word))
            return;
        start_read(&engine->dma, VB_READ_CLIENT_RECEIVE_PROBE,
                   bus_address(&engine->ring_pages, VB_RING_USER_PROBE, &word), 1, clock);
    }
    *PUSH(&engine->probe.reading, clock) = *POP(&engine->qp_ctx.admissions, clock);
}

static void judge(struct vb_job *job, enum vb_sighting sighting)
{
    job->fetches &= sighting == VB_SIGHTING_POSTED;
    if (sighting == VB_SIGHTING_NONE)
        job->kind = VB_JOB_KIND_DROP;
    else if (sighting == VB_SIGHTING_MISSING)
        job->reply = VB_REPLY_RNR;
    else if (sighting == VB_SIGHTING_BUS_ERROR)
        job->status = VB_STATUS_LOCAL_QP_OP;
}

static void take_claim(struct claimer *claimer, struct vb_job *job)
{
    judge(job, claimer->claim.sighting);
    job->cursor = claimer->claim.cursor;
    job->owns_receive = claimer->claim.sighting == VB_SIGHTING_POSTED && claimer->claim.last;
    claimer->phase = CLAIM_IDLE;
}

static void pass_on(struct vb_model *engine, struct clock *clock)
{
    const struct vb_admission *admission = FRONT(&engine->probe.reading);

    if (admission->claims
            ? !vb_claimer_step(engine, admission, clock)
            : admission->probes && !has_beat(&engine->dma, VB_READ_CLIENT_RECEIVE_PROBE, clock))
        return;
    /* The fetch has room too: it leaves an equal queue before its job does. */
    if (!CAN_PUSH(&engine->probe.jobs, clock))
        return;

    struct vb_job *job = PUSH(&engine->probe.jobs, clock);
    *job = admission->job;
    if (admission->claims)
        take_claim(&engine->claimer, job);
    else if (admission->probes)
        judge(job, sighting_in(take_beat(&engine->dma, VB_READ_CLIENT_RECEIVE_PROBE, clock),
                               admission, job->cursor));
    if (job->fetches)
        *PUSH(&engine->scatter_reader.fetches, clock) = (struct vb_fetch){
            .ring = admission->ring,
            .qpn = job->qpn,
            .cursor = job->cursor,
            .beats = admission->beats,
            .single = true,
        };
    DROP(&engine->probe.reading, clock);
}

void vb_probe_step(struct vb_model *engine, struct clock *clock)
{
    if (CAN_POP(&engine->qp_ctx.admissions, clock))
        request(engine, clock);
    if (CAN_POP(&engine->probe.reading, clock))
        pass_on(engine, clock);
}
