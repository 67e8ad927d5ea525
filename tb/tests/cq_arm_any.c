#include "tb/test.h"

VB_TEST(cq_arm_any,
        "An armed CQ interrupts once, for a new completion or one that it already holds")
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_host *host = pair.a->host;
    struct vb_cq *cq = pair.a->send_cq;

    vb_transfer(pair.a, VB_WORK());
    VB_CHECK_EQUAL(vb_count_notifications(pair.a), 0);

    /* Enough rounds to wrap the two bits that number the arm requests. */
    for (unsigned round = 0; round < 6; round++) {
        uint64_t interrupts = host->interrupts;
        vb_arm(cq, false);
        VB_CHECK_EQUAL(vb_count_notifications(pair.a), 0);
        vb_transfer(round % 2 == 0 ? pair.a : pair.b, VB_WORK());
        vb_transfer(pair.a, VB_WORK());
        VB_CHECK_EQUAL(vb_count_notifications(pair.a), 1);
        VB_CHECK_EQUAL(host->interrupts, interrupts + 1);
        VB_CHECK(!vb_node_irq_event(host->node));
    }

    struct vb_rule *cqes = vb_count_cqe_writes(host);
    vb_start(pair.a, VB_WORK());
    vb_wait_for_hits(cqes, 1);
    vb_sleep(VB_QUIET_CYCLES);
    vb_arm(cq, false);
    vb_expect_event(host, VB_EVENT_TYPE_COMPLETION, cq->number);
    VB_CHECK_EQUAL(vb_poll(cq), 1);
    vb_finish(pair.a);
}
