#include "tb/test.h"

VB_TEST(error_unknown_opcode,
        "A WQE with an opcode that the engine lacks is a local QP operation error")
{
    /* One that is undefined, and one that a real device has. */
    static const uint8_t opcodes[][2] = {
        [VB_FORMAT_IRDMA] = {0x3d, 0x0f /* an atomic of GEN3 */},
        [VB_FORMAT_MLX5] = {0xfe, 0x0e /* a send with segmentation offload */},
    };
    struct vb_pair pair = vb_make_pair(VB_QP());

    for (unsigned i = 0; i < VB_COUNT(opcodes[0]); i++) {
        uint8_t opcode = opcodes[pair.a->host->format][i];
        vb_post_doomed(pair.a, VB_WORK(.malformed = true, .raw_opcode = opcode), VB_WC_LOCAL_QP_OP);
        /* Only the two packets of the write ahead of it have arrived. */
        VB_CHECK_EQUAL(vb_query(pair.b).receive_psn, vb_nth_psn(pair.a, 2));
        vb_reconnect(pair);
    }

    vb_post(pair.a, VB_WORK(.malformed = true, .unsignalled = true));
    vb_expect_send(pair.a, VB_WC_LOCAL_QP_OP);
}
