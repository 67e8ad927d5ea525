#include "tb/test.h"

/* Returns once the CQ holds so many more. */
static void fill(struct vb_end *end, uint32_t count)
{
    struct vb_rule *cqes = vb_count_cqe_writes(end->host);

    for (uint32_t i = 0; i < count; i++)
        vb_start(end, VB_EMPTY_WRITE());
    vb_wait_for_hits(cqes, count);
    vb_remove_rule(cqes);
    vb_sleep(VB_QUIET_CYCLES / 2);
}

static void purge_and_refill(struct vb_host *host, uint32_t entries, uint32_t rounds)
{
    struct vb_cq *cq = vb_make_cq(host, VB_CQ(.entries = entries));
    const struct vb_qp_options *options = VB_QP(.send_cq = cq, .send_depth = cq->capacity);
    struct vb_end *stays = vb_make_own_peer(host, options);

    for (uint32_t kept = 0; kept < rounds; kept++) {
        struct vb_end *goes = vb_make_own_peer(host, options);
        fill(stays, kept);
        fill(goes, cq->capacity - kept);
        vb_destroy_end(goes);
        fill(stays, cq->capacity - kept);
        VB_CHECK_EQUAL(vb_poll(cq), cq->capacity);
    }

    /* It knows that nothing is left, so an arm waits for the next. */
    vb_arm(cq, false);
    VB_CHECK_EQUAL(vb_count_notifications(stays), 0);
    vb_transfer(stays, VB_EMPTY_WRITE());
    VB_CHECK_EQUAL(vb_count_notifications(stays), 1);
    VB_CHECK_EQUAL(vb_take_events(host, VB_EVENT_TYPE_CQ_ERROR, cq->number), 0);
}

VB_TEST(cq_consumed,
        "The engine learns of the room that polling makes in a CQ, and that a purge does")
{
    struct vb_host *host = vb_host(0);

    purge_and_refill(host, 7, 3);
    /* Its doorbell tells how many have gone, which only a purge makes a large number. */
    if (host->format == VB_FORMAT_TAVOR)
        purge_and_refill(host, 1023, 1);
}
