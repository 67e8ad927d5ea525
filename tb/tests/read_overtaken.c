#include "tb/test.h"

VB_TEST(read_overtaken,
        "The ACK of a later write never completes a read; the read is asked for again")
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.timeout = 0));

    vb_post_to_puppet(puppet, VB_WR_WRITE, 50);
    uint64_t read = vb_post_to_puppet(puppet, VB_WR_READ, 50);
    vb_post_to_puppet(puppet, VB_WR_WRITE, 50);
    vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, 0);
    vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 1);
    vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, 2);

    vb_say_ack(puppet, 2);
    vb_expect_send(puppet->end, VB_WC_SUCCESS);
    vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 1);
    vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, 2);
    vb_expect_nothing(puppet->end, VB_QUIET_CYCLES);

    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 1, 50);
    VB_CHECK_EQUAL(vb_expect_send(puppet->end, VB_WC_SUCCESS).id, read);
    vb_say_ack(puppet, 2);
    vb_expect_send(puppet->end, VB_WC_SUCCESS);
}
