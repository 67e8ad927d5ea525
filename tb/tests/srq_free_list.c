#include "tb/test.h"

VB_TEST(srq_free_list, "After many laps with one receive outstanding, the whole SRQ is still there",
        .features = VB_FEATURE_SRQ)
{
    struct vb_shared *srq = vb_make_srq(vb_host(1), VB_SRQ(.depth = 3));
    struct vb_pair pair = vb_connect_to_srq(srq, VB_QP());
    const uint32_t depth = srq->srq.shape.granted_wrs;

    for (uint32_t i = 0; i < 3 * depth + 1; i++) {
        uint64_t id = vb_share(srq, VB_WORK());
        vb_post(pair.a, VB_WORK(.unsignalled = true));
        VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).id, id);
    }

    for (uint32_t i = 0; i < depth; i++)
        vb_start(pair.a, VB_WORK(.no_doorbell = true));
    VB_CHECK_EQUAL(vb_shared_outstanding(srq), depth);
    vb_ring(pair.a);
    vb_finish(pair.a);
}
