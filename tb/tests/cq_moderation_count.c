#include "tb/test.h"

enum { COUNT = 4, NEVER = UINT16_MAX };

static unsigned events_after(struct vb_pair pair, unsigned messages, bool solicited)
{
    for (unsigned i = 0; i < messages; i++)
        vb_start(pair.a, VB_WORK(.solicited = solicited));
    vb_finish(pair.a);
    vb_sleep(VB_QUIET_CYCLES);
    return vb_take_events(pair.b->host, VB_EVENT_TYPE_COMPLETION, pair.b->receive_cq->number);
}

VB_TEST(cq_moderation_count,
        "A moderated CQ interrupts at the count-th CQE of its kind, or at an error")
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_cq *cq = pair.b->receive_cq;

    vb_moderate(cq, COUNT, NEVER);
    for (unsigned solicited_only = 0; solicited_only <= 1; solicited_only++) {
        vb_arm(cq, solicited_only);
        if (solicited_only)
            VB_CHECK_EQUAL(events_after(pair, COUNT, false), 0);
        VB_CHECK_EQUAL(events_after(pair, COUNT - 1, solicited_only), 0);
        VB_CHECK_EQUAL(events_after(pair, 1, solicited_only), 1);
    }

    vb_arm(cq, false);
    vb_post(pair.b, VB_WORK(.bad_local_key = true));
    vb_expect_event(pair.b->host, VB_EVENT_TYPE_COMPLETION, cq->number);
    vb_moderate(cq, 0, 0);
}
