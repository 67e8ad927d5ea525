#include "tb/test.h"

enum {
    FIRST_NUMBER = VB_GSI_QPN + 1,
    BUILDERS = 8,
    BUSY_PAIRS = 256,
    NO_TIMEOUT_REACHED = 20,
};

static const struct vb_knob KNOBS[] = {
    {"qps", "QPs on both hosts together, rounded down to pairs", 4, 1 << VB_MAX_QP_LOG,
     .preset = 1 << VB_MAX_QP_LOG},
    {0},
};

/* Host A has every QP number from the first on. B has two QPs, in place of A's special ones. */
struct crowd {
    struct vb_cq *cqs[VB_HOSTS];
    uint32_t pair_count;
    uint32_t pairs_begun;
};

static struct vb_pair pairs[(1 << VB_MAX_QP_LOG) / 2];

static struct vb_end *make_end(const struct crowd *crowd, uint32_t number)
{
    unsigned host = number < FIRST_NUMBER;
    return vb_make_end(vb_host(host),
                       VB_QP(.number = host == 0 ? number : VB_ANY_NUMBER,
                             .send_cq = crowd->cqs[host], .send_depth = 1, .receive_depth = 1,
                             .send_sges = 1, .receive_sges = 1, .inline_bytes = 0,
                             .exact_depths = true, .timeout = NO_TIMEOUT_REACHED));
}

/* The numbers of a pair lie as far from the two ends of the table, so they differ in most bits. */
static void make_pairs(void *argument)
{
    struct crowd *crowd = argument;
    while (crowd->pairs_begun < crowd->pair_count) {
        uint32_t low = crowd->pairs_begun++;
        struct vb_end *first = make_end(crowd, low);
        pairs[low] = vb_connect(first, make_end(crowd, 2 * crowd->pair_count - 1 - low));
    }
}

static void start_request(struct vb_end *from)
{
    vb_start(from, VB_WORK(.opcode = vb_between(0, VB_OPCODES - 1), .length = vb_between(1, 100)));
}

VB_TEST(qp_all, "2^18 QPs fill one engine's table at once, and each sends and serves a request",
        .is_long = true, .model_only = true, .knobs = KNOBS)
{
    struct crowd crowd = {.pair_count = vb_knob("qps") / 2};
    vb_open_host(0, VB_HOST(.qp_log = VB_MAX_QP_LOG));
    for (unsigned host = 0; host < VB_HOSTS; host++)
        crowd.cqs[host] = vb_make_cq(vb_host(host), VB_CQ(.entries = 4 * BUSY_PAIRS));

    struct vb_task *builders[BUILDERS];
    for (unsigned index = 0; index < BUILDERS; index++)
        builders[index] = vb_spawn(make_pairs, &crowd);
    for (unsigned index = 0; index < BUILDERS; index++)
        vb_join(builders[index]);

    for (uint32_t index = 0; index < crowd.pair_count + BUSY_PAIRS; index++) {
        if (index >= BUSY_PAIRS) {
            vb_finish(pairs[index - BUSY_PAIRS].a);
            vb_finish(pairs[index - BUSY_PAIRS].b);
        }
        if (index < crowd.pair_count) {
            start_request(pairs[index].a);
            start_request(pairs[index].b);
        }
    }
}
