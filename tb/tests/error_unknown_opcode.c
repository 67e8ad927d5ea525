#include "tb/test.h"

VB_TEST(error_unknown_opcode,
        "A WQE with an opcode that the engine lacks is a local QP operation error")
{
    /* One that is undefined, one that the real device has, and a NOP that is signalled. */
    static const uint8_t opcodes[][3] = {
        [VB_FORMAT_IRDMA] = {0x3d, 0x08 /* bind window */, VB_IRDMA_OP_NOP},
        [VB_FORMAT_MLX5] = {0xfe, 0x12 /* fetch and add */, VB_MLX5_OP_NOP},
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
