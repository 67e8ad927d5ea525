/* The command ring and the event queue. Commands are answered in order, so a count names each. */
#include "driver/internal.h"

/* Lives on the stack of the call that waits. */
struct vb_command_waiter {
    struct vb_command_waiter *next;
    uint32_t sequence;
    bool answered;
    struct vb_event_entry answer;
};

uint64_t vb_get_register(const struct vb_device *device, enum vb_reg address)
{
    return device->port.read_register(device->port.context, address);
}

struct vb_status_reg vb_get_status(const struct vb_device *device)
{
    uint8_t bytes[VB_STATUS_REG_BYTES];

    vb_store_le(bytes, vb_get_register(device, VB_REG_STATUS), sizeof bytes);
    return vb_status_reg_unpack(bytes);
}

void vb_wait_turn(struct vb_device *device, uint32_t attempt)
{
    if (!device->port.wait(device->port.context, attempt))
        device->failure = vb_get_status(device).fatal ? VB_ERROR_FATAL : VB_ERROR_TIMEOUT;
}

static uint8_t *command_slot(const struct vb_device *device, uint32_t sequence)
{
    return device->commands.host + (size_t)(sequence % device->command_slots) * VB_COMMAND_BYTES;
}

static void answer_command(struct vb_device *device, const struct vb_event_entry *event)
{
    uint32_t sequence = device->commands_answered;

    if (sequence == device->commands_written ||
        event->number != vb_command_header_unpack(command_slot(device, sequence)).number) {
        device->failure = VB_ERROR_STRAY_ANSWER;
        return;
    }
    device->commands_answered++;
    for (struct vb_command_waiter *waiter = device->waiters; waiter; waiter = waiter->next) {
        if (waiter->sequence == sequence) {
            waiter->answer = *event;
            waiter->answered = true;
        }
    }
}

static void note_event(struct vb_device *device, const struct vb_event_entry *event)
{
    struct vb_cq *cq = vb_find_object(&device->cqs, event->number);
    struct vb_qp *qp = vb_find_object(&device->qps, event->number);

    switch (event->event_type) {
    case VB_EVENT_TYPE_COMPLETION:
        if (cq) {
            cq->armed = false;
            cq->arm_sequence++;
        }
        break;
    case VB_EVENT_TYPE_QP_FATAL:
        if (qp)
            vb_resume_flush(qp);
        break;
    case VB_EVENT_TYPE_QP_FAILED:
    case VB_EVENT_TYPE_QP_REQUEST_ERROR:
    case VB_EVENT_TYPE_QP_ACCESS_ERROR:
        if (qp)
            vb_note_qp_error(qp);
        break;
    default:
        break;
    }
}

static bool take_event(struct vb_device *device, struct vb_event_entry *event)
{
    uint32_t slot = device->events_consumed % device->event_slots;
    bool phase = (device->events_consumed & device->event_slots) == 0;
    const uint8_t *entry = device->events.host + (size_t)slot * VB_EVENT_ENTRY_BYTES;

    if (vb_event_entry_unpack(entry).phase != phase)
        return false;
    vb_dma_barrier(device);
    *event = vb_event_entry_unpack(entry);
    device->events_consumed++;
    return true;
}

unsigned vb_process_events(struct vb_device *device)
{
    struct vb_event_entry event;
    unsigned count = 0;

    for (; device->event_slots > 0 && take_event(device, &event); count++) {
        if (event.event_type == VB_EVENT_TYPE_COMMAND_DONE) {
            answer_command(device, &event);
            continue;
        }
        note_event(device, &event);
        if (device->port.on_event)
            device->port.on_event(device->port.context, &event);
    }
    if (count > 0) {
        vb_dma_barrier(device);
        vb_set_register(device, VB_REG_EVENT_CONSUMER, device->events_consumed);
        vb_submit_owed_flushes(device);
    }
    return count;
}

bool vb_has_command_room(const struct vb_device *device)
{
    return !device->failure &&
           device->commands_written - device->commands_answered < device->command_slots;
}

void vb_submit_command(struct vb_device *device, const uint8_t *command)
{
    memcpy(command_slot(device, device->commands_written++), command, VB_COMMAND_BYTES);
    vb_dma_barrier(device);
    vb_set_register(device, VB_REG_COMMAND_PRODUCER, device->commands_written);
}

static void remove_waiter(struct vb_device *device, const struct vb_command_waiter *waiter)
{
    struct vb_command_waiter **link = &device->waiters;

    while (*link != waiter)
        link = &(*link)->next;
    *link = waiter->next;
}

int vb_run_command(struct vb_device *device, const uint8_t *command, struct vb_event_entry *answer)
{
    for (uint32_t attempt = 0; !vb_has_command_room(device); attempt++) {
        if (device->failure)
            return device->failure;
        vb_wait_turn(device, attempt);
        vb_process_events(device);
    }

    struct vb_command_waiter waiter = {.next = device->waiters,
                                       .sequence = device->commands_written};

    device->waiters = &waiter;
    vb_submit_command(device, command);
    for (uint32_t attempt = 0; !waiter.answered && !device->failure; attempt++) {
        vb_wait_turn(device, attempt);
        vb_process_events(device);
    }
    remove_waiter(device, &waiter);
    if (!waiter.answered)
        return device->failure;
    if (answer)
        *answer = waiter.answer;
    return waiter.answer.status;
}

int vb_run_short_command(struct vb_device *device, enum vb_command_opcode opcode, uint32_t number,
                         struct vb_event_entry *answer)
{
    uint8_t command[VB_COMMAND_BYTES] = {0};

    vb_command_header_pack(&(struct vb_command_header){.opcode = opcode, .number = number},
                           command);
    return vb_run_command(device, command, answer);
}

bool vb_engine_let_go(int result)
{
    return result == 0 || result == VB_ERROR_FATAL;
}
