#include "tb/test.h"

VB_TEST(atomic_errors, "An atomic with a bad address, key, length or limit ends with that cause",
        .opcodes = VB_ATOMICS)
{
    struct vb_region *odd = vb_make_region(vb_host(1), VB_REGION(.page_offset = 4));

    for (enum vb_wr_opcode opcode = VB_WR_COMPARE_SWAP; opcode <= VB_WR_FETCH_ADD; opcode++) {
        vb_post_doomed(vb_make_pair(VB_QP()).a,
                       VB_ATOMIC(.opcode = opcode, .remote = vb_slice(odd, 0, 8)),
                       VB_WC_REMOTE_INVALID_REQUEST);
        vb_post_doomed(vb_make_pair(VB_QP()).a, VB_ATOMIC(.opcode = opcode, .bad_remote_key = true),
                       VB_WC_REMOTE_ACCESS);
        vb_post_doomed(vb_make_pair(VB_QP()).a, VB_ATOMIC(.opcode = opcode, .bad_local_key = true),
                       VB_WC_LOCAL_PROTECTION);
        vb_post_doomed(vb_make_pair(VB_QP()).a,
                       VB_ATOMIC(.opcode = opcode, .length = vb_chance(50) ? 7 : 9),
                       VB_WC_LOCAL_LENGTH);
        struct vb_end *end = vb_make_pair(VB_QP(.max_reads_out = 0)).a;
        vb_post_doomed(end, VB_ATOMIC(.opcode = opcode), VB_WC_LOCAL_QP_OP);
        vb_post(end, VB_ATOMIC(.opcode = opcode));
        vb_expect_send(end, VB_WC_FLUSHED);
    }
}
