#include "tb/test.h"

VB_TEST(solicited_write,
        "irdma's solicited write wakes a CQ that is armed for solicited completions",
        .formats = VB_ONLY(IRDMA))
{
    struct vb_pair pair = vb_make_pair(VB_QP());

    vb_arm(pair.b->receive_cq, true);
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_WRITE_IMMEDIATE));
    VB_CHECK_EQUAL(vb_count_notifications(pair.b), 0);

    vb_transfer(pair.a,
                VB_WORK(.opcode = VB_WR_WRITE_IMMEDIATE, .length = 2000, .solicited = true));
    VB_CHECK_EQUAL(vb_irdma_wqe_unpack(vb_last_wqe(&pair.a->qp)).op, VB_IRDMA_OP_WRITE_SOLICITED);
    VB_CHECK_EQUAL(vb_count_notifications(pair.b), 1);
}
