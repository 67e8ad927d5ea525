#include "tb/test.h"

static void cross(enum vb_wr_opcode opcode, uint32_t lost_psn)
{
    struct vb_pair pair =
        vb_make_pair(VB_QP(.send_psn = VB_LAST_PSN - 5, .mtu = 256, .timeout = 9));
    const struct vb_end *carrier = opcode == VB_WR_READ ? pair.b : pair.a;
    struct vb_rule *before = vb_on_frames(VB_FRAMES(.from = carrier, .psn = vb_psn(lost_psn - 1)));
    struct vb_rule *lost = vb_on_frames(VB_FRAMES(.from = carrier, .psn = lost_psn));

    vb_on_frames(VB_FRAMES(.from = carrier, .psn = lost_psn, .count = 1, .faults = VB_FRAME_DROP));
    for (unsigned i = 0; i < 3; i++)
        vb_start(pair.a, VB_WORK(.opcode = opcode, .length = 4 * 256));
    vb_finish(pair.a);

    /* The retry started at the lost packet. */
    VB_CHECK_EQUAL(before->hits, 1);
    VB_CHECK_EQUAL(lost->hits, 2);
    VB_CHECK_EQUAL(vb_query(pair.a).send_psn, 6);
    VB_CHECK_EQUAL(vb_query(pair.b).receive_psn, 6);
}

VB_TEST(psn_wrap, "Messages cross PSN 2^24 with a packet lost on either side of the wrap")
{
    static const enum vb_wr_opcode opcodes[] = {VB_WR_WRITE, VB_WR_SEND, VB_WR_READ};

    for (unsigned i = 0; i < VB_COUNT(opcodes); i++) {
        cross(opcodes[i], VB_LAST_PSN);
        cross(opcodes[i], 0);
    }
}
