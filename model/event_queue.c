/* Writes events to their rings. An interrupt follows the write responses. */
#include "model/engine.h"

#include <string.h>

/* Notices go first, so that none of a destroyed object follows the answer. */
static void write_event(struct vb_model *engine, struct clock *clock)
{
    const struct vb_settings *settings = &engine->registers.settings;
    struct event_queues *queues = &engine->event_queue;
    bool is_notice = CAN_POP(&engine->cqe.notices, clock);
    uint8_t queue = is_notice ? FRONT(&engine->cqe.notices)->event_queue : 0;
    unsigned size_log = settings->event_log[queue];
    struct vb_event_entry event;

    if ((queues->started[queue] - settings->event_consumer[queue]) >> size_log ||
        !CAN_PUSH(&queues->landing, clock) ||
        !can_write(&engine->dma, VB_WRITE_CLIENT_EVENT, clock))
        return;

    if (is_notice) {
        const struct vb_notice *notice = POP(&engine->cqe.notices, clock);

        event = (struct vb_event_entry){.event_type = notice->event_type, .number = notice->number};
    } else {
        const struct vb_command_answer *answer = POP(&engine->control.answers, clock);

        event = (struct vb_event_entry){
            .event_type = VB_EVENT_TYPE_COMMAND_DONE,
            .status = answer->status,
            .number = answer->number,
        };
        memcpy(event.report, answer->report, sizeof event.report);
    }
    event.phase = !(queues->started[queue] >> size_log & 1);

    uint64_t slot = low_bits(queues->started[queue]++, size_log);
    uint64_t address = page_start(settings->event_ring[queue]) + slot * VB_EVENT_ENTRY_BYTES;
    vb_event_entry_pack(
        &event, write_beat(&engine->dma, VB_WRITE_CLIENT_EVENT, address, 0, 1, clock)->data);
    *PUSH(&queues->landing, clock) = queue;
}

/* A driver that polls may consume an entry before its write response is back. */
void vb_event_queue_drive_irq(struct vb_model *engine)
{
    const uint32_t *consumed = engine->registers.settings.event_consumer;

    engine->out.irq_event = 0;
    for (unsigned queue = 0; queue < VB_EVENT_QUEUES; queue++)
        if ((int32_t)(engine->event_queue.written[queue] - consumed[queue]) > 0)
            engine->out.irq_event |= 1U << queue;
}

void vb_event_queue_step(struct vb_model *engine, struct clock *clock)
{
    if (CAN_POP(&engine->cqe.notices, clock) || CAN_POP(&engine->control.answers, clock))
        write_event(engine, clock);
    if (has_response(&engine->dma, VB_WRITE_CLIENT_EVENT, clock)) {
        take_response(&engine->dma, VB_WRITE_CLIENT_EVENT, clock);
        engine->event_queue.written[*POP(&engine->event_queue.landing, clock)]++;
        vb_event_queue_drive_irq(engine);
    }
}
