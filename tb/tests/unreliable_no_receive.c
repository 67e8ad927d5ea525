#include "tb/test.h"

VB_TEST(unreliable_no_receive,
        "On UC and UD a message that finds no receive is dropped, and no other")
{
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++) {
        struct vb_pair pair = vb_make_pair(VB_QP(.type = type));
        struct vb_rule *answers = vb_count_frames(pair.b, VB_ALL);
        uint32_t missing = vb_host_counter(pair.b->host, VB_COUNTER_RECEIVES_MISSING);

        /* The second message is right behind the one that takes the only receive. */
        vb_receive(pair.b, VB_WORK(.length = 3000));
        vb_post(pair.a,
                VB_WORK(.opcode = VB_WR_SEND_IMMEDIATE, .immediate = 1, .unsignalled = true));
        vb_perform(pair.a, VB_WORK(.length = 2500));
        if (type == VB_QP_TYPE_UC)
            vb_perform(pair.a, VB_WORK(.opcode = VB_WR_WRITE_IMMEDIATE, .length = 2500));
        VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).immediate, 1);
        vb_settle();
        VB_CHECK_EQUAL(vb_host_counter(pair.b->host, VB_COUNTER_RECEIVES_MISSING) - missing,
                       type == VB_QP_TYPE_UC ? 2 : 1);

        vb_transfer(pair.a, VB_WORK(.length = 2000));
        VB_CHECK_EQUAL(answers->hits, 0);
    }
}
