#include "tb/test.h"

VB_TEST(qp_reset_busy, "A QP that is reset under traffic falls silent, and restarts with new PSNs")
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_rule *frames = vb_count_frames(pair.a, VB_ALL);

    for (unsigned round = 0; round < 4; round++) {
        vb_make_busy(pair);
        vb_wait_for_hits(frames, frames->hits + vb_between(1, 30));
        VB_CHECK(vb_sends_outstanding(pair.a) > 0);

        vb_move(pair.a, VB_QP_STATE_RESET);
        uint32_t sent = frames->hits;
        vb_expect_nothing(pair.a, VB_QUIET_CYCLES);
        VB_CHECK_EQUAL(frames->hits, sent);

        vb_reconnect(pair);
        vb_transfer(pair.a, VB_WORK());
        VB_CHECK_EQUAL(frames->hits, sent + 1);
        VB_CHECK_EQUAL(frames->last_packet.header.psn, pair.a->first_psn);
        vb_exchange(pair, VB_OPCODES, 2000);
    }
}
