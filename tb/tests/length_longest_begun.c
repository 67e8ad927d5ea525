#include "tb/test.h"

enum { MTU = 256, PAGE_LOG = 21 };

/* The puppet sends the first two packets of the answer. */
static void begin_read(struct vb_region *region, uint32_t length)
{
    struct vb_puppet *puppet = vb_make_puppet(region->host, VB_QP(.mtu = MTU, .timeout = 0));
    const struct vb_sge remote = {.address = VB_PUPPET_ADDRESS, .key = VB_PUPPET_KEY};
    const uint32_t third = length / 3;

    vb_post(puppet->end,
            VB_WORK(.opcode = VB_WR_READ, .remote = remote,
                    VB_LOCAL(vb_slice(region, 0, third), vb_slice(region, third, third),
                             vb_slice(region, 2 * third, length - 2 * third))));
    VB_CHECK_EQUAL(vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 0).reth.length, length);
    VB_CHECK_EQUAL(vb_query(puppet->end).send_psn,
                   vb_nth_psn(puppet->end, (length + MTU - 1) / MTU));

    /* A gap behind them makes the requester ask for the rest. */
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_FIRST, 0, MTU);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_MIDDLE, 1, MTU);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_MIDDLE, (length - 1) / MTU - 1, MTU);
    struct vb_packet rest = vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 2);
    VB_CHECK_EQUAL(rest.reth.length, length - 2 * MTU);
    VB_CHECK_EQUAL(rest.reth.address, VB_PUPPET_ADDRESS + 2 * MTU);

    vb_move(puppet->end, VB_QP_STATE_ERR);
    VB_CHECK_EQUAL(vb_expect_flush(puppet->end), 1);
}

/* The puppet asks again for all but the first packet, while the answer is under way. */
static void begin_answer(struct vb_region *region, uint32_t length)
{
    struct vb_puppet *puppet = vb_make_puppet(region->host, VB_QP(.mtu = MTU));

    vb_on_frames(VB_FRAMES(.from = puppet->end, .opcode = VB_BTH_OPCODE_READ_RESPONSE_MIDDLE,
                           .faults = VB_FRAME_DROP));
    vb_say_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 0, 0, vb_slice(region, 0, length));
    vb_hear_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_FIRST, 0);
    vb_say_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 1, 0, vb_slice(region, MTU, length - MTU));
    vb_hear_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_FIRST, 1);
    VB_CHECK_EQUAL(vb_query(puppet->end).receive_psn,
                   vb_psn(puppet->first_psn + (length + MTU - 1) / MTU));
    vb_move(puppet->end, VB_QP_STATE_ERR);
}

VB_TEST(length_longest_begun, "A read of up to 2^31 - 1 bytes takes its PSNs, begins and resumes")
{
    struct vb_region *region =
        vb_make_region(vb_host(0), VB_REGION(.length = VB_MAX_MESSAGE_BYTES, .page_log = PAGE_LOG,
                                             .distinct_pages = 1, .page_offset = 0));

    begin_read(region, VB_MAX_MESSAGE_BYTES);
    begin_read(region, vb_between(1U << PAGE_LOG, VB_MAX_MESSAGE_BYTES));
    begin_answer(region, VB_MAX_MESSAGE_BYTES);
    begin_answer(region, vb_between(1U << PAGE_LOG, VB_MAX_MESSAGE_BYTES));
}
