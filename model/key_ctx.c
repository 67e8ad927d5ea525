/* The key unit: checks each piece of payload against its key, and runs the key commands. */
#include "model/engine.h"

#include <string.h>

enum { KEY_BYTE_BITS = 8, MIN_PAGE_LOG = 12 };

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
    .context_bytes = VB_KEY_CONTEXT_BYTES,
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

static uint32_t asks(struct vb_model *engine, enum vb_key_op op, cycle_t now)
{
    const struct translate *user = user_of(engine, op);

    return CAN_POP(&user->pieces, now) &&
           CAN_PROMISE(&user->checked, engine->key_ctx.promised[op], now);
}

static void arbitrate(struct vb_model *engine, cycle_t now)
{
    struct key_ctx *unit = &engine->key_ctx;
    uint32_t waiting = asks(engine, VB_KEY_OP_GATHER, now) << VB_KEY_OP_GATHER |
                       asks(engine, VB_KEY_OP_SCATTER, now) << VB_KEY_OP_SCATTER |
                       (uint32_t)CAN_POP(&engine->control.key_commands, now) << VB_KEY_OP_COMMAND;

    if (!waiting || !CAN_PUSH(&unit->operations, now) || !CAN_PUSH(&unit->cache.lookups, now))
        return;

    struct key_operation *operation = PUSH(&unit->operations, now);
    struct vb_cache_lookup *lookup = PUSH(&unit->cache.lookups, now);
    operation->op = next_in_turn(waiting, unit->next_op);
    unit->next_op = operation->op + 1;
    unit->promised[operation->op]++;
    if (operation->op == VB_KEY_OP_COMMAND) {
        *lookup = (struct vb_cache_lookup){
            .index = *POP(&engine->control.key_commands, now),
            .writes = true,
        };
        return;
    }
    operation->piece = *POP(&user_of(engine, operation->op)->pieces, now);
    *lookup = (struct vb_cache_lookup){.index = operation->piece.key >> KEY_BYTE_BITS};
    lookup->absent = operation->piece.kind != VB_PIECE_KIND_MEMORY ||
                     lookup->index >> engine->registers.settings.key_log;
}

static bool allows(const struct vb_key_context *key, const struct vb_piece *piece)
{
    uint64_t offset = piece->address - key->start;

    return key->exists && key->key_byte == (uint8_t)piece->key && key->pd == piece->pd &&
           (key->rights & piece->right) == piece->right && offset <= key->length &&
           offset + piece->reach <= key->length;
}

static void check(const struct vb_key_context *key, const struct vb_piece *piece,
                  struct vb_checked_piece *checked)
{
    *checked = (struct vb_checked_piece){
        .span = {.length = piece->length, .kind = piece->kind, .last = piece->last},
    };
    memcpy(checked->span.data, piece->data, sizeof piece->data);
    if (piece->kind != VB_PIECE_KIND_MEMORY)
        return;
    if (!allows(key, piece))
        checked->span.fault = VB_FAULT_KEY;
    if (checked->span.fault || piece->length == 0) {
        checked->span.kind = VB_PIECE_KIND_EMPTY;
        return;
    }
    checked->span.address = piece->address - key->start + low_bits(key->start, key->page_log);
    checked->page_table = key->page_table;
    checked->page_log = key->page_log;
}

static enum vb_command_status create(struct vb_key_context *key, const uint8_t *bytes)
{
    struct vb_create_key_command command = vb_create_key_command_unpack(bytes);
    bool wraps = command.length && command.start + (command.length - 1) < command.start;

    if (key->exists)
        return VB_COMMAND_STATUS_IN_USE;
    if (command.page_log < MIN_PAGE_LOG || command.page_table % VB_PAGE_ENTRY_BYTES || wraps)
        return VB_COMMAND_STATUS_BAD_VALUE;
    *key = (struct vb_key_context){
        .start = command.start,
        .page_table = command.page_table,
        .length = command.length,
        .pd = command.pd,
        .key_byte = command.key_byte,
        .rights = command.rights,
        .page_log = command.page_log,
        .exists = true,
    };
    return VB_COMMAND_STATUS_OK;
}

static void run_command(struct vb_model *engine, struct vb_key_context *key)
{
    const uint8_t *command = engine->control.command;

    if (vb_command_header_unpack(command).opcode == VB_COMMAND_OPCODE_CREATE_KEY) {
        answer_command(engine, create(key, command), false);
        return;
    }
    answer_command(engine, key->exists ? VB_COMMAND_STATUS_OK : VB_COMMAND_STATUS_NO_OBJECT, true);
    key->exists = false;
}

void vb_key_ctx_step(struct vb_model *engine, cycle_t now)
{
    static const struct vb_key_context no_key;
    struct key_ctx *unit = &engine->key_ctx;

    arbitrate(engine, now);
    if (cache_is_idle(&unit->cache))
        return;

    const struct vb_cache_access *access = vb_cache_step(
        &unit->cache, &shape, unit->lines, &engine->dma, engine->registers.settings.key_table, now);
    if (!access)
        return;

    const struct key_operation *operation = POP(&unit->operations, now);
    if (operation->op == VB_KEY_OP_COMMAND)
        run_command(engine, &unit->lines[access->line]);
    else
        check(access->absent ? &no_key : &unit->lines[access->line], &operation->piece,
              PUSH(&user_of(engine, operation->op)->checked, now));
    unit->promised[operation->op]--;
    cache_finish(&unit->cache, now);
}
