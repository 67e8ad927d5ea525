/*
 * The QP unit: the only block that touches QP contexts. Every other block sends it operations,
 * which run one a cycle, in order. An operation is let in only with room promised for its answer,
 * so the unit waits for nothing but memory, and receive never waits for transmit.
 */
#include "model/qp_rules.h"

static void pack(const void *line, uint8_t *bytes)
{
    vb_qp_context_pack(line, bytes);
}

static void unpack(void *line, const uint8_t *bytes)
{
    *(struct vb_qp_context *)line = vb_qp_context_unpack(bytes);
}

static const struct cache_shape shape = {
    .sets = VB_QP_CACHE_SETS,
    .queue_depth = VB_QP_QUEUE_DEPTH,
    .context_bytes = VB_QP_CONTEXT_BYTES,
    .stride = VB_QP_TABLE_BYTES_PER_QP,
    .line_size = sizeof(struct vb_qp_context),
    .read_client = VB_READ_CLIENT_QP_CONTEXT,
    .write_client = VB_WRITE_CLIENT_QP_CONTEXT,
    .pack = pack,
    .unpack = unpack,
};

static const enum qp_output output_of[VB_QP_OPS] = {
    [VB_QP_OP_SEND_TURN] = QP_OUTPUT_TURNS,      [VB_QP_OP_TX_GATE] = QP_OUTPUT_FRAMES,
    [VB_QP_OP_ACK_TURN] = QP_OUTPUT_FRAMES,      [VB_QP_OP_RETIRE_TURN] = QP_OUTPUT_RETIRE_FETCHES,
    [VB_QP_OP_RETIRE] = QP_OUTPUT_COMPLETIONS,   [VB_QP_OP_ADMIT] = QP_OUTPUT_ADMISSIONS,
    [VB_QP_OP_RX_GATE] = QP_OUTPUT_GATED,        [VB_QP_OP_COMMIT] = QP_OUTPUT_COMPLETIONS,
    [VB_QP_OP_KEY_DONE] = QP_OUTPUT_COMPLETIONS,
};

static uint32_t waiting_ops(const struct vb_model *engine, struct clock *clock)
{
    const struct work_list *lists = engine->lists;

    return (uint32_t)CAN_POP(&engine->control.qp_commands, clock) << VB_QP_OP_COMMAND |
           (uint32_t)CAN_POP(&engine->registers.qp_doorbells, clock) << VB_QP_OP_DOORBELL |
           (uint32_t)CAN_POP(&lists[SEND_LIST].entries, clock) << VB_QP_OP_SEND_TURN |
           (uint32_t)CAN_POP(&engine->packetizer.reports, clock) << VB_QP_OP_SEND_END |
           (uint32_t)CAN_POP(&engine->gather.packed, clock) << VB_QP_OP_TX_GATE |
           (uint32_t)CAN_POP(&lists[ACK_LIST].entries, clock) << VB_QP_OP_ACK_TURN |
           (uint32_t)timer_is_due(&lists[TIMER_LIST], engine->registers.ticks, clock)
               << VB_QP_OP_TIMER |
           (uint32_t)CAN_POP(&lists[RETIRE_LIST].entries, clock) << VB_QP_OP_RETIRE_TURN |
           (uint32_t)CAN_POP(&engine->retire_reader.descriptors, clock) << VB_QP_OP_RETIRE |
           (uint32_t)CAN_POP(&engine->parser.packets, clock) << VB_QP_OP_ADMIT |
           (uint32_t)CAN_POP(&engine->scatter.collected, clock) << VB_QP_OP_RX_GATE |
           (uint32_t)CAN_POP(&engine->writer.landed, clock) << VB_QP_OP_COMMIT |
           (uint32_t)CAN_POP(&engine->cqe.failed_qps, clock) << VB_QP_OP_CQE_LOST |
           (uint32_t)(engine->framer.departed != 0) << VB_QP_OP_DEPARTED |
           (uint32_t)CAN_POP(&engine->claimer.requests, clock) << VB_QP_OP_CLAIM |
           (uint32_t)CAN_POP(&engine->binder.finished, clock) << VB_QP_OP_KEY_DONE;
}

