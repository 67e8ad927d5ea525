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

VB_TEST(qp_sizes, "The smallest and very deep queues work; a size that would overflow is refused")
{
    struct vb_pair least = vb_make_pair(VB_QP(.send_depth = 1, .receive_depth = 1, .send_sges = 1,
                                              .receive_sges = 1, .inline_bytes = 0));
    vb_exchange(least, 10, 1500);
    vb_exchange(vb_make_pair(VB_QP(.send_depth = 4000, .receive_depth = 4000)), 10, 1500);

    /* Shifted by a stride, these pass 2^31 or 2^32. */
    for (unsigned log = 23; log < 32; log++) {
        uint32_t depth = 1U << log;
        VB_CHECK_EQUAL(create_qp(least.a, (struct vb_qp_caps){depth, 1, 4, 4, 0}), VB_ERROR_DEPTH);
        VB_CHECK_EQUAL(create_qp(least.a, (struct vb_qp_caps){1, depth, 4, 4, 0}), VB_ERROR_DEPTH);
        if (vb_format_has(least.a->host->format, VB_FEATURE_SRQ))
            VB_CHECK_EQUAL(create_srq(least.a->host, depth), VB_ERROR_DEPTH);
    }
}
