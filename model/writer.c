/* Writes what passed the receive gate to host memory, and waits for it to land. */
#include "model/engine.h"

/* What the writes of an atomic are, in their order. */
enum atomic_write { ATOMIC_TARGET, ATOMIC_SAVED_RESULT, ATOMIC_ANSWER };

static struct vb_job *finish_job(struct vb_model *engine, unsigned bursts, struct clock *clock)
{
    struct writer *writer = &engine->writer;
    struct vb_placement *landing = PUSH(&writer->landing, clock);

    *landing = *POP(&engine->qp_ctx.gated, clock);
    landing->count = (uint8_t)bursts;
    writer->row += landing->job.rows;
    writer->spans_done = 0;
    writer->packet_bytes = 0;
    engine->atomic.phase = ATOMIC_IDLE;
    engine->revoker.phase = CHANGE_IDLE;
    return &landing->job;
}

static const uint8_t *frame_of(const struct vb_model *engine, const struct vb_job *job)
{
    return engine->parser.buffer + (size_t)(job->row % VB_RX_BUFFER_ROWS) * VB_BEAT_BYTES;
}

/* Writes a job's entry into its QP's ring of the read table, or among its saved results. */
static void write_entry(struct vb_model *engine, const struct vb_placement *placement, bool saves,
                        struct clock *clock)
{
    const struct vb_settings *settings = &engine->registers.settings;
    const struct vb_job *job = &placement->job;
    bool atomic = is_atomic(info_of(job->opcode)->operation);
    uint64_t table =
        saves ? saved_results_of(settings, job->qpn) : read_table_of(settings, job->qpn);
    uint64_t slot = saves ? placement->result_slot : placement->slot;
    struct vb_inbound_read entry = {
        .address = atomic ? engine->atomic.original : job->address,
        .key = job->key,
        .length = atomic ? 0 : job->reach,
        .duplicate = is_duplicate(job),
        .psn = job->psn,
        .msn = placement->msn,
        .atomic = atomic,
        .unanswered = atomic && !engine->atomic.found,
    };

    vb_inbound_read_pack(&entry, write_beat(&engine->dma, VB_WRITE_CLIENT_PAYLOAD,
                                            table + slot * VB_INBOUND_READ_BYTES, 0, 1, clock)
                                     ->data);
}

static void write_word(struct vb_model *engine, uint64_t address, uint64_t value,
                       struct clock *clock)
{
    struct vb_write_beat *beat =
        write_beat(&engine->dma, VB_WRITE_CLIENT_PAYLOAD, address, 0, 1, clock);
    uint64_t little_endian = htole64(value);

    memcpy(beat->data + beat_offset(address), &little_endian, VB_ATOMIC_BYTES);
    beat->strobes = (uint32_t)low_bits(UINT32_MAX, VB_ATOMIC_BYTES) << beat_offset(address);
}

/* One write. A compare that fails skips the first, which could undo a store of the host's. */
static void run_atomic(struct vb_model *engine, const struct vb_placement *placement,
                       struct clock *clock)
{
    const struct vb_job *job = &placement->job;
    struct vb_atomic_eth header =
        vb_atomic_eth_unpack(frame_of(engine, job) + VB_ROCE_HEADER_BYTES);
    uint64_t original = engine->atomic.original;
    bool adds = job->opcode == VB_BTH_OPCODE_FETCH_ADD;
    unsigned writes_done = engine->writer.spans_done++;
    enum atomic_write next = writes_done + (!adds && original != header.compare);

    if (!engine->atomic.found) {
        DROP(&engine->scatter.spans, clock);
        finish_job(engine, 0, clock)->fault = VB_FAULT_BUS;
    } else if (next == ATOMIC_TARGET) {
        write_word(engine, FRONT(&engine->scatter.spans)->address,
                   header.swap_or_add + (adds ? original : 0), clock);
    } else {
        write_entry(engine, placement, next == ATOMIC_SAVED_RESULT, clock);
        if (next == ATOMIC_ANSWER) {
            DROP(&engine->scatter.spans, clock);
            finish_job(engine, writes_done + 1, clock);
        }
    }
}

/* Copies bytes of what a job places, from a point in it. */
static void copy_payload(const struct vb_model *engine, const struct vb_job *job, uint32_t from,
                         uint8_t *to, uint32_t length)
{
    uint64_t original = htole64(job->address);
    const uint8_t *frame = frame_of(engine, job);
    const uint8_t *start = frame + header_bytes(job->opcode);

    if (job->opcode == VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE) {
        memcpy(to, (const uint8_t *)&original + from, length);
        return;
    }
    if (is_datagram(job->opcode))
        start = from < VB_IP_HEADER_BYTES ? frame + VB_ETHERNET_HEADER_BYTES
                                          : start - VB_IP_HEADER_BYTES;
    copy_up_to_a_beat(to, start + from, length);
}