/*
 * A command follows the doorbells that were rung before it, which are at most a queue's worth. A
 * claim follows those that came before its packet, since one may announce its receive. An
 * atomic reaches the gate after all earlier commits, so that it cannot run behind a failed write.
 */
static bool must_follow_others(const struct vb_model *engine, unsigned op, struct clock *clock)
{
    const struct qp_ctx *unit = &engine->qp_ctx;

    if (op == VB_QP_OP_COMMAND)
        return CAN_POP(&engine->registers.qp_doorbells, clock) &&
               unit->doorbells_passed < VB_LINK_DEPTH;
    if (op == VB_QP_OP_CLAIM)
        return CAN_POP(&engine->registers.qp_doorbells, clock) &&
               unit->doorbells_before_claim < VB_DOORBELLS_HELD;
    return op == VB_QP_OP_RX_GATE && unit->uncommitted &&
           FRONT(&engine->scatter.collected)->job.kind == VB_JOB_KIND_ATOMIC;
}

/*
 * Doorbells that miss bring new QPs into the cache. If they came in faster than the work that they
 * cause can be done, they would evict the QPs whose work is under way.
 */
static bool doorbell_is_paced(struct qp_ctx *unit, struct clock *clock)
{
    if (!unit->doorbell_pause)
        return false;
    unit->doorbell_pause--;
    note_move(clock);
    return true;
}

static void count_order(struct vb_model *engine, unsigned op, struct clock *clock)
{
    struct qp_ctx *unit = &engine->qp_ctx;

    if (op == VB_QP_OP_RX_GATE)
        unit->uncommitted++;
    else if (op == VB_QP_OP_COMMIT)
        unit->uncommitted--;
    else if (op == VB_QP_OP_COMMAND)
        unit->doorbells_passed = 0;
    else if (op == VB_QP_OP_CLAIM)
        unit->doorbells_before_claim = 0;
    if (op != VB_QP_OP_DOORBELL)
        return;
    unit->doorbell_pause = unit->doorbell_missed ? VB_DOORBELL_PACE - 1 : 0;
    unit->doorbells_passed +=
        CAN_POP(&engine->control.qp_commands, clock) && unit->doorbells_passed < VB_LINK_DEPTH;
    unit->doorbells_before_claim += CAN_POP(&engine->claimer.requests, clock) &&
                                    unit->doorbells_before_claim < VB_DOORBELLS_HELD;
}

