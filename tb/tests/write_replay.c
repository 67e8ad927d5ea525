#include "tb/test.h"

enum { MTU = 512, PACKETS = 2 + 3 + 80 + 2 };

static void write_all(struct vb_pair pair)
{
    static const uint32_t lengths[] = {2 * MTU, 3 * MTU, 80 * MTU - 7, MTU + 1};

    for (unsigned i = 0; i < VB_COUNT(lengths); i++)
        vb_start(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .length = lengths[i], .sges = 4));
    vb_finish(pair.a);
}

VB_TEST(write_replay,
        "Long writes under back-pressure are cut alike on the first pass and on replay")
{
    static const uint32_t losses[] = {0, 1, 4, 5, 40, PACKETS - 3};
    const struct vb_bus_timing stalling = {
        .min_latency = 10, .max_latency = 100, .stall_percent = 30};
    struct vb_pair pair = vb_make_pair(VB_QP(.mtu = MTU));
    struct vb_rule *frames = vb_count_frames(pair.a, VB_ALL);
    struct vb_rule *naks = vb_count_naks(pair.b, VB_NAK_CODE_SEQUENCE);

    vb_node_set_timing(pair.a->host->node, &stalling);
    vb_node_set_timing(pair.b->host->node, &stalling);
    write_all(pair);
    VB_CHECK_EQUAL(frames->hits, PACKETS);

    for (uint32_t round = 1; round <= VB_COUNT(losses); round++) {
        uint32_t psn = vb_nth_psn(pair.a, round * PACKETS + losses[round - 1]);
        vb_on_frames(VB_FRAMES(.from = pair.a, .psn = psn, .count = 1, .faults = VB_FRAME_DROP));
        write_all(pair);
        VB_CHECK_EQUAL(naks->hits, round);
        VB_CHECK_EQUAL(naks->last_packet.header.psn, psn);
    }
}
