#include "tb/test.h"

enum { NUMBER = 9, ROUNDS = 12 };

VB_TEST(qp_destroy_race, "A QP is destroyed as its CQEs are written; its CQ and number live on")
{
    struct vb_cq *cq = vb_make_cq(vb_host(0), VB_CQ(.entries = 512));
    struct vb_pair other =
        vb_connect(vb_make_end(vb_host(0), VB_QP(.send_cq = cq)), vb_make_end(vb_host(1), VB_QP()));
    struct vb_end *peer = vb_make_end(vb_host(1), VB_QP());
    unsigned cut_short = 0;

    for (unsigned round = 0; round < ROUNDS; round++) {
        struct vb_end *end = vb_make_end(vb_host(0), VB_QP(.number = NUMBER, .send_cq = cq));
        struct vb_pair pair = vb_connect(end, peer);
        struct vb_rule *frames = vb_count_frames(end, VB_ALL);
        vb_expect_nothing(end, 0);
        vb_transfer(end, VB_WORK());

        vb_make_busy(pair);
        vb_start_mix(other.a, 10, 500);
        vb_wait_for_hits(frames, 1 + 8 * round);
        vb_remove_rule(frames);
        vb_sleep(vb_between(0, 40));
        vb_poll(cq);
        cut_short += vb_sends_outstanding(end) > 0;
        vb_destroy_end(end);

        vb_move(peer, VB_QP_STATE_RESET);
        vb_finish(other.a);
    }
    VB_CHECK(cut_short > ROUNDS / 2);
}
