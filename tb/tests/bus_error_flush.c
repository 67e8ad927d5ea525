#include "tb/test.h"

VB_TEST(bus_error_flush, "A bus error that stops a flush is reported, and the flush is resumed",
        .traits = VB_FLUSHES_EACH_WQE)
{
    struct vb_end *end = vb_make_puppet(vb_host(0), VB_QP())->end;

    vb_move(end, VB_QP_STATE_ERR);
    vb_settle();
    struct vb_rule *error = vb_fail_next_read(end->host, VB_READ_CLIENT_RETIRE_WQE);
    for (unsigned i = 0; i < 3; i++)
        vb_post(end, VB_WORK(.no_doorbell = i < 2));

    vb_expect_event(end->host, VB_EVENT_TYPE_QP_FATAL, end->qp.number);
    VB_CHECK_EQUAL(error->hits, 1);
    VB_CHECK_EQUAL(vb_expect_flush(end), 3);
}
