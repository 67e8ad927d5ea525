#include "tb/test.h"

static const struct {
    enum vb_wr_opcode opcode;
    uint64_t before;
    uint64_t compare;
    uint64_t operand;
    uint64_t after;
} cases[] = {
    {VB_WR_FETCH_ADD, 0x0102030405060708, 0, 0x1020, 0x0102030405061728},
    {VB_WR_FETCH_ADD, 0xffffffff, 0, 1, 0x100000000},
    {VB_WR_FETCH_ADD, 5, 0, UINT64_MAX, 4},
    {VB_WR_COMPARE_SWAP, 0x1122334455667788, 0x1122334455667788, 0xa1b2, 0xa1b2},
    {VB_WR_COMPARE_SWAP, 0x1122334455667788, 0x9122334455667788, 9, 0x1122334455667788},
    {VB_WR_COMPARE_SWAP, 0x1122334455667788, 0x1122334455667789, 9, 0x1122334455667788},
};

VB_TEST(atomic_values,
        "Both atomics return the old value and leave the new, in every lane of a beat",
        .opcodes = VB_ATOMICS)
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_region *here = vb_make_region(pair.a->host, VB_REGION());
    struct vb_region *there = vb_make_region(pair.b->host, VB_REGION(.page_offset = 0));

    for (unsigned i = 0; i < VB_COUNT(cases); i++) {
        uint64_t target = i * VB_ATOMIC_BYTES;
        uint64_t result = vb_between(0, 100);
        vb_store_word(there, target, cases[i].before);
        vb_post(pair.a, VB_WORK(.opcode = cases[i].opcode, VB_LOCAL(vb_slice(here, result, 8)),
                                .remote = vb_slice(there, target, 8), .compare = cases[i].compare,
                                .operand = cases[i].operand));
        VB_CHECK_EQUAL(vb_expect_send(pair.a, VB_WC_SUCCESS).length, VB_ATOMIC_BYTES);
        VB_CHECK_EQUAL(vb_load_word(here, result), cases[i].before);
        VB_CHECK_EQUAL(vb_load_word(there, target), cases[i].after);
    }
}
