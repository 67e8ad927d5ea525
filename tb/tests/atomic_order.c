#include "tb/test.h"

enum { LENGTH = 3000, LAST_WORD = LENGTH - VB_ATOMIC_BYTES, RESULT = 4000, READ_BACK = 4008 };

VB_TEST(atomic_order,
        "An atomic sees the write before it; a read and a fenced write see the atomic",
        .opcodes = VB_ATOMICS)
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_region *here = vb_make_region(pair.a->host, VB_REGION());
    struct vb_region *there = vb_make_region(pair.b->host, VB_REGION(.page_offset = 0));
    const uint64_t written = vb_load_word(here, LAST_WORD);
    const struct vb_sge word = vb_slice(there, LAST_WORD, 8);

    vb_fix_latency(pair.b->host, 300);
    vb_start(pair.a, VB_WORK(.opcode = VB_WR_WRITE, VB_LOCAL(vb_slice(here, 0, LENGTH)),
                             .remote = vb_slice(there, 0, LENGTH), .no_doorbell = true));
    vb_start(pair.a, VB_ATOMIC(VB_LOCAL(vb_slice(here, RESULT, 8)), .remote = word));
    vb_start(pair.a,
             VB_WORK(.opcode = VB_WR_READ, VB_LOCAL(vb_slice(here, READ_BACK, 8)), .remote = word));
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_WRITE, VB_LOCAL(vb_slice(here, RESULT, 8)),
                                .remote = vb_slice(there, RESULT, 8), .fence = true));

    VB_CHECK_EQUAL(vb_load_word(here, RESULT), written);
    VB_CHECK_EQUAL(vb_load_word(here, READ_BACK), written + 1);
    VB_CHECK_EQUAL(vb_load_word(there, RESULT), written);
}
