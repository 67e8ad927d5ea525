#include "tb/test.h"

enum { DEPTH = 512, LENGTH = 8 };

/* Exactly so many messages find a receive. */
static void use_chain(struct vb_pair pair, uint32_t count)
{
    struct vb_rule *not_ready = vb_count_rnr_naks(pair.b);
    const uint64_t stores = pair.b->host->doorbell_stores;
    uint64_t first;

    VB_CHECK_EQUAL(vb_receive_list(pair.b, VB_WORK(.length = LENGTH), count, &first), count);
    VB_CHECK_EQUAL(pair.b->host->doorbell_stores - stores, (count + 255) / 256);
    for (uint32_t i = 0; i <= count; i++)
        vb_post(pair.a, VB_WORK(.length = LENGTH, .is_inline = true, .unsignalled = i < count));
    for (uint32_t i = 0; i < count; i++)
        VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).id, first + i);
    vb_wait_for_hits(not_ready, not_ready->hits + 1);
    vb_remove_rule(not_ready);
    vb_receive(pair.b, VB_WORK(.length = LENGTH));
    vb_expect_receive(pair.b, VB_WC_SUCCESS);
    vb_expect_send(pair.a, VB_WC_SUCCESS);
}

VB_TEST(doorbell_receive_chains,
        "tavor's receive doorbell announces chains of 255, 256, 257 and 512, to an SRQ or an RQ",
        .formats = VB_ONLY(TAVOR))
{
    static const uint32_t chains[] = {255, 256, 257, 512};
    const struct vb_qp_options *options =
        VB_QP(.send_depth = DEPTH + 1, .receive_depth = DEPTH, .timeout = 0, .min_rnr_timer = 1);
    struct vb_pair shared =
        vb_connect_to_srq(vb_make_srq(vb_host(1), VB_SRQ(.depth = DEPTH)), options);
    struct vb_pair own = vb_make_pair(options);

    vb_fix_latency(vb_host(1), 2);
    for (unsigned i = 0; i < VB_COUNT(chains); i++) {
        use_chain(shared, chains[i]);
        use_chain(own, chains[i]);
    }
}
