#include "tb/test.h"

enum { TIMEOUT = 8, TICK = 16, TIMEOUT_CYCLES = TICK << TIMEOUT, PAUSES = 10 };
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

/* The timer neither runs while the tick is off, nor loses what it has counted. */
static void wait_with_pauses(struct vb_pair pair)
{
    struct vb_host *host = pair.a->host;
    struct vb_rule *requests = vb_count_frames(pair.a, VB_ALL);
    uint64_t ticking = 0;

    vb_set_tick(host, 0);
    vb_drop_next(pair.a, VB_ALL);
    vb_start(pair.a, VB_WORK());
    vb_wait_for_hits(requests, 1);
    while (requests->hits == 1) {
        VB_CHECK(ticking < 2 * TIMEOUT_CYCLES);
        const uint64_t resumed = vb_now();
        vb_set_tick(host, TICK);
        vb_sleep(TIMEOUT_CYCLES / PAUSES);
        vb_set_tick(host, 0);
        vb_has_timers(host); /* the read waits for the write */
        ticking += vb_now() - resumed;
        vb_sleep(TIMEOUT_CYCLES / PAUSES);
    }
    VB_CHECK(ticking >= TIMEOUT_CYCLES);
    vb_set_tick(host, TICK);
    vb_finish(pair.a);
    vb_remove_rule(requests);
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
    wait_with_pauses(pair);

    /* With nothing outstanding the timer stays quiet. */
    struct vb_rule *frames = vb_count_frames(NULL, VB_ALL);
    vb_expect_nothing(pair.a, 2 * TIMEOUT_CYCLES);
    VB_CHECK_EQUAL(frames->hits, 0);

    vb_set_tick(pair.a->host, TICK << SLOWER_LOG);
    pair = vb_make_pair(VB_QP(.timeout = TIMEOUT - SLOWER_LOG));
    lose_and_wait(pair, pair.a, VB_WR_SEND);
}
