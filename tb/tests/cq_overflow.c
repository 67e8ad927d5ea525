#include "tb/test.h"

static void post_writes(struct vb_end *end, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        vb_post(end, VB_WORK(.opcode = VB_WR_WRITE));
}

VB_TEST(cq_overflow, "A CQ holds what was granted; overflow is an error and overwrites nothing")
{
    struct vb_host *host = vb_host(0);
    struct vb_cq *cq = vb_make_cq(host, VB_CQ(.entries = 7));
    struct vb_pair pair =
        vb_connect(vb_make_end(host, VB_QP(.send_cq = cq, .send_depth = cq->ring.slots + 1)),
                   vb_make_end(vb_host(1), VB_QP()));
    struct vb_rule *cqes = vb_count_cqe_writes(host);
    const uint32_t room =
        cq->ring.slots - !vb_format_has_trait(host->format, VB_CQ_USES_EVERY_SLOT);

    post_writes(pair.a, cq->capacity);
    vb_wait_for_hits(cqes, cq->capacity);
    vb_sleep(VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(vb_poll(cq), cq->capacity);
    VB_CHECK_EQUAL(vb_take_events(host, VB_EVENT_TYPE_CQ_ERROR, cq->number), 0);

    post_writes(pair.a, room + 1);
    vb_expect_event(host, VB_EVENT_TYPE_CQ_ERROR, cq->number);
    vb_expect_event(host, VB_EVENT_TYPE_QP_FATAL, pair.a->qp.number);
    VB_CHECK_EQUAL(vb_query(pair.a).state, VB_QP_STATE_ERR);
    VB_CHECK_EQUAL(vb_poll(cq), room);
    for (uint32_t i = 0; i < cq->capacity + room; i++)
        vb_expect_send(pair.a, VB_WC_SUCCESS);

    /* The number serves again. */
    uint32_t number = cq->number;
    vb_destroy_pair(pair);
    vb_remove_cq(cq);
    cq = vb_make_cq(host, VB_CQ(.number = number));
    vb_exchange(vb_make_loopback_pair(host, VB_QP(.send_cq = cq)), VB_OPCODES, 1000);
}
