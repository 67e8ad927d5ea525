#include "tb/test.h"

enum { MTU = 256, TIMES = 3 };

/* The first `taken` packets of a write of two have arrived. The rest is refused, or ignored. */
static void refuse_write(uint32_t taken, bool says_so)
{
    struct vb_puppet *puppet =
        vb_make_puppet(vb_host(0), VB_QP(.mtu = MTU, .timeout = says_so ? 10 : 7));

    vb_post_to_puppet(puppet, VB_WR_WRITE, 2 * MTU);
    for (unsigned time = 0; time <= TIMES; time++) {
        if (time == 0 || taken == 0)
            vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_FIRST, 0);
        vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_LAST, 1);
        if (time < TIMES && says_so)
            vb_say_nak(puppet, taken, VB_NAK_CODE_SEQUENCE);
        else if (time == 0 && taken > 0)
            vb_say_ack(puppet, 0);
    }
    vb_say_ack(puppet, 1);
    vb_expect_send(puppet->end, VB_WC_SUCCESS);
}

/* Likewise the responses to a read of two, which an ACK of the write behind it then passes. */
static void overtake_read(uint32_t taken)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.mtu = MTU, .timeout = 7));

    vb_post_to_puppet(puppet, VB_WR_READ, 2 * MTU);
    vb_post_to_puppet(puppet, VB_WR_WRITE, 8);
    for (unsigned time = 0; time <= TIMES; time++) {
        vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, time == 0 ? 0 : taken);
        vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, 2);
        if (time == (taken ? 0 : TIMES))
            vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_FIRST, 0, MTU);
        if (time == TIMES)
            vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_LAST, 1, MTU);
        vb_say_ack(puppet, 2);
    }
    vb_expect_send(puppet->end, VB_WC_SUCCESS);
    vb_expect_send(puppet->end, VB_WC_SUCCESS);
}

VB_TEST(nak_repeated,
        "A request is refused or overtaken several times at one packet, and then succeeds")
{
    for (uint32_t taken = 0; taken <= 1; taken++) {
        refuse_write(taken, true);
        refuse_write(taken, false);
        overtake_read(taken);
    }
}
