/* The lives of a cell: abuse until it fails or sticks, then a reset or a new cell. */
#include "tb/hostile/rogue.h"

#include "tb/port.h"

enum {
    MAX_PAUSE_CYCLES = 40,
    MAX_LOOKS = 12,
    MAX_STEPS = 400,
    STEPS_WITHOUT_SUCCESS = 60,
    MAX_STEPS_IN_ERROR = 8,
    FLOOD_PAUSE_CYCLES = 4,
    POLLED_AT_ONCE = 32,
};

/* The driver refuses a CQE for what it did not post, and never gets past it. */
static void reap(struct vb_cell *cell)
{
    struct vb_wc completions[POLLED_AT_ONCE];
    int count = vb_poll_cq(&cell->cq, completions, POLLED_AT_ONCE);
    for (int index = 0; index < count; index++)
        ++*(completions[index].status == VB_WC_SUCCESS ? &cell->successes : &cell->failures);
    cell->is_broken |= count < 0;
}

static void flood(void *argument)
{
    struct vb_rogue_qp *user = argument;
    while (user->cell->floods) {
        reap(user->cell);
        vb_rogue_send(user);
        vb_ring_send(&user->qp);
        vb_sleep(FLOOD_PAUSE_CYCLES);
        vb_wait_for_doorbells(user->cell->rogue->host);
    }
}

/* The flood lasts until a command behind the move is answered, so the move must not hold that up.
 */
static void end_flood(void *argument)
{
    struct vb_cell *cell = argument;
    struct vb_host *host = cell->rogue->host;
    const uint8_t nop[VB_COMMAND_BYTES] = {VB_COMMAND_OPCODE_NOP};
    vb_demand(host, vb_run_command(&host->device, nop, NULL), "run a NOP");
    cell->floods = false;
}

/* At times the user posts and rings for as long as the move takes. */
static int move(struct vb_rogue_qp *user, enum vb_qp_state state)
{
    struct vb_cell *cell = user->cell;
    cell->floods = cell->abuses >> VB_ABUSE_DOORBELL & 1 && vb_chance(25);
    if (!cell->floods)
        return vb_move_qp(&user->qp, state);

    struct vb_task *flooder = vb_spawn(flood, user);
    struct vb_task *ender = vb_spawn(end_flood, cell);
    int result = vb_move_qp(&user->qp, state);
    vb_join(ender);
    vb_join(flooder);
    return result;
}

/* What is posted behind a WQE that fails its QP is only flushed, so it is mostly worth waiting. */
static void send(struct vb_rogue_qp *user)
{
    const struct vb_qp *qp = &user->qp;
    if (!vb_rogue_send(user) || vb_chance(20))
        return;
    for (unsigned look = 0;
         look < MAX_LOOKS && qp->state == VB_QP_STATE_RTS && qp->sq.completed != qp->sq.posted;
         look++) {
        vb_sleep(MAX_PAUSE_CYCLES);
        reap(user->cell);
    }
}

static void act(struct vb_rogue_qp *user)
{
    struct vb_cell *cell = user->cell;
    uint32_t choice = vb_between(0, 99);

    vb_rogue_receive(user);
    if (choice < 50)
        send(user);
    else if (choice < 78)
        vb_forge_frames(user);
    else if (choice < 88)
        vb_rogue_ring(cell);
    else if (choice < 92)
        vb_rogue_write_record(user);
    else if (choice < 96)
        vb_arm_cq(&cell->cq, vb_chance(30));
    else if (choice < 99)
        vb_rogue_command(user);
    else if (vb_chance(20) && vb_misbehaves(cell, VB_ABUSE_COMMAND))
        move(user, vb_chance(80) ? VB_QP_STATE_SQD : VB_QP_STATE_ERR);

    bool is_paused = user->qp.state == VB_QP_STATE_SQE || user->qp.state == VB_QP_STATE_SQD;
    if (is_paused && vb_chance(40))
        move(user, VB_QP_STATE_RTS);
}

static bool has_failed(const struct vb_cell *cell)
{
    for (unsigned index = 0; index < cell->qp_count; index++) {
        enum vb_qp_state state = cell->qps[index].qp.state;
        if (state < VB_QP_STATE_RTS || state == VB_QP_STATE_ERR)
            return true;
    }
    return cell->is_broken;
}

static void abuse(struct vb_cell *cell, uint64_t inputs)
{
    uint32_t steps_in_error = vb_between(0, MAX_STEPS_IN_ERROR);
    uint32_t last_success = 0;

    for (uint32_t step = 0; step < MAX_STEPS && vb_tb.hostile_inputs < inputs; step++) {
        uint64_t successes = cell->successes;
        act(&cell->qps[vb_between(0, cell->qp_count - 1)]);
        vb_sleep(vb_between(0, MAX_PAUSE_CYCLES));
        vb_wait_for_doorbells(cell->rogue->host);
        reap(cell);
        if (cell->successes != successes)
            last_success = step;
        if (step - last_success > STEPS_WITHOUT_SUCCESS || (has_failed(cell) && !steps_in_error--))
            return;
    }
}

/* Mild lives reach the far ends of rings, and wild ones pile one flaw on another. */
static void draw_temper(struct vb_cell *cell, unsigned abuses)
{
    static const uint32_t TEMPERS[] = {3, 10, 25, 25, 60, 100};
    cell->temper = TEMPERS[vb_between(0, VB_COUNT(TEMPERS) - 1)];
    do
        cell->abuses = abuses & vb_between(0, UINT8_MAX);
    while (cell->abuses == 0);
}

static void reset(struct vb_cell *cell)
{
    for (unsigned index = 0; index < cell->qp_count; index++) {
        struct vb_rogue_qp *user = &cell->qps[index];
        vb_demand(cell->rogue->host, move(user, VB_QP_STATE_RESET), "reset an abused QP");
    }
}

void vb_live(struct vb_cell *cell, unsigned abuses, uint64_t inputs)
{
    while (vb_tb.hostile_inputs < inputs) {
        vb_build_cell(cell);
        for (bool stays = true; stays;) {
            vb_connect_cell(cell);
            draw_temper(cell, abuses);
            cell->rogue->lives++;
            abuse(cell, inputs);
            stays = !cell->is_broken && vb_tb.hostile_inputs < inputs &&
                    vb_chance(cell->has_srq ? 30 : 70);
            if (stays)
                reset(cell);
        }
        vb_destroy_cell(cell);
    }
}
