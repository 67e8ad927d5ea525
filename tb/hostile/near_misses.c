/*
 * Valid WQEs of which one bit changes just before one reader fetches them. Random damage seldom
 * hits the few bits that steer a decoder, and seldom lets a WQE live to be read again.
 */
#include "tb/hostile/rogue.h"

#include "tb/port.h"

#include <sys/param.h>

enum { LATENCY = 4, LOOK_CYCLES = 16, MAX_LOOKS = 40, POLLED_AT_ONCE = 8, SEGMENT_BYTES = 16 };
enum { MAX_SGES = 6, MAX_SGE_BYTES = 70 };

/* It springs when one of the readers asks for the ring. */
struct trap {
    const struct vb_qp *qp;
    uint32_t readers; /* bit N: the vb_read_client N */
    size_t bit;       /* of the SQ */
};

static struct {
    bool (*takes_read)(struct vb_warden *warden, const struct vb_burst *burst);
    struct vb_rogue *rogues[VB_HOSTS];
    struct trap traps[VB_HOSTS][VB_CELLS];
    uint32_t sprung[VB_READ_CLIENT_CQ_RECORD + 1];
} hunt;

static struct trap *trap_of(const struct vb_cell *cell)
{
    return &hunt.traps[cell->rogue->host->index][cell - cell->rogue->cells];
}

static bool takes_read(struct vb_warden *warden, const struct vb_burst *burst)
{
    struct vb_rogue *rogue = (struct vb_rogue *)warden;
    const struct vb_area *area =
        vb_locate(&vb_machine_of(rogue->host)->memory, burst->address, burst->length).area;

    if (!hunt.takes_read(warden, burst))
        return false;
    if (area->is_region || area->purpose != VB_BLOCK_SQ_RING)
        return true;
    struct trap *trap = trap_of(vb_find_cell(rogue, area->object));
    if (trap->readers >> burst->id & 1 && trap->qp->number == area->object) {
        trap->qp->sq.ring.host[trap->bit / 8] ^= 1U << trap->bit % 8;
        trap->readers = 0;
        hunt.sprung[burst->id]++;
        vb_tb.hostile_inputs++;
    }
    return true;
}

/* Sets the bits of a WQE's first beat that say what it is, and how long. */
static void mark_steering_bits(enum vb_format format, uint8_t *marks)
{
    switch (format) {
    case VB_FORMAT_IRDMA:
        vb_irdma_wqe_pack(&(struct vb_irdma_wqe){.op = 0x3f,
                                                 .extra_fragments = 0xf,
                                                 .has_immediate = true,
                                                 .inline_length = 0xff,
                                                 .is_inline = true,
                                                 .signalled = true,
                                                 .valid = true},
                          marks);
        break;
    case VB_FORMAT_MLX5:
        vb_mlx5_control_pack(
            &(struct vb_mlx5_control){.op = 0xff, .size = 0x3f, .signalled = true, .fence = 7},
            marks);
        break;
    case VB_FORMAT_MLX4:
        vb_mlx4_control_pack(&(struct vb_mlx4_control){.no_error_completion = true,
                                                       .owner = true,
                                                       .op = 0x1f,
                                                       .size = 0x3f,
                                                       .signalled = 3},
                             marks);
        break;
    case VB_FORMAT_TAVOR:
    case VB_FORMAT_ARBEL:
        vb_mthca_next_pack(
            &(struct vb_mthca_next){
                .next_op = 0x1f, .next_size = 0x3f, .next_opens_post = true, .signalled = true},
            marks);
        break;
    case VB_FORMAT_HNS:
        vb_hns_wqe_pack(&(struct vb_hns_wqe){.op = 0x1f,
                                             .is_inline = true,
                                             .length = 0x800000ff,
                                             .sges = 0xff,
                                             .inline_in_extension = true},
                        marks);
        break;
    }
}

