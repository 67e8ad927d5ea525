#include "tb/test.h"

static void run_out(uint8_t retries)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.timeout = 8, .retry_count = retries));
    struct vb_rule *tries = vb_on_frames(
        VB_FRAMES(.from = pair.a, .opcode = VB_BTH_OPCODE_SEND_ONLY, .faults = VB_FRAME_DROP));

    vb_post_doomed(pair.a, VB_WORK(), VB_WC_RETRY_EXCEEDED);
    VB_CHECK_EQUAL(tries->hits, 1 + retries);
    VB_CHECK_EQUAL(vb_query(pair.b).state, VB_QP_STATE_RTS);
}

VB_TEST(retry_limit, "A request is tried 1 + retry_count times, and progress renews the count")
{
    run_out(0);
    run_out(2);
    run_out(7);

    struct vb_pair pair = vb_make_pair(VB_QP(.timeout = 8, .retry_count = 1));
    for (unsigned i = 0; i < 3; i++) {
        vb_drop_next(pair.a, VB_ALL);
        vb_transfer(pair.a, VB_WORK());
    }
}
