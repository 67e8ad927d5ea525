#include "tb/test.h"

static void expect_cq_error(struct vb_pair pair)
{
    vb_expect_event(pair.a->host, VB_EVENT_TYPE_CQ_ERROR, pair.a->send_cq->number);
    vb_post(pair.a, VB_WORK(.opcode = VB_WR_WRITE));
    vb_expect_event(pair.a->host, VB_EVENT_TYPE_QP_FATAL, pair.a->qp.number);
    VB_CHECK_EQUAL(vb_query(pair.a).state, VB_QP_STATE_ERR);
    vb_destroy_pair(pair);
}

/* The engine must look at it by the time that the ring seems full. */
static void fail_record(struct vb_host *host)
{
    struct vb_cq *cq = vb_make_cq(host, VB_CQ(.entries = 3));
    struct vb_end *end = vb_make_end(host, VB_QP(.send_cq = cq, .send_depth = cq->ring.slots + 2));
    struct vb_pair pair = vb_connect(end, vb_make_end(vb_host(1), VB_QP()));

    vb_fail_next_read(host, VB_READ_CLIENT_CQ_RECORD);
    for (uint32_t i = 0; i <= cq->ring.slots; i++)
        vb_post(pair.a, VB_WORK(.opcode = VB_WR_WRITE));
    expect_cq_error(pair);
}

VB_TEST(bus_error_cq, "A bus error on a CQE or a CQ's record fails the CQ and the QP that uses it")
{
    struct vb_host *host = vb_host(0);
    struct vb_pair bystander = vb_make_pair(VB_QP());

    struct vb_pair pair = vb_make_pair(VB_QP());
    vb_fail_next_write(host, VB_WRITE_CLIENT_CQE);
    vb_post(pair.a, VB_WORK(.opcode = VB_WR_WRITE));
    expect_cq_error(pair);

    if (vb_format_has_trait(host->format, VB_CQ_HAS_RECORD))
        fail_record(host);

    vb_exchange(bystander, VB_OPCODES, 2000);
}
