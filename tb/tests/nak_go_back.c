#include "tb/test.h"

VB_TEST(nak_go_back, "A sequence NAK acknowledges what precedes it, and all from it is sent again")
{
    static const uint8_t opcodes[] = {
        VB_BTH_OPCODE_SEND_ONLY,  VB_BTH_OPCODE_WRITE_FIRST, VB_BTH_OPCODE_WRITE_MIDDLE,
        VB_BTH_OPCODE_WRITE_LAST, VB_BTH_OPCODE_SEND_FIRST,  VB_BTH_OPCODE_SEND_LAST_IMMEDIATE};
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.timeout = 0));

    vb_post_to_puppet(puppet, VB_WR_SEND, 10);
    vb_post_to_puppet(puppet, VB_WR_WRITE, 2500);
    vb_post_to_puppet(puppet, VB_WR_SEND_IMMEDIATE, 1025);

    for (uint32_t lost = 0; lost < VB_COUNT(opcodes); lost++) {
        if (lost > 0)
            vb_say_nak(puppet, lost, VB_NAK_CODE_SEQUENCE);
        for (uint32_t packet = lost; packet < VB_COUNT(opcodes); packet++)
            vb_hear_request(puppet, opcodes[packet], packet);
        if (opcodes[lost] == VB_BTH_OPCODE_WRITE_FIRST || opcodes[lost] == VB_BTH_OPCODE_SEND_FIRST)
            vb_expect_send(puppet->end, VB_WC_SUCCESS);
        vb_expect_nothing(puppet->end, VB_QUIET_CYCLES);
    }
    vb_say_ack(puppet, VB_COUNT(opcodes) - 1);
    vb_expect_send(puppet->end, VB_WC_SUCCESS);
}
