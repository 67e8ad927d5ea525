#include "tb/test.h"

static void expect_cq_error(struct vb_pair pair)
{
    vb_expect_event(pair.a->host, VB_EVENT_TYPE_CQ_ERROR, pair.a->send_cq->number);
    vb_post(pair.a, VB_WORK(.opcode = VB_WR_WRITE));
    vb_expect_event(pair.a->host, VB_EVENT_TYPE_QP_FATAL, pair.a->qp.number);
    VB_CHECK_EQUAL(vb_query(pair.a).state, VB_QP_STATE_ERR);
    vb_destroy_pair(pair);
}

VB_TEST(bus_error_cq, "A bus error on a CQE or a CQ's record fails the CQ and the QP that uses it")
{
    struct vb_host *host = vb_host(0);
    struct vb_pair bystander = vb_make_pair(VB_QP());

    struct vb_pair pair = vb_make_pair(VB_QP());
    vb_fail_next_write(host, VB_WRITE_CLIENT_CQE);
    vb_post(pair.a, VB_WORK(.opcode = VB_WR_WRITE));
    expect_cq_error(pair);

    /* The engine must look at the record by the time that the ring seems full. */
    struct vb_cq *cq = vb_make_cq(host, VB_CQ(.entries = 3));
    pair = vb_connect(vb_make_end(host, VB_QP(.send_cq = cq)), vb_make_end(vb_host(1), VB_QP()));
    vb_fail_next_read(host, VB_READ_CLIENT_CQ_RECORD);
    for (uint32_t i = 0; i < cq->ring.slots; i++)
        vb_post(pair.a, VB_WORK(.opcode = VB_WR_WRITE));
    expect_cq_error(pair);

    vb_exchange(bystander, VB_OPCODES, 2000);
}
