#include "tb/test.h"

static void try_sizing(struct vb_qp_options options, uint32_t slots, bool sq_comes_first)
{
    options.send_depth = options.receive_depth = 5;
    options.inline_bytes = 0;
    struct vb_pair pair = vb_make_pair(&options);
    const struct vb_qp_shape *shape = &pair.a->qp.shape;

    VB_CHECK_EQUAL(shape->sq.slots, slots);
    VB_CHECK_EQUAL(shape->rq.slots, slots);
    VB_CHECK_EQUAL(shape->sq.origin < shape->rq.origin, sq_comes_first);
    vb_exchange(pair, 4 * slots, 300);
    vb_post(pair.a, VB_WORK(.bad_local_key = true));
    vb_expect_send(pair.a, VB_WC_LOCAL_PROTECTION);
    vb_receive(pair.a, VB_WORK());
    vb_move(pair.a, VB_QP_STATE_ERR);
    vb_expect_receive(pair.a, VB_WC_FLUSHED);
}

VB_TEST(tavor_sizings,
        "Rings work as mthca sizes them and as illumos does, which may put the SQ first",
        .features = VB_FEATURE_ILLUMOS_SIZING)
{
    for (enum vb_qp_type type = VB_QP_TYPE_RC; type <= VB_QP_TYPE_UD; type++) {
        try_sizing(*VB_QP(.type = type, .send_sges = 9, .receive_sges = 1), 5, false);
        try_sizing(*VB_QP(.type = type, .send_sges = 9, .receive_sges = 1, .illumos_sizing = true),
                   8, true);
        try_sizing(*VB_QP(.type = type, .send_sges = 1, .receive_sges = 9, .illumos_sizing = true),
                   8, false);
    }
    try_sizing(*VB_QP(.type = VB_QP_TYPE_UD, .number = VB_GSI_QPN, .qkey = VB_GSI_QKEY,
                      .illumos_sizing = true),
               8, true);
}
