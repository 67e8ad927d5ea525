#include "tb/test.h"

enum { BEHIND = 6 };

/* Software polls nothing until the QP is in RTS again, and has new work. */
static void recover_unpolled(struct vb_pair pair, uint32_t pause)
{
    struct vb_end *end = pair.a;
    struct vb_rule *packets = vb_count_frames(end, VB_ALL);

    vb_post(end, VB_WORK(.bad_local_key = true, .no_doorbell = true));
    for (unsigned i = 0; i < BEHIND; i++)
        vb_post(end, VB_WORK(.no_doorbell = i % 3 == 0));
    vb_expect_event(end->host, VB_EVENT_TYPE_SQ_FAILED, end->qp.number);
    vb_post(end, VB_WORK());
    vb_modify(end, &(struct vb_modify_qp_command){.attributes = VB_QP_ATTRIBUTE_STATE,
                                                  .state = VB_QP_STATE_RTS});
    vb_sleep(pause);
    vb_start(end, VB_WORK(.no_doorbell = true));
    vb_start(end, VB_WORK(.opcode = VB_WR_SEND_IMMEDIATE));
    vb_start(end, VB_WORK());
    vb_wait_for_hits(packets, 3);

    vb_expect_send(end, VB_WC_LOCAL_PROTECTION);
    for (unsigned i = 0; i < BEHIND + 1; i++)
        vb_expect_send(end, VB_WC_FLUSHED);
    vb_finish(end);
    VB_CHECK_EQUAL(vb_remove_rule(packets), 3);
}

VB_TEST(sqe_late_flush,
        "What is posted between the recovery from SQE and the poll of its flush is sent",
        .features = VB_FEATURE_SQE)
{
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++) {
        struct vb_pair pair = vb_make_pair(VB_QP(.type = type, .send_depth = 13));
        for (uint32_t pause = 0; pause < 400; pause = 3 * pause + 10)
            recover_unpolled(pair, pause);
    }
}
