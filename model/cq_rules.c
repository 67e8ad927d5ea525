#include "model/cq_rules.h"

#include "model/explain.h"

enum {
    PROMISED_BITS = 10,
    RESIZES_BITS = 14,
    NO_SOLICITED_CQE = 0x7fffff,
    RING_ALIGNMENT = 64,
};

static bool is_doorbell(const struct vb_cq_item *item)
{
    return item->errand == VB_CQ_ERRAND_ARM || item->errand == VB_CQ_ERRAND_CONSUME;
}

static void explain_refusal(const struct vb_model *engine, const struct vb_cq_context *cq,
                            const struct vb_cq_item *item)
{
    const struct vb_completion *completion = &item->completion;
    const char *why = !cq->exists  ? "it does not exist"
                      : cq->failed ? "it has failed"
                                   : "it has another format or owner";

    if (is_doorbell(item))
        vb_explain(engine, "CQ 0x%x: a doorbell is dropped: %s", completion->cqn, why);
    else if (item->errand == VB_CQ_ERRAND_COMPLETE && !completion->event_type)
        vb_explain(engine, "CQ 0x%x: a completion of QP 0x%x is lost: %s", completion->cqn,
                   completion->qpn, why);
}

void vb_cq_look(const struct vb_model *engine, struct vb_cq_context *cq, struct vb_cq_item *item)
{
    if (item->errand == VB_CQ_ERRAND_RESIZE || item->errand == VB_CQ_ERRAND_TIMER)
        item->completion.format = cq->format;
    item->refused = !cq_is_usable(cq) || cq->format != item->completion.format ||
                    (is_doorbell(item) && cq->owner != item->owner);
    if (item->refused) {
        explain_refusal(engine, cq, item);
        return;
    }

    const struct cq_encoder *encoder = encoder_of(cq->format);
    bool reads = item->errand != VB_CQ_ERRAND_TIMER && item->errand != VB_CQ_ERRAND_CONSUME;
    if (item->errand == VB_CQ_ERRAND_COMPLETE) {
        unsigned slots = encoder->cqe_slots(&item->completion, cq->wide_slots);

        cq->promised = (uint16_t)low_bits(cq->promised + slots, PROMISED_BITS);
        reads = cq->used + cq->promised >= cq->slots;
    }
    item->record_address = cq->record_address;
    item->record_beats = reads ? (uint8_t)encoder->record_beats(item->errand) : 0;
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
    cq->held = 0;
    write->completion.event_type = VB_EVENT_TYPE_COMPLETION;
    write->event_queue = cq->event_queue;
}

/* Counts a CQE of the kind that the CQ is armed for. */
static void moderate(struct vb_cq_context *cq, bool is_urgent, uint32_t ticks,
                     struct vb_cqe_write *write)
{
    if (is_urgent || !cq->moderation_period || cq->held + 1 >= cq->moderation_count)
        notify(cq, write);
    else if (cq->held++ == 0)
        cq->deadline = ticks + cq->moderation_period;
}

/* An index from before the last resize says nothing of this ring. */
static uint32_t index_in_ring(const struct vb_cq_context *cq, const struct vb_cq_record *record,
                              uint32_t consumer)
{
    return record->resizes == cq->resizes ? consumer : 0;
}

/* A consumer index can only free slots; one that runs ahead of the producer is ignored. */
static void free_slots(struct vb_cq_context *cq, uint32_t consumer)
{
    cq->used = smaller(cq->used, encoder_of(cq->format)->backlog(cq, consumer));
}

/* A CQE that software had not polled when it armed may have come while the doorbell travelled. */
static void arm(struct vb_cq_context *cq, const struct vb_cq_record *record, uint32_t ticks,
                struct vb_cqe_write *write)
{
    uint32_t unpolled =
        encoder_of(cq->format)->unpolled(cq, index_in_ring(cq, record, record->arm.consumer));

