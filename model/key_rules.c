#include "model/key_rules.h"

#include "model/explain.h"

#include <inttypes.h>
#include <string.h>

enum {
    MIN_PAGE_LOG = 12,
    REMOTE_CHANGES = VB_RIGHT_REMOTE_WRITE | VB_RIGHT_REMOTE_ATOMIC,
    REMOTE_RIGHTS = REMOTE_CHANGES | VB_RIGHT_REMOTE_READ,
};

struct access {
    const struct vb_key_user *user;
    uint32_t key;
    uint64_t address;
    uint64_t length;
    unsigned rights;
};

static bool is_window(const struct vb_key_context *key)
{
    return key->kind == VB_KEY_KIND_WINDOW_1 || key->kind == VB_KEY_KIND_WINDOW_2;
}

static bool serves_another_qp(const struct vb_key_context *key, const struct vb_key_user *user)
{
    return key->kind == VB_KEY_KIND_WINDOW_2 && key->valid && key->qpn != user->qpn;
}

/* Each objection is NULL, or why a key does not allow something. */
static const char *objection_to_access(const struct vb_key_context *key,
                                       const struct access *access)
{
    uint64_t offset = access->address - key->start;

    if (!key->valid)
        return key->kind ? "it is not valid" : "it does not exist";
    if (key->key_byte != (uint8_t)access->key)
        return "its low byte is out of date";
    if (key->pd != access->user->pd)
        return "it belongs to another PD";
    if (key->privileged && !access->user->privileged)
        return "only a privileged QP may use it";
    if ((key->rights & access->rights) != access->rights || (is_window(key) && !access->rights))
        return "it lacks the right";
    if (serves_another_qp(key, access->user))
        return "it is bound to another QP";
    if (offset > key->length || access->length > key->length - offset)
        return "the bytes lie outside it";
    return NULL;
}

static void look_up_address(const struct vb_model *engine, const struct vb_key_context *key,
                            const struct vb_piece *piece, struct vb_span *span)
{
    struct vb_path path = {key->peer_mac, key->traffic_class, key->hop_limit, key->peer_ipv4};

    if (key->kind == VB_KEY_KIND_ADDRESS && (key->any_pd || key->pd == piece->user.pd)) {
        vb_path_pack(&path, span->data);
        return;
    }
    span->fault = VB_FAULT_ADDRESS;
    vb_explain(engine, "QP 0x%x: its PD has no address handle 0x%x", piece->user.qpn,
               piece->key >> KEY_BYTE_BITS);
}

static void translate(const struct vb_model *engine, const struct vb_key_context *key,
                      const struct vb_piece *piece, struct vb_checked_piece *checked)
{
    struct access access = {&piece->user, piece->key, piece->address, piece->reach, piece->right};
    const char *objection = objection_to_access(key, &access);
    uint64_t offset = piece->address - key->start + key->offset;
    uint64_t address = key->contiguous ? key->page_table + offset : offset;

    if (!objection && piece->right == VB_RIGHT_REMOTE_ATOMIC && address % VB_ATOMIC_BYTES)
        objection = "it maps an atomic to an unaligned address";
    if (!objection && piece->is_vector && beat_offset(address))
        objection = "it maps an address vector to an unaligned address";
    if (objection) {
        checked->span.fault = VB_FAULT_KEY;
        vb_explain(engine, "QP 0x%x: key 0x%x refuses %u bytes at 0x%" PRIx64 ": %s",
                   piece->user.qpn, piece->key, piece->reach, piece->address, objection);
    }
    if (objection || piece->length == 0) {
        checked->span.kind = VB_PIECE_KIND_EMPTY;
        return;
    }
    checked->span.address = address;
    checked->page_table = key->page_table;
    checked->page_log = key->page_log;
    checked->contiguous = key->contiguous;
    checked->big_endian = key->big_endian;
}

void vb_key_check(const struct vb_model *engine, const struct vb_key_context *key,
                  const struct vb_piece *piece, struct vb_checked_piece *checked)
{
    *checked = (struct vb_checked_piece){
        .span = {.length = piece->length,
                 .kind = piece->kind,
                 .is_vector = piece->is_vector,
                 .last = piece->last},
    };
    memcpy(checked->span.data, piece->data, sizeof piece->data);
    if (piece->kind == VB_PIECE_KIND_MEMORY)
        translate(engine, key, piece, checked);
    else if (piece->kind == VB_PIECE_KIND_ADDRESS)
        look_up_address(engine, key, piece, &checked->span);
}