/* Returns whether the beat was the span's last. */
static bool write_payload(struct vb_model *engine, const struct vb_job *job,
                          const struct vb_span *span, struct clock *clock)
{
    struct writer *writer = &engine->writer;
    unsigned index = writer->beats_written;
    unsigned lane = index ? 0 : beat_offset(span->address);
    uint32_t done = index * VB_BEAT_BYTES + lane - beat_offset(span->address);
    uint32_t length = smaller(VB_BEAT_BYTES - lane, span->length - done);
    struct vb_write_beat *beat =
        write_beat(&engine->dma, VB_WRITE_CLIENT_PAYLOAD, span->address, index,
                   beats_covering(span->address, span->length), clock);

    copy_payload(engine, job, writer->packet_bytes + done, beat->data + lane, length);
    beat->strobes = (uint32_t)low_bits(UINT32_MAX, length) << lane;
    writer->beats_written = beat->last ? 0 : index + 1;
    return beat->last;
}

/* One beat of a span; or, if the job is not to be written, the whole span. True after the last. */
static bool follow_span(struct vb_model *engine, const struct vb_placement *placement, bool writes,
                        struct clock *clock)
{
    struct writer *writer = &engine->writer;
    const struct vb_span *span = FRONT(&engine->scatter.spans);

    if (writes && !write_payload(engine, &placement->job, span, clock))
        return false;
    writer->packet_bytes += span->length;
    DROP(&engine->scatter.spans, clock);
    return ++writer->spans_done == placement->count;
}

static void place_payload(struct vb_model *engine, const struct vb_placement *placement,
                          bool is_refused, struct clock *clock)
{
    uint8_t kind = placement->job.kind;
    bool writes = (kind == VB_JOB_KIND_REQUEST || kind == VB_JOB_KIND_RESPONSE) && !is_refused;

    if (placement->count && !follow_span(engine, placement, writes, clock))
        return;

    struct vb_job *finished = finish_job(engine, writes ? placement->count : 0, clock);
    if (is_refused)
        finished->status = VB_STATUS_WINDOW_BIND;
}

static void place(struct vb_model *engine, struct clock *clock)
{
    const struct vb_placement *placement = FRONT(&engine->qp_ctx.gated);
    const struct vb_job *job = &placement->job;
    bool revokes = job->barrier && job->kind == VB_JOB_KIND_REQUEST;
    bool looks_up = job->kind == VB_JOB_KIND_ATOMIC || job->kind == VB_JOB_KIND_DUPLICATE_ATOMIC;

    if ((revokes && !vb_revoker_step(engine, job, clock)) ||
        (looks_up && !vb_atomic_step(engine, placement, clock)))
        return;
    if (!CAN_PUSH(&engine->writer.landing, clock) ||
        !can_write(&engine->dma, VB_WRITE_CLIENT_PAYLOAD, clock))
        return;

    if (job->kind == VB_JOB_KIND_ATOMIC) {
        run_atomic(engine, placement, clock);
    } else if (job->kind == VB_JOB_KIND_READ || is_duplicate(job)) {
        write_entry(engine, placement, false, clock);
        finish_job(engine, 1, clock);
    } else {
        place_payload(engine, placement, revokes && engine->revoker.failed, clock);
    }
}

static void await_landing(struct writer *writer, struct dma *dma, struct clock *clock)
{
    const struct vb_placement *placement = FRONT(&writer->landing);

    if ((placement->count && !has_response(dma, VB_WRITE_CLIENT_PAYLOAD, clock)) ||
        !CAN_PUSH(&writer->landed, clock))
        return;
    if (placement->count) {
        writer->write_error |= take_response(dma, VB_WRITE_CLIENT_PAYLOAD, clock);
        if (++writer->responses_taken < placement->count)
            return;
    }

    struct vb_placement *landed = PUSH(&writer->landed, clock);
    *landed = *POP(&writer->landing, clock);
    if (writer->write_error)
        landed->job.fault = VB_FAULT_BUS;
    writer->responses_taken = 0;
    writer->write_error = false;
}

void vb_writer_step(struct vb_model *engine, struct clock *clock)
{
    if (CAN_POP(&engine->qp_ctx.gated, clock))
        place(engine, clock);
    if (CAN_POP(&engine->writer.landing, clock))
        await_landing(&engine->writer, &engine->dma, clock);
}
