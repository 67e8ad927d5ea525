#include "tb/test.h"

enum { COUNTER_LIMIT = 1 << 16 };

VB_TEST(ring_counter_wrap,
        "The 16-bit ring counters wrap with requests outstanding and a packet lost",
        .is_long = true)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.send_depth = 256, .receive_depth = 256));
    struct vb_rule *loss =
        vb_on_frames(VB_FRAMES(.from = pair.a, .count = 1, .faults = VB_FRAME_DROP,
                               .psn = vb_nth_psn(pair.a, COUNTER_LIMIT - 2)));

    for (unsigned i = 0; i < COUNTER_LIMIT + 100; i++)
        vb_start(pair.a, VB_WORK(.length = 8));
    vb_finish(pair.a);
    VB_CHECK_EQUAL(loss->hits, 1);

    /* An empty RQ is still seen as empty. */
    struct vb_rule *not_ready = vb_count_rnr_naks(pair.b);
    vb_post(pair.a, VB_WORK());
    vb_wait_for_hits(not_ready, 1);
    vb_receive(pair.b, VB_WORK());
    vb_expect_send(pair.a, VB_WC_SUCCESS);
    vb_expect_receive(pair.b, VB_WC_SUCCESS);
}
