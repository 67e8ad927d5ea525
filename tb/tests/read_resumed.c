#include "tb/test.h"

enum { MTU = 1024, LENGTH = 5 * MTU + 100 };

static void hear_read_from(struct vb_puppet *puppet, uint32_t packet)
{
    struct vb_packet request = vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, packet);

    VB_CHECK_EQUAL(request.reth.address, VB_PUPPET_ADDRESS + packet * MTU);
    VB_CHECK_EQUAL(request.reth.length, LENGTH - packet * MTU);
}

VB_TEST(read_resumed, "After each lost response a read asks for just the bytes that are missing")
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.mtu = MTU, .timeout = 9));

    vb_post_to_puppet(puppet, VB_WR_READ, LENGTH);
    hear_read_from(puppet, 0);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_FIRST, 0, MTU);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_MIDDLE, 1, MTU);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_MIDDLE, 3, MTU);

    hear_read_from(puppet, 2);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_FIRST, 2, MTU);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_LAST, 5, 100);

    /* Nothing follows the last response, so only the timeout shows its loss. */
    hear_read_from(puppet, 3);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_FIRST, 3, MTU);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_MIDDLE, 4, MTU);

    hear_read_from(puppet, 5);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 5, 100);
    VB_CHECK_EQUAL(vb_expect_send(puppet->end, VB_WC_SUCCESS).length, LENGTH);

    /* The same with the engine as responder. */
    struct vb_pair pair = vb_make_pair(VB_QP(.mtu = MTU, .timeout = 9));
    struct vb_rule *requests = vb_count_frames(pair.a, VB_BTH_OPCODE_READ_REQUEST);
    vb_on_frames(VB_FRAMES(.from = pair.b, .psn = vb_nth_psn(pair.a, 2), .count = 1,
                           .faults = VB_FRAME_DROP));
    vb_on_frames(VB_FRAMES(.from = pair.b, .psn = vb_nth_psn(pair.a, 4), .count = 2,
                           .faults = VB_FRAME_DROP));
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_READ, .length = LENGTH, .sges = 3));
    VB_CHECK(requests->hits >= 3);
    VB_CHECK_EQUAL(requests->last_packet.reth.length, LENGTH - 4 * MTU);
}
