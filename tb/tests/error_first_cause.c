#include "tb/test.h"

VB_TEST(error_first_cause,
        "Among queued requests the faulty one has its own cause, and the rest flush")
{
    struct vb_pair pair = vb_make_pair(VB_QP(.timeout = 7, .retry_count = 1));
    struct vb_view *window = vb_make_view(pair.a->host, VB_VIEW(VB_KEY_KIND_WINDOW_1));

    /* The write that vb_post_doomed puts ahead takes two packets. */
    struct vb_rule *dead = vb_on_frames(
        VB_FRAMES(.from = pair.a, .psn = vb_nth_psn(pair.a, 2), .faults = VB_FRAME_DROP));
    vb_post_doomed(pair.a, VB_WORK(.opcode = VB_WR_WRITE), VB_WC_RETRY_EXCEEDED);
    vb_remove_rule(dead);

    pair.a->options.retry_count = 7;
    vb_reconnect(pair);
    if (vb_can_post(pair.a, VB_WR_BIND))
        vb_post_doomed(pair.a, VB_SHOW(window, vb_flawed_slice(pair.a->host, VB_FLAW_PAST_END, 0)),
                       VB_WC_WINDOW_BIND);

    pair.b->options.access = VB_RIGHT_REMOTE_WRITE;
    vb_reconnect(pair);
    vb_post_doomed(pair.a, VB_WORK(.opcode = VB_WR_READ), VB_WC_REMOTE_INVALID_REQUEST);
}
