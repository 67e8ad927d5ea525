#include "tb/test.h"

static void post_and_see_flushed(struct vb_end *end, unsigned count)
{
    uint64_t sends[VB_OPCODES];
    uint64_t receives[VB_OPCODES];

    for (unsigned i = 0; i < count; i++) {
        sends[i] = vb_post(end, VB_WORK(.opcode = i, .sges = 1 + i % 4, .unsignalled = i == 1));
        receives[i] = vb_receive(end, VB_WORK());
    }
    for (unsigned i = 0; i < count; i++) {
        VB_CHECK_EQUAL(vb_expect_send(end, VB_WC_FLUSHED).id, sends[i]);
        VB_CHECK_EQUAL(vb_expect_receive(end, VB_WC_FLUSHED).id, receives[i]);
    }
}

VB_TEST(flush_late_posts,
        "Each request posted after the flush is flushed once, and nothing is sent")
{
    struct vb_pair pair = vb_make_pair(VB_QP());

    vb_exchange(pair, VB_OPCODES, 1000);
    struct vb_rule *frames = vb_count_frames(pair.a, VB_ALL);
    for (unsigned i = 0; i < 3; i++)
        vb_receive(pair.a, VB_WORK());
    vb_move(pair.a, VB_QP_STATE_ERR);
    VB_CHECK_EQUAL(vb_expect_flush(pair.a), 3);

    post_and_see_flushed(pair.a, 1);
    vb_expect_nothing(pair.a, VB_QUIET_CYCLES);

    /* A command that leaves the state alone must not make the QP forget that it flushes. */
    VB_CHECK_EQUAL(vb_try_modify(pair.a, &(struct vb_modify_qp_command){0}), VB_COMMAND_STATUS_OK);
    post_and_see_flushed(pair.a, VB_OPCODES);
    vb_move(pair.a, VB_QP_STATE_ERR);
    post_and_see_flushed(pair.a, 2);

    vb_expect_nothing(pair.a, VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(frames->hits, 0);
}
