#include "tb/test.h"

/* Hits the middle of a write, and then frames of any kind. Returns the first part's NAKs. */
static uint32_t suffer(enum vb_frame_fault fault)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.timeout = 9));
    struct vb_rule *naks = vb_count_naks(pair.b, VB_NAK_CODE_SEQUENCE);

    vb_on_frames(VB_FRAMES(.from = pair.a, .psn = vb_nth_psn(pair.a, 1), .count = 1,
                           .faults = fault, .wait_cycles = 1000));
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .length = 4000));
    vb_settle();
    uint32_t first_naks = vb_remove_rule(naks);

    for (uint32_t skip = vb_between(0, 9); skip < 50; skip += 10)
        vb_on_frames(VB_FRAMES(.from = skip % 20 < 10 ? pair.a : pair.b, .skip = skip, .count = 1,
                               .faults = fault));
    vb_exchange(pair, 40, 3000);
    return first_naks;
}

VB_TEST(link_faults, "Traffic survives frames that are late, doubled, lost, overtaken or corrupt")
{
    VB_CHECK_EQUAL(suffer(VB_FRAME_DELAY), 0);
    VB_CHECK_EQUAL(suffer(VB_FRAME_DUPLICATE), 0);
    VB_CHECK_EQUAL(suffer(VB_FRAME_DROP), 1);
    VB_CHECK_EQUAL(suffer(VB_FRAME_REORDER), 1);
    VB_CHECK_EQUAL(suffer(VB_FRAME_CORRUPT), 1);
}
