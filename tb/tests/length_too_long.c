#include "tb/test.h"

VB_TEST(length_too_long,
        "A message of 2^31 bytes or more is a local length error, and sends nothing")
{
    const uint32_t half = 1U << 30;
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_region *region = vb_make_region(
        pair.a->host, VB_REGION(.length = half, .page_log = 21, .distinct_pages = 1));
    struct vb_sge remote = vb_slice(vb_make_region(pair.b->host, VB_REGION()), 0, 0);
    struct vb_sge piece = vb_slice(region, 0, half);
    const struct vb_sge list[] = {piece, piece, piece, piece};

    for (enum vb_wr_opcode opcode = 0; opcode < VB_OPCODES; opcode++) {
        /* Four pieces add up to 0 in 32 bits. */
        uint32_t pieces = opcode % 2 == 0 ? 2 : 4;
        vb_post_doomed(pair.a,
                       VB_WORK(.opcode = opcode, .local = list, .sges = pieces, .remote = remote),
                       VB_WC_LOCAL_LENGTH);
        VB_CHECK_EQUAL(vb_query(pair.b).state, VB_QP_STATE_RTS);
        vb_reconnect(pair);
    }
}
