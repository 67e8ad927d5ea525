#include "tb/test.h"

VB_TEST(sqd_sqe_race,
        "A send fails at any moment around a move to SQD, and the driver knows the state",
        .features = VB_FEATURE_SQE | VB_FEATURE_UC)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.type = VB_QP_TYPE_UC));
    struct vb_end *end = pair.a;
    struct vb_end *other = vb_make_pair(VB_QP(.type = VB_QP_TYPE_UC)).a;
    struct vb_region *region = vb_make_region(end->host, VB_REGION());
    unsigned failed_while_draining = 0;

    vb_fix_latency(end->host, 10);
    vb_transfer(other, VB_WORK());
    for (unsigned offset = 0; offset < 1400; offset += 200) {
        /* The command is answered only once the other QP's write has passed. */
        vb_post(end, VB_WORK(VB_LOCAL(vb_slice(region, 0, 24000), vb_slice(region, 0, 1)),
                             .bad_local_key = true));
        vb_start(other, VB_WORK(.opcode = VB_WR_WRITE, .length = 8000));
        vb_sleep(offset);
        bool is_accepted = vb_try_move(end, VB_QP_STATE_SQD) == VB_COMMAND_STATUS_OK;
        vb_finish(other);

        enum vb_qp_state state = vb_query(end).state;
        VB_CHECK_EQUAL(end->qp.state, state);
        failed_while_draining += is_accepted && state == VB_QP_STATE_SQE;
        if (state == VB_QP_STATE_SQD) {
            vb_move(end, VB_QP_STATE_RTS);
            VB_WAIT_UNTIL(end->qp.state == VB_QP_STATE_SQE);
        }
        vb_expect_send(end, VB_WC_LOCAL_PROTECTION);
        vb_move(end, VB_QP_STATE_RTS);
    }
    VB_CHECK(failed_while_draining > 0);
}
