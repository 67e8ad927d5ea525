#include "tb/test.h"

enum { BACKLOG = 20, TOO_FEW = 3 };

static struct vb_pair make_pair_on(struct vb_cq *cq)
{
    return vb_connect(vb_make_end(vb_host(0), VB_QP(.send_cq = cq)),
                      vb_make_end(vb_host(1), VB_QP()));
}

static void expect_intact(struct vb_end *end, uint32_t capacity)
{
    VB_CHECK_EQUAL(end->send_cq->capacity, capacity);
    for (unsigned i = 0; i < BACKLOG; i++)
        vb_expect_send(end, VB_WC_SUCCESS);
    vb_transfer(end, VB_WORK());
}

VB_TEST(cq_shrink_refused,
        "A CQ does not shrink below its backlog, even one that the driver has not seen",
        .features = VB_FEATURE_CQ_RESIZE)
{
    struct vb_cq *cq = vb_make_cq(vb_host(0), VB_CQ(.entries = 2 * BACKLOG));
    struct vb_end *end = make_pair_on(cq).a;
    struct vb_rule *cqes = vb_count_cqe_writes(end->host);
    const uint32_t capacity = cq->capacity;

    for (unsigned i = 0; i < BACKLOG; i++)
        vb_post(end, VB_WORK(.opcode = VB_WR_WRITE));
    vb_wait_for_hits(cqes, BACKLOG);
    vb_sleep(VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(vb_try_resize(cq, BACKLOG - 1), VB_ERROR_BACKLOG);
    expect_intact(end, capacity);

    /* The CQEs land while the command is on its way. */
    for (unsigned i = 0; i < BACKLOG; i++)
        vb_post(end, VB_WORK(.opcode = VB_WR_WRITE));
    vb_hold_commands(end->host, 4 * VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(vb_try_resize(cq, TOO_FEW), VB_COMMAND_STATUS_BUSY);
    expect_intact(end, capacity);
}
