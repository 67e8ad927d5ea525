#include "tb/test.h"

enum { POSTED = 6, LIMIT = 3 };

static unsigned events_after_message(struct vb_pair pair, struct vb_shared *srq)
{
    vb_perform(pair.a, VB_WORK());
    vb_expect_receive(pair.b, VB_WC_SUCCESS);
    vb_settle();
    return vb_take_events(srq->host, VB_EVENT_TYPE_SRQ_LIMIT, srq->srq.number);
}

VB_TEST(srq_limit,
        "The limit event comes once, when fewer receives are left, and disarms the limit",
        .features = VB_FEATURE_SRQ)
{
    struct vb_shared *srq = vb_make_srq(vb_host(1), VB_SRQ(.depth = 7));
    struct vb_pair pair = vb_connect_to_srq(srq, VB_QP());

    for (unsigned i = 0; i < POSTED; i++)
        vb_share(srq, VB_WORK());
    VB_CHECK_EQUAL(vb_try_limit(srq, LIMIT), VB_COMMAND_STATUS_OK);
    for (unsigned left = POSTED - 1; left >= LIMIT - 2; left--) {
        VB_CHECK_EQUAL(events_after_message(pair, srq), left == LIMIT - 1);
        VB_CHECK_EQUAL(vb_query_shared(srq).limit, left >= LIMIT ? LIMIT : 0);
    }

    /* A limit that is passed already waits for the next message; a limit of 0 disarms. */
    vb_share(srq, VB_WORK());
    vb_try_limit(srq, POSTED);
    VB_CHECK_EQUAL(events_after_message(pair, srq), 1);
    vb_try_limit(srq, POSTED);
    vb_try_limit(srq, 0);
    VB_CHECK_EQUAL(events_after_message(pair, srq), 0);
}
