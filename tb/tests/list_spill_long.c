#include "tb/test.h"

/* Beside the QPs on a list, the pipeline behind it holds some hundreds. */
enum {
    PAIRS = VB_LIST_DEPTH + 560,
    MODERATED = VB_LIST_DEPTH + 150,
    SMALL_QP_LOG = 10,
    SMALL_CQ_LOG = 9,
    FIRST_NUMBER = 2,
    LATENCY = 100, /* longer than the gaps between arrivals, so that a list stays in memory */
    JITTER = 40,   /* else arrivals and returns can keep out of step */
    LONG_SPILL = 64,
    PERIOD = 300,
    TICK = 16,
    LONG_TIMEOUT = 20,
    JAM_BYTES = 3 << 18,
    JAM_CYCLES = 12000,
};

_Static_assert(FIRST_NUMBER + PAIRS < 1 << SMALL_QP_LOG, "the QPs must fit the small table");
_Static_assert(FIRST_NUMBER + MODERATED < 1 << SMALL_CQ_LOG, "the CQs must fit the small table");

/* Otherwise misses slow the arrivals so much that nothing need pile up. */
static const bool ALL_ARE_CACHED = VB_QP_CACHE_SETS * VB_CACHE_WAYS >= PAIRS;

/*
 * Host A has numbers from all over the largest tables, and its QPs come round several times. B has
 * small tables, and there the first spill of each list is late, so that the rest wait for the bus.
 */
struct side {
    struct vb_host *host;
    unsigned qp_log;
    unsigned cq_log;
    uint32_t rounds;
    enum vb_bus_fault first_spill;
    struct vb_end *ends[PAIRS];
};

static uint32_t number_in(unsigned log, unsigned small_log, uint32_t index)
{
    return vb_between(0, (1U << (log - small_log)) - 1) << small_log | (FIRST_NUMBER + index);
}

static void make_ends(void *argument)
{
    struct side *side = argument;
    struct vb_cq *cq = NULL;

    vb_fix_latency(side->host, 1);
    for (uint32_t i = 0; i < PAIRS; i++) {
        /* The last CQ serves all the rest. */
        if (i <= MODERATED)
            cq = vb_make_cq(side->host, VB_CQ(.entries = i < MODERATED ? 3 : 2 * PAIRS,
                                              .number = number_in(side->cq_log, SMALL_CQ_LOG, i)));
        side->ends[i] = vb_make_end(
            side->host, VB_QP(.number = number_in(side->qp_log, SMALL_QP_LOG, i), .send_cq = cq,
                              .send_depth = 1, .receive_depth = 1, .exact_depths = true,
                              .timeout = LONG_TIMEOUT, .mtu = 4096));
        if (i < MODERATED)
            vb_moderate(cq, 2, PERIOD);
    }
}

static void connect_rest(void *argument)
{
    struct side *sides = argument;

    for (uint32_t i = 0; i < PAIRS; i++)
        if (!sides[0].ends[i]->peer)
            vb_connect(sides[0].ends[i], sides[1].ends[i]);
}

static void build(struct side sides[VB_HOSTS])
{
    struct vb_task *tasks[4];

    for (unsigned host = 0; host < VB_HOSTS; host++)
        sides[host].host =
            vb_open_host(host, VB_HOST(.qp_log = sides[host].qp_log, .cq_log = sides[host].cq_log,
                                       .tick_cycles = 0));
    tasks[0] = vb_spawn(make_ends, &sides[0]);
    make_ends(&sides[1]);
    vb_join(tasks[0]);
    for (unsigned i = 0; i < VB_COUNT(tasks); i++)
        tasks[i] = vb_spawn(connect_rest, sides);
    for (unsigned i = 0; i < VB_COUNT(tasks); i++)
        vb_join(tasks[i]);
}

static void send_from_all(const struct side *side, uint32_t rounds)
{
    for (uint32_t i = 0; i < rounds * PAIRS; i++)
        vb_start(side->ends[i % PAIRS], VB_EMPTY_WRITE());
    for (uint32_t i = 0; i < PAIRS; i++)
        vb_finish(side->ends[i]);
}

static void run_rounds(void *argument)
{
    const struct side *side = argument;

    send_from_all(side, side->rounds);
}

static void hold_up_reader(struct side *side, enum vb_list list, struct vb_rule *spills)
{
    enum vb_read_client client =
        list == VB_SEND_LIST ? VB_READ_CLIENT_SEND_WQE : VB_READ_CLIENT_RETIRE_WQE;
    struct vb_rule *late =
        vb_on_bursts(side->host, VB_BURSTS(.client = client, .fault = VB_BUS_LATE));
    struct vb_task *traffic = vb_spawn(run_rounds, side);

    VB_WAIT_UNTIL(spills->hits > 0 || !ALL_ARE_CACHED);
    vb_remove_rule(late);
    vb_join(traffic);
}

