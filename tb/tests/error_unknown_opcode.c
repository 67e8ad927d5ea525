#include "tb/test.h"

VB_TEST(error_unknown_opcode,
        "A WQE with an opcode that the engine lacks is a local QP operation error")
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    const struct vb_raw_opcodes *raw = &vb_formats[pair.a->host->format].opcodes;
    const uint8_t opcodes[] = {raw->undefined, raw->not_modelled};

    for (unsigned i = 0; i < VB_COUNT(opcodes); i++) {
        vb_post_doomed(pair.a, VB_WORK(.malformed = true, .raw_opcode = opcodes[i]),
                       VB_WC_LOCAL_QP_OP);
        /* Only the two packets of the write ahead of it have arrived. */
        VB_CHECK_EQUAL(vb_query(pair.b).receive_psn, vb_nth_psn(pair.a, 2));
        vb_reconnect(pair);
    }

    vb_post(pair.a, VB_WORK(.malformed = true, .unsignalled = true));
    vb_expect_send(pair.a, VB_WC_LOCAL_QP_OP);
}
