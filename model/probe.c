/*
 * Finds out whether a receive is posted, and only then fetches the WQE of a job that needs one:
 * bytes read before a WQE was known to be valid may be stale.
 */
#include "model/engine.h"

static void request(struct vb_model *engine, cycle_t now)
{
    if (!CAN_PUSH(&engine->probe.reading, now) ||
        !can_read(&engine->dma, VB_READ_CLIENT_RECEIVE_PROBE, now))
        return;

    const struct vb_admission *admission = POP(&engine->qp_ctx.admissions, now);
    *PUSH(&engine->probe.reading, now) = *admission;
    if (admission->probes)
        start_read(&engine->dma, VB_READ_CLIENT_RECEIVE_PROBE, admission->probe_address, 1, now);
}

static void judge(struct vb_job *job, const struct vb_admission *admission,
                  const struct vb_read_beat *beat)
{
    const struct format *format = format_of(admission->ring.format);

    if (beat->error)
        job->status = VB_STATUS_LOCAL_QP_OP;
    else if (!format->receive_is_posted(&admission->ring, job->cursor, admission->probe_address,
                                        beat->data))
        job->reply = VB_REPLY_RNR;
    else
        return;
    job->fetches = false;
}

static void pass_on(struct vb_model *engine, cycle_t now)
{
    const struct vb_admission *admission = FRONT(&engine->probe.reading);

    if (admission->probes && !has_beat(&engine->dma, VB_READ_CLIENT_RECEIVE_PROBE, now))
        return;
    /* The fetch has room too: it leaves an equal queue before its job does. */
    if (!CAN_PUSH(&engine->probe.jobs, now))
        return;

    struct vb_job *job = PUSH(&engine->probe.jobs, now);
    *job = admission->job;
    if (admission->probes)
        judge(job, admission, take_beat(&engine->dma, VB_READ_CLIENT_RECEIVE_PROBE, now));
    if (job->fetches)
        *PUSH(&engine->scatter_reader.fetches, now) = (struct vb_fetch){
            .ring = admission->ring,
            .qpn = job->qpn,
            .cursor = job->cursor,
            .beats = admission->beats,
            .single = true,
        };
    DROP(&engine->probe.reading, now);
}

void vb_probe_step(struct vb_model *engine, cycle_t now)
{
    if (CAN_POP(&engine->qp_ctx.admissions, now))
        request(engine, now);
    if (CAN_POP(&engine->probe.reading, now))
        pass_on(engine, now);
}