static struct release leave_parent(const struct vb_key_context *key)
{
    return (struct release){is_window(key) && key->valid, key->parent};
}

static const char *pin(struct vb_key_context *parent, struct vb_key_change *change)
{
    struct vb_key_operands *operands = &change->operands;
    unsigned rights =
        VB_RIGHT_BIND | (operands->rights & REMOTE_CHANGES ? VB_RIGHT_LOCAL_WRITE : 0);
    struct access access = {&change->user, change->parent_key, operands->source, operands->length,
                            rights};
    const char *objection = objection_to_access(parent, &access);

    if (objection)
        return objection;
    parent->windows++;
    change->offset = operands->source - parent->start + parent->offset;
    operands->source = parent->page_table;
    operands->page_log = parent->page_log;
    operands->contiguous = parent->contiguous;
    operands->big_endian = parent->big_endian;
    return NULL;
}

static bool wraps(uint64_t start, uint64_t length)
{
    return length && start + (length - 1) < start;
}

static void map(struct vb_key_context *key, const struct vb_key_change *change, unsigned rights)
{
    key->start = change->start;
    key->length = change->operands.length;
    key->page_table = change->operands.source;
    key->offset = change->offset;
    key->key_byte = (uint8_t)change->key;
    key->rights = (uint8_t)rights;
    key->page_log = change->operands.page_log;
    key->contiguous = change->operands.contiguous;
    key->big_endian = change->operands.big_endian;
}

static const char *objection_to_mapping(const struct vb_key_context *key,
                                        const struct vb_key_change *change, enum vb_key_kind kind)
{
    if (key->kind != kind)
        return "it is of another kind";
    if (key->pd != change->user.pd)
        return "it belongs to another PD";
    if (key->valid && kind != VB_KEY_KIND_WINDOW_1)
        return "it is valid already";
    if (change->operands.unfit || wraps(change->start, change->operands.length))
        return "its length or page size is out of range";
    return NULL;
}

static const char *bind(struct vb_key_context *key, const struct vb_key_change *change)
{
    const struct vb_key_operands *operands = &change->operands;
    const char *objection = objection_to_mapping(
        key, change, operands->type_2 ? VB_KEY_KIND_WINDOW_2 : VB_KEY_KIND_WINDOW_1);

    if (objection)
        return objection;
    if (operands->type_2 && !operands->length)
        return "a window of type 2 needs a length";
    map(key, change, operands->rights & REMOTE_RIGHTS);
    key->valid = operands->length != 0;
    key->parent = change->parent_key >> KEY_BYTE_BITS;
    key->qpn = change->user.qpn;
    return NULL;
}

static const char *register_pages(struct vb_key_context *key, const struct vb_key_change *change)
{
    const struct vb_key_operands *operands = &change->operands;
    const char *objection = objection_to_mapping(key, change, VB_KEY_KIND_FAST);

    if (objection)
        return objection;
    if (!change->user.privileged)
        return "the QP is not privileged";
    if (operands->page_log < MIN_PAGE_LOG || operands->source % VB_PAGE_ENTRY_BYTES)
        return "its page size or the address of its page list is out of range";
    map(key, change, operands->rights);
    key->valid = true;
    return NULL;
}

static const char *invalidate(struct vb_key_context *key, const struct vb_key_change *change)
{
    if (key->kind != VB_KEY_KIND_FAST && key->kind != VB_KEY_KIND_WINDOW_2)
        return "it is neither a fast key nor a window of type 2";
    if (key->key_byte != (uint8_t)change->key)
        return "its low byte is out of date";
    if (key->pd != change->user.pd || serves_another_qp(key, &change->user))
        return "it belongs to another PD or QP";
    if (key->windows)
        return "windows are bound to it";
    key->valid = false;
    return NULL;
}

struct release vb_key_change(const struct vb_model *engine, struct vb_key_context *key,
                             struct vb_key_change *change)
{
    static const char *const actions[] = {"have a window bound to it", "be bound", "be registered",
                                          "be invalidated"};
    struct release former = leave_parent(key);
    const char *objection = change->step == VB_KEY_STEP_PIN        ? pin(key, change)
                            : change->step == VB_KEY_STEP_BIND     ? bind(key, change)
                            : change->step == VB_KEY_STEP_REGISTER ? register_pages(key, change)
                                                                   : invalidate(key, change);

