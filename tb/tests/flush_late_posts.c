#include "tb/test.h"

enum { LONG_WQES = 8 };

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

/* The engine has seen none so long, so a fetch ends inside one of each size. */
static void flush_growing_wqes(void)
{
    const uint32_t most = vb_largest_lists(vb_host(0)->format).send_sges;
    struct vb_end *end = vb_make_own_peer(vb_host(0), VB_QP(.send_sges = most, .inline_bytes = 0));

    vb_move(end, VB_QP_STATE_ERR);
    for (uint32_t sges = 1; sges <= most; sges *= 2) {
        vb_post(end, VB_WORK(.no_doorbell = true));
        for (unsigned left = LONG_WQES; left > 0; left--)
            vb_post(end, VB_WORK(.sges = sges, .no_doorbell = left > 1));
        VB_CHECK_EQUAL(vb_expect_flush(end), 1 + LONG_WQES);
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

    if (vb_format_has_trait(vb_host(0)->format, VB_FLUSHES_EACH_WQE))
        flush_growing_wqes();
}
