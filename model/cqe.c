/* The CQ unit's DMA: reads records between its two passes, writes CQEs, and then raises events. */
#include "model/engine.h"

static void request_record(struct vb_model *engine, struct clock *clock)
{
    if (!CAN_PUSH(&engine->cqe.reading, clock) ||
        !can_read(&engine->dma, VB_READ_CLIENT_CQ_RECORD, clock))
        return;

    const struct vb_cq_item *item = FRONT(&engine->cq_ctx.looked);
    unsigned *requested = &engine->cqe.record_beats_requested;
    if (item->record_beats) {
        unsigned offset = encoder_of(item->completion.format)->record_offset(*requested);

        start_read(&engine->dma, VB_READ_CLIENT_CQ_RECORD, item->record_address + offset, 1, clock);
        if (++*requested < item->record_beats)
            return;
    }
    *requested = 0;
    *PUSH(&engine->cqe.reading, clock) = *POP(&engine->cq_ctx.looked, clock);
}

static void take_record(struct cqe *cqe, struct dma *dma, struct clock *clock)
{
    const struct vb_cq_item *item = FRONT(&cqe->reading);

    if ((item->record_beats && !has_beat(dma, VB_READ_CLIENT_CQ_RECORD, clock)) ||
        !CAN_PUSH(&cqe->recorded, clock))
        return;
    if (cqe->record_beats_taken == 0)
        cqe->record = item->record;
    if (item->record_beats) {
        const struct vb_read_beat *beat = take_beat(dma, VB_READ_CLIENT_CQ_RECORD, clock);

        encoder_of(item->completion.format)
            ->read_record(&cqe->record, item->record_address, cqe->record_beats_taken, beat->data);
        cqe->record_error |= beat->error;
        if (++cqe->record_beats_taken < item->record_beats)
            return;
    }

    struct vb_cq_item *recorded = PUSH(&cqe->recorded, clock);
    *recorded = *POP(&cqe->reading, clock);
    recorded->record = cqe->record;
    recorded->bus_error = cqe->record_error;
    cqe->record_error = false;
    cqe->record_beats_taken = 0;
}

/* One beat. Each slot is a burst of its own, since a second slot may wrap. True after the last. */
static bool write_cqe_beat(struct vb_model *engine, const struct vb_cqe_write *write,
                           struct clock *clock)
{
    const struct cq_encoder *encoder = encoder_of(write->completion.format);
    struct cqe *cqe = &engine->cqe;
    unsigned slot_beats = encoder->slot_beats(write->wide);
    bool is_second = cqe->beats_written >= slot_beats;
    unsigned index = is_second ? cqe->beats_written - slot_beats : cqe->beats_written;
    const struct vb_location *slot = is_second ? &write->second_slot : &write->slot;

    if (index == 0 && !reach_page(&engine->ring_pages, VB_RING_USER_CQE, slot))
        return false;

    uint64_t address = bus_address(&engine->ring_pages, VB_RING_USER_CQE, slot);
    encoder->encode_beat(
        write, cqe->beats_written, is_second ? write->second_lap : write->lap,
        write_beat(&engine->dma, VB_WRITE_CLIENT_CQE, address, index, slot_beats, clock)->data);
    return ++cqe->beats_written == write->slots * slot_beats;
}

static void write_cqe(struct vb_model *engine, struct clock *clock)
{
    struct cqe *cqe = &engine->cqe;
    const struct vb_cqe_write *write = FRONT(&engine->cq_ctx.writes);

    if (!CAN_PUSH(&cqe->landing, clock) || !can_write(&engine->dma, VB_WRITE_CLIENT_CQE, clock))
        return;
    if (write->slots && !write_cqe_beat(engine, write, clock))
        return;

    bool of_qp = write->slots && !write->completion.ends_ring;
    count(engine, VB_COUNTER_CQES, of_qp);
    count(engine, VB_COUNTER_ERROR_CQES, of_qp && write->completion.status);
    cqe->beats_written = 0;
    *PUSH(&cqe->landing, clock) = (struct vb_cqe_landing){
        .qpn = write->completion.qpn,
        .cqn = write->completion.cqn,
        .event_type = write->completion.event_type,
        .event_queue = write->event_queue,
        .bursts = write->slots,
        .of_qp = of_qp,
        .lost = write->lost,
    };
    DROP(&engine->cq_ctx.writes, clock);
}

static void report(struct cqe *cqe, const struct vb_cqe_landing *landing, struct clock *clock)
{
    uint8_t event = cqe->write_error ? VB_EVENT_TYPE_CQ_ERROR : landing->event_type;
    bool concerns_cq = event == VB_EVENT_TYPE_COMPLETION || event == VB_EVENT_TYPE_CQ_ERROR;

    if (event)
        *PUSH(&cqe->notices, clock) = (struct vb_notice){
            .number = concerns_cq ? landing->cqn : landing->qpn,
            .event_type = event,
            .event_queue = event == VB_EVENT_TYPE_COMPLETION ? landing->event_queue : 0,
        };
    if (cqe->write_error)
        *PUSH(&cqe->failed_cqs, clock) = landing->cqn;
    if ((cqe->write_error && landing->of_qp) || landing->lost)
        *PUSH(&cqe->failed_qps, clock) = landing->qpn;
}

static void await_landing(struct vb_model *engine, struct clock *clock)
{
    struct cqe *cqe = &engine->cqe;
    const struct vb_cqe_landing *landing = FRONT(&cqe->landing);

    if (landing->bursts && !has_response(&engine->dma, VB_WRITE_CLIENT_CQE, clock))
        return;
    if (!CAN_PUSH(&cqe->notices, clock) || !CAN_PUSH(&cqe->failed_cqs, clock) ||
        !CAN_PUSH(&cqe->failed_qps, clock))
        return;
    if (landing->bursts) {
        cqe->write_error |= take_response(&engine->dma, VB_WRITE_CLIENT_CQE, clock);
        if (++cqe->responses_taken < landing->bursts)
            return;
    }
    report(cqe, landing, clock);
    cqe->responses_taken = 0;
    cqe->write_error = false;
    DROP(&cqe->landing, clock);
    engine->left[VB_STREAM_CQ_ITEMS]++;
}

void vb_cqe_step(struct vb_model *engine, struct clock *clock)
{
    if (CAN_POP(&engine->cq_ctx.looked, clock))
        request_record(engine, clock);
    if (CAN_POP(&engine->cqe.reading, clock))
        take_record(&engine->cqe, &engine->dma, clock);
    if (CAN_POP(&engine->cq_ctx.writes, clock))
        write_cqe(engine, clock);
    if (CAN_POP(&engine->cqe.landing, clock))
        await_landing(engine, clock);
}