    change->failed = objection != NULL;
    if (!objection)
        return former;
    vb_explain(engine, "QP 0x%x: key 0x%x cannot %s: %s", change->user.qpn,
               change->step == VB_KEY_STEP_PIN ? change->parent_key : change->key,
               actions[change->step], objection);
    /* The parent has been counted for nothing. */
    return (struct release){change->step == VB_KEY_STEP_BIND && change->operands.length,
                            change->parent_key >> KEY_BYTE_BITS};
}

static enum vb_command_status create_key(const struct vb_model *engine, struct vb_key_context *key)
{
    struct vb_create_key_command command = vb_create_key_command_unpack(engine->control.command);
    bool is_region = command.kind == VB_KEY_KIND_REGION;
    uint64_t start = command.zero_based ? 0 : command.start;

    if (command.kind == VB_KEY_KIND_NONE || command.kind > VB_KEY_KIND_WINDOW_2)
        return vb_refuse(engine, VB_COMMAND_STATUS_BAD_VALUE, "kind is not that of a key");
    if (is_region && wraps(start, command.length))
        return vb_refuse(engine, VB_COMMAND_STATUS_BAD_VALUE, "it runs past the last address");
    if (is_region && !command.contiguous &&
        (command.page_log < MIN_PAGE_LOG || command.page_table % VB_PAGE_ENTRY_BYTES))
        return vb_refuse(engine, VB_COMMAND_STATUS_BAD_VALUE,
                         "page_log is below 12, or page_table is not aligned");

    *key = (struct vb_key_context){
        .start = start,
        .length = command.length,
        .page_table = command.page_table,
        .offset = command.contiguous ? 0 : low_bits(command.start, command.page_log),
        .pd = command.pd,
        .key_byte = command.key_byte,
        .rights = command.rights,
        .page_log = command.page_log,
        .kind = command.kind,
        .valid = is_region,
        .contiguous = command.contiguous,
        .privileged = is_region && command.privileged,
    };
    return VB_COMMAND_STATUS_OK;
}

static enum vb_command_status create_address(const struct vb_model *engine,
                                             struct vb_key_context *key)
{
    struct vb_create_address_command command =
        vb_create_address_command_unpack(engine->control.command);

    if (command.number >> VB_MAX_ADDRESS_LOG)
        return vb_refuse(engine, VB_COMMAND_STATUS_BAD_NUMBER, "a WQE could not name it");
    *key = (struct vb_key_context){
        .peer_mac = command.peer_mac,
        .traffic_class = command.traffic_class,
        .hop_limit = command.hop_limit,
        .peer_ipv4 = command.peer_ipv4,
        .pd = command.pd,
        .kind = VB_KEY_KIND_ADDRESS,
        .any_pd = command.any_pd,
    };
    return VB_COMMAND_STATUS_OK;
}

static enum vb_command_status destroy(const struct vb_model *engine, struct vb_key_context *key)
{
    if (!key->kind)
        return vb_refuse(engine, VB_COMMAND_STATUS_NO_OBJECT, "it does not exist");
    if (key->windows)
        return vb_refuse(engine, VB_COMMAND_STATUS_BUSY, "%u windows are bound to it",
                         key->windows);
    *key = (struct vb_key_context){0};
    return VB_COMMAND_STATUS_OK;
}

struct release vb_key_run_command(struct vb_model *engine, struct vb_key_context *key)
{
    uint8_t opcode = vb_command_header_unpack(engine->control.command).opcode;
    struct release former = leave_parent(key);

    if (opcode == VB_COMMAND_OPCODE_DESTROY_KEY) {
        answer_command(engine, destroy(engine, key), true);
        return former;
    }
    if (key->kind)
        answer_command(engine, vb_refuse(engine, VB_COMMAND_STATUS_IN_USE, "it exists"), false);
    else if (opcode == VB_COMMAND_OPCODE_CREATE_KEY)
        answer_command(engine, create_key(engine, key), false);
    else
        answer_command(engine, create_address(engine, key), false);
    return (struct release){.is_due = false};
}
