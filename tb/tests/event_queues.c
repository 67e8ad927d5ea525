#include "tb/test.h"

enum { COUNT_BITS = 32 };

/* The queue must have had no event. */
static void lag_behind(struct vb_host *host, unsigned queue)
{
    const uint32_t consumer = VB_REG_EVENT_CONSUMER + queue * VB_EVENT_QUEUE_STRIDE;

    vb_hold_events(host, true);
    for (unsigned bit = 0; bit <= COUNT_BITS; bit++) {
        const uint32_t unconsumed = (uint32_t)(1ULL << bit);
        vb_node_write(host->node, consumer, -unconsumed, sizeof(uint64_t));
        while (vb_read_register(host, consumer) != -unconsumed)
            vb_sleep(1);
        VB_CHECK_EQUAL(vb_node_irq_event(host->node) >> queue & 1, (int32_t)unconsumed > 0);
    }
    vb_hold_events(host, false);
}

VB_TEST(event_queues,
        "A completion event goes to its CQ's queue and line, and all others to queue 0")
{
    struct vb_host *host =
        vb_open_host(0, VB_HOST(.extra_event_queues = VB_EVENT_QUEUES - 1, .event_log = 1));
    struct vb_end *ends[VB_EVENT_QUEUES];

    for (unsigned queue = 1; queue < VB_EVENT_QUEUES; queue++)
        lag_behind(host, queue);
    for (unsigned queue = 0; queue < VB_EVENT_QUEUES; queue++) {
        struct vb_cq *cq = vb_make_cq(host, VB_CQ(.event_queue = queue));
        ends[queue] = vb_make_loopback_pair(host, VB_QP(.send_cq = cq)).a;
    }
    /* Three rounds take each ring through its wrap. */
    for (unsigned turn = 0; turn < 3 * VB_EVENT_QUEUES; turn++) {
        unsigned queue = turn % VB_EVENT_QUEUES;
        struct vb_cq *cq = ends[queue]->send_cq;
        if (turn / VB_EVENT_QUEUES == 2) /* the event then comes from the CQ's timer */
            vb_moderate(cq, 2, 10);
        VB_WAIT_UNTIL(vb_node_irq_event(host->node) == 0);
        vb_hold_events(host, true);
        vb_arm(cq, false);
        vb_start(ends[queue], VB_WORK(.opcode = VB_WR_WRITE));
        VB_WAIT_UNTIL(vb_node_irq_event(host->node) != 0);
        VB_CHECK_EQUAL(vb_node_irq_event(host->node), 1 << queue);
        vb_hold_events(host, false);
        vb_expect_event(host, VB_EVENT_TYPE_COMPLETION, cq->number);
        VB_CHECK_EQUAL(vb_queue_of_event(host, VB_EVENT_TYPE_COMPLETION, cq->number), queue);
        vb_finish(ends[queue]);
    }

    struct vb_end *last = ends[VB_EVENT_QUEUES - 1];
    vb_post_doomed(last, VB_WORK(.malformed = true), VB_WC_LOCAL_QP_OP);
    VB_CHECK_EQUAL(vb_queue_of_event(host, VB_EVENT_TYPE_QP_FAILED, last->qp.number), 0);
}
