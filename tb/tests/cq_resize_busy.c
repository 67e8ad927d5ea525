#include "tb/test.h"

static void exchange(void *pair)
{
    vb_exchange(*(struct vb_pair *)pair, 40, 300);
}

VB_TEST(cq_resize_busy, "A CQ that two busy QPs share is resized again and again",
        .features = VB_FEATURE_CQ_RESIZE)
{
    enum { DEPTH = 4, ENOUGH = 2 * (2 * DEPTH + 16) };
    struct vb_cq *cq = vb_make_cq(vb_host(0), VB_CQ(.entries = ENOUGH));
    struct vb_pair pairs[2];
    struct vb_task *tasks[VB_COUNT(pairs)];

    for (unsigned i = 0; i < VB_COUNT(pairs); i++) {
        struct vb_qp_options options = *VB_QP(.send_depth = DEPTH, .receive_depth = DEPTH);
        struct vb_end *far = vb_make_end(vb_host(1), &options);
        options.send_cq = cq;
        pairs[i] = vb_connect(vb_make_end(vb_host(0), &options), far);
    }
    struct vb_rule *cqes = vb_count_cqe_writes(vb_host(0));
    for (unsigned i = 0; i < VB_COUNT(pairs); i++)
        tasks[i] = vb_spawn(exchange, &pairs[i]);

    /* Each pair completes 40 sends and 24 receives here. */
    for (uint32_t done = 10; done < 2 * 64; done += 10) {
        vb_wait_for_hits(cqes, done);
        VB_CHECK_EQUAL(vb_try_resize(cq, done % 20 ? 300 : 4 * ENOUGH), 0);
    }
    for (unsigned i = 0; i < VB_COUNT(pairs); i++)
        vb_join(tasks[i]);
}
