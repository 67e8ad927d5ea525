#include "tb/test.h"

enum { MTU = 256, GOOD_LENGTH = 33 };

/* Messages that are abandoned. Each packet has its distance from the message's first PSN. */
static const struct line {
    uint8_t opcode;
    uint32_t packet;
    uint32_t length;
} flawed[][3] = {
    {{VB_UC(SEND_MIDDLE), 0, MTU}, {VB_UC(SEND_LAST), 1, 8}},
    {{VB_UC(SEND_FIRST), 0, MTU}, {VB_UC(SEND_LAST), 2, 8}, {VB_UC(SEND_LAST), 1, 8}},
    {{VB_UC(SEND_FIRST), 0, MTU}, {VB_UC(WRITE_LAST), 1, 8}, {VB_UC(SEND_LAST), 1, 8}},
    {{VB_UC(WRITE_FIRST), 0, MTU}, {VB_UC(SEND_LAST), 1, 8}},
    {{VB_UC(SEND_FIRST), 0, MTU - 4}, {VB_UC(SEND_LAST), 1, 8}},
    {{VB_UC(SEND_FIRST), 0, MTU}, {VB_UC(SEND_LAST), 1, MTU + 4}},
    {{VB_UC(WRITE_FIRST), 0, MTU}, {VB_UC(WRITE_LAST_IMMEDIATE), 1, 8}},
    {{VB_UC(SEND_FIRST), 0, MTU}},
    {{VB_UC(READ_REQUEST), 0, 0}, {VB_BTH_OPCODE_SEND_ONLY, 0, 8}, {VB_UD(SEND_ONLY), 0, 8}},
};

VB_TEST(uc_sequence, "UC abandons a message out of order, and any first packet sets the PSN",
        .features = VB_FEATURE_UC)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.type = VB_QP_TYPE_UC, .mtu = MTU));
    struct vb_sge target = vb_slice(vb_make_region(vb_host(0), VB_REGION()), 0, 2 * MTU);
    uint32_t first = 0;

    for (unsigned i = 0; i < VB_COUNT(flawed); i++) {
        vb_note("flaw %u", i);
        vb_receive(puppet->end, VB_WORK(.length = 3 * MTU));
        for (const struct line *line = flawed[i]; line < flawed[i] + 3 && line->opcode; line++)
            vb_say_request(puppet, line->opcode, first + line->packet, line->length, target);

        first = vb_between(0, VB_LAST_PSN);
        vb_say_request(puppet, VB_UC(SEND_ONLY), first++, GOOD_LENGTH, target);
        VB_CHECK_EQUAL(vb_expect_receive(puppet->end, VB_WC_SUCCESS).length, GOOD_LENGTH);
    }
    VB_CHECK_EQUAL(vb_query(puppet->end).receive_psn, vb_psn(puppet->first_psn + first));
    vb_puppet_expect_silence(puppet, 0);
}