/* The link holds a long write up until the engine is full of it. ACKs then leave only slowly. */
static void crowd_out_acks(struct side *side, struct side *other)
{
    struct vb_rule *jam =
        vb_on_frames(VB_FRAMES(.from = side->ends[0], .count = 1, .faults = VB_FRAME_DELAY,
                               .wait_cycles = JAM_CYCLES));

    vb_start(side->ends[0], VB_WORK(.opcode = VB_WR_WRITE, .length = JAM_BYTES));
    vb_wait_for_hits(jam, 1);
    vb_sleep(JAM_CYCLES * 3 / 4);
    send_from_all(other, side->rounds);
    vb_finish(side->ends[0]);
}

/* The answers to these are held up, so their timers keep running. */
static void start_timers(struct side *side)
{
    struct vb_rule *requests = vb_count_frames(side->ends[PAIRS - 1], VB_ALL);

    vb_on_frames(VB_FRAMES(.from = side->ends[MODERATED]->peer, .count = 1,
                           .faults = VB_FRAME_DELAY, .wait_cycles = JAM_CYCLES));
    for (uint32_t i = MODERATED; i < PAIRS; i++)
        vb_start(side->ends[i], VB_EMPTY_WRITE());
    vb_wait_for_hits(requests, 1);
    vb_remove_rule(requests);
}

/* Only now does time start, so the timers of QPs and of CQs go round together. */
static void wait_out_periods(struct side *side)
{
    struct vb_rule *cqes = vb_count_cqe_writes(side->host);

    for (uint32_t i = 0; i < MODERATED; i++) {
        vb_arm(side->ends[i]->send_cq, false);
        vb_start(side->ends[i], VB_EMPTY_WRITE());
    }
    vb_wait_for_hits(cqes, MODERATED);
    vb_remove_rule(cqes);
    start_timers(side);
    vb_set_tick(side->host, TICK);
    for (uint32_t i = 0; i < MODERATED; i++)
        vb_expect_event(side->host, VB_EVENT_TYPE_COMPLETION, side->ends[i]->send_cq->number);
    for (uint32_t i = 0; i < PAIRS; i++)
        vb_finish(side->ends[i]);
}

static void load(struct side *side, struct side *other, enum vb_list list, struct vb_rule *spills)
{
    if (list == VB_TIMER_LIST)
        send_from_all(side, 1);
    else if (list == VB_ACK_LIST)
        crowd_out_acks(side, other);
    else if (list == VB_CQ_TIMER_LIST)
        wait_out_periods(side);
    else
        hold_up_reader(side, list, spills);
}

static void spill(struct side *side, struct side *other, enum vb_list list)
{
    struct vb_host *host = side->host;
    /* A late return makes room for a run of entries, so that doorbells come in the midst of it. */
    enum vb_bus_fault first_return = list == VB_SEND_LIST ? VB_BUS_LATE : VB_BUS_OK;
    struct vb_rule *rules[] = {
        vb_on_list(host, list, VB_BURSTS(.is_write = true)),
        vb_on_list(host, list, VB_BURSTS(.is_write = true, .count = 1, .fault = side->first_spill)),
        vb_on_list(host, list, VB_BURSTS(.count = 1, .fault = first_return))};
    struct vb_rule *spills = rules[0];

    vb_node_set_timing(host->node, &(struct vb_bus_timing){.min_latency = LATENCY,
                                                           .max_latency = LATENCY + JITTER});
    vb_fix_latency(other->host, 1);
    load(side, other, list, spills);

    vb_note("%s: list %u spilled %u entries", host->name, list, spills->hits);
    if (ALL_ARE_CACHED)
        VB_CHECK(spills->hits > LONG_SPILL);
    for (unsigned i = 0; i < VB_COUNT(rules); i++)
        vb_remove_rule(rules[i]);
}

VB_TEST(list_spill_long, "Work goes on arriving while each list goes to memory and comes back")
{
    static const enum vb_list lists[] = {VB_TIMER_LIST, VB_SEND_LIST, VB_RETIRE_LIST, VB_ACK_LIST,
                                         VB_CQ_TIMER_LIST};
    struct side sides[VB_HOSTS] = {
        {.qp_log = VB_MAX_QP_LOG, .cq_log = VB_MAX_CQ_LOG, .rounds = 2},
        {.qp_log = SMALL_QP_LOG, .cq_log = SMALL_CQ_LOG, .rounds = 1, .first_spill = VB_BUS_LATE}};

    build(sides);
    for (unsigned i = 0; i < VB_COUNT(lists); i++)
        for (unsigned host = 0; host < VB_HOSTS; host++)
            spill(&sides[host], &sides[1 - host], lists[i]);
}
