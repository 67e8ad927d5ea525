#include "tb/test.h"

enum { MTU = 256 };

static const struct flaw {
    enum vb_wr_opcode request;
    uint32_t request_length;
    uint8_t response;
    uint32_t response_length;
} flaws[] = {
    {VB_WR_READ, 40, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 44},
    {VB_WR_READ, 40, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 36},
    {VB_WR_READ, MTU, VB_BTH_OPCODE_READ_RESPONSE_FIRST, MTU},
    {VB_WR_READ, 2 * MTU, VB_BTH_OPCODE_READ_RESPONSE_FIRST, MTU - 4},
    {VB_WR_READ, 2 * MTU, VB_BTH_OPCODE_READ_RESPONSE_ONLY, MTU},
    {VB_WR_WRITE, 40, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 40},
    /* All that was asked for, but in one packet above the MTU. */
    {VB_WR_READ, MTU + 4, VB_BTH_OPCODE_READ_RESPONSE_ONLY, MTU + 4},
    {VB_WR_READ, 2 * MTU, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 2 * MTU},
    {VB_WR_READ, 4 * MTU, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 4 * MTU},
    {VB_WR_READ, 8 * MTU, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 8 * MTU},
    {VB_WR_READ, 16 * MTU, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 16 * MTU},
};

/* After a retry, a response that runs past its read meets a PSN that has not been sent again. */
static void answer_too_much(void)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.mtu = MTU));

    vb_fix_latency(puppet->end->host, 400);
    vb_post_to_puppet(puppet, VB_WR_READ, MTU);
    vb_post_to_puppet(puppet, VB_WR_SEND, 10);
    vb_puppet_next(puppet);
    vb_puppet_next(puppet);
    vb_say_nak(puppet, 0, VB_NAK_CODE_SEQUENCE);
    vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 0);

    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_FIRST, 0, MTU);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_MIDDLE, 1, MTU);
    vb_expect_send(puppet->end, VB_WC_BAD_RESPONSE);
    vb_expect_failed(puppet->end, VB_EVENT_TYPE_QP_FAILED);
}

VB_TEST(error_bad_response, "A read response of the wrong kind or length fails its request")
{
    for (const struct flaw *flaw = flaws; flaw < flaws + VB_COUNT(flaws); flaw++) {
        struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.mtu = MTU));

        vb_note("flaw %td", flaw - flaws);
        vb_post_to_puppet(puppet, flaw->request, flaw->request_length);
        vb_post_to_puppet(puppet, VB_WR_SEND, 10);
        vb_puppet_next(puppet);
        vb_puppet_next(puppet);

        vb_say_response(puppet, flaw->response, 0, flaw->response_length);
        vb_expect_send(puppet->end, VB_WC_BAD_RESPONSE);
        vb_expect_send(puppet->end, VB_WC_FLUSHED);
        vb_expect_failed(puppet->end, VB_EVENT_TYPE_QP_FAILED);
    }
    answer_too_much();
}
