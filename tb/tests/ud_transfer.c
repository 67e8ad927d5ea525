#include "tb/test.h"

static void exchange(const struct vb_qp_options *options)
{
    static const uint32_t lengths[] = {0, 1, 23, 24, 25, 1025, VB_MAX_PAYLOAD_BYTES};
    struct vb_pair pair = vb_make_pair(options);
    struct vb_rule *packets = vb_count_frames(NULL, VB_ALL);

    for (unsigned i = 0; i < 2 * VB_COUNT(lengths); i++) {
        uint32_t length = lengths[i / 2];
        enum vb_wr_opcode opcode = VB_WR_SEND + i % 2;
        vb_start(pair.a, VB_WORK(.opcode = opcode, .length = length, .sges = 1 + i % 4));
        vb_start(pair.b, VB_WORK(.opcode = opcode, .length = length,
                                 .is_inline = length < 64 && !vb_builds_headers(pair.b)));
    }
    vb_finish(pair.a);
    vb_finish(pair.b);
    VB_CHECK_EQUAL(vb_remove_rule(packets), 4 * VB_COUNT(lengths));
    VB_CHECK_EQUAL(vb_query(pair.a).send_psn, vb_nth_psn(pair.a, 2 * VB_COUNT(lengths)));
}

VB_TEST(ud_transfer, "Datagrams of every size arrive both ways, from lists and inline, unanswered")
{
    exchange(VB_QP(.type = VB_QP_TYPE_UD));
    exchange(VB_QP(.type = VB_QP_TYPE_UD, .number = VB_SMI_QPN));
    exchange(VB_QP(.type = VB_QP_TYPE_UD, .number = VB_GSI_QPN, .qkey = VB_GSI_QKEY));
}
