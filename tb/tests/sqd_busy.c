#include "tb/test.h"

static void pause_amid_traffic(enum vb_qp_type type)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.type = type, .mtu = 256));
    struct vb_end *end = pair.a;
    struct vb_modify_qp_command drain = vb_change_to_drain(end);

    for (unsigned round = 0; round < 3; round++) {
        drain.notify_drained = round > 0;
        vb_start_mix(end, 12, 4000);
        vb_sleep(vb_between(0, 600));
        vb_modify(end, &drain);
        vb_start(end, VB_WORK());
        if (!drain.notify_drained)
            VB_WAIT_UNTIL(!vb_query(end).draining);
        else
            vb_expect_event(end->host, VB_EVENT_TYPE_SQ_DRAINED, end->qp.number);

        /* The peer's send gives a held request time to show itself. */
        uint32_t psn = vb_query(end).send_psn;
        vb_transfer(pair.b, VB_WORK());
        VB_CHECK_EQUAL(vb_query(end).send_psn, psn);
        VB_CHECK(vb_sends_outstanding(end) > 0);
        vb_move(end, VB_QP_STATE_RTS);
        vb_finish(end);
    }

    /* An idle QP has drained at once. */
    vb_modify(end, &drain);
    vb_expect_event(end->host, VB_EVENT_TYPE_SQ_DRAINED, end->qp.number);
    vb_move(end, VB_QP_STATE_RTS);

    /* Unless it is asked for, there is no event. */
    vb_move(end, VB_QP_STATE_SQD);
    vb_settle();
    VB_CHECK_EQUAL(vb_take_events(end->host, VB_EVENT_TYPE_SQ_DRAINED, end->qp.number), 0);
}

VB_TEST(sqd_busy, "A busy QP of any type drains between two messages, and resumes with no loss")
{
    pause_amid_traffic(VB_QP_TYPE_RC);
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++)
        pause_amid_traffic(type);
}
