#include "tb/test.h"

/* Beside the QPs on a list, the pipeline behind it holds some hundreds. */
enum {
    DEPTH = 4,
    PAIRS = VB_LIST_DEPTH + 350,
    JAM_BYTES = 1 << 18,
    JAM_CYCLES = 60 * PAIRS + 10000
};

/* The link holds a long message back, so host A can send nothing else for a while. */
static void jam_link(struct vb_end *end)
{
    vb_on_frames(
        VB_FRAMES(.from = end, .count = 1, .faults = VB_FRAME_DELAY, .wait_cycles = JAM_CYCLES));
    vb_post(end, VB_WORK(.opcode = VB_WR_WRITE, .length = JAM_BYTES));
    vb_sleep(JAM_BYTES / VB_BEAT_BYTES);
}

/* Whatever takes QPs or CQs off the list is held up until they are all on it. */
static void fill(enum vb_list list, const struct vb_pair *pairs)
{
    struct vb_host *host = vb_host(0);
    for (unsigned index = 0; index < PAIRS && list == VB_CQ_TIMER_LIST; index++)
        vb_moderate(pairs[index].a->send_cq, 2, 60);
    for (unsigned index = 0; index < PAIRS && list == VB_RETIRE_LIST; index++)
        vb_move(pairs[index].a, VB_QP_STATE_ERR);
    if (list == VB_SEND_LIST || list == VB_ACK_LIST)
        jam_link(pairs[0].a);
    vb_set_tick(host, 0);
    vb_hold_events(host, list == VB_RETIRE_LIST);

    for (unsigned index = 1; index < PAIRS && (list == VB_RETIRE_LIST || list == VB_CQ_TIMER_LIST);
         index++)
        vb_arm(pairs[index].a->send_cq, false);
    for (unsigned index = 1; index < PAIRS; index++)
        for (unsigned left = list == VB_RETIRE_LIST ? DEPTH : 1; left > 0; left--)
            vb_post(list == VB_ACK_LIST ? pairs[index].b : pairs[index].a,
                    VB_EMPTY_WRITE(.no_doorbell = left > 1));
    vb_sleep(JAM_CYCLES);
    vb_hold_events(host, false);
    vb_node_write(host->node, VB_REG_TICK_CYCLES, 1, sizeof(uint64_t));
}

static void fail_list(enum vb_list list, bool is_write)
{
    struct vb_pair pairs[PAIRS];
    vb_note("list %u, %s", list, is_write ? "written" : "read");
    for (unsigned index = 0; index < PAIRS; index++)
        pairs[index] = vb_make_pair(VB_QP(.timeout = 16, .send_depth = DEPTH, .receive_depth = 1));

    struct vb_rule *error = vb_on_list(vb_host(0), list,
                                       VB_BURSTS(.is_write = is_write, .count = 1,
                                                 .skip = vb_between(0, 3), .fault = VB_BUS_ERROR));
    fill(list, pairs);
    vb_expect_fatal(vb_host(0));
    VB_CHECK_EQUAL(vb_remove_rule(error), 1);
    for (unsigned index = 0; index < PAIRS; index++) {
        vb_poll(pairs[index].a->send_cq);
        vb_poll(pairs[index].b->send_cq);
    }

    vb_reset_host(vb_host(0));
    vb_reset_host(vb_host(1));
    vb_settle();
    vb_exchange(vb_make_pair(VB_QP()), VB_OPCODES, 1000);
}

/* Flushes fill the retire list, and they are too few where one CQE flushes a whole queue. */
VB_TEST(bus_error_lists, "A bus error on any work list that has spilled stops the engine",
        .is_long = true, .traits = VB_FLUSHES_EACH_WQE)
{
    vb_fix_latency(vb_host(0), 1);
    vb_fix_latency(vb_host(1), 1);
    for (unsigned index = 0; index < 2 * VB_ALL_LISTS; index++)
        fail_list(index / 2, index % 2);
}