    cq->armed_solicited = true;
    cq->armed_any |= !record->arm.solicited_only;
    if (!cq->held && unpolled > (record->arm.solicited_only ? cq->since_solicited : 0))
        moderate(cq, false, ticks, write);
}

static struct vb_location take_slot(struct vb_cq_context *cq, bool *odd_lap)
{
    const struct cq_encoder *encoder = encoder_of(cq->format);
    uint32_t slot = encoder->take_slot(cq, odd_lap);

    return locate(cq->ring_address, cq->ring_paged,
                  slot * encoder->slot_beats(cq->wide_slots) * VB_BEAT_BYTES);
}

static void add_cqe(const struct vb_model *engine, struct vb_cq_context *cq,
                    struct vb_cqe_write *write)
{
    const struct vb_completion *completion = &write->completion;
    unsigned slots = encoder_of(cq->format)->cqe_slots(completion, cq->wide_slots);
    bool solicits = completion->solicited || completion->status;

    cq->promised = (uint16_t)low_bits(cq->promised - slots, PROMISED_BITS);
    if (cq->used + slots >= cq->slots + encoder_of(cq->format)->fills_every_slot) {
        vb_explain(engine, "CQ 0x%x overflows: %u of its %u slots are unpolled", completion->cqn,
                   cq->used, cq->slots);
        fail(cq, write);
        return;
    }

    write->lost = false;
    write->slots = (uint8_t)slots;
    write->slot = take_slot(cq, &write->lap);
    if (slots > 1)
        write->second_slot = take_slot(cq, &write->second_lap);
    cq->used += slots;
    cq->since_solicited = solicits ? 0 : smaller(cq->since_solicited + slots, NO_SOLICITED_CQE);
    if (cq->armed_any || (cq->armed_solicited && solicits))
        moderate(cq, completion->status, engine->registers.ticks, write);
}

static enum vb_command_status check_ring(const struct vb_model *engine,
                                         const struct vb_create_cq_command *command)
{
    const char *objection = format_is_built(command->format)
                                ? encoder_of(command->format)->objection_to_cq(command)
                                : "the format is not built";

    if (command->ring_address % (command->ring_paged ? VB_PAGE_ENTRY_BYTES : RING_ALIGNMENT))
        objection = "ring_address is not aligned";
    return objection ? vb_refuse(engine, VB_COMMAND_STATUS_BAD_VALUE, "%s", objection)
                     : VB_COMMAND_STATUS_OK;
}

static enum vb_command_status resize(const struct vb_model *engine, struct vb_cq_context *cq,
                                     struct vb_cqe_write *write)
{
    struct vb_create_cq_command command = vb_create_cq_command_unpack(engine->control.command);
    enum resizing resizing = encoder_of(cq->format)->resizing;

    if (!cq->exists)
        return vb_refuse(engine, VB_COMMAND_STATUS_NO_OBJECT, "it does not exist");
    if (cq->failed)
        return vb_refuse(engine, VB_COMMAND_STATUS_FAILED, "it has overflowed or met a bus error");
    if (resizing == RESIZE_REFUSED)
        return vb_refuse(engine, VB_COMMAND_STATUS_BAD_VALUE, "the format has no resize");
    command.format = cq->format;
    command.record_address = cq->record_address;
    command.wide_slots = cq->wide_slots;
    if (check_ring(engine, &command))
        return VB_COMMAND_STATUS_BAD_VALUE;
    if (cq->used >= command.slots)
        return vb_refuse(engine, VB_COMMAND_STATUS_BUSY, "%u slots are unpolled", cq->used);

