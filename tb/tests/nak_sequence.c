#include "tb/test.h"

VB_TEST(nak_sequence, "A gap in the requests gets one NAK, and what came after it is not kept")
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP());

    for (uint32_t gap = 0; gap < 3; gap++) {
        vb_receive(puppet->end, VB_WORK());
        vb_say_send(puppet, gap + 1);
        vb_hear_nak(puppet, gap, VB_NAK_CODE_SEQUENCE);
        vb_say_send(puppet, gap + 2);
        vb_say_send(puppet, gap + (1 << 23) - 1);
        vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
        vb_expect_nothing(puppet->end, 0);

        vb_say_send(puppet, gap);
        VB_CHECK_EQUAL(vb_hear_ack(puppet, gap).aeth.msn, gap + 1);
        vb_expect_receive(puppet->end, VB_WC_SUCCESS);
    }
}
