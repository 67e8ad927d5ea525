/* Writes events to their ring. The interrupt follows the write responses. */
#include "model/engine.h"

static void write_event(struct vb_model *engine, cycle_t now)
{
    const struct vb_settings *settings = &engine->registers.settings;
    struct event_queue *queue = &engine->event_queue;
    struct vb_event_entry event;

    if ((queue->started - settings->event_consumer) >> settings->event_log ||
        !can_write(&engine->dma, VB_WRITE_CLIENT_EVENT, now))
        return;

    /* Notices go first, so that none of a destroyed object follows the answer. */
    if (CAN_POP(&engine->cqe.notices, now)) {
        const struct vb_notice *notice = POP(&engine->cqe.notices, now);

        event = (struct vb_event_entry){.event_type = notice->event_type, .number = notice->number};
    } else {
        event = *POP(&engine->control.answers, now);
    }
    event.phase = !(queue->started >> settings->event_log & 1);

    uint64_t slot = low_bits(queue->started++, settings->event_log);
    uint64_t address = settings->event_ring + slot * VB_EVENT_ENTRY_BYTES;
    vb_event_entry_pack(&event,
                        write_beat(&engine->dma, VB_WRITE_CLIENT_EVENT, address, 0, 1, now)->data);
}

void vb_event_queue_step(struct vb_model *engine, cycle_t now)
{
    if (CAN_POP(&engine->cqe.notices, now) || CAN_POP(&engine->control.answers, now))
        write_event(engine, now);
    if (has_response(&engine->dma, VB_WRITE_CLIENT_EVENT, now)) {
        take_response(&engine->dma, VB_WRITE_CLIENT_EVENT, now);
        engine->event_queue.written++;
    }
}
