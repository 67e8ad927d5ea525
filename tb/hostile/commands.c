/*
 * A rogue's commands, as a kernel would pass them on that checks no value, but keeps owners, PDs,
 * bus addresses and other users' objects out of its reach.
 */
#include "tb/hostile/rogue.h"

#include "tb/port.h"

enum { SCRATCH_NUMBER = 0xf80, FIRST_BODY_BYTE = 8 };

static const uint8_t OPCODES[] = {
    VB_COMMAND_OPCODE_CREATE_QP,      VB_COMMAND_OPCODE_MODIFY_QP,  VB_COMMAND_OPCODE_QUERY_QP,
    VB_COMMAND_OPCODE_DESTROY_QP,     VB_COMMAND_OPCODE_FLUSH_QP,   VB_COMMAND_OPCODE_MODIFY_SRQ,
    VB_COMMAND_OPCODE_CREATE_CQ,      VB_COMMAND_OPCODE_MODIFY_CQ,  VB_COMMAND_OPCODE_RESIZE_CQ,
    VB_COMMAND_OPCODE_DESTROY_CQ,     VB_COMMAND_OPCODE_CREATE_KEY, VB_COMMAND_OPCODE_DESTROY_KEY,
    VB_COMMAND_OPCODE_CREATE_ADDRESS,
};

static int run(struct vb_host *host, uint8_t *command, uint8_t opcode, uint32_t number)
{
    uint8_t header[VB_COMMAND_HEADER_BYTES];
    vb_command_header_pack(&(struct vb_command_header){opcode, number}, header);
    command[0] = opcode;
    memcpy(command + sizeof number, header + sizeof number, sizeof number);
    int status = vb_run_command(&host->device, command, NULL);
    vb_demand(host, status < 0 ? status : 0, "run a hostile command");
    return status;
}

/* Random bytes, or few of them among zeros, which more often pass the checks. */
static void draw_body(uint8_t *command)
{
    memset(command, 0, VB_COMMAND_BYTES);
    for (unsigned harms = vb_between(1, 6); harms > 0; harms--)
        vb_damage(vb_stream(), command, vb_chance(30) ? FIRST_BODY_BYTE : VB_COMMAND_BYTES);
}

/* Its refusal follows from the header alone, and a neighbour would show any change. */
static void send_refused(struct vb_rogue *rogue)
{
    struct vb_host *host = rogue->host;
    uint8_t command[VB_COMMAND_BYTES];
    uint8_t opcode = vb_between(1, UINT8_MAX);
    draw_body(command);

    if (vb_chance(30) && !memchr(OPCODES, opcode, sizeof OPCODES)) {
        VB_CHECK_EQUAL(run(host, command, opcode, vb_draw_neighbour(rogue)),
                       VB_COMMAND_STATUS_BAD_OPCODE);
    } else if (vb_chance(50)) {
        uint32_t beyond = 1U << vb_between(vb_machine_of(host)->options.qp_log, 31);
        opcode = OPCODES[vb_between(0, sizeof OPCODES - 1)];
        VB_CHECK_EQUAL(run(host, command, opcode, vb_draw_neighbour(rogue) | beyond),
                       VB_COMMAND_STATUS_BAD_NUMBER);
    } else if (vb_chance(60)) {
        opcode = vb_chance(50) ? VB_COMMAND_OPCODE_CREATE_QP : VB_COMMAND_OPCODE_CREATE_CQ;
        VB_CHECK(run(host, command, opcode, vb_neighbour_number(rogue, vb_between(0, 1))) != 0);
    } else {
        opcode = vb_chance(50) ? VB_COMMAND_OPCODE_CREATE_KEY : VB_COMMAND_OPCODE_CREATE_ADDRESS;
        VB_CHECK(run(host, command, opcode, VB_FIRST_KEY_INDEX + VB_ROLE_NEIGHBOURS_DATA) != 0);
    }
}

