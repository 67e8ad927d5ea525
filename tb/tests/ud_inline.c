#include "tb/test.h"

VB_TEST(ud_inline,
        "A datagram's inline data follows its address at every length, also over the ring's end")
{
    struct vb_pair pair =
        vb_make_pair(VB_QP(.type = VB_QP_TYPE_UD, .send_depth = 8, .inline_bytes = 101));
    const uint32_t longest = pair.a->qp.shape.granted.inline_bytes;

    for (uint32_t length = 0; length <= longest; length++)
        vb_start(pair.a, VB_WORK(.opcode = VB_WR_SEND + length / 3 % 2, .length = length,
                                 .sges = 1 + length % 2, .is_inline = true));
    vb_finish(pair.a);
    bool reads_vectors = vb_format_has(pair.a->host->format, VB_FEATURE_VECTORS_IN_MEMORY);
    VB_CHECK_EQUAL(pair.a->host->reads[VB_READ_CLIENT_PAYLOAD], reads_vectors ? longest + 1 : 0);
}
