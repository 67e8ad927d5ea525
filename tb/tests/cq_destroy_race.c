#include "tb/test.h"

enum { NUMBER = 77, PERIOD = 20, TICK = 16 };

VB_TEST(cq_destroy_race,
        "A CQ is destroyed around its moderated event, and its successor inherits none")
{
    struct vb_host *host = vb_open_host(0, VB_HOST(.extra_event_queues = 1));
    const unsigned rounds = 10;
    unsigned events = 0;

    vb_fix_latency(host, 5);
    for (unsigned round = 0; round < rounds; round++) {
        struct vb_cq *cq = vb_make_cq(host, VB_CQ(.number = NUMBER, .event_queue = 1));
        struct vb_end *end = vb_make_own_peer(host, VB_QP(.send_cq = cq));
        vb_moderate(cq, 2, PERIOD);
        vb_arm(cq, false);
        vb_perform(end, VB_EMPTY_WRITE());
        vb_destroy_end(end);
        vb_sleep(round * PERIOD * TICK / (rounds - 2));
        vb_remove_cq(cq);
        events += vb_take_events(host, VB_EVENT_TYPE_COMPLETION, NUMBER);

        cq = vb_make_cq(host, VB_CQ(.number = NUMBER));
        vb_moderate(cq, 2, PERIOD);
        vb_arm(cq, false);
        vb_sleep(2 * PERIOD * TICK);
        VB_CHECK_EQUAL(vb_take_events(host, VB_EVENT_TYPE_COMPLETION, NUMBER), 0);
        vb_remove_cq(cq);
    }
    VB_CHECK(events > 0 && events < rounds);
}
