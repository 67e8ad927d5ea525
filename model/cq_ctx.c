/*
 * The CQ unit. A completion passes its CQ's context twice: first to learn whether the consumer
 * index must be read, then to take its slot. So that read holds up no other work.
 */
#include "model/engine.h"

enum { PROMISED_BITS = 10, NO_SOLICITED_CQE = 0x7fffff, CQ_RING_ALIGNMENT = 64 };

static void pack(const void *line, uint8_t *bytes)
{
    vb_cq_context_pack(line, bytes);
}

static void unpack(void *line, const uint8_t *bytes)
{
    *(struct vb_cq_context *)line = vb_cq_context_unpack(bytes);
}

static const struct cache_shape shape = {
    .sets = VB_CQ_CACHE_SETS,
    .context_bytes = VB_CQ_CONTEXT_BYTES,
    .line_size = sizeof(struct vb_cq_context),
    .read_client = VB_READ_CLIENT_CQ_CONTEXT,
    .write_client = VB_WRITE_CLIENT_CQ_CONTEXT,
    .pack = pack,
    .unpack = unpack,
};

static uint32_t waiting_ops(const struct vb_model *engine, cycle_t now)
{
    const struct cq_ctx *unit = &engine->cq_ctx;
    uint32_t looks = (uint32_t)CAN_POP(&engine->qp_ctx.completions, now) << VB_CQ_OP_COMPLETE |
                     (uint32_t)CAN_POP(&engine->registers.arm_doorbells, now) << VB_CQ_OP_ARM;
    bool appends = CAN_POP(&engine->cqe.recorded, now) &&
                   CAN_PROMISE(&unit->writes, unit->promised_writes, now);

    if (looks && !CAN_PROMISE(&unit->looked, unit->promised_looks, now))
        looks = 0;
    return looks | (uint32_t)appends << VB_CQ_OP_APPEND |
           (uint32_t)CAN_POP(&engine->control.cq_commands, now) << VB_CQ_OP_COMMAND |
           (uint32_t)CAN_POP(&engine->cqe.failed_cqs, now) << VB_CQ_OP_FAIL;
}

static struct vb_cq_item take_item(struct vb_model *engine, enum vb_cq_op op, cycle_t now)
{
    const struct vb_doorbell *doorbell = FRONT(&engine->registers.arm_doorbells);

    switch (op) {
    case VB_CQ_OP_COMMAND:
        return (struct vb_cq_item){.completion.cqn = *POP(&engine->control.cq_commands, now)};
    case VB_CQ_OP_COMPLETE:
        engine->left[VB_STREAM_COMPLETIONS]++;
        return (struct vb_cq_item){.completion = *POP(&engine->qp_ctx.completions, now)};
    case VB_CQ_OP_ARM:
        DROP(&engine->registers.arm_doorbells, now);
        return (struct vb_cq_item){
            .completion = {.cqn = doorbell->number, .format = doorbell->format},
            .record.arm = doorbell->arm,
            .owner = doorbell->owner,
            .arms = true,
        };
    case VB_CQ_OP_APPEND:
        return *POP(&engine->cqe.recorded, now);
    default:
        return (struct vb_cq_item){.completion.cqn = *POP(&engine->cqe.failed_cqs, now)};
    }
}

static bool is_first_pass(enum vb_cq_op op)
{
    return op == VB_CQ_OP_COMPLETE || op == VB_CQ_OP_ARM;
}

static void arbitrate(struct vb_model *engine, cycle_t now)
{
    struct cq_ctx *unit = &engine->cq_ctx;
    uint32_t waiting = waiting_ops(engine, now);

    if (!waiting || !CAN_PUSH(&unit->operations, now) || !CAN_PUSH(&unit->cache.lookups, now))
        return;

    struct cq_operation *operation = PUSH(&unit->operations, now);
    const struct vb_completion *completion = &operation->item.completion;
    operation->op = next_in_turn(waiting, unit->next_op);
    operation->item = take_item(engine, operation->op, now);
    *PUSH(&unit->cache.lookups, now) = (struct vb_cache_lookup){
        .index = completion->cqn,
        .writes = true,
        .absent = completion->event_type || completion->cqn >> engine->registers.settings.cq_log,
    };
    unit->next_op = operation->op + 1;
    unit->promised_looks += is_first_pass(operation->op);
    unit->promised_writes += operation->op == VB_CQ_OP_APPEND;
    engine->entered[VB_STREAM_CQ_ITEMS] += is_first_pass(operation->op);
}

static void look(struct vb_cq_context *cq, struct vb_cq_item *item)
{
    item->refused = !cq->exists || cq->failed || cq->format != item->completion.format ||
                    (item->arms && cq->owner != item->owner);
    if (item->refused)
        return;

    const struct format *format = format_of(cq->format);
    item->record_address = cq->record_address;
    if (item->arms) {
        item->record_beats = (uint8_t)format->arm_record_beats;
        return;
    }
    cq->promised =
        (uint16_t)low_bits(cq->promised + format->cqe_slots(&item->completion), PROMISED_BITS);
    item->record_beats = cq->used + cq->promised >= cq->slots;
}

static void fail(struct vb_cq_context *cq, struct vb_cqe_write *write)
{
    cq->failed = true;
    write->completion.event_type = VB_EVENT_TYPE_CQ_ERROR;
}

