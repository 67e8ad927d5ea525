#include "tb/test.h"

static void fail_claim(uint32_t good_reads)
{
    struct vb_shared *srq = vb_make_srq(vb_host(1), VB_SRQ());
    struct vb_pair pair = vb_connect_to_srq(srq, VB_QP());
    struct vb_rule *error =
        vb_on_bursts(srq->host, VB_BURSTS(.client = VB_READ_CLIENT_CLAIM, .skip = good_reads,
                                          .count = 1, .fault = VB_BUS_ERROR));

    vb_share(srq, VB_WORK());
    vb_post_doomed(pair.a, VB_WORK(), VB_WC_REMOTE_OP);
    VB_CHECK_EQUAL(vb_remove_rule(error), 1);
    vb_expect_event(srq->host, VB_EVENT_TYPE_SRQ_ERROR, srq->srq.number);
    vb_expect_event(srq->host, VB_EVENT_TYPE_LAST_WQE, pair.b->qp.number);
    VB_CHECK_EQUAL(vb_query(pair.b).state, VB_QP_STATE_ERR);

    /* The SRQ stays failed. */
    struct vb_pair next = vb_connect_to_srq(srq, VB_QP());
    vb_post_doomed(next.a, VB_WORK(), VB_WC_REMOTE_OP);
    VB_CHECK_EQUAL(vb_try_limit(srq, 1), VB_COMMAND_STATUS_FAILED);
    VB_CHECK_EQUAL(vb_query_shared(srq).limit, 0);
    vb_settle();
    vb_destroy_pair(pair);
    vb_destroy_pair(next);
    vb_remove_srq(srq);
}

/* An error on the WQE itself belongs to the QP that has taken it. */
static void fail_wqe(void)
{
    struct vb_shared *srq = vb_make_srq(vb_host(1), VB_SRQ());
    struct vb_pair pair = vb_connect_to_srq(srq, VB_QP());

    vb_fail_next_read(srq->host, VB_READ_CLIENT_SCATTER_WQE);
    vb_share(srq, VB_WORK());
    vb_post_doomed(pair.a, VB_WORK(), VB_WC_REMOTE_OP);
    vb_expect_receive(pair.b, VB_WC_LOCAL_QP_OP);
    vb_transfer(vb_connect_to_srq(srq, VB_QP()).a, VB_WORK());
}

VB_TEST(bus_error_srq, "A bus error on an SRQ's record or links fails it, and the QPs that need it",
        .features = VB_FEATURE_SRQ)
{
    fail_claim(0);
    if (vb_format_has_trait(vb_host(1)->format, VB_SRQ_HAS_RECORD))
        fail_claim(1);
    fail_wqe();
}
