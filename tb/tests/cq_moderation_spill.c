#include "tb/test.h"

enum { CQS = VB_LIST_DEPTH + 8, PERIOD = 60 };

/* Leaves so many CQs waiting for a tick that never comes. */
static void start_timers(struct vb_host *host, struct vb_end **ends)
{
    vb_fix_latency(host, 1);
    vb_set_tick(host, 0);
    for (unsigned i = 0; i < CQS; i++) {
        ends[i] = vb_make_own_peer(host, VB_QP(.send_depth = 1, .receive_depth = 1));
        vb_moderate(ends[i]->send_cq, 2, PERIOD);
        vb_arm(ends[i]->send_cq, false);
        vb_start(ends[i], VB_EMPTY_WRITE());
    }
}

VB_TEST(cq_moderation_spill, "More CQs wait for their period than the list on the chip holds")
{
    struct vb_host *host = vb_host(0);
    struct vb_end *ends[CQS];
    struct vb_rule *spills = vb_on_list(host, VB_CQ_TIMER_LIST, VB_BURSTS(.is_write = true));
    struct vb_rule *returns = vb_on_list(host, VB_CQ_TIMER_LIST, VB_BURSTS());

    start_timers(host, ends);
    vb_wait_for_hits(spills, 1);
    VB_CHECK(vb_has_timers(host));
    vb_set_tick(host, 16);
    for (unsigned i = 0; i < CQS; i++)
        vb_expect_event(host, VB_EVENT_TYPE_COMPLETION, ends[i]->send_cq->number);
    VB_CHECK(returns->hits > 0);

    /* The list is one of the engine's own tables. */
    vb_settle();
    VB_CHECK(!vb_has_timers(host));
    vb_set_tick(host, 0);
    vb_on_list(host, VB_CQ_TIMER_LIST,
               VB_BURSTS(.is_write = true, .count = 1, .fault = VB_BUS_ERROR));
    for (unsigned i = 0; i < CQS; i++) {
        vb_arm(ends[i]->send_cq, false);
        vb_post(ends[i], VB_EMPTY_WRITE());
    }
    vb_expect_fatal(host);
    vb_reset_host(host);
}
