#include "tb/test.h"

/* Far more is asked for at once than the receive buffer holds, and all of it passes through it. */
enum { PAIRS = 3, READS = 2 * VB_MAX_READS, LENGTH = 8000 };

VB_TEST(loopback_reads, "QPs of one engine read from and write to each other, with no deadlock")
{
    struct vb_host *host = vb_host(0);
    struct vb_pair pairs[PAIRS];

    for (unsigned i = 0; i < PAIRS; i++)
        pairs[i] = vb_make_loopback_pair(host, VB_QP(.mtu = 4096, .timeout = 0));
    struct vb_rule *responses = vb_count_frames(NULL, VB_BTH_OPCODE_READ_RESPONSE_LAST);

    for (unsigned n = 0; n < READS; n++) {
        for (unsigned i = 0; i < 2 * PAIRS; i++) {
            struct vb_end *end = i % 2 == 0 ? pairs[i / 2].a : pairs[i / 2].b;
            vb_start(end, VB_WORK(.opcode = VB_WR_READ, .length = LENGTH));
            if (n % 8 == 0)
                vb_start(end, VB_WORK(.opcode = n / 8, .length = LENGTH));
        }
    }
    for (unsigned i = 0; i < PAIRS; i++) {
        vb_finish(pairs[i].a);
        vb_finish(pairs[i].b);
    }
    VB_CHECK_EQUAL(responses->hits, 2 * PAIRS * READS);

    /* A QP may even be its own peer. */
    struct vb_end *alone = vb_make_own_peer(host, VB_QP());
    vb_start_mix(alone, 2 * VB_OPCODES, 3000);
    vb_finish(alone);
}
