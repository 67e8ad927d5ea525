#include "tb/test.h"

enum { MTU = 256 };

static bool asks_for_ack(const struct vb_packet *packet, void *unused)
{
    (void)unused;
    return packet->header.ack_request;
}

static void send_inline(void)
{
    static const uint32_t lengths[] = {8, 32, 64, 90};
    struct vb_pair pair = vb_make_pair(VB_QP(.type = VB_QP_TYPE_UC, .inline_bytes = 90));

    for (enum vb_wr_opcode opcode = VB_WR_WRITE; opcode <= VB_WR_SEND_IMMEDIATE; opcode++)
        for (unsigned i = 0; i < VB_COUNT(lengths); i++)
            vb_start(pair.a, VB_WORK(.opcode = opcode, .length = lengths[i], .is_inline = true));
    vb_finish(pair.a);
}

VB_TEST(uc_transfer, "UC sends and writes of one to three packets arrive, and nothing is answered",
        .features = VB_FEATURE_UC)
{
    static const uint32_t lengths[] = {0, 1, MTU, MTU + 1, 3 * MTU};
    struct vb_pair pair = vb_make_pair(VB_QP(.type = VB_QP_TYPE_UC, .mtu = MTU));
    struct vb_rule *packets = vb_count_frames(pair.a, VB_ALL);
    struct vb_rule *answers = vb_count_frames(pair.b, VB_ALL);
    struct vb_rule *asking = vb_on_frames(VB_FRAMES(.filter = asks_for_ack));

    for (enum vb_wr_opcode opcode = VB_WR_WRITE; opcode <= VB_WR_SEND_IMMEDIATE; opcode++)
        for (unsigned i = 0; i < VB_COUNT(lengths); i++)
            vb_start(pair.a, VB_WORK(.opcode = opcode, .length = lengths[i], .sges = 1 + i % 3));
    vb_finish(pair.a);

    VB_CHECK_EQUAL(packets->hits, 4 * 8);
    VB_CHECK_EQUAL(vb_query(pair.b).receive_psn, vb_nth_psn(pair.a, 4 * 8));
    VB_CHECK_EQUAL(answers->hits, 0);
    VB_CHECK_EQUAL(asking->hits, 0);

    const struct vb_sge half = vb_slice(vb_make_region(pair.a->host, VB_REGION()), 0, 1U << 30);
    vb_post_doomed(pair.a, VB_WORK(VB_LOCAL(half, half)), VB_WC_LOCAL_LENGTH);
    send_inline();
}