    if (resizing == RESIZE_MARKS) {
        /* The mark takes the slot that always stays free. */
        write->completion.ends_ring = true;
        write->slots = 1;
        write->slot = take_slot(cq, &write->lap);
    } else if (resizing == RESIZE_KEEPS_SLOT) {
        cq->producer &= cq->slots - 1;
    } else if (resizing == RESIZE_STARTS_AFRESH) {
        cq->producer = 0;
        cq->used = 0;
        cq->resizes = (uint16_t)low_bits(cq->resizes + 1U, RESIZES_BITS);
    }
    cq->ring_address = command.ring_address;
    cq->ring_paged = command.ring_paged;
    cq->slots = command.slots;
    return VB_COMMAND_STATUS_OK;
}

static void run_errand(const struct vb_model *engine, struct vb_cq_context *cq,
                       const struct vb_cq_item *item, struct vb_cqe_write *write)
{
    uint32_t ticks = engine->registers.ticks;

    if (item->bus_error) {
        fail(cq, write);
        return;
    }
    if (item->record_beats)
        free_slots(cq, index_in_ring(cq, &item->record, item->record.consumer));

    if (item->errand == VB_CQ_ERRAND_COMPLETE)
        add_cqe(engine, cq, write);
    else if (item->errand == VB_CQ_ERRAND_ARM)
        arm(cq, &item->record, ticks, write);
    else if (item->errand == VB_CQ_ERRAND_CONSUME)
        free_slots(cq, item->record.arm.consumer);
    else if (item->errand == VB_CQ_ERRAND_TIMER && cq->held && (int32_t)(ticks - cq->deadline) > 0)
        notify(cq, write);
}

void vb_cq_append(struct vb_model *engine, struct vb_cq_context *cq, const struct vb_cq_item *item,
                  struct vb_cqe_write *write)
{
    *write = (struct vb_cqe_write){
        .completion = item->completion,
        .wide = cq->wide_slots,
        .lost = item->errand == VB_CQ_ERRAND_COMPLETE && !item->completion.event_type,
    };
    if (!item->refused && cq_is_usable(cq))
        run_errand(engine, cq, item, write);
    if (item->errand == VB_CQ_ERRAND_RESIZE)
        answer_command(engine, resize(engine, cq, write), true);
}

static enum vb_command_status create(const struct vb_model *engine, struct vb_cq_context *cq)
{
    struct vb_create_cq_command command = vb_create_cq_command_unpack(engine->control.command);

    if (cq->exists)
        return vb_refuse(engine, VB_COMMAND_STATUS_IN_USE, "it exists");
    if (check_ring(engine, &command))
        return VB_COMMAND_STATUS_BAD_VALUE;
    if (command.event_queue && !engine->registers.settings.event_ring[command.event_queue])
        return vb_refuse(engine, VB_COMMAND_STATUS_BAD_VALUE, "event queue %u has no ring",
                         command.event_queue);
    *cq = (struct vb_cq_context){
        .ring_address = command.ring_address,
        .record_address = command.record_address,
        .slots = command.slots,
        .since_solicited = NO_SOLICITED_CQE,
        .owner = command.owner,
        .format = command.format,
        .exists = true,
        .ring_paged = command.ring_paged,
        .wide_slots = command.wide_slots,
        .event_queue = command.event_queue,
        .on_timer_list = cq->on_timer_list,
    };
    return VB_COMMAND_STATUS_OK;
}

void vb_cq_run_command(struct vb_model *engine, struct vb_cq_context *cq)
{
    struct vb_modify_cq_command command = vb_modify_cq_command_unpack(engine->control.command);
    enum vb_command_status status = VB_COMMAND_STATUS_OK;

    if (command.opcode == VB_COMMAND_OPCODE_CREATE_CQ) {
        status = create(engine, cq);
    } else if (!cq->exists) {
        status = vb_refuse(engine, VB_COMMAND_STATUS_NO_OBJECT, "it does not exist");
    } else if (command.opcode == VB_COMMAND_OPCODE_MODIFY_CQ) {
        cq->moderation_count = command.count;
        cq->moderation_period = command.period;
    } else {
        cq->exists = false;
    }
    answer_command(engine, status, command.opcode == VB_COMMAND_OPCODE_DESTROY_CQ);
}
