#include "tb/test.h"

VB_TEST(doorbell_send_chains, "One post of 255, 256, 257 or 511 sends runs whole, and in order")
{
    static const uint32_t chains[] = {255, 256, 257, 511};
    struct vb_pair pair = vb_make_pair(VB_QP(.send_depth = 512, .timeout = 14));
    uint32_t packets = 0;

    for (unsigned i = 0; i < VB_COUNT(chains); i++) {
        /* Neighbours differ in opcode and size, which a doorbell may have to tell. */
        for (uint32_t n = 1; n <= chains[i]; n++)
            vb_start(pair.a, VB_WORK(.opcode = n % 7 == 4 ? VB_WR_READ : VB_WR_WRITE, .length = 8,
                                     .sges = 1 + n % 2, .no_doorbell = n < chains[i],
                                     .unsignalled = n < chains[i]));
        vb_finish(pair.a);
        packets += chains[i];
        VB_CHECK_EQUAL(vb_query(pair.b).receive_psn, vb_nth_psn(pair.a, packets));
    }
}
