#include "tb/test.h"

enum { ROUNDS = 4, LENGTH = 1500, GROUP = 4, CLEAR_OF_THE_ENDS = 0x1000 };

/* Each is the first of a group of free numbers. */
struct numbers {
    uint32_t qp;
    uint32_t cq;
    uint32_t key;
};

struct side {
    struct vb_end *end;
    struct vb_region *region;
};

static uint32_t draw_number(unsigned log, unsigned round)
{
    uint32_t number = vb_between(CLEAR_OF_THE_ENDS, (1U << log) - 1 - CLEAR_OF_THE_ENDS);

    return number - number % (ROUNDS * GROUP) + round * GROUP;
}

static struct numbers inverse_of(struct numbers numbers)
{
    return (struct numbers){numbers.qp ^ ((1U << VB_MAX_QP_LOG) - GROUP),
                            numbers.cq ^ ((1U << VB_MAX_CQ_LOG) - GROUP),
                            numbers.key ^ ((1U << VB_MAX_KEY_LOG) - GROUP)};
}

static struct side make_side(struct vb_host *host, struct numbers numbers, uint32_t low_bits)
{
    struct vb_cq *cq = vb_make_cq(host, VB_CQ(.number = numbers.cq ^ low_bits));
    struct vb_shared *srq = vb_format_has(host->format, VB_FEATURE_SRQ)
                                ? vb_make_srq(host, VB_SRQ(.number = numbers.qp ^ low_bits ^ 1))
                                : NULL;
    struct vb_end *end = vb_make_end(host, VB_QP(.number = numbers.qp ^ low_bits, .send_cq = cq,
                                                 .srq = srq, .privileged = true));

    return (struct side){end, vb_make_region(host, VB_REGION(.index = numbers.key ^ low_bits))};
}

static void use_region(const struct side *from, const struct side *to)
{
    vb_evict_key(to->end->host, to->region->key.value);
    vb_evict_cq(from->end->host, from->end->send_cq);
    vb_arm(from->end->send_cq, false);
    for (enum vb_wr_opcode opcode = 0; opcode < VB_OPCODES; opcode++)
        vb_start(from->end,
                 VB_WORK(.opcode = opcode, .remote = vb_slice(to->region, opcode * LENGTH, 0),
                         VB_LOCAL(vb_slice(from->region, opcode * LENGTH, LENGTH))));
    vb_finish(from->end);
    vb_expect_event(from->end->host, VB_EVENT_TYPE_COMPLETION, from->end->send_cq->number);
}

/* The region can be destroyed only if the window has kept its number, and let go of it. */
static void use_window(const struct side *from, const struct side *to, uint32_t index)
{
    struct vb_host *host = to->end->host;
    struct vb_view *window = vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_2, .index = index));

    vb_perform(to->end, VB_SHOW(window, vb_slice(to->region, 100, LENGTH)));
    vb_evict_key(host, window->key);
    vb_start(from->end, VB_WORK(.opcode = VB_WR_READ, .remote = vb_view_slice(window, 0, 0)));
    vb_transfer(from->end, VB_WORK(.opcode = VB_WR_SEND_INVALIDATE, .invalidate_key = window->key,
                                   .fence = true));
}

static void fail_cq(struct vb_end *end)
{
    vb_fail_next_write(end->host, VB_WRITE_CLIENT_CQE);
    vb_post(end, VB_EMPTY_WRITE());
    vb_expect_event(end->host, VB_EVENT_TYPE_CQ_ERROR, end->send_cq->number);
    vb_expect_event(end->host, VB_EVENT_TYPE_QP_FATAL, end->qp.number);
}

static void play_round(const struct numbers numbers[VB_HOSTS])
{
    const uint32_t low_bits = vb_between(0, GROUP - 1);
    struct side sides[VB_HOSTS];

    for (unsigned host = 0; host < VB_HOSTS; host++)
        sides[host] = make_side(vb_host(host), numbers[host], low_bits);
    struct vb_pair pair = vb_connect(sides[0].end, sides[1].end);
    for (unsigned host = 0; host < VB_HOSTS; host++)
        use_region(&sides[host], &sides[1 - host]);
    if (vb_can_post(pair.a, VB_WR_BIND) && vb_can_post(pair.b, VB_WR_BIND))
        for (unsigned host = 0; host < VB_HOSTS; host++)
            use_window(&sides[1 - host], &sides[host], numbers[host].key ^ low_bits ^ 1);
    fail_cq(pair.a);
    vb_destroy_pair(pair);
    for (unsigned host = 0; host < VB_HOSTS; host++)
        vb_destroy_region(sides[host].region);
}

VB_TEST(table_extremes, "QPs, SRQs, CQs and keys work and fail anywhere in the largest tables")
{
    for (unsigned host = 0; host < VB_HOSTS; host++)
        vb_open_host(host, VB_HOST(.qp_log = VB_MAX_QP_LOG, .cq_log = VB_MAX_CQ_LOG,
                                   .key_log = VB_MAX_KEY_LOG));
    for (unsigned round = 0; round < ROUNDS; round += 2) {
        struct numbers drawn;
        drawn.qp = draw_number(VB_MAX_QP_LOG, round);
        drawn.cq = draw_number(VB_MAX_CQ_LOG, round);
        drawn.key = draw_number(VB_MAX_KEY_LOG, round);
        play_round((struct numbers[]){drawn, inverse_of(drawn)});
        play_round((struct numbers[]){inverse_of(drawn), drawn});
    }
}
