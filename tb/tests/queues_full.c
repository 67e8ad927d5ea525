#include "tb/hostile/crowd.h"

enum { EVENT_LOG = 1, EXTRA_EVENT_QUEUES = 2, MAX_NEGLECT_CYCLES = 6000 };

static const struct vb_knob KNOBS[] = {{"rounds", "Crowds to neglect", 1, 100000, .preset = 4},
                                       {0}};

static bool has_full_event_queue(const struct vb_host *host, const struct vb_rule *events)
{
    return vb_node_irq_event(host->node) && events->hits >= 1U << EVENT_LOG;
}

/* Software looks at its CQs and events only now and then. */
static void neglect(bool must_overflow)
{
    struct vb_host *host = vb_host(0);
    struct vb_crowd_options options = {.extra_event_queues = EXTRA_EVENT_QUEUES};
    options.cq_entries = must_overflow ? 1 : vb_between(1, 60);
    options.cqs = must_overflow ? 1 : vb_between(1, VB_CROWD_PAIRS);
    struct vb_crowd crowd = vb_gather_crowd(options);

    vb_hold_events(host, true);
    struct vb_rule *events =
        vb_on_bursts(host, VB_BURSTS(.is_write = true, .client = VB_WRITE_CLIENT_EVENT));
    for (unsigned stirs = must_overflow ? 3 : vb_between(1, 3); stirs > 0; stirs--)
        vb_stir(&crowd);
    VB_WAIT_UNTIL(has_full_event_queue(host, events));
    vb_remove_rule(events);

    for (unsigned look = 0; look < 4; look++) {
        vb_sleep(vb_between(0, MAX_NEGLECT_CYCLES >> vb_between(0, 4)));
        vb_hold_events(host, vb_chance(50));
        if (!must_overflow && vb_chance(70))
            vb_crowd_is_done(&crowd);
    }
    vb_hold_events(host, false);
    if (must_overflow)
        VB_WAIT_UNTIL(vb_count_failed_cqs(&crowd) > 0);
    vb_disperse(&crowd);
}

VB_TEST(queues_full,
        "With full CQs and event queues, each request completes once or its CQ reports an error",
        .knobs = KNOBS)
{
    for (unsigned index = 0; index < VB_HOSTS; index++)
        vb_furnish(vb_open_host(
            index, VB_HOST(.event_log = EVENT_LOG, .extra_event_queues = EXTRA_EVENT_QUEUES)));
    for (uint64_t round = 0; round < vb_knob("rounds"); round++)
        neglect(round == 0);
}
