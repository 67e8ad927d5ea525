#include "tb/test.h"

VB_TEST(cq_arm_solicited,
        "Armed for solicited completions, a CQ wakes for those and for errors only")
{
    static const enum vb_wr_opcode opcodes[] = {VB_WR_SEND, VB_WR_SEND_IMMEDIATE,
                                                VB_WR_WRITE_IMMEDIATE};
    struct vb_pair pair = vb_make_pair(VB_QP());

    for (unsigned i = 0; i < VB_COUNT(opcodes); i++) {
        vb_arm(pair.b->receive_cq, true);
        vb_transfer(pair.a, VB_WORK(.opcode = opcodes[i]));
        vb_transfer(pair.b, VB_WORK(.opcode = opcodes[i], .solicited = true));
        VB_CHECK_EQUAL(vb_count_notifications(pair.b), 0);

        vb_transfer(pair.a, VB_WORK(.opcode = opcodes[i], .length = 2500, .solicited = true));
        VB_CHECK_EQUAL(vb_count_notifications(pair.b), 1);
    }

    vb_arm(pair.b->receive_cq, true);
    vb_receive(pair.b, VB_WORK());
    vb_move(pair.b, VB_QP_STATE_ERR);
    vb_expect_receive(pair.b, VB_WC_FLUSHED);
    VB_CHECK_EQUAL(vb_count_notifications(pair.b), 1);
}
