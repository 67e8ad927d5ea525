/* Writes what passed the receive gate to host memory, and waits for it to land. */
#include "model/engine.h"

static void finish_job(struct vb_model *engine, unsigned bursts, cycle_t now)
{
    struct writer *writer = &engine->writer;
    struct vb_placement *landing = PUSH(&writer->landing, now);

    *landing = *POP(&engine->qp_ctx.gated, now);
    landing->count = (uint8_t)bursts;
    writer->row += landing->job.rows;
    writer->spans_done = 0;
    writer->packet_bytes = 0;
}

static void write_read_request(struct vb_model *engine, const struct vb_placement *placement,
                               cycle_t now)
{
    const struct vb_job *job = &placement->job;
    uint64_t address = read_table_of(&engine->registers.settings, job->qpn) +
                       (uint64_t)placement->slot * VB_INBOUND_READ_BYTES;
    struct vb_inbound_read request = {
        .address = job->address,
        .key = job->key,
        .length = job->reach,
        .duplicate = job->kind == VB_JOB_KIND_DUPLICATE_READ,
        .psn = job->psn,
        .msn = job->msn,
    };

    vb_inbound_read_pack(
        &request, write_beat(&engine->dma, VB_WRITE_CLIENT_PAYLOAD, address, 0, 1, now)->data);
}

/* Returns whether the beat was the span's last. */
static bool write_payload(struct vb_model *engine, const struct vb_job *job,
                          const struct vb_span *span, cycle_t now)
{
    struct writer *writer = &engine->writer;
    unsigned index = writer->beats_written;
    unsigned lane = index ? 0 : beat_offset(span->address);
    uint32_t done = index * VB_BEAT_BYTES + lane - beat_offset(span->address);
    uint32_t length = smaller(VB_BEAT_BYTES - lane, span->length - done);
    size_t position = (size_t)(job->row % VB_RX_BUFFER_ROWS) * VB_BEAT_BYTES +
                      header_bytes(job->opcode) + writer->packet_bytes + done;
    struct vb_write_beat *beat =
        write_beat(&engine->dma, VB_WRITE_CLIENT_PAYLOAD, span->address, index,
                   beats_covering(span->address, span->length), now);

    copy_up_to_a_beat(beat->data + lane, engine->parser.buffer + position, length);
    beat->strobes = (uint32_t)low_bits(UINT32_MAX, length) << lane;
    writer->beats_written = beat->last ? 0 : index + 1;
    return beat->last;
}

/* One beat of a span; or, for a job that the gate turned down, the whole span is dropped. */
static void follow_span(struct vb_model *engine, const struct vb_placement *placement, cycle_t now)
{
    struct writer *writer = &engine->writer;
    const struct vb_job *job = &placement->job;
    const struct vb_span *span = FRONT(&engine->scatter.spans);
    bool writes = job->kind == VB_JOB_KIND_REQUEST || job->kind == VB_JOB_KIND_RESPONSE;

    if (writes && !write_payload(engine, job, span, now))
        return;
    writer->packet_bytes += span->length;
    DROP(&engine->scatter.spans, now);
    if (++writer->spans_done == placement->count)
        finish_job(engine, writes ? placement->count : 0, now);
}

static void place(struct vb_model *engine, cycle_t now)
{
    const struct vb_placement *placement = FRONT(&engine->qp_ctx.gated);
    uint8_t kind = placement->job.kind;

    if (!CAN_PUSH(&engine->writer.landing, now) ||
        !can_write(&engine->dma, VB_WRITE_CLIENT_PAYLOAD, now))
        return;
    if (placement->count) {
        follow_span(engine, placement, now);
    } else if (kind == VB_JOB_KIND_READ || kind == VB_JOB_KIND_DUPLICATE_READ) {
        write_read_request(engine, placement, now);
        finish_job(engine, 1, now);
    } else {
        finish_job(engine, 0, now);
    }
}

static void await_landing(struct writer *writer, struct dma *dma, cycle_t now)
{
    const struct vb_placement *placement = FRONT(&writer->landing);

    if ((placement->count && !has_response(dma, VB_WRITE_CLIENT_PAYLOAD, now)) ||
        !CAN_PUSH(&writer->landed, now))
        return;
    if (placement->count) {
        writer->write_error |= take_response(dma, VB_WRITE_CLIENT_PAYLOAD, now);
        if (++writer->responses_taken < placement->count)
            return;
    }

    struct vb_placement *landed = PUSH(&writer->landed, now);
    *landed = *POP(&writer->landing, now);
    if (writer->write_error)
        landed->job.fault = VB_FAULT_BUS;
    writer->responses_taken = 0;
    writer->write_error = false;
}

void vb_writer_step(struct vb_model *engine, cycle_t now)
{
    if (CAN_POP(&engine->qp_ctx.gated, now))
        place(engine, now);
    if (CAN_POP(&engine->writer.landing, now))
        await_landing(&engine->writer, &engine->dma, now);
}
