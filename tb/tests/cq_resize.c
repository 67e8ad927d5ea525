#include "tb/test.h"

/* Produces completions, and waits until the CQ holds them. */
static void fill(struct vb_end *end, uint32_t count)
{
    struct vb_rule *cqes = vb_count_cqe_writes(end->host);

    for (uint32_t i = 0; i < count; i++)
        vb_start(end, VB_WORK(.opcode = VB_WR_WRITE, .is_inline = true));
    vb_wait_for_hits(cqes, count);
    vb_remove_rule(cqes);
}

static void resize_after(uint32_t laps, bool paged)
{
    static const uint32_t sizes[] = {30, 9, 11, 3};
    struct vb_cq *cq = vb_make_cq(vb_host(0), VB_CQ(.entries = 3, .paged = paged));
    struct vb_end *end =
        vb_connect(vb_make_end(vb_host(0), VB_QP(.send_cq = cq)), vb_make_end(vb_host(1), VB_QP()))
            .a;

    /* The unpolled entries then lie across the end of the ring. */
    for (uint32_t i = 0; i < laps * cq->ring.slots - 1; i++)
        vb_transfer(end, VB_WORK(.opcode = VB_WR_WRITE, .is_inline = true));
    for (unsigned i = 0; i < VB_COUNT(sizes) - 1; i++) {
        fill(end, 3);
        VB_CHECK_EQUAL(vb_try_resize(cq, sizes[i]), 0);
        VB_CHECK(cq->capacity >= sizes[i]);
    }
    vb_finish(end);

    VB_CHECK_EQUAL(vb_try_resize(cq, sizes[VB_COUNT(sizes) - 1]), 0);
    for (unsigned round = 0; round < 3; round++) {
        fill(end, 3);
        vb_finish(end);
    }

    VB_CHECK_EQUAL(vb_try_resize(cq, sizes[0]), 0);
    fill(end, 9);
    vb_finish(end);
}

VB_TEST(cq_resize,
        "A CQ on an odd or even lap grows and shrinks with entries unpolled, and loses none",
        .features = VB_FEATURE_CQ_RESIZE)
{
    resize_after(1, false);
    resize_after(2, true);
}
