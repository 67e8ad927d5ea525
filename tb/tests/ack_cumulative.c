#include "tb/test.h"

VB_TEST(ack_cumulative,
        "An ACK completes all up to it; stale, early and partial ones complete nothing")
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.timeout = 0));

    for (uint32_t packet = 0; packet < 3; packet++) {
        vb_post_to_puppet(puppet, VB_WR_SEND, 100);
        vb_hear_request(puppet, VB_BTH_OPCODE_SEND_ONLY, packet);
    }
    vb_post_to_puppet(puppet, VB_WR_WRITE, 2000);
    vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_FIRST, 3);
    VB_CHECK(vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_LAST, 4).header.ack_request);

    vb_say_ack(puppet, UINT32_MAX);
    vb_say_ack(puppet, 5);
    vb_expect_nothing(puppet->end, VB_QUIET_CYCLES);

    vb_say_ack(puppet, 1);
    vb_expect_send(puppet->end, VB_WC_SUCCESS);
    vb_expect_send(puppet->end, VB_WC_SUCCESS);
    vb_say_ack(puppet, 0);
    vb_say_nak(puppet, 0, VB_NAK_CODE_REMOTE_ACCESS);
    vb_expect_nothing(puppet->end, VB_QUIET_CYCLES);

    vb_say_ack(puppet, 3);
    vb_expect_send(puppet->end, VB_WC_SUCCESS);
    vb_expect_nothing(puppet->end, VB_QUIET_CYCLES);
    vb_say_ack(puppet, 4);
    vb_expect_send(puppet->end, VB_WC_SUCCESS);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
}
