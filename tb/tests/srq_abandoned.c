#include "tb/test.h"

VB_TEST(srq_abandoned, "A UC QP keeps the SRQ's receive of an abandoned message for its next",
        .features = VB_FEATURE_SRQ | VB_FEATURE_UC)
{
    struct vb_shared *srq = vb_make_srq(vb_host(1), VB_SRQ());
    struct vb_pair lossy = vb_connect_to_srq(srq, VB_QP(.type = VB_QP_TYPE_UC));
    struct vb_pair other = vb_connect_to_srq(srq, VB_QP());
    uint64_t kept = vb_share(srq, VB_WORK(.length = 3000));
    uint64_t next = vb_share(srq, VB_WORK(.length = 3000));

    vb_drop_next(lossy.a, VB_UC(SEND_MIDDLE));
    vb_perform(lossy.a, VB_WORK(.length = 3000));
    vb_perform(other.a, VB_WORK());
    VB_CHECK_EQUAL(vb_expect_receive(other.b, VB_WC_SUCCESS).id, next);
    vb_perform(lossy.a, VB_WORK());
    VB_CHECK_EQUAL(vb_expect_receive(lossy.b, VB_WC_SUCCESS).id, kept);
}
