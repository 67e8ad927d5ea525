#include "tb/test.h"

enum { TIMEOUT = 8, TICK = 16, TIMEOUT_CYCLES = TICK << TIMEOUT };
enum { SLOWER_LOG = 2 }; /* a tick so much longer has its timers looked at more often */

static void lose_and_wait(struct vb_pair pair, const struct vb_end *loser, enum vb_wr_opcode opcode)
{
    struct vb_rule *requests = vb_count_frames(pair.a, VB_ALL);
    uint64_t posted = vb_now();

    vb_drop_next(loser, VB_ALL);
    vb_start(pair.a, VB_WORK(.opcode = opcode));
    vb_wait_for_hits(requests, 1);
    uint64_t first_sent = requests->last_cycle;
    vb_finish(pair.a);

    VB_CHECK(requests->last_cycle >= posted + TIMEOUT_CYCLES);
    VB_CHECK(requests->last_cycle < first_sent + TIMEOUT_CYCLES + VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(vb_remove_rule(requests), 2);
}

VB_TEST(ack_timeout,
        "A lost last request or answer is sent again after the timeout, and not before")
{
    vb_open_host(0, VB_HOST(.tick_cycles = TICK));
    struct vb_pair pair = vb_make_pair(VB_QP(.timeout = TIMEOUT));

    lose_and_wait(pair, pair.a, VB_WR_SEND);
    lose_and_wait(pair, pair.b, VB_WR_SEND);
    lose_and_wait(pair, pair.b, VB_WR_WRITE_IMMEDIATE);
    lose_and_wait(pair, pair.b, VB_WR_READ);

    /* With nothing outstanding the timer stays quiet. */
    struct vb_rule *frames = vb_count_frames(NULL, VB_ALL);
    vb_expect_nothing(pair.a, 2 * TIMEOUT_CYCLES);
    VB_CHECK_EQUAL(frames->hits, 0);

    vb_set_tick(pair.a->host, TICK << SLOWER_LOG);
    pair = vb_make_pair(VB_QP(.timeout = TIMEOUT - SLOWER_LOG));
    lose_and_wait(pair, pair.a, VB_WR_SEND);
}
