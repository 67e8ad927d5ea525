#include "tb/test.h"

/* The offset of the lost packet has all its bits set, and that of the next one has bit 21. */
enum { MTU = 4096, LENGTH = (2 << 20) + 16 * MTU, LOST_PACKET = (2 << 20) / MTU - 1 };

/* They go opposite ways, and so take the time of one. */
VB_TEST(length_2_mib, "A send and a read of over 2 MiB each resume after a loss near their ends")
{
    struct vb_pair sending = vb_make_pair(VB_QP(.mtu = MTU)),
                   reading = vb_make_pair(VB_QP(.mtu = MTU));

    vb_fix_latency(sending.a->host, 10);
    vb_fix_latency(sending.b->host, 10);
    vb_on_frames(
        VB_FRAMES(.from = sending.a, .skip = LOST_PACKET, .count = 1, .faults = VB_FRAME_DROP));
    vb_on_frames(
        VB_FRAMES(.from = reading.b, .skip = LOST_PACKET, .count = 1, .faults = VB_FRAME_DROP));
    vb_start(sending.a, VB_WORK(.length = LENGTH - vb_between(0, MTU), .sges = 3));
    vb_start(reading.a,
             VB_WORK(.opcode = VB_WR_READ, .length = LENGTH - vb_between(0, MTU), .sges = 3));
    vb_finish(sending.a);
    vb_finish(reading.a);
}
