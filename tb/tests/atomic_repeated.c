#include "tb/test.h"

enum { BEFORE = 1000, OPERAND = 7 };

static void repeat(uint8_t opcode, uint64_t operand, uint64_t after)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP());
    struct vb_region *region = vb_make_region(vb_host(0), VB_REGION(.page_offset = 0));
    const struct vb_sge word = vb_slice(region, 0, 8);
    const struct vb_sge other = vb_slice(region, 64, 8);
    uint32_t packet = 0;

    vb_store_word(region, 0, BEFORE);
    vb_say_atomic(puppet, opcode, packet, word, operand, BEFORE);
    VB_CHECK_EQUAL(vb_hear_original(puppet, packet++), BEFORE);
    vb_say_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, packet, 8, other);
    vb_hear_ack(puppet, packet++);

    /* Its result is the oldest of those that are saved. */
    for (unsigned later = 0; later < VB_MAX_READS - 1; later++)
        vb_say_atomic(puppet, VB_BTH_OPCODE_FETCH_ADD, packet + later, other, 1, 0);
    for (unsigned later = 0; later < VB_MAX_READS - 1; later++)
        vb_hear_original(puppet, packet++);
    vb_say_atomic(puppet, opcode, 0, word, operand, BEFORE);
    VB_CHECK_EQUAL(vb_hear_original(puppet, 0), BEFORE);

    vb_say_atomic(puppet, VB_BTH_OPCODE_FETCH_ADD, packet, other, 1, 0);
    vb_hear_original(puppet, packet);
    vb_say_atomic(puppet, opcode, 0, word, operand, after);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(vb_load_word(region, 0), after);
}

VB_TEST(atomic_repeated,
        "A repeated atomic is answered from its saved result, and never runs again")
{
    repeat(VB_BTH_OPCODE_FETCH_ADD, OPERAND, BEFORE + OPERAND);
    repeat(VB_BTH_OPCODE_FETCH_ADD, UINT64_MAX, BEFORE - 1);
    repeat(VB_BTH_OPCODE_COMPARE_SWAP, OPERAND, OPERAND);
}
