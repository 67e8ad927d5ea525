#include "tb/test.h"

enum { MTU = 256, NONE = 0xff, RESERVED = 0x1f };

/* A packet that the responder must refuse, perhaps after a good first packet of a longer message.
 */
static const struct flaw {
    uint8_t first;
    uint8_t opcode;
    uint32_t length;
    uint32_t reth_length;
} flaws[] = {
    {NONE, VB_BTH_OPCODE_SEND_MIDDLE, MTU, 0},
    {NONE, VB_BTH_OPCODE_WRITE_LAST, 4, 0},
    {NONE, VB_BTH_OPCODE_SEND_FIRST, MTU - 4, 0},
    {NONE, VB_BTH_OPCODE_SEND_ONLY, MTU + 4, 0},
    {NONE, VB_BTH_OPCODE_WRITE_ONLY, 8, 4},
    {NONE, VB_BTH_OPCODE_WRITE_ONLY, 4, 8},
    {NONE, VB_BTH_OPCODE_READ_REQUEST, 0, 1U << 31},
    {NONE, VB_BTH_OPCODE_FETCH_ADD, 4, 0},
    {NONE, RESERVED, 0, 0},
    {VB_BTH_OPCODE_SEND_FIRST, VB_BTH_OPCODE_SEND_ONLY, 4, 0},
    {VB_BTH_OPCODE_SEND_FIRST, VB_BTH_OPCODE_SEND_LAST, 0, 0},
    {VB_BTH_OPCODE_SEND_FIRST, VB_BTH_OPCODE_SEND_LAST, MTU + 4, 0},
    {VB_BTH_OPCODE_SEND_FIRST, VB_BTH_OPCODE_SEND_MIDDLE, MTU - 4, 0},
    {VB_BTH_OPCODE_WRITE_FIRST, VB_BTH_OPCODE_WRITE_MIDDLE, MTU, 0},
    {VB_BTH_OPCODE_SEND_FIRST, VB_BTH_OPCODE_WRITE_LAST, 4, 0},
    {VB_BTH_OPCODE_SEND_FIRST, VB_BTH_OPCODE_COMPARE_SWAP, 0, 0},
    {VB_BTH_OPCODE_WRITE_FIRST, VB_BTH_OPCODE_READ_REQUEST, 0, 4},
    {VB_BTH_OPCODE_WRITE_FIRST, VB_BTH_OPCODE_WRITE_LAST, MTU - 4, 0},
};

static void expect_refusal(const struct flaw *flaw, const struct vb_region *region)
{
    struct vb_puppet *puppet = vb_make_puppet(region->host, VB_QP(.mtu = MTU));
    uint32_t packet = 0;

    vb_receive(puppet->end, VB_WORK(.length = 4 * MTU));
    if (flaw->first != NONE) {
        vb_say_request(puppet, flaw->first, packet, MTU, vb_slice(region, 0, 2 * MTU));
        vb_hear_ack(puppet, packet++);
    }
    vb_say_request(puppet, flaw->opcode, packet, flaw->length,
                   vb_slice(region, 0, flaw->reth_length));
    vb_hear_nak(puppet, packet, VB_NAK_CODE_INVALID_REQUEST);
    vb_expect_failed(puppet->end, VB_EVENT_TYPE_QP_REQUEST_ERROR);
}

VB_TEST(error_invalid_request,
        "A packet with a wrong opcode, order or length gets NAK invalid request")
{
    struct vb_region *region = vb_make_region(vb_host(0), VB_REGION());

    for (unsigned i = 0; i < VB_COUNT(flaws); i++) {
        vb_note("flaw %u", i);
        expect_refusal(&flaws[i], region);
    }
}
