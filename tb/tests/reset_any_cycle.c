#include "tb/hostile/crowd.h"

enum { BUSY_CYCLES = 5000 };

static const struct vb_knob KNOBS[] = {{"resets", "Resets to make", 1, 100000, .preset = 4}, {0}};

static uint64_t count_bursts(const struct vb_host *host)
{
    uint64_t bursts = 0;
    for (unsigned client = 0; client < VB_COUNT(host->reads); client++)
        bursts += host->reads[client] + host->writes[client];
    return bursts;
}

/* The second reset may meet the engine while it clears its caches. */
static void reset_twice(struct vb_host *host)
{
    uint64_t bursts = count_bursts(host);
    vb_node_reset(host->node);
    vb_sleep(vb_between(2, 2 * VB_CLEAR_CYCLES));
    VB_CHECK_EQUAL(count_bursts(host), bursts);
    VB_CHECK(!vb_node_irq_event(host->node));
    vb_reset_host(host);
}

static void reset_under_traffic(struct vb_host *host)
{
    struct vb_crowd crowd = vb_gather_crowd((struct vb_crowd_options){0});
    vb_stir(&crowd);
    vb_sleep(vb_between(0, BUSY_CYCLES >> vb_between(0, 3)));

    /* What has reached a CQ is judged. The rest is lost, as the reset tells software. */
    vb_crowd_is_done(&crowd);
    vb_lose_ends(&crowd, host);
    if (vb_chance(25))
        reset_twice(host);
    else
        vb_reset_host(host);
    VB_CHECK_EQUAL(vb_host_counter(host, VB_COUNTER_CQES), 0);
    VB_CHECK_EQUAL(vb_host_counter(host, VB_COUNTER_PACKETS_SENT), 0);
    vb_disperse(&crowd);
    vb_furnish(host);
}

VB_TEST(reset_any_cycle,
        "After a reset at any cycle the peer completes each request once, and both start afresh",
        .knobs = KNOBS)
{
    vb_furnish(vb_host(0));
    vb_furnish(vb_host(1));
    for (uint64_t round = 0; round < vb_knob("resets"); round++)
        reset_under_traffic(vb_host(vb_chance(25)));

    struct vb_crowd crowd = vb_gather_crowd((struct vb_crowd_options){0});
    for (unsigned index = 0; index < VB_CROWD_ENDS; index++)
        vb_transfer(crowd.ends[index], VB_WORK());
}
