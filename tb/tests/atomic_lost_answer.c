#include "tb/test.h"

VB_TEST(atomic_lost_answer,
        "An atomic whose answer is lost is asked again, and changes memory once",
        .opcodes = VB_ATOMICS)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.timeout = 8));
    struct vb_region *here = vb_make_region(pair.a->host, VB_REGION());
    struct vb_region *there = vb_make_region(pair.b->host, VB_REGION(.page_offset = 0));

    for (enum vb_wr_opcode opcode = VB_WR_COMPARE_SWAP; opcode <= VB_WR_FETCH_ADD; opcode++) {
        struct vb_rule *answers = vb_count_frames(pair.b, VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE);
        vb_store_word(there, 0, 40);
        vb_drop_next(pair.b, VB_BTH_OPCODE_ATOMIC_ACKNOWLEDGE);
        vb_start(pair.a, VB_WORK(.opcode = opcode, VB_LOCAL(vb_slice(here, 0, 8)),
                                 .remote = vb_slice(there, 0, 8), .compare = 40, .operand = 2));
        vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_WRITE));

        VB_CHECK(vb_remove_rule(answers) >= 2);
        VB_CHECK_EQUAL(vb_load_word(here, 0), 40);
        VB_CHECK_EQUAL(vb_load_word(there, 0), opcode == VB_WR_FETCH_ADD ? 42 : 2);
    }
}
