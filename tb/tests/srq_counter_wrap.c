#include "tb/test.h"

enum { MESSAGES = (1 << 16) + 200 };

VB_TEST(srq_counter_wrap,
        "The SRQ's 16-bit counts wrap with receives outstanding and the limit armed",
        .features = VB_FEATURE_SRQ, .is_long = true, .model_only = true)
{
    struct vb_shared *srq = vb_make_srq(vb_host(1), VB_SRQ(.depth = 255, .receive_bytes = 8));
    struct vb_pair pair = vb_connect_to_srq(srq, VB_QP(.timeout = 13));

    /* These stay ahead of the messages, so the limit is never passed. */
    for (unsigned i = 0; i < 10; i++)
        vb_share(srq, VB_WORK());
    vb_try_limit(srq, 10);
    for (unsigned i = 0; i < MESSAGES; i++)
        vb_start(pair.a, VB_WORK(.length = 8, .is_inline = true));
    vb_settle();

    struct vb_srq_report report = vb_query_shared(srq);
    VB_CHECK_EQUAL(report.taken, (uint16_t)MESSAGES);
    VB_CHECK_EQUAL(report.limit, 10);
    vb_perform(pair.a, VB_WORK(.length = 8));
    vb_expect_event(srq->host, VB_EVENT_TYPE_SRQ_LIMIT, srq->srq.number);
}