static void notify(struct vb_cq_context *cq, struct vb_cqe_write *write)
{
    cq->armed_any = false;
    cq->armed_solicited = false;
    write->completion.event_type = VB_EVENT_TYPE_COMPLETION;
}

/* A CQE that software had not polled when it armed may have come while the doorbell travelled. */
static void arm(struct vb_cq_context *cq, const struct vb_arm_request *request,
                struct vb_cqe_write *write)
{
    uint32_t unpolled = format_of(cq->format)->cq_backlog(cq, request->consumer);

    cq->armed_solicited = true;
    cq->armed_any |= !request->solicited_only;
    if (unpolled > (request->solicited_only ? cq->since_solicited : 0))
        notify(cq, write);
}

static uint64_t take_slot(struct vb_cq_context *cq, bool *odd_lap)
{
    const struct format *format = format_of(cq->format);
    uint64_t slot = format->take_cq_slot(cq, odd_lap);

    return cq->ring_address + slot * format->cq_slot_beats * VB_BEAT_BYTES;
}

static void add_cqe(struct vb_cq_context *cq, const struct vb_cq_item *item,
                    struct vb_cqe_write *write)
{
    const struct format *format = format_of(cq->format);
    unsigned slots = format->cqe_slots(&item->completion);
    bool solicits = item->completion.solicited || item->completion.status;

    cq->promised = (uint16_t)low_bits(cq->promised - slots, PROMISED_BITS);
    /* A consumer index can only free slots; one that runs ahead of the producer is ignored. */
    if (item->record_beats)
        cq->used = smaller(cq->used, format->cq_backlog(cq, item->record.consumer));
    if (cq->used + slots >= cq->slots) {
        fail(cq, write);
        return;
    }

    write->lost = false;
    write->slots = (uint8_t)slots;
    write->address = take_slot(cq, &write->lap);
    if (slots > 1)
        write->second_address = take_slot(cq, &write->second_lap);
    cq->used += slots;
    cq->since_solicited = solicits ? 0 : smaller(cq->since_solicited + slots, NO_SOLICITED_CQE);
    if (cq->armed_any || (cq->armed_solicited && solicits))
        notify(cq, write);
}

static void append(struct vb_cq_context *cq, const struct vb_cq_item *item,
                   struct vb_cqe_write *write)
{
    *write = (struct vb_cqe_write){
        .completion = item->completion,
        .lost = !item->arms && !item->completion.event_type,
    };
    if (item->refused || !cq->exists || cq->failed)
        return;
    if (item->bus_error)
        fail(cq, write);
    else if (item->arms)
        arm(cq, &item->record.arm, write);
    else
        add_cqe(cq, item, write);
}

static enum vb_command_status create(struct vb_cq_context *cq, const uint8_t *bytes)
{
    struct vb_create_cq_command command = vb_create_cq_command_unpack(bytes);

    if (cq->exists)
        return VB_COMMAND_STATUS_IN_USE;
    if (!format_is_built(command.format) || !format_of(command.format)->accepts_cq(&command) ||
        command.ring_address % CQ_RING_ALIGNMENT)
        return VB_COMMAND_STATUS_BAD_VALUE;
    *cq = (struct vb_cq_context){
        .ring_address = command.ring_address,
        .record_address = command.record_address,
        .slots = command.slots,
        .since_solicited = NO_SOLICITED_CQE,
        .owner = command.owner,
        .format = command.format,
        .exists = true,
    };
    return VB_COMMAND_STATUS_OK;
}

static void run_command(struct vb_model *engine, struct vb_cq_context *cq)
{
    const uint8_t *command = engine->control.command;

    if (vb_command_header_unpack(command).opcode == VB_COMMAND_OPCODE_CREATE_CQ) {
        answer_command(engine, create(cq, command), false);
        return;
    }
    answer_command(engine, cq->exists ? VB_COMMAND_STATUS_OK : VB_COMMAND_STATUS_NO_OBJECT, true);
    cq->exists = false;
}

static void execute(struct vb_model *engine, const struct vb_cache_access *access, cycle_t now)
{
    struct cq_ctx *unit = &engine->cq_ctx;
    const struct cq_operation *operation = POP(&unit->operations, now);
    struct vb_cq_context nobody = {0};
    struct vb_cq_context *cq = access->absent ? &nobody : &unit->lines[access->line];

    if (is_first_pass(operation->op)) {
        struct vb_cq_item *item = PUSH(&unit->looked, now);

        *item = operation->item;
        look(cq, item);
        unit->promised_looks--;
    } else if (operation->op == VB_CQ_OP_APPEND) {
        append(cq, &operation->item, PUSH(&unit->writes, now));
        unit->promised_writes--;
    } else if (operation->op == VB_CQ_OP_COMMAND) {
        run_command(engine, cq);
    } else {
        cq->failed = true;
    }
    cache_finish(&unit->cache, now);
}

void vb_cq_ctx_step(struct vb_model *engine, cycle_t now)
{
    struct cq_ctx *unit = &engine->cq_ctx;

    arbitrate(engine, now);
    if (cache_is_idle(&unit->cache))
        return;

    const struct vb_cache_access *access = vb_cache_step(
        &unit->cache, &shape, unit->lines, &engine->dma, engine->registers.settings.cq_table, now);
    if (access)
        execute(engine, access, now);
}