/* Those of a gather entry, which any later segment may be. */
static void mark_length_bits(enum vb_format format, uint8_t *marks)
{
    const uint32_t ends = 0x4000001f;

    if (format == VB_FORMAT_IRDMA)
        vb_irdma_fragment_pack(&(struct vb_irdma_fragment){.length = ends, .valid = true}, marks);
    else if (format == VB_FORMAT_HNS)
        vb_hns_data_pack(&(struct vb_hns_data){.length = ends, .ends_list = true}, marks);
    else
        vb_mellanox_data_pack(&(struct vb_mellanox_data){.length = ends, .is_inline = true}, marks);
}

static size_t draw_marked_bit(const uint8_t *marks)
{
    uint32_t bit;
    do
        bit = vb_between(0, 8 * VB_BEAT_BYTES - 1);
    while (!(marks[bit / 8] >> bit % 8 & 1));
    return bit;
}

/* Of a WQE that takes so many bytes of its ring. Its first segments are the most likely in use. */
static size_t draw_bit(enum vb_format format, uint32_t bytes)
{
    const uint32_t choice = vb_between(0, 99);
    const size_t segment = vb_between(0, vb_chance(70) ? 3 : 9) % (bytes / SEGMENT_BYTES);
    uint8_t marks[VB_BEAT_BYTES] = {0};

    if (choice < 55) {
        mark_steering_bits(format, marks);
        return draw_marked_bit(marks);
    }
    mark_length_bits(format, marks);
    return segment * 8 * SEGMENT_BYTES +
           (choice < 80 ? draw_marked_bit(marks) : vb_between(0, 8 * SEGMENT_BYTES - 1));
}

/* Only reads and atomics are fetched for their answers, and the rogue's usual mix has few. */
static void post_read(struct vb_rogue_qp *user)
{
    const struct vb_rogue *rogue = user->cell->rogue;
    const struct vb_sge target = vb_draw_fair_slice(rogue, MAX_SGES * MAX_SGE_BYTES);
    struct vb_sge sges[MAX_SGES];
    struct vb_send_wr wr = {.opcode = VB_WR_READ,
                            .flags = VB_WR_SIGNALLED,
                            .sges = sges,
                            .remote_address = target.address,
                            .remote_key = target.key};

    wr.sge_count = vb_between(1, MIN(MAX_SGES, user->qp.shape.granted.send_sges));
    for (uint32_t index = 0; index < wr.sge_count; index++)
        sges[index] = vb_draw_fair_slice(rogue, vb_between(1, MAX_SGE_BYTES));
    vb_stage_send(&user->qp, &wr, NULL);
}

/* Returns the readers to set the trap for. */
static uint32_t post_victim(struct vb_rogue_qp *user)
{
    if (user->qp.type == VB_QP_TYPE_RC && vb_chance(25)) {
        post_read(user);
        return 1U << VB_READ_CLIENT_SCATTER_WQE;
    }
    vb_rogue_send(user);
    if (vb_chance(35))
        return 1U << VB_READ_CLIENT_SEND_WQE;
    return 1U << VB_READ_CLIENT_RETIRE_WQE | (vb_chance(40) ? 1U << VB_READ_CLIENT_SCATTER_WQE : 0);
}

static void post_trapped(struct vb_rogue_qp *user)
{
    const struct vb_work_queue *sq = &user->qp.sq;
    const enum vb_format format = user->qp.page->format;
    const uint32_t first = sq->head;
    const uint32_t readers = post_victim(user);

    if (sq->head == first)
        return;
    const size_t start = (size_t)(first % sq->shape.slots) << sq->shape.stride_log;
    const size_t ring_bytes = (size_t)sq->shape.slots << sq->shape.stride_log;
    const size_t bit = 8 * start + draw_bit(format, (sq->head - first) << sq->shape.stride_log);
    *trap_of(user->cell) = (struct trap){&user->qp, readers, bit % (8 * ring_bytes)};
}

/* On tavor and arbel the trapped link describes it. Its completion shows that the QP has gone on.
 */
static void post_follower(struct vb_rogue_qp *user)
{
    struct vb_send_wr wr = {.opcode = VB_WR_SEND, .flags = VB_WR_SIGNALLED};

    wr.destination.address = &user->cell->rogue->addresses[0];
    wr.destination.qp_number = user->qp.number;
    wr.destination.qkey = VB_ROGUE_QKEY;
    vb_stage_send(&user->qp, &wr, NULL);
}

