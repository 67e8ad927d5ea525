#include "tb/test.h"

static int create_qp(struct vb_end *model, struct vb_qp_caps caps)
{
    struct vb_qp qp;
    const struct vb_qp_config config = {.number = VB_ANY_NUMBER,
                                        .send_cq = model->send_cq,
                                        .receive_cq = model->send_cq,
                                        .caps = caps};
    return vb_create_qp(&model->host->page, &qp, &config);
}

static int create_srq(struct vb_host *host, uint32_t depth)
{
    struct vb_srq srq;
    const struct vb_srq_config config = {.number = VB_ANY_NUMBER, .wrs = depth, .sges = 31};
    return vb_create_srq(&host->page, &srq, &config);
}

/* Some formats give a QP an RQ even if it asks for none. */
static void send_to_no_queue(void)
{
    struct vb_qp_caps caps = {.send_wrs = 1, .send_sges = 1, .receive_sges = 1};
    struct vb_qp_shape shape;

    if (vb_size_qp(vb_host(1)->format, VB_QP_TYPE_RC, &caps, &shape) != 0 || shape.rq.slots > 0)
        return;
    struct vb_pair pair = vb_connect(vb_make_end(vb_host(0), VB_QP(.rnr_retry = 1)),
                                     vb_make_end(vb_host(1), VB_QP(.receive_depth = 0)));
    struct vb_rule *naks = vb_count_rnr_naks(pair.b);
    vb_transfer(pair.b, VB_WORK());
    vb_post_doomed(pair.a, VB_WORK(), VB_WC_RNR_RETRY_EXCEEDED);
    VB_CHECK_EQUAL(naks->hits, 2);
}

VB_TEST(qp_sizes, "The smallest and very deep queues work; a size that would overflow is refused")
{
    struct vb_pair least = vb_make_pair(VB_QP(.send_depth = 1, .receive_depth = 1, .send_sges = 1,
                                              .receive_sges = 1, .inline_bytes = 0));
    vb_exchange(least, 10, 1500);
    vb_exchange(vb_make_pair(VB_QP(.send_depth = 4000, .receive_depth = 4000)), 10, 1500);
    send_to_no_queue();

    /* Shifted by a stride, these pass 2^31 or 2^32. */
    for (unsigned log = 23; log < 32; log++) {
        uint32_t depth = 1U << log;
        VB_CHECK_EQUAL(create_qp(least.a, (struct vb_qp_caps){depth, 1, 4, 4, 0}), VB_ERROR_DEPTH);
        VB_CHECK_EQUAL(create_qp(least.a, (struct vb_qp_caps){1, depth, 4, 4, 0}), VB_ERROR_DEPTH);
        if (vb_format_has(least.a->host->format, VB_FEATURE_SRQ))
            VB_CHECK_EQUAL(create_srq(least.a->host, depth), VB_ERROR_DEPTH);
    }
}