struct answer_queue {
    size_t state_offset;
    uint32_t depth;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a member's name
#define ANSWER_QUEUE(queue)                                                                        \
    {                                                                                              \
        offsetof(struct vb_model, queue.state), DEPTH(&((struct vb_model *)NULL)->queue)           \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* A table, since a switch on the winner of a round robin defeats branch prediction. */
static const struct answer_queue answer_queues[QP_OUTPUTS] = {
    [QP_OUTPUT_NONE] = {offsetof(struct vb_model, qp_ctx.operations.state), UINT32_MAX},
    /* A turn's fetch leaves an equal queue sooner. */
    [QP_OUTPUT_TURNS] = ANSWER_QUEUE(qp_ctx.turns),
    [QP_OUTPUT_FRAMES] = ANSWER_QUEUE(qp_ctx.frames),
    [QP_OUTPUT_RETIRE_FETCHES] = ANSWER_QUEUE(retire_reader.fetches),
    [QP_OUTPUT_COMPLETIONS] = ANSWER_QUEUE(qp_ctx.completions),
    [QP_OUTPUT_ADMISSIONS] = ANSWER_QUEUE(qp_ctx.admissions),
    [QP_OUTPUT_GATED] = ANSWER_QUEUE(qp_ctx.gated),
    [QP_OUTPUT_KEY_WORK] = ANSWER_QUEUE(qp_ctx.key_work),
};

static bool has_room(const struct vb_model *engine, enum qp_output output, struct clock *clock)
{
    const struct answer_queue *queue = &answer_queues[output];
    const struct fifo_state *state = (const void *)((const char *)engine + queue->state_offset);

    return fifo_level(state, clock) + engine->qp_ctx.promised[output] < queue->depth;
}

/* Moves an operation's arguments out of its source, and returns the QP's number. */
static uint32_t take_arguments(struct vb_model *engine, struct qp_operation *operation,
                               struct clock *clock)
{
    switch (operation->op) {
    case VB_QP_OP_COMMAND:
        return *POP(&engine->control.qp_commands, clock);
    case VB_QP_OP_DOORBELL:
        operation->doorbell = *POP(&engine->registers.qp_doorbells, clock);
        return operation->doorbell.number;
    case VB_QP_OP_SEND_TURN:
        return POP(&engine->lists[SEND_LIST].entries, clock)->number;
    case VB_QP_OP_SEND_END:
        operation->report = *POP(&engine->packetizer.reports, clock);
        return operation->report.qpn;
    case VB_QP_OP_TX_GATE:
        operation->tx_packet = *POP(&engine->gather.packed, clock);
        return operation->tx_packet.qpn;
    case VB_QP_OP_ACK_TURN:
        return POP(&engine->lists[ACK_LIST].entries, clock)->number;
    case VB_QP_OP_TIMER:
        return POP(&engine->lists[TIMER_LIST].entries, clock)->number;
    case VB_QP_OP_RETIRE_TURN:
        return POP(&engine->lists[RETIRE_LIST].entries, clock)->number;
    case VB_QP_OP_RETIRE:
        operation->descriptor = *POP(&engine->retire_reader.descriptors, clock);
        return operation->descriptor.qpn;
    case VB_QP_OP_ADMIT:
        operation->rx_packet = *POP(&engine->parser.packets, clock);
        return operation->rx_packet.qpn;
    case VB_QP_OP_RX_GATE:
        operation->placement = *POP(&engine->scatter.collected, clock);
        return operation->placement.job.qpn;
    case VB_QP_OP_COMMIT:
        operation->placement = *POP(&engine->writer.landed, clock);
        /* Operations run in order, so the gate of the next job follows this commit. */
        if (operation->placement.job.barrier)
            DROP(&engine->scatter.barriers, clock);
        return operation->placement.job.qpn;
    case VB_QP_OP_DEPARTED:
        engine->framer.departed--;
        operation->departure = *POP(&engine->framer.departures, clock);
        return operation->departure.qpn;
    case VB_QP_OP_CLAIM:
        operation->claim = *POP(&engine->claimer.requests, clock);
        return operation->claim.step == VB_CLAIM_STEP_TAKE ? operation->claim.srq
                                                           : operation->claim.qpn;
    case VB_QP_OP_KEY_DONE:
        operation->retirement = *POP(&engine->binder.finished, clock);
        return operation->retirement.qpn;
    default:
        return *POP(&engine->cqe.failed_qps, clock);
    }
}

static void arbitrate(struct vb_model *engine, struct clock *clock)
{
    struct qp_ctx *unit = &engine->qp_ctx;
    uint32_t waiting = waiting_ops(engine, clock);

    if (doorbell_is_paced(unit, clock))
        waiting &= ~(1U << VB_QP_OP_DOORBELL);
    if (!waiting || !CAN_PUSH(&unit->operations, clock) || !CAN_PUSH(&unit->cache.lookups, clock))
        return;
    while (waiting) {
        unsigned op = next_in_turn(waiting, unit->next_op);

        if (!has_room(engine, output_of[op], clock) || must_follow_others(engine, op, clock) ||
            (op == VB_QP_OP_RETIRE && !has_room(engine, QP_OUTPUT_KEY_WORK, clock))) {
            waiting &= ~(1U << op);
            continue;
        }

        struct qp_operation *operation = PUSH(&unit->operations, clock);
        operation->op = op;
        operation->qpn = take_arguments(engine, operation, clock);
        *PUSH(&unit->cache.lookups, clock) = (struct vb_cache_lookup){
            .index = operation->qpn,
            .writes = true,
            .absent = operation->qpn >> engine->registers.settings.qp_log,
        };
        unit->promised[output_of[op]]++;
        unit->promised[QP_OUTPUT_KEY_WORK] += op == VB_QP_OP_RETIRE;
        unit->next_op = op + 1;
        count_order(engine, op, clock);
        return;
    }
}

static uint32_t timer_period(const struct vb_settings *settings)
{
    return settings->tick_cycles < VB_SHORT_TICK_CYCLES ? VB_SHORT_TICK_PERIOD_TICKS
                                                        : VB_TIMER_PERIOD_TICKS;
}

/* Puts the QP on every list for which it now has work. */
static void schedule(struct vb_model *engine, struct qp qp)
{
    struct vb_qp_context *context = qp.context;
    uint32_t wake = qp.ticks + timer_period(qp.settings);

    if (!context->on_send_list && (requester_has_work(context) || responses_are_owed(context))) {
        context->on_send_list = true;
        enlist(&engine->lists[SEND_LIST], qp.qpn, wake, &engine->clock);
    }
    if (!context->on_retire_list && retire_has_work(context)) {
        context->on_retire_list = true;
        enlist(&engine->lists[RETIRE_LIST], qp.qpn, wake, &engine->clock);
    }
    if (!context->on_ack_list && reply_is_due(context)) {
        context->on_ack_list = true;
        enlist(&engine->lists[ACK_LIST], qp.qpn, wake, &engine->clock);
    }
    if (!context->on_timer_list && timer_runs(context)) {
        context->on_timer_list = true;
        engine->qp_ctx.timers++;
        enlist(&engine->lists[TIMER_LIST], qp.qpn, wake, &engine->clock);
    }
}

static void execute(struct vb_model *engine, const struct vb_cache_access *access,
                    struct clock *clock)
{
    struct qp_ctx *unit = &engine->qp_ctx;
    struct vb_qp_context nobody;

    for (unsigned list = 0; list < VB_WORK_LISTS; list++)
        if (!CAN_PUSH(&engine->lists[list].arrivals, clock))
            return;
    if (access->absent)
        nobody = (struct vb_qp_context){0};

    const struct qp_operation *operation = POP(&unit->operations, clock);
    struct qp qp = {
        .context = access->absent ? &nobody : &unit->lines[access->line],
        .qpn = operation->qpn,
        .ticks = engine->registers.ticks,
        .settings = &engine->registers.settings,
        .engine = engine,
    };

    vb_qp_run_operation(engine, qp, operation);
    if ((qp.context->halt || qp.context->draining) && is_sending(qp.context))
        vb_completer_resume(qp.context);
    if (format_of(qp.context->format)->links)
        vb_doorbell_catch_up(qp.context);
    schedule(engine, qp);
    if (operation->op == VB_QP_OP_DOORBELL)
        unit->doorbell_missed = access->miss;
    unit->promised[output_of[operation->op]]--;
    unit->promised[QP_OUTPUT_KEY_WORK] -= operation->op == VB_QP_OP_RETIRE;
    cache_finish(&unit->cache, &shape, clock);
}

void vb_qp_ctx_step(struct vb_model *engine, struct clock *clock)
{
    struct qp_ctx *unit = &engine->qp_ctx;

    arbitrate(engine, clock);
    if (cache_is_idle(&unit->cache))
        return;

    const struct vb_cache_access *access =
        vb_cache_step(&unit->cache, &shape, unit->lines, &engine->dma,
                      page_start(engine->registers.settings.qp_table), clock);
    if (access)
        execute(engine, access, clock);
}
