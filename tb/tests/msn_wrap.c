#include "tb/test.h"

enum { MESSAGES = (1 << 24) + 100, BATCH = 4096 };

VB_TEST(msn_wrap, "2^24 messages take the MSN and the CQ's counter through their wrap, with a loss",
        .is_long = true, .model_only = true)
{
    struct vb_pair pair =
        vb_make_pair(VB_QP(.send_depth = 256, .send_sges = 1, .inline_bytes = 0, .send_psn = 0));
    struct vb_rule *loss = vb_on_frames(
        VB_FRAMES(.from = pair.a, .psn = VB_LAST_PSN - 1, .count = 1, .faults = VB_FRAME_DROP));
    struct vb_rule *acks = vb_count_frames(pair.b, VB_BTH_OPCODE_ACKNOWLEDGE);

    vb_fix_latency(pair.a->host, 1);
    vb_fix_latency(pair.b->host, 1);
    for (unsigned sent = 1; sent <= MESSAGES; sent++) {
        vb_start(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .length = 0, .sges = 0));
        if (sent % BATCH == 0 || sent == MESSAGES)
            vb_finish(pair.a);
    }
    VB_CHECK_EQUAL(loss->hits, 1);
    VB_CHECK_EQUAL(acks->last_packet.aeth.msn, MESSAGES - (1 << 24));
}
