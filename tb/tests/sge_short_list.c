#include "tb/test.h"

VB_TEST(sge_short_list, "A short scatter list in the slot of a long one ends where it should")
{
    struct vb_pair pair = vb_make_pair(VB_QP(.receive_depth = 4, .receive_sges = 7));
    const struct vb_qp *qp = &pair.b->qp;

    for (uint32_t sges = 1; sges < 7; sges += 2) {
        for (uint32_t i = 0; i < qp->shape.rq.slots; i++) {
            vb_receive(pair.b, VB_WORK(.length = 7000, .sges = 7));
            vb_post(pair.a, VB_WORK(.length = 16));
        }
        for (uint32_t i = 0; i < qp->shape.rq.slots; i++) {
            vb_expect_receive(pair.b, VB_WC_SUCCESS);
            vb_expect_send(pair.a, VB_WC_SUCCESS);
        }

        vb_receive(pair.b, VB_WORK(.length = 700, .sges = sges));
        vb_post(pair.a, VB_WORK(.length = 700));
        VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length, 700);
        vb_expect_send(pair.a, VB_WC_SUCCESS);

        vb_receive(pair.b, VB_WORK(.length = 700, .sges = sges));
        vb_post(pair.a, VB_WORK(.length = 701));
        vb_expect_receive(pair.b, VB_WC_LOCAL_LENGTH);
        vb_expect_send(pair.a, VB_WC_REMOTE_INVALID_REQUEST);
        vb_reconnect(pair);
    }
}
