#include "tb/test.h"

VB_TEST(my_lost_ack, "A send whose ACK is lost is sent again, and received once")
{
    struct vb_pair pair = vb_make_pair(VB_QP(.timeout = 7));
    struct vb_rule *sends = vb_count_frames(pair.a, VB_BTH_OPCODE_SEND_ONLY);
    vb_drop_next(pair.b, VB_BTH_OPCODE_ACKNOWLEDGE);

    vb_transfer(pair.a, VB_WORK(.length = 100));
    VB_CHECK_EQUAL(sends->hits, 2);
}
