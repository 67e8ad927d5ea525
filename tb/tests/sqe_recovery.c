#include "tb/test.h"

VB_TEST(sqe_recovery, "After a failed UC or UD send the QP still receives, and RTS revives its SQ",
        .features = VB_FEATURE_SQE)
{
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++) {
        struct vb_pair pair = vb_make_pair(VB_QP(.type = type));
        struct vb_rule *packets = vb_count_frames(pair.a, VB_ALL);

        /* On UC the first packets leave before the bad entry is met. */
        struct vb_region *region = vb_make_region(pair.a->host, VB_REGION());
        vb_post_doomed(pair.a,
                       VB_WORK(VB_LOCAL(vb_slice(region, 0, 2500), vb_slice(region, 0, 10)),
                               .bad_local_key = true),
                       VB_WC_LOCAL_PROTECTION);
        uint32_t sent = packets->hits;
        vb_transfer(pair.b, VB_WORK());
        vb_post(pair.a, VB_WORK(.unsignalled = true));
        vb_expect_send(pair.a, VB_WC_FLUSHED);

        /* What is rung before the command is flushed, and what comes after it is sent. */
        vb_post(pair.a, VB_WORK());
        vb_move(pair.a, VB_QP_STATE_RTS);
        vb_transfer(pair.a, VB_WORK());
        vb_expect_send(pair.a, VB_WC_FLUSHED);
        VB_CHECK_EQUAL(packets->hits, sent + 1);
        VB_CHECK_EQUAL(packets->last_packet.header.psn, vb_nth_psn(pair.a, sent));

        /* Software need not have polled the error. */
        vb_post(pair.a, VB_WORK(.malformed = true));
        vb_expect_event(pair.a->host, VB_EVENT_TYPE_SQ_FAILED, pair.a->qp.number);
        vb_move(pair.a, VB_QP_STATE_RTS);
        vb_transfer(pair.a, VB_WORK());
        vb_expect_send(pair.a, VB_WC_LOCAL_QP_OP);
    }
}
