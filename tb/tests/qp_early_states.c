#include "tb/test.h"

VB_TEST(qp_early_states, "A QP ignores packets in INIT, and answers them from RTR on")
{
    struct vb_pair pair = vb_introduce(vb_make_end(vb_host(0), VB_QP(.timeout = 9)),
                                       vb_make_end(vb_host(1), VB_QP()));
    struct vb_rule *sends = vb_count_frames(pair.a, VB_BTH_OPCODE_SEND_ONLY);
    struct vb_rule *answers = vb_count_frames(pair.b, VB_ALL);

    vb_climb_to(pair.a, VB_QP_STATE_RTS);
    vb_move(pair.b, VB_QP_STATE_INIT);

    vb_start(pair.a, VB_WORK());
    vb_wait_for_hits(sends, 1);
    vb_expect_nothing(pair.b, VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(answers->hits, 0);

    vb_move(pair.b, VB_QP_STATE_RTR);
    vb_finish(pair.a);
    VB_CHECK(sends->hits > 1);

    vb_start_mix(pair.a, VB_OPCODES, 3000);
    vb_finish(pair.a);
    VB_CHECK_EQUAL(vb_query(pair.b).state, VB_QP_STATE_RTR);
}
