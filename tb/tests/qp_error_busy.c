#include "tb/test.h"

VB_TEST(qp_error_busy,
        "A QP that is moved to ERR under traffic flushes all that it has not finished")
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_rule *frames = vb_count_frames(pair.a, VB_ALL);

    for (unsigned round = 0; round < 4; round++) {
        vb_make_busy(pair);
        vb_receive(pair.a, VB_WORK());
        vb_wait_for_hits(frames, frames->hits + vb_between(1, 30));

        vb_move(pair.a, VB_QP_STATE_ERR);
        uint32_t sent = frames->hits;
        VB_CHECK(vb_drain(pair.a) > 0);
        vb_move(pair.b, VB_QP_STATE_ERR);
        vb_drain(pair.b);
        VB_CHECK_EQUAL(frames->hits, sent);

        vb_reconnect(pair);
        vb_exchange(pair, VB_OPCODES, 2000);
    }
}
