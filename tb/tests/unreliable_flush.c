#include "tb/test.h"

VB_TEST(unreliable_flush,
        "A UC or UD QP that is moved to ERR under traffic flushes, late posts too")
{
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++) {
        struct vb_pair pair = vb_make_pair(VB_QP(.type = type));

        vb_make_busy(pair);
        vb_move(pair.a, VB_QP_STATE_ERR);
        VB_CHECK(vb_drain(pair.a) > 0);

        struct vb_rule *frames = vb_count_frames(pair.a, VB_ALL);
        vb_post(pair.a, VB_WORK(.unsignalled = true));
        vb_receive(pair.a, VB_WORK());
        VB_CHECK_EQUAL(vb_expect_flush(pair.a), 2);
        VB_CHECK_EQUAL(vb_remove_rule(frames), 0);

        vb_settle();
        vb_reconnect(pair);
        vb_exchange(pair, 4, 1000);
    }
}
