#include "tb/test.h"

enum { MTU = 256, PACKETS = 8 };

VB_TEST(error_behind_reads,
        "A responder that fails still answers the reads and atomics before the fault")
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.mtu = MTU));
    struct vb_region *region = vb_make_region(vb_host(0), VB_REGION(.page_offset = 0));
    const struct vb_sge word = vb_slice(region, PACKETS * MTU, VB_ATOMIC_BYTES);
    const uint64_t before = vb_load_word(region, PACKETS * MTU);
    struct vb_sge wrong = word;

    wrong.key ^= 1;
    vb_say_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 0, 0, vb_slice(region, 0, PACKETS * MTU));
    vb_say_atomic(puppet, VB_BTH_OPCODE_FETCH_ADD, PACKETS, word, 1, 0);
    vb_say_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, PACKETS + 1, VB_ATOMIC_BYTES, wrong);
    vb_say_atomic(puppet, VB_BTH_OPCODE_FETCH_ADD, PACKETS + 2, word, 1, 0);

    for (uint32_t packet = 0; packet < PACKETS; packet++)
        VB_CHECK_EQUAL(vb_puppet_next(puppet).length, MTU);
    VB_CHECK_EQUAL(vb_hear_original(puppet, PACKETS), before);
    vb_hear_nak(puppet, PACKETS + 1, VB_NAK_CODE_REMOTE_ACCESS);
    vb_expect_failed(puppet->end, VB_EVENT_TYPE_QP_ACCESS_ERROR);
    VB_CHECK_EQUAL(vb_load_word(region, PACKETS * MTU), before + 1);
}
