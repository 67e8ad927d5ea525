#include "tb/test.h"

enum { TICK = 16, SLACK_CYCLES = 1500 };

static void expect_wait(struct vb_pair pair, uint16_t period, bool is_armed_first)
{
    struct vb_cq *cq = pair.b->receive_cq;
    struct vb_rule *cqes = vb_count_cqe_writes(pair.b->host);

    vb_moderate(cq, 100, period);
    if (is_armed_first)
        vb_arm(cq, false);
    vb_start(pair.a, VB_WORK());
    vb_wait_for_hits(cqes, 1);
    uint64_t start = cqes->last_cycle;
    if (!is_armed_first) {
        vb_sleep(VB_QUIET_CYCLES);
        start = vb_now();
        vb_arm(cq, false);
    }
    /* A later CQE does not start the wait again. */
    vb_sleep(period * TICK / 2);
    vb_start(pair.a, VB_WORK());

    vb_expect_event(pair.b->host, VB_EVENT_TYPE_COMPLETION, cq->number);
    VB_CHECK(vb_now() - start >= (uint64_t)period * TICK - TICK);
    VB_CHECK(vb_now() - start < (uint64_t)period * TICK + SLACK_CYCLES);
    vb_finish(pair.a);
    vb_remove_rule(cqes);
}

VB_TEST(cq_moderation_time,
        "A moderated CQ interrupts a period after its first CQE, or after its arm")
{
    struct vb_pair pair = vb_make_pair(VB_QP());

    vb_fix_latency(pair.b->host, 10);
    expect_wait(pair, 250, true);
    expect_wait(pair, 250, false);
    expect_wait(pair, 1, true);
}
