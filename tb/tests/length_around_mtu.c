#include "tb/test.h"

static void try_lengths(uint32_t mtu)
{
    const uint32_t lengths[] = {0,       1,           2,       3,           mtu - 1, mtu,
                                mtu + 1, 2 * mtu - 1, 2 * mtu, 2 * mtu + 1, 3 * mtu};
    struct vb_pair pair = vb_make_pair(VB_QP(.mtu = mtu));
    uint32_t packets = 0;

    for (unsigned i = 0; i < VB_COUNT(lengths); i++) {
        for (enum vb_wr_opcode opcode = 0; opcode < VB_OPCODES; opcode++) {
            vb_start(pair.a, VB_WORK(.opcode = opcode, .length = lengths[i]));
            packets += lengths[i] == 0 ? 1 : (lengths[i] + mtu - 1) / mtu;
        }
    }
    vb_finish(pair.a);
    VB_CHECK_EQUAL(vb_query(pair.b).receive_psn, vb_nth_psn(pair.a, packets));
}

VB_TEST(length_around_mtu, "Each operation with lengths from 0 to three packets, at every MTU")
{
    for (uint32_t mtu = 256; mtu <= 4096; mtu *= 2)
        try_lengths(mtu);
}
