#include "tb/test.h"

static void allow_only(unsigned right, enum vb_wr_opcode allowed, enum vb_wr_opcode refused)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.access = right));

    vb_transfer(pair.a, VB_WORK(.opcode = allowed));
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_SEND));

    vb_post(pair.a, VB_WORK(.opcode = refused));
    vb_post(pair.a, VB_WORK(.opcode = allowed));
    vb_expect_send(pair.a, VB_WC_REMOTE_INVALID_REQUEST);
    vb_expect_failed(pair.a, VB_EVENT_TYPE_QP_FAILED);
    vb_expect_failed(pair.b, VB_EVENT_TYPE_QP_REQUEST_ERROR);
}

VB_TEST(qp_access, "A QP refuses the writes or reads that its access rights leave out")
{
    allow_only(VB_RIGHT_REMOTE_WRITE, VB_WR_WRITE, VB_WR_READ);
    allow_only(VB_RIGHT_REMOTE_READ, VB_WR_READ, VB_WR_WRITE);
}
