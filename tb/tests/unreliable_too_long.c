#include "tb/test.h"

enum { MTU = 256, LENGTH = 3 * MTU };

VB_TEST(unreliable_too_long,
        "On UC and UD a message that outgrows its receive fails only that receive")
{
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++) {
        struct vb_pair pair = vb_make_pair(VB_QP(.type = type, .mtu = MTU));
        const uint32_t needed = vb_receive_bytes(pair.b, LENGTH);
        const uint32_t rooms[] = {0, 30, MTU + 10, needed - 1};

        for (unsigned i = 0; i < VB_COUNT(rooms); i++) {
            vb_receive(pair.b, VB_WORK(.length = rooms[i], .sges = 2));
            vb_receive(pair.b, VB_WORK(.length = needed));
            vb_post(pair.a, VB_WORK(.length = LENGTH, .unsignalled = true));
            vb_perform(pair.a, VB_WORK(.length = LENGTH));

            vb_expect_receive(pair.b, VB_WC_LOCAL_LENGTH);
            VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length, needed);
        }
        VB_CHECK_EQUAL(vb_query(pair.b).state, VB_QP_STATE_RTS);
    }
}
