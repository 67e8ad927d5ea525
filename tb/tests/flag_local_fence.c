#include "tb/test.h"

VB_TEST(flag_local_fence, "A locally fenced request starts only when all before it have completed",
        .features = VB_FEATURE_LOCAL_FENCE)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP());

    vb_post_to_puppet(puppet, VB_WR_WRITE, 8);
    vb_post(puppet->end, VB_WORK(.fence = true));
    vb_post(puppet->end, VB_WORK(.local_fence = true));
    vb_post(puppet->end, VB_WORK());
    vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, 0);
    vb_hear_request(puppet, VB_BTH_OPCODE_SEND_ONLY, 1);
    vb_say_ack(puppet, 0);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);

    vb_say_ack(puppet, 1);
    vb_hear_request(puppet, VB_BTH_OPCODE_SEND_ONLY, 2);
    vb_hear_request(puppet, VB_BTH_OPCODE_SEND_ONLY, 3);
    vb_say_ack(puppet, 3);
    vb_finish(puppet->end);

    /* With nothing before it, it has nothing to wait for. */
    vb_post(puppet->end, VB_WORK(.local_fence = true));
    vb_hear_request(puppet, VB_BTH_OPCODE_SEND_ONLY, 4);
    vb_say_ack(puppet, 4);
    vb_finish(puppet->end);
}
