#include "tb/test.h"

static void consume(struct vb_pair pair, uint32_t count, uint64_t *next_id)
{
    for (uint32_t i = 0; i < count; i++)
        vb_post(pair.a, VB_WORK(.unsignalled = i + 1 < count));
    vb_expect_send(pair.a, VB_WC_SUCCESS);
    for (uint32_t i = 0; i < count; i++)
        VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).id, (*next_id)++);
}

VB_TEST(srq_full, "A list of receives stops at the first that does not fit, and harms no other",
        .features = VB_FEATURE_SRQ)
{
    struct vb_shared *srq = vb_make_srq(vb_host(1), VB_SRQ(.depth = 7));
    struct vb_pair pair = vb_connect_to_srq(srq, VB_QP());
    const uint32_t depth = srq->srq.shape.granted_wrs;
    uint64_t first;
    uint64_t second;

    VB_CHECK_EQUAL(vb_share_list(srq, VB_WORK(), depth + 3, &first), depth);
    consume(pair, 3, &first);
    VB_CHECK_EQUAL(vb_share_list(srq, VB_WORK(), 5, &second), 3);
    consume(pair, depth - 3, &first);
    consume(pair, 3, &second);
}
