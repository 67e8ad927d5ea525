#include "tb/test.h"

VB_TEST(error_receive_length,
        "A send that outgrows its receive fails both sides, in any of its packets")
{
    static const struct {
        uint32_t room;
        uint32_t sent;
    } cases[] = {{0, 1}, {100, 101}, {100, 3000}, {1024, 1025}, {1500, 4000}, {2999, 3000}};
    struct vb_pair pair = vb_make_pair(VB_QP());

    for (unsigned i = 0; i < VB_COUNT(cases); i++) {
        vb_receive(pair.b, VB_WORK(.length = cases[i].room, .sges = cases[i].room == 0 ? 0 : 3));
        vb_receive(pair.b, VB_WORK(.length = 5000));
        vb_post(pair.b, VB_WORK(.opcode = VB_WR_WRITE));
        vb_expect_send(pair.b, VB_WC_SUCCESS);
        vb_post_doomed(pair.a, VB_WORK(.length = cases[i].sent), VB_WC_REMOTE_INVALID_REQUEST);

        vb_expect_receive(pair.b, VB_WC_LOCAL_LENGTH);
        vb_expect_receive(pair.b, VB_WC_FLUSHED);
        vb_expect_failed(pair.b, VB_EVENT_TYPE_QP_FAILED);
        vb_reconnect(pair);
    }
}
