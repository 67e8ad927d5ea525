#include "tb/test.h"

VB_TEST(unreliable_duplicate,
        "On UC and UD a message of one packet that comes twice is received twice")
{
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++) {
        struct vb_pair pair = vb_make_pair(VB_QP(.type = type));
        vb_on_frames(VB_FRAMES(.from = pair.a, .count = 1, .faults = VB_FRAME_DUPLICATE));
        for (unsigned i = 0; i < 2; i++)
            vb_receive(pair.b, VB_WORK(.length = 200));
        vb_perform(pair.a, VB_WORK(.opcode = VB_WR_SEND_IMMEDIATE, .immediate = 77));

        for (unsigned i = 0; i < 2; i++)
            VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).immediate, 77);
    }
}
