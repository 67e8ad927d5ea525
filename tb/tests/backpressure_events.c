#include "tb/test.h"

/* More CQs than the queues of the CQ unit or of the event writer hold, on rings that take them. */
enum { CQS = 256, RING_LOG = 8, ROUNDS = 5 };

static void notify_all(struct vb_end *const *ends)
{
    for (unsigned i = 0; i < CQS; i++)
        vb_arm(ends[i]->send_cq, false);
    for (unsigned i = 0; i < CQS; i++)
        vb_start(ends[i], VB_EMPTY_WRITE());
    for (unsigned i = 0; i < CQS; i++) {
        struct vb_host *host = ends[i]->host;
        uint32_t number = ends[i]->send_cq->number;
        vb_expect_event(host, VB_EVENT_TYPE_COMPLETION, number);
        VB_CHECK_EQUAL(vb_queue_of_event(host, VB_EVENT_TYPE_COMPLETION, number),
                       i % VB_EVENT_QUEUES);
        vb_finish(ends[i]);
    }
}

VB_TEST(backpressure_events,
        "Hundreds of CQs notify through long event rings, also behind a late event or record")
{
    struct vb_host *host = vb_open_host(0, VB_HOST(.extra_event_queues = VB_EVENT_QUEUES - 1,
                                                   .event_log = RING_LOG, .command_log = RING_LOG));
    struct vb_end *ends[CQS];

    vb_fix_latency(host, 1);
    for (unsigned i = 0; i < CQS; i++) {
        struct vb_cq *cq =
            vb_make_cq(host, VB_CQ(.entries = 3, .event_queue = i % VB_EVENT_QUEUES));
        ends[i] = vb_make_own_peer(
            host, VB_QP(.send_cq = cq, .send_depth = 1, .receive_depth = 1, .timeout = 0));
    }

    /* After this round no command is needed, whose answer would be the late event. */
    notify_all(ends);
    vb_on_bursts(host, VB_BURSTS(.is_write = true, .client = VB_WRITE_CLIENT_EVENT, .count = 1,
                                 .fault = VB_BUS_LATE));
    notify_all(ends);
    /* Only there does each arm make the engine read a record. */
    if (host->format == VB_FORMAT_IRDMA)
        vb_on_bursts(
            host, VB_BURSTS(.client = VB_READ_CLIENT_CQ_RECORD, .count = 1, .fault = VB_BUS_LATE));
    for (unsigned round = 2; round < ROUNDS; round++)
        notify_all(ends);

    for (unsigned queue = 0; queue < VB_EVENT_QUEUES; queue++)
        VB_CHECK(vb_read_register(host, VB_REG_EVENT_CONSUMER + queue * VB_EVENT_QUEUE_STRIDE) >
                 1 << RING_LOG);
}
