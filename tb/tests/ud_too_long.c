#include "tb/test.h"

VB_TEST(ud_too_long, "A datagram above 4096 bytes is a local length error, and is not sent")
{
    struct vb_pair pair = vb_make_pair(VB_QP(.type = VB_QP_TYPE_UD));
    struct vb_rule *packets = vb_count_frames(pair.a, VB_ALL);

    vb_post_doomed(pair.a, VB_WORK(.length = VB_MAX_PAYLOAD_BYTES + 1, .sges = 3),
                   VB_WC_LOCAL_LENGTH);
    VB_CHECK_EQUAL(packets->hits, 1);

    /* Its low 16 bits would be a good length. */
    vb_post_doomed(vb_make_pair(VB_QP(.type = VB_QP_TYPE_UD)).a, VB_WORK(.length = (1 << 16) + 1),
                   VB_WC_LOCAL_LENGTH);
}
