/*
 * The CQ unit. A completion passes its CQ's context twice: first to learn whether the consumer
 * index must be read, then to take its slot. So that read holds up no other work.
 */
#include "model/cq_rules.h"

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
    .queue_depth = VB_CACHE_QUEUE_DEPTH,
    .context_bytes = VB_CQ_CONTEXT_BYTES,
    .stride = VB_CQ_CONTEXT_BYTES,
    .line_size = sizeof(struct vb_cq_context),
    .read_client = VB_READ_CLIENT_CQ_CONTEXT,
    .write_client = VB_WRITE_CLIENT_CQ_CONTEXT,
    .pack = pack,
    .unpack = unpack,
};

static uint32_t waiting_ops(const struct vb_model *engine, struct clock *clock)
{
    const struct cq_ctx *unit = &engine->cq_ctx;
    uint32_t looks =
        (uint32_t)CAN_POP(&engine->qp_ctx.completions, clock) << VB_CQ_OP_COMPLETE |
        (uint32_t)CAN_POP(&engine->registers.cq_doorbells, clock) << VB_CQ_OP_DOORBELL |
        (uint32_t)CAN_POP(&engine->control.resizes, clock) << VB_CQ_OP_RESIZE |
        (uint32_t)timer_is_due(&engine->lists[CQ_TIMER_LIST], engine->registers.ticks, clock)
            << VB_CQ_OP_TIMER;
    bool appends = CAN_POP(&engine->cqe.recorded, clock) &&
                   CAN_PROMISE(&unit->writes, unit->promised_writes, clock);

    if (looks && !CAN_PROMISE(&unit->looked, unit->promised_looks, clock))
        looks = 0;
    return looks | (uint32_t)appends << VB_CQ_OP_APPEND |
           (uint32_t)CAN_POP(&engine->control.cq_commands, clock) << VB_CQ_OP_COMMAND |
           (uint32_t)CAN_POP(&engine->cqe.failed_cqs, clock) << VB_CQ_OP_FAIL;
}

static struct vb_cq_item take_item(struct vb_model *engine, enum vb_cq_op op, struct clock *clock)
{
    const struct vb_doorbell *doorbell = FRONT(&engine->registers.cq_doorbells);

    switch (op) {
    case VB_CQ_OP_COMMAND:
        return (struct vb_cq_item){.completion.cqn = *POP(&engine->control.cq_commands, clock)};
    case VB_CQ_OP_COMPLETE:
        engine->left[VB_STREAM_COMPLETIONS]++;
        return (struct vb_cq_item){.completion = *POP(&engine->qp_ctx.completions, clock)};
    case VB_CQ_OP_DOORBELL:
        DROP(&engine->registers.cq_doorbells, clock);
        return (struct vb_cq_item){
            .completion = {.cqn = doorbell->number, .format = doorbell->format},
            .record.arm = doorbell->arm,
            .owner = doorbell->owner,
            .errand =
                doorbell->kind == VB_DOORBELL_KIND_ARM ? VB_CQ_ERRAND_ARM : VB_CQ_ERRAND_CONSUME,
        };
    case VB_CQ_OP_RESIZE:
        return (struct vb_cq_item){.completion.cqn = *POP(&engine->control.resizes, clock),
                                   .errand = VB_CQ_ERRAND_RESIZE};
    case VB_CQ_OP_TIMER:
        return (struct vb_cq_item){
            .completion.cqn = POP(&engine->lists[CQ_TIMER_LIST].entries, clock)->number,
            .errand = VB_CQ_ERRAND_TIMER,
        };
    case VB_CQ_OP_APPEND:
        return *POP(&engine->cqe.recorded, clock);
    default:
        return (struct vb_cq_item){.completion.cqn = *POP(&engine->cqe.failed_cqs, clock)};
    }
}

static bool is_first_pass(enum vb_cq_op op)
{
    return op == VB_CQ_OP_COMPLETE || op == VB_CQ_OP_DOORBELL || op >= VB_CQ_OP_RESIZE;
}

static void arbitrate(struct vb_model *engine, struct clock *clock)
{
    struct cq_ctx *unit = &engine->cq_ctx;
    uint32_t waiting = waiting_ops(engine, clock);

    if (!waiting || !CAN_PUSH(&unit->operations, clock) || !CAN_PUSH(&unit->cache.lookups, clock))
        return;

    struct cq_operation *operation = PUSH(&unit->operations, clock);
    const struct vb_completion *completion = &operation->item.completion;
    operation->op = next_in_turn(waiting, unit->next_op);
    operation->item = take_item(engine, operation->op, clock);
    *PUSH(&unit->cache.lookups, clock) = (struct vb_cache_lookup){
        .index = completion->cqn,
        .writes = true,
        .absent = completion->event_type || completion->cqn >> engine->registers.settings.cq_log,
    };
    unit->next_op = operation->op + 1;
    unit->promised_looks += is_first_pass(operation->op);
    unit->promised_writes += operation->op == VB_CQ_OP_APPEND;
    engine->entered[VB_STREAM_CQ_ITEMS] += is_first_pass(operation->op);
}

/* A CQ that holds an event back is looked at on every tick. */
static void keep_timer(struct vb_model *engine, struct vb_cq_context *cq,
                       const struct vb_cq_item *item, struct clock *clock)
{
    if (item->errand == VB_CQ_ERRAND_TIMER) {
        cq->on_timer_list = false;
        engine->cq_ctx.timers--;
    }
    if (cq->held && cq_is_usable(cq) && !cq->on_timer_list) {
        enlist(&engine->lists[CQ_TIMER_LIST], item->completion.cqn, engine->registers.ticks + 1,
               clock);
        cq->on_timer_list = true;
        engine->cq_ctx.timers++;
    }
}

static void execute(struct vb_model *engine, const struct vb_cache_access *access,
                    struct clock *clock)
{
    struct cq_ctx *unit = &engine->cq_ctx;
    const struct cq_operation *operation = POP(&unit->operations, clock);
    struct vb_cq_context nobody;
    struct vb_cq_context *cq = access->absent ? &nobody : &unit->lines[access->line];

    if (access->absent)
        nobody = (struct vb_cq_context){0};
    if (is_first_pass(operation->op)) {
        struct vb_cq_item *item = PUSH(&unit->looked, clock);

        *item = operation->item;
        vb_cq_look(engine, cq, item);
        unit->promised_looks--;
    } else if (operation->op == VB_CQ_OP_APPEND) {
        vb_cq_append(engine, cq, &operation->item, PUSH(&unit->writes, clock));
        keep_timer(engine, cq, &operation->item, clock);
        unit->promised_writes--;
    } else if (operation->op == VB_CQ_OP_COMMAND) {
        vb_cq_run_command(engine, cq);
    } else {
        cq->failed = true;
    }
    cache_finish(&unit->cache, &shape, clock);
}

void vb_cq_ctx_step(struct vb_model *engine, struct clock *clock)
{
    struct cq_ctx *unit = &engine->cq_ctx;

    arbitrate(engine, clock);
    if (cache_is_idle(&unit->cache))
        return;

    const struct vb_cache_access *access =
        vb_cache_step(&unit->cache, &shape, unit->lines, &engine->dma,
                      page_start(engine->registers.settings.cq_table), clock);
    if (access && CAN_PUSH(&engine->lists[CQ_TIMER_LIST].arrivals, clock))
        execute(engine, access, clock);
}
