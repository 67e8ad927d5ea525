#include "tb/test.h"

static void try_type(enum vb_qp_type type)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.type = type, .signal_all = true));
    struct vb_rule *cqes = vb_count_cqe_writes(pair.a->host);

    vb_post(pair.a, VB_WORK(.opcode = VB_WR_NOP, .unsignalled = true));
    vb_start(pair.a, VB_WORK(.unsignalled = true));
    VB_CHECK_EQUAL(vb_perform(pair.a, VB_WORK(.opcode = VB_WR_NOP)).opcode, VB_WC_NOP);
    vb_post(pair.a, VB_WORK(.opcode = VB_WR_NOP, .unsignalled = true));
    vb_transfer(pair.a, VB_WORK());
    VB_CHECK_EQUAL(vb_query(pair.a).send_psn, vb_nth_psn(pair.a, 2));
    VB_CHECK_EQUAL(vb_remove_rule(cqes), 3);

    vb_move(pair.a, VB_QP_STATE_ERR);
    vb_post(pair.a, VB_WORK(.opcode = VB_WR_NOP, .unsignalled = true));
    vb_post(pair.a, VB_WORK(.opcode = VB_WR_NOP));
    VB_CHECK_EQUAL(vb_expect_flush(pair.a), 1);
    vb_settle();
}

VB_TEST(nop, "A NOP takes no PSN, and completes only if it is itself signalled",
        .opcodes = 1U << VB_WR_NOP)
{
    try_type(VB_QP_TYPE_RC);
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++)
        try_type(type);
}