/* Returns whether all has succeeded. */
static bool await_sends(struct vb_rogue_qp *user)
{
    struct vb_cell *cell = user->cell;
    const struct vb_qp *qp = &user->qp;
    struct vb_wc completions[POLLED_AT_ONCE];

    for (unsigned look = 0; look < MAX_LOOKS && qp->state == VB_QP_STATE_RTS; look++) {
        if (qp->sq.completed == qp->sq.posted)
            return true;
        for (unsigned index = 0; index < cell->qp_count; index++)
            vb_rogue_receive(&cell->qps[index]);
        vb_sleep(LOOK_CYCLES);
        int count = vb_poll_cq(&cell->cq, completions, POLLED_AT_ONCE);
        for (int index = 0; index < count; index++)
            ++*(completions[index].status == VB_WC_SUCCESS ? &cell->successes : &cell->failures);
        cell->is_broken |= count < 0;
        if (cell->is_broken)
            break;
    }
    return false;
}

static bool wants_inputs(void)
{
    return vb_tb.hostile_inputs < vb_knob("inputs");
}

static void try_until_failure(struct vb_rogue_qp *user)
{
    /* Nobody would answer for a stranger. */
    bool goes_on =
        user->qp.type != VB_QP_TYPE_RC || user->connection.peer_mac == user->cell->rogue->host->mac;

    while (goes_on && wants_inputs()) {
        post_trapped(user);
        post_follower(user);
        vb_ring_send(&user->qp);
        goes_on = await_sends(user);
        trap_of(user->cell)->readers = 0;
    }
}

static void inhabit(void *argument)
{
    struct vb_cell *cell = argument;

    while (wants_inputs()) {
        vb_build_cell(cell);
        for (bool stays = true; stays;) {
            vb_connect_cell(cell);
            try_until_failure(&cell->qps[0]);
            stays = !cell->is_broken && !cell->has_srq && wants_inputs() && vb_chance(85);
            for (unsigned index = 0; stays && index < cell->qp_count; index++)
                vb_demand(cell->rogue->host, vb_move_qp(&cell->qps[index].qp, VB_QP_STATE_RESET),
                          "reset an abused QP");
        }
        vb_destroy_cell(cell);
    }
}

enum { USUAL_INPUTS = 1200 };

static const struct vb_knob KNOBS[] = {
    {"inputs", "Bits to change", 1, UINT32_MAX, .preset = USUAL_INPUTS}, {0}};

VB_TEST(hostile_near_misses,
        "A WQE of which one bit changes before any one of its fetches harms only its own user",
        .knobs = KNOBS)
{
    struct vb_task *tasks[VB_HOSTS * VB_CELLS];

    memset(&hunt, 0, sizeof hunt);
    for (unsigned host = 0; host < VB_HOSTS; host++) {
        vb_fix_latency(vb_host(host), LATENCY);
        hunt.rogues[host] = vb_make_rogue(vb_host(host));
        hunt.takes_read = hunt.rogues[host]->warden.takes_read;
        hunt.rogues[host]->warden.takes_read = takes_read;
    }
    for (unsigned index = 0; index < VB_COUNT(tasks); index++)
        tasks[index] = vb_spawn(inhabit, &hunt.rogues[index % VB_HOSTS]->cells[index / VB_HOSTS]);
    for (unsigned index = 0; index < VB_COUNT(tasks); index++)
        vb_join(tasks[index]);

    const uint32_t *sprung = hunt.sprung;
    vb_note("%u bits changed for a send, %u for an answer and %u for a retirement",
            sprung[VB_READ_CLIENT_SEND_WQE], sprung[VB_READ_CLIENT_SCATTER_WQE],
            sprung[VB_READ_CLIENT_RETIRE_WQE]);
    VB_CHECK(sprung[VB_READ_CLIENT_SEND_WQE] > 0);
    if (vb_knob("inputs") >= USUAL_INPUTS)
        VB_CHECK(sprung[VB_READ_CLIENT_SCATTER_WQE] > 0 && sprung[VB_READ_CLIENT_RETIRE_WQE] > 0);
}
