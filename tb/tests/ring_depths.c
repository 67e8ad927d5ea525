#include "tb/test.h"

enum { LAPS = 3 };

static void go_round(struct vb_pair pair, uint32_t depth)
{
    vb_start_mix(pair.a, 2 * LAPS * depth + VB_OPCODES, 100);
    vb_finish(pair.a);
    VB_CHECK_EQUAL(pair.a->qp.sq.completed, pair.a->qp.sq.posted);
}

/* Each post starts where the one before it did, a lap later. */
static void post_whole_laps(struct vb_end *end)
{
    const uint32_t room = end->qp.shape.granted.send_wrs;

    for (unsigned lap = 0; lap < LAPS; lap++) {
        for (uint32_t posted = 1; posted <= room; posted++)
            vb_start(end, VB_EMPTY_WRITE(.no_doorbell = posted < room));
        vb_finish(end);
    }
}

/* The flush starts in the middle of the rings, and goes over their ends. */
static void flush_full_rings(struct vb_end *end)
{
    const struct vb_qp_caps *granted = &end->qp.shape.granted;

    vb_move(end, VB_QP_STATE_SQD);
    for (uint32_t i = 0; i < granted->send_wrs; i++)
        vb_post(end, VB_EMPTY_WRITE());
    for (uint32_t i = 0; i < granted->receive_wrs; i++)
        vb_receive(end, VB_WORK());
    vb_move(end, VB_QP_STATE_ERR);
    VB_CHECK_EQUAL(vb_expect_flush(end), granted->send_wrs + granted->receive_wrs);
}

VB_TEST(ring_depths,
        "Queues of one request, and of depths that are no power of two, wrap and flush")
{
    static const uint32_t depths[] = {1, 2, 3, 5, 11};

    for (unsigned i = 0; i < VB_COUNT(depths); i++) {
        const uint32_t depth = depths[i];
        const struct vb_qp_options *options =
            VB_QP(.send_depth = depth, .receive_depth = depth, .paged = vb_chance(30));
        struct vb_pair pair = vb_make_pair(options);
        go_round(pair, depth);
        post_whole_laps(pair.a);
        flush_full_rings(pair.a);
        flush_full_rings(pair.b);
        if (vb_format_has(vb_host(1)->format, VB_FEATURE_SRQ))
            go_round(vb_connect_to_srq(vb_make_srq(vb_host(1), VB_SRQ(.depth = depth)), options),
                     depth);
    }
}
