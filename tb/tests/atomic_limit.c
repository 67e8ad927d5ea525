#include "tb/test.h"

VB_TEST(atomic_limit, "Atomics share max_reads_out with reads, and an ACK does not complete one",
        .opcodes = VB_ATOMICS)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.max_reads_out = 2));

    vb_post_to_puppet(puppet, VB_WR_FETCH_ADD, 8);
    vb_post_to_puppet(puppet, VB_WR_READ, 8);
    vb_post_to_puppet(puppet, VB_WR_COMPARE_SWAP, 8);
    vb_hear_request(puppet, VB_BTH_OPCODE_FETCH_ADD, 0);
    vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 1);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);

    vb_say_response(puppet, VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE, 0, 0);
    vb_hear_request(puppet, VB_BTH_OPCODE_COMPARE_SWAP, 2);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 1, 8);
    vb_expect_send(puppet->end, VB_WC_SUCCESS);
    vb_expect_send(puppet->end, VB_WC_SUCCESS);

    vb_say_ack(puppet, 2);
    vb_hear_request(puppet, VB_BTH_OPCODE_COMPARE_SWAP, 2);
    vb_expect_nothing(puppet->end, 0);
    vb_say_response(puppet, VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE, 2, 0);
    vb_expect_send(puppet->end, VB_WC_SUCCESS);
}