/* No page has its owner and no QP its PD, so whatever addresses it holds, nothing may use them. */
static void create_scratch(struct vb_rogue *rogue)
{
    static const uint8_t PAIRS[][2] = {
        {VB_COMMAND_OPCODE_CREATE_QP, VB_COMMAND_OPCODE_DESTROY_QP},
        {VB_COMMAND_OPCODE_CREATE_CQ, VB_COMMAND_OPCODE_DESTROY_CQ},
        {VB_COMMAND_OPCODE_CREATE_KEY, VB_COMMAND_OPCODE_DESTROY_KEY},
        {VB_COMMAND_OPCODE_CREATE_ADDRESS, VB_COMMAND_OPCODE_DESTROY_KEY},
    };
    const uint8_t *pair = PAIRS[vb_between(0, VB_COUNT(PAIRS) - 1)];
    uint8_t command[VB_COMMAND_BYTES];
    draw_body(command);
    if (pair[0] == VB_COMMAND_OPCODE_CREATE_KEY) {
        struct vb_create_key_command key = vb_create_key_command_unpack(command);
        key.pd = ~rogue->pd;
        vb_create_key_command_pack(&key, command);
    } else {
        struct vb_create_qp_command queue = vb_create_qp_command_unpack(command);
        queue.owner = ~rogue->page->owner;
        vb_create_qp_command_pack(&queue, command);
    }

    rogue->scratch_is_taken = true;
    bool exists = run(rogue->host, command, pair[0], SCRATCH_NUMBER) == VB_COMMAND_STATUS_OK;
    VB_CHECK_EQUAL(run(rogue->host, command, pair[1], SCRATCH_NUMBER),
                   exists ? VB_COMMAND_STATUS_OK : VB_COMMAND_STATUS_NO_OBJECT);
    rogue->scratch_is_taken = false;
}

/* A peer QP number is never among the attributes: with it, a QP could speak for a neighbour's. */
static void modify(struct vb_rogue_qp *user)
{
    uint8_t command[VB_COMMAND_BYTES];
    struct vb_modify_qp_command change = user->connection;
    change.state = vb_chance(70) ? user->qp.state : vb_between(VB_QP_STATE_INIT, 7);
    change.current_state = user->qp.state;
    change.attributes = vb_chance(50) ? VB_QP_ATTRIBUTE_STATE : 0;
    for (unsigned count = vb_between(0, 2); count > 0; count--)
        change.attributes |= 1U << vb_between(0, 20);
    vb_modify_qp_command_pack(&change, command);
    for (unsigned harms = vb_between(0, 3); harms > 0; harms--)
        vb_damage(vb_stream(), command, sizeof command);

    change = vb_modify_qp_command_unpack(command);
    change.attributes &= ~VB_QP_ATTRIBUTE_PEER_QPN;
    int status = vb_modify_qp(&user->qp, &change);
    vb_demand(user->cell->rogue->host, status < 0 ? status : 0, "modify an abused QP");
}

static void command_own_queue(struct vb_rogue_qp *user)
{
    static const uint8_t HARMLESS[] = {VB_COMMAND_OPCODE_QUERY_QP, VB_COMMAND_OPCODE_FLUSH_QP,
                                       VB_COMMAND_OPCODE_MODIFY_SRQ, VB_COMMAND_OPCODE_MODIFY_CQ};
    struct vb_cell *cell = user->cell;
    uint8_t command[VB_COMMAND_BYTES];
    uint8_t opcode = HARMLESS[vb_between(0, sizeof HARMLESS - 1)];
    draw_body(command);
    run(cell->rogue->host, command, opcode,
        cell->first_number + VB_SET_STRIDE * (vb_chance(60) ? 0 : VB_CELL_QPS));
}

/* The other cells go on using the key meanwhile. */
static void revoke_grant(struct vb_rogue *rogue)
{
    struct vb_grant *grant = &rogue->grants[VB_ROLE_REVOKED_AT_TIMES];
    grant->is_changing = true;
    if (vb_destroy_key(&grant->key) == VB_COMMAND_STATUS_OK) {
        grant->is_valid = false;
        vb_sleep(vb_between(0, 300));
        vb_create_grant(rogue, VB_ROLE_REVOKED_AT_TIMES);
    }
    grant->is_changing = false;
}

void vb_rogue_command(struct vb_rogue_qp *user)
{
    struct vb_cell *cell = user->cell;
    struct vb_rogue *rogue = cell->rogue;
    if (!vb_misbehaves(cell, VB_ABUSE_COMMAND))
        return;
    uint32_t choice = vb_between(0, 9);

    if (choice == 0 && !rogue->scratch_is_taken)
        create_scratch(rogue);
    else if (choice == 1 && !rogue->grants[VB_ROLE_REVOKED_AT_TIMES].is_changing)
        revoke_grant(rogue);
    else if (choice == 2 && vb_format_has(rogue->page->format, VB_FEATURE_CQ_RESIZE))
        cell->is_broken |= vb_resize_cq(&cell->cq, vb_between(1, 200)) < 0;
    else if (choice < 5)
        send_refused(rogue);
    else if (choice < 7)
        command_own_queue(user);
    else
        modify(user);
}
