/* The key unit: checks each piece of payload against its key, and makes every change to a key. */
#include "model/key_rules.h"

static void pack(const void *line, uint8_t *bytes)
{
    vb_key_context_pack(line, bytes);
}

static void unpack(void *line, const uint8_t *bytes)
{
    *(struct vb_key_context *)line = vb_key_context_unpack(bytes);
}

static const struct cache_shape shape = {
    .sets = VB_KEY_CACHE_SETS,
    .queue_depth = VB_CACHE_QUEUE_DEPTH,
    .context_bytes = VB_KEY_CONTEXT_BYTES,
    .stride = VB_KEY_CONTEXT_BYTES,
    .line_size = sizeof(struct vb_key_context),
    .read_client = VB_READ_CLIENT_KEY_CONTEXT,
    .write_client = VB_WRITE_CLIENT_KEY_CONTEXT,
    .pack = pack,
    .unpack = unpack,
};

static struct translate *user_of(struct vb_model *engine, enum vb_key_op op)
{
    return op == VB_KEY_OP_GATHER ? &engine->gather_translate : &engine->scatter_translate;
}

static uint32_t asks(struct vb_model *engine, enum vb_key_op op, struct clock *clock)
{
    const struct translate *user = user_of(engine, op);

    return CAN_POP(&user->pieces, clock) &&
           CAN_PROMISE(&user->checked, engine->key_ctx.promised[op], clock);
}

static struct key_changer *changer_of(struct vb_model *engine, enum vb_key_op op)
{
    return op == VB_KEY_OP_BINDER ? &engine->binder.changer : &engine->revoker.changer;
}

/* Releases go first: so they are few, and a parent is free before software can hear of it. */
static uint32_t waiting_ops(struct vb_model *engine, struct clock *clock)
{
    if (CAN_POP(&engine->key_ctx.releases, clock))
        return 1U << VB_KEY_OP_RELEASE;
    return asks(engine, VB_KEY_OP_GATHER, clock) << VB_KEY_OP_GATHER |
           asks(engine, VB_KEY_OP_SCATTER, clock) << VB_KEY_OP_SCATTER |
           (uint32_t)CAN_POP(&engine->control.key_commands, clock) << VB_KEY_OP_COMMAND |
           (uint32_t)CAN_POP(&engine->binder.changer.requests, clock) << VB_KEY_OP_BINDER |
           (uint32_t)CAN_POP(&engine->revoker.changer.requests, clock) << VB_KEY_OP_REVOKER;
}

/* Moves an operation's arguments out of its source, and returns the entry that it needs. */
static struct vb_cache_lookup take_arguments(struct vb_model *engine,
                                             struct key_operation *operation, struct clock *clock)
{
    const struct vb_key_change *change = &operation->change;
    struct vb_cache_lookup lookup = {.writes = true};

    switch (operation->op) {
    case VB_KEY_OP_COMMAND:
        lookup.index = *POP(&engine->control.key_commands, clock);
        break;
    case VB_KEY_OP_RELEASE:
        lookup.index = *POP(&engine->key_ctx.releases, clock);
        break;
    case VB_KEY_OP_BINDER:
    case VB_KEY_OP_REVOKER:
        operation->change = *POP(&changer_of(engine, operation->op)->requests, clock);
        lookup.index =
            (change->step == VB_KEY_STEP_PIN ? change->parent_key : change->key) >> KEY_BYTE_BITS;
        break;
    default:
        operation->piece = *POP(&user_of(engine, operation->op)->pieces, clock);
        lookup.index = operation->piece.key >> KEY_BYTE_BITS;
        lookup.writes = false;
        lookup.absent = operation->piece.kind == VB_PIECE_KIND_EMPTY ||
                        operation->piece.kind == VB_PIECE_KIND_INLINE;
        break;
    }
    lookup.absent |= lookup.index >> engine->registers.settings.key_log != 0;
    return lookup;
}

static void arbitrate(struct vb_model *engine, struct clock *clock)
{
    struct key_ctx *unit = &engine->key_ctx;
    uint32_t waiting = waiting_ops(engine, clock);

    if (!waiting || !CAN_PUSH(&unit->operations, clock) || !CAN_PUSH(&unit->cache.lookups, clock))
        return;

    struct key_operation *operation = PUSH(&unit->operations, clock);
    operation->op = next_in_turn(waiting, unit->next_op);
    *PUSH(&unit->cache.lookups, clock) = take_arguments(engine, operation, clock);
    unit->next_op = operation->op + 1;
    unit->promised[operation->op]++;
}

static void change_key(struct vb_model *engine, struct vb_key_context *key,
                       const struct key_operation *operation, struct clock *clock)
{
    struct release release = {.is_due = false};

    if (operation->op == VB_KEY_OP_RELEASE) {
        key->windows--;
    } else if (operation->op == VB_KEY_OP_COMMAND) {
        release = vb_key_run_command(engine, key);
    } else {
        struct vb_key_change *answer = PUSH(&changer_of(engine, operation->op)->answers, clock);

        *answer = operation->change;
        release = vb_key_change(engine, key, answer);
    }
    if (release.is_due)
        *PUSH(&engine->key_ctx.releases, clock) = release.parent;
}

void vb_key_ctx_step(struct vb_model *engine, struct clock *clock)
{
    struct key_ctx *unit = &engine->key_ctx;
    struct vb_key_context nobody;

    arbitrate(engine, clock);
    if (cache_is_idle(&unit->cache))
        return;

    const struct vb_cache_access *access =
        vb_cache_step(&unit->cache, &shape, unit->lines, &engine->dma,
                      page_start(engine->registers.settings.key_table), clock);
    if (!access)
        return;
    if (access->absent)
        nobody = (struct vb_key_context){0};

    const struct key_operation *operation = POP(&unit->operations, clock);
    struct vb_key_context *key = access->absent ? &nobody : &unit->lines[access->line];
    if (operation->op <= VB_KEY_OP_SCATTER)
        vb_key_check(engine, key, &operation->piece,
                     PUSH(&user_of(engine, operation->op)->checked, clock));
    else
        change_key(engine, key, operation, clock);
    unit->promised[operation->op]--;
    cache_finish(&unit->cache, &shape, clock);
}
