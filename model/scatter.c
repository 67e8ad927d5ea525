/*
 * Cuts an inbound payload into pieces by its WQE or its RETH, and collects their spans. A job goes
 * to the receive gate only when all of its spans are known, so a faulty packet writes nothing.
 */
#include "model/engine.h"

static bool can_start(const struct vb_model *engine, struct clock *clock)
{
    return CAN_PUSH(&engine->scatter_translate.pieces, clock) &&
           !LEVEL(&engine->scatter.barriers, clock);
}

/* There is room: the key unit and the page lookups hold fewer pieces than this queue does jobs. */
static struct vb_job *start_job(struct scatter *scatter, const struct vb_job *job,
                                struct clock *clock)
{
    struct vb_job *started = PUSH(&scatter->translating, clock);

    *started = *job;
    if (job->barrier)
        *PUSH(&scatter->barriers, clock) = true;
    return started;
}

static struct vb_key_user user_of(const struct vb_job *job)
{
    return (struct vb_key_user){job->qpn, job->pd, job->privileged};
}

static uint8_t remote_right(const struct vb_job *job)
{
    if (job->kind == VB_JOB_KIND_ATOMIC)
        return VB_RIGHT_REMOTE_ATOMIC;
    return job->kind == VB_JOB_KIND_REQUEST ? VB_RIGHT_REMOTE_WRITE : VB_RIGHT_REMOTE_READ;
}

/* A write is checked to the end of its message, and a read request is checked but not placed. */
static void pass_without_wqe(struct vb_model *engine, struct clock *clock)
{
    const struct vb_job *job = POP(&engine->probe.jobs, clock);
    bool is_checked = job->reach && job->kind != VB_JOB_KIND_DROP && !job->reply && !job->status;

    start_job(&engine->scatter, job, clock);
    *PUSH(&engine->scatter_translate.pieces, clock) = (struct vb_piece){
        .address = job->address,
        .key = job->key,
        .reach = job->reach,
        .user = user_of(job),
        .length = job->length,
        .right = remote_right(job),
        .kind = is_checked ? VB_PIECE_KIND_MEMORY : VB_PIECE_KIND_EMPTY,
        .last = true,
    };
}

static enum vb_status fit(const struct vb_job *job, const struct vb_descriptor *wqe)
{
    const struct opcode_info *info = info_of(job->opcode);
    uint32_t end = job->offset + job->length + is_datagram(job->opcode) * VB_GRH_BYTES;

    if (wqe->found != VB_FOUND_WQE)
        return VB_STATUS_LOCAL_QP_OP;
    if (job->kind == VB_JOB_KIND_REQUEST)
        return end <= wqe->length ? VB_STATUS_SUCCESS : VB_STATUS_LOCAL_LENGTH;
    if (is_atomic(wqe->operation) != (info->operation == VB_OPERATION_ATOMIC_RESPONSE) ||
        (info->last ? end != wqe->length : end >= wqe->length))
        return VB_STATUS_BAD_RESPONSE;
    return VB_STATUS_SUCCESS;
}

static void start_wqe(struct vb_model *engine, const struct vb_job *job, struct clock *clock)
{
    struct scatter *scatter = &engine->scatter;
    const struct vb_descriptor *wqe = FRONT(&engine->scatter_reader.descriptors);
    bool has_ip_header = is_datagram(job->opcode);

    scatter->walk = (struct segment_walk){
        .offset = has_ip_header ? VB_IP_HEADER_IN_GRH : job->offset,
        .segments_left = wqe->segments,
    };

    struct vb_job *started = start_job(scatter, job, clock);
    started->status = (uint8_t)fit(job, wqe);
    scatter->packet_left = started->status ? 0 : job->length + has_ip_header * VB_IP_HEADER_BYTES;
    scatter->phase = CUT_CUTTING;
}

static void cut(struct vb_model *engine, const struct vb_job *job, struct clock *clock)
{
    struct scatter *scatter = &engine->scatter;
    struct vb_piece piece = {.user = user_of(job), .right = VB_RIGHT_LOCAL_WRITE};
    /* A datagram's IP header does not lie next to its payload, so no piece takes of both. */
    uint32_t wanted = scatter->packet_left > job->length ? scatter->packet_left - job->length
                                                         : scatter->packet_left;

    if (wanted && !vb_wqe_cut_piece(&engine->scatter_reader, &scatter->walk, wanted, &piece, clock))
        return;
    scatter->packet_left -= piece.length;
    piece.last = scatter->packet_left == 0;
    *PUSH(&engine->scatter_translate.pieces, clock) = piece;
    if (piece.last)
        scatter->phase = CUT_CLOSING;
}

static void close_wqe(struct vb_model *engine, struct clock *clock)
{
    if (!vb_wqe_close(&engine->scatter_reader, &engine->scatter.walk, clock))
        return;
    engine->scatter.phase = CUT_STARTING;
    DROP(&engine->probe.jobs, clock);
}

static void follow_job(struct vb_model *engine, struct clock *clock)
{
    const struct vb_job *job = FRONT(&engine->probe.jobs);

    if (engine->scatter.phase == CUT_CLOSING) {
        close_wqe(engine, clock);
    } else if (engine->scatter.phase == CUT_CUTTING) {
        if (CAN_PUSH(&engine->scatter_translate.pieces, clock))
            cut(engine, job, clock);
    } else if (!job->fetches) {
        if (can_start(engine, clock))
            pass_without_wqe(engine, clock);
    } else if (CAN_POP(&engine->scatter_reader.descriptors, clock) && can_start(engine, clock)) {
        start_wqe(engine, job, clock);
    }
}

static void collect(struct vb_model *engine, struct clock *clock)
{
    struct scatter *scatter = &engine->scatter;

    if (!CAN_PUSH(&scatter->spans, clock) || !CAN_PUSH(&scatter->collected, clock))
        return;

    const struct vb_span *span = POP(&engine->scatter_translate.spans, clock);
    if (span->kind == VB_PIECE_KIND_MEMORY) {
        *PUSH(&scatter->spans, clock) = *span;
        scatter->spans_collected++;
    }
    if (!scatter->fault)
        scatter->fault = span->fault;
    if (!span->last)
        return;

    struct vb_placement *placement = PUSH(&scatter->collected, clock);
    *placement = (struct vb_placement){
        .job = *POP(&scatter->translating, clock),
        .count = (uint8_t)scatter->spans_collected,
    };
    placement->job.fault = (uint8_t)scatter->fault;
    scatter->spans_collected = 0;
    scatter->fault = VB_FAULT_NONE;
}

void vb_scatter_step(struct vb_model *engine, struct clock *clock)
{
    if (CAN_POP(&engine->probe.jobs, clock))
        follow_job(engine, clock);
    if (CAN_POP(&engine->scatter_translate.spans, clock))
        collect(engine, clock);
}
