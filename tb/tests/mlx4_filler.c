#include "tb/test.h"

enum { LONGEST_FILLER_BYTES = 1024 };

static uint32_t longest_filler(const struct vb_end *end)
{
    return LONGEST_FILLER_BYTES >> end->qp.shape.sq.stride_log;
}

/* Leaves so many slots before the end of the ring. */
static void approach_end(struct vb_end *end, uint32_t slots)
{
    while (vb_slots_to_sq_end(&end->qp) != slots)
        vb_start(end, VB_EMPTY_WRITE());
    vb_finish(end);
}

static void post_around_filler(struct vb_end *end, uint32_t slots, bool flushable)
{
    vb_post(end, VB_EMPTY_WRITE());
    vb_post(end, VB_WORK(.opcode = VB_WR_NOP, .unsignalled = true, .filler_slots = slots,
                         .flushable = flushable));
    vb_post(end, VB_WORK(.opcode = VB_WR_WRITE));
    VB_CHECK(vb_last_wqe(&end->qp) == end->qp.sq.ring.host);
}

static void run_over(struct vb_end *end, uint32_t slots, bool flushable)
{
    approach_end(end, slots + 1);
    const uint32_t psn = vb_query(end).send_psn;
    struct vb_rule *cqes = vb_count_cqe_writes(end->host);

    post_around_filler(end, slots, flushable);
    vb_expect_send(end, VB_WC_SUCCESS);
    vb_expect_send(end, VB_WC_SUCCESS);
    VB_CHECK_EQUAL(vb_query(end).send_psn, vb_psn(psn + 2));
    VB_CHECK_EQUAL(vb_remove_rule(cqes), 2);
}

static void flush_over(struct vb_end *end, uint32_t slots, bool flushable)
{
    approach_end(end, slots + 1);
    struct vb_rule *cqes = vb_count_cqe_writes(end->host);
    struct vb_rule *lost = vb_on_frames(VB_FRAMES(.from = end, .faults = VB_FRAME_DROP));

    post_around_filler(end, slots, flushable);
    vb_wait_for_hits(lost, 2);
    vb_move(end, VB_QP_STATE_ERR);
    VB_CHECK_EQUAL(vb_expect_flush(end), 2 + flushable);
    vb_settle();
    VB_CHECK_EQUAL(vb_remove_rule(cqes), 2 + flushable);
}

VB_TEST(mlx4_filler,
        "A NOP that fills the ring's tail takes no PSN, and is flushed only if it says so",
        .features = VB_FEATURE_FILLERS)
{
    for (unsigned flushable = 0; flushable <= 1; flushable++) {
        struct vb_end *end =
            vb_make_pair(VB_QP(.send_depth = 24, .send_sges = 1 + 3 * flushable, .inline_bytes = 0))
                .a;
        run_over(end, 1, flushable);
        run_over(end, 2, flushable);
        run_over(end, longest_filler(end), flushable);
        flush_over(end, vb_between(2, longest_filler(end)), flushable);
    }
}
