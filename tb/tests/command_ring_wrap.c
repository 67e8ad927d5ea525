#include "tb/test.h"

enum { TASKS = 6, QUERIES = 5 };

static void make_and_query(void *number)
{
    uint8_t timer = (uint8_t)(uintptr_t)number;
    struct vb_pair pair = vb_make_loopback_pair(vb_host(0), VB_QP(.min_rnr_timer = timer));

    for (unsigned i = 0; i < QUERIES; i++) {
        struct vb_qp_report report = vb_query(pair.a);
        VB_CHECK_EQUAL(report.peer_qpn, pair.b->qp.number);
        VB_CHECK_EQUAL(report.min_rnr_timer, timer);
    }
    vb_transfer(pair.a, VB_WORK());
}

VB_TEST(command_ring_wrap,
        "Six tasks share a command ring of four entries and an event queue of two")
{
    struct vb_host *host = vb_open_host(0, VB_HOST(.command_log = 2, .event_log = 1));
    struct vb_task *tasks[TASKS];

    for (uintptr_t i = 0; i < TASKS; i++)
        tasks[i] = vb_spawn(make_and_query, (void *)(i + 1));
    for (unsigned i = 0; i < TASKS; i++)
        vb_join(tasks[i]);
    VB_CHECK(vb_read_register(host, VB_REG_COMMAND_PRODUCER) > TASKS * QUERIES);
}
