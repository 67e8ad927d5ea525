/* The command ring. Commands are answered in order, so a count names each. */
#include "driver/internal.h"

/* Lives on the stack of the call that waits. */
struct vb_command_waiter {
    struct vb_command_waiter *next;
    uint32_t sequence;
    bool answered;
    struct vb_event_entry answer;
    void (*on_success)(void *context);
    void *context;
};

uint64_t vb_get_register(const struct vb_device *device, uint32_t address)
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

void vb_take_answer(struct vb_device *device, const struct vb_event_entry *event)
{
    uint32_t sequence = device->commands_answered;

    if (sequence == device->commands_written ||
        event->number != vb_command_header_unpack(command_slot(device, sequence)).number) {
        device->failure = VB_ERROR_STRAY_ANSWER;
        return;
    }
    device->commands_answered++;
    for (struct vb_command_waiter *waiter = device->waiters; waiter; waiter = waiter->next) {
        if (waiter->sequence != sequence)
            continue;
        waiter->answer = *event;
        waiter->answered = true;
        if (waiter->on_success && event->status == VB_COMMAND_STATUS_OK)
            waiter->on_success(waiter->context);
    }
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

static int run(struct vb_device *device, const uint8_t *command, struct vb_command_waiter *waiter)
{
    for (uint32_t attempt = 0; !vb_has_command_room(device); attempt++) {
        if (device->failure)
            return device->failure;
        vb_wait_turn(device, attempt);
        vb_process_events(device);
    }
    waiter->next = device->waiters;
    waiter->sequence = device->commands_written;
    device->waiters = waiter;
    vb_submit_command(device, command);
    for (uint32_t attempt = 0; !waiter->answered && !device->failure; attempt++) {
        vb_wait_turn(device, attempt);
        vb_process_events(device);
    }
    remove_waiter(device, waiter);
    return waiter->answered ? (int)waiter->answer.status : device->failure;
}

int vb_run_command(struct vb_device *device, const uint8_t *command, struct vb_event_entry *answer)
{
    struct vb_command_waiter waiter = {0};
    int result = run(device, command, &waiter);

    if (answer && waiter.answered)
        *answer = waiter.answer;
    return result;
}

int vb_run_command_then(struct vb_device *device, const uint8_t *command,
                        void (*on_success)(void *context), void *context)
{
    struct vb_command_waiter waiter = {.on_success = on_success, .context = context};

    return run(device, command, &waiter);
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
