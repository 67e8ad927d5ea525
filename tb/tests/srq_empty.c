#include "tb/test.h"

VB_TEST(srq_empty, "An empty SRQ makes RC wait for a receive, and UD drop its message",
        .features = VB_FEATURE_SRQ)
{
    struct vb_shared *srq = vb_make_srq(vb_host(1), VB_SRQ());
    struct vb_pair reliable = vb_connect_to_srq(srq, VB_QP(.min_rnr_timer = 2));
    struct vb_pair datagram = vb_connect_to_srq(srq, VB_QP(.type = VB_QP_TYPE_UD));
    struct vb_rule *rnr_naks = vb_count_rnr_naks(reliable.b);

    vb_perform(datagram.a, VB_WORK());
    vb_post(reliable.a, VB_WORK(.opcode = VB_WR_WRITE_IMMEDIATE, .length = 2500));
    vb_post(reliable.a, VB_WORK(.length = 2500));
    for (unsigned i = 0; i < 2; i++) {
        vb_wait_for_hits(rnr_naks, rnr_naks->hits + 2);
        uint64_t id = vb_share(srq, VB_WORK(.length = 2500));
        vb_expect_send(reliable.a, VB_WC_SUCCESS);
        VB_CHECK_EQUAL(vb_expect_receive(reliable.b, VB_WC_SUCCESS).id, id);
    }
    vb_expect_nothing(datagram.b, 0);
}
