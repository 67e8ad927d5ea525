#include "tb/test.h"

VB_TEST(length_over_1_mib, "Each operation with just over 64 KiB and just over 1 MiB",
        .is_long = true)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.mtu = 4096, .timeout = 13));

    for (enum vb_wr_opcode opcode = 0; opcode < VB_OPCODES; opcode++) {
        vb_start(pair.a, VB_WORK(.opcode = opcode, .length = (1 << 16) + 1));
        vb_transfer(pair.a, VB_WORK(.opcode = opcode, .length = (1 << 20) + 1, .sges = 3));
    }
    VB_CHECK_EQUAL(vb_query(pair.b).receive_psn, vb_nth_psn(pair.a, VB_OPCODES * (17 + 257)));
}
