#include "tb/test.h"

VB_TEST(srq_pd, "The keys in an SRQ's receives must have its PD, not that of the QP",
        .features = VB_FEATURE_SRQ)
{
    struct vb_host *host = vb_host(1);
    struct vb_shared *srq = vb_make_srq(host, VB_SRQ(.pd = host->pd + 1));
    struct vb_region *region = vb_make_region(host, VB_REGION(.pd = host->pd + 1));
    struct vb_pair pair = vb_connect_to_srq(srq, VB_QP());

    vb_share(srq, VB_WORK(VB_LOCAL(vb_slice(region, 0, 64))));
    vb_perform(pair.a, VB_WORK());
    vb_expect_receive(pair.b, VB_WC_SUCCESS);

    vb_share(srq, VB_WORK());
    vb_post_doomed(pair.a, VB_WORK(), VB_WC_REMOTE_OP);
    vb_expect_receive(pair.b, VB_WC_LOCAL_PROTECTION);
    vb_expect_failed(pair.b, VB_EVENT_TYPE_QP_FAILED);
    vb_expect_event(host, VB_EVENT_TYPE_LAST_WQE, pair.b->qp.number);
}
