#include "tb/test.h"

VB_TEST(unreliable_receive_key, "On UC and UD a bad key in a receive fails the QP, with no NAK")
{
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++) {
        struct vb_pair pair = vb_make_pair(VB_QP(.type = type));
        struct vb_rule *answers = vb_count_frames(pair.b, VB_ALL);

        vb_receive(pair.b, VB_WORK(.length = 200, .bad_local_key = true));
        vb_receive(pair.b, VB_WORK(.length = 200));
        vb_perform(pair.a, VB_WORK());
        vb_expect_receive(pair.b, VB_WC_LOCAL_PROTECTION);
        vb_expect_failed(pair.b, VB_EVENT_TYPE_QP_FAILED);

        vb_perform(pair.a, VB_WORK());
        VB_CHECK_EQUAL(answers->hits, 0);
    }
}
