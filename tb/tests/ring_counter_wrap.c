#include "tb/test.h"

enum { COUNTER_LIMIT = 1 << 16, SHORTLY_BEFORE = COUNTER_LIMIT - 200 };
enum { DEPTH = 4000 }; /* so that positions in the rings have high bits too */

/* The counts that these carry have nearly all their bits set. */
static void take_rare_paths(struct vb_pair pair)
{
    struct vb_host *host = pair.a->host;

    vb_finish(pair.a);
    vb_evict_cq(host, pair.a->send_cq);
    vb_evict_cq(pair.b->host, pair.b->receive_cq);
    if (!vb_can_post(pair.a, VB_WR_BIND))
        return;
    struct vb_view *window = vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_2));
    vb_perform(pair.a, VB_SHOW(window, vb_slice(vb_make_region(host, VB_REGION()), 0, 64)));
    vb_perform(pair.a, VB_INVALIDATE(window->key));
}

VB_TEST(ring_counter_wrap,
        "The 16-bit ring counters wrap with requests outstanding and a packet lost",
        .is_long = true)
{
    struct vb_cq *large = vb_make_cq(vb_host(0), VB_CQ(.entries = COUNTER_LIMIT - 1));
    struct vb_end *sender = vb_make_end(vb_host(0), VB_QP(.send_depth = DEPTH, .send_cq = large));
    struct vb_pair pair =
        vb_connect(sender, vb_make_end(vb_host(1), VB_QP(.receive_depth = DEPTH)));
    struct vb_rule *loss =
        vb_on_frames(VB_FRAMES(.from = pair.a, .count = 1, .faults = VB_FRAME_DROP,
                               .psn = vb_nth_psn(pair.a, COUNTER_LIMIT - 2)));

    for (unsigned i = 0; i < COUNTER_LIMIT + 100; i++) {
        if (i == SHORTLY_BEFORE)
            take_rare_paths(pair);
        vb_start(pair.a, VB_WORK(.length = 8));
    }
    vb_finish(pair.a);
    VB_CHECK_EQUAL(loss->hits, 1);

    /* An empty RQ is still seen as empty. */
    struct vb_rule *not_ready = vb_count_rnr_naks(pair.b);
    vb_post(pair.a, VB_WORK());
    vb_wait_for_hits(not_ready, 1);
    vb_receive(pair.b, VB_WORK());
    vb_expect_send(pair.a, VB_WC_SUCCESS);
    vb_expect_receive(pair.b, VB_WC_SUCCESS);
}
