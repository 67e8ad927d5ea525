#include "tb/test.h"

enum { EVENT_LOG = 2, PAIRS = 7 };

VB_TEST(event_queue_full, "The engine waits at a full event queue, and loses no event")
{
    struct vb_host *host = vb_open_host(0, VB_HOST(.event_log = EVENT_LOG));
    struct vb_pair pairs[PAIRS];
    struct vb_region *region = vb_make_region(host, VB_REGION());

    for (unsigned i = 0; i < PAIRS; i++) {
        pairs[i] = vb_make_pair(VB_QP());
        vb_transfer(pairs[i].a, VB_WORK(VB_LOCAL(vb_slice(region, 0, 8))));
    }

    vb_hold_events(host, true);
    struct vb_rule *events =
        vb_on_bursts(host, VB_BURSTS(.is_write = true, .client = VB_WRITE_CLIENT_EVENT));
    for (unsigned i = 0; i < PAIRS; i++) {
        vb_arm(pairs[i].a->send_cq, false);
        vb_start(pairs[i].a, VB_WORK(VB_LOCAL(vb_slice(region, 0, 8))));
    }
    vb_wait_for_hits(events, 1 << EVENT_LOG);
    vb_sleep(VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(events->hits, 1 << EVENT_LOG);
    VB_CHECK(vb_node_irq_event(host->node));

    vb_hold_events(host, false);
    for (unsigned i = 0; i < PAIRS; i++) {
        vb_expect_event(host, VB_EVENT_TYPE_COMPLETION, pairs[i].a->send_cq->number);
        vb_finish(pairs[i].a);
    }
    VB_CHECK_EQUAL(events->hits, PAIRS);
}
