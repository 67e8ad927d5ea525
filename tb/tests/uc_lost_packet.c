#include "tb/test.h"

enum { MTU = 256, PACKETS = 3 };

static void lose(struct vb_pair pair, enum vb_wr_opcode opcode, uint32_t packet)
{
    uint64_t receive = vb_receive(pair.b, VB_WORK(.length = PACKETS * MTU));
    struct vb_rule *loss = vb_on_frames(
        VB_FRAMES(.from = pair.a, .skip = packet, .count = 1, .faults = VB_FRAME_DROP));

    vb_post(pair.a, VB_WORK(.opcode = opcode, .length = PACKETS * MTU));
    vb_expect_send(pair.a, VB_WC_SUCCESS);
    VB_CHECK_EQUAL(vb_remove_rule(loss), 1);

    vb_post(pair.a, VB_WORK(.length = MTU + 7));
    vb_expect_send(pair.a, VB_WC_SUCCESS);
    struct vb_wc completion = vb_expect_receive(pair.b, VB_WC_SUCCESS);
    VB_CHECK_EQUAL(completion.id, receive);
    VB_CHECK_EQUAL(completion.length, MTU + 7);
}

VB_TEST(uc_lost_packet, "A UC message that loses any packet is dropped, and its receive used again",
        .features = VB_FEATURE_UC)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.type = VB_QP_TYPE_UC, .mtu = MTU));
    struct vb_rule *packets = vb_count_frames(NULL, VB_ALL);

    for (uint32_t packet = 0; packet < PACKETS; packet++) {
        lose(pair, VB_WR_SEND, packet);
        lose(pair, VB_WR_WRITE_IMMEDIATE, packet);
    }
    VB_CHECK_EQUAL(packets->hits, 2 * PACKETS * (PACKETS + 2));
}
