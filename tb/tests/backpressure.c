#include "tb/test.h"

enum { WIDE_PAIRS = 200, DEEP_PAIRS = 4, DEPTH = 200, SMALL_BYTES = 96, LARGE_BYTES = 4096 };

/* Many QPs fill the queues of turns; a few deep ones those of WQEs, packets and completions. */
struct load {
    struct vb_end *wide[WIDE_PAIRS];
    struct vb_end *deep[DEEP_PAIRS];
    struct vb_cq *cqs[VB_HOSTS];
};

static struct vb_end *connect(const struct load *load, uint32_t depth)
{
    struct vb_end *ends[VB_HOSTS];
    for (unsigned host = 0; host < VB_HOSTS; host++)
        ends[host] = vb_make_end(vb_host(host), VB_QP(.send_cq = load->cqs[host], .timeout = 0,
                                                      .send_depth = depth, .receive_depth = depth));
    vb_connect(ends[0], ends[1]);
    return ends[0];
}

static void build(struct load *load)
{
    for (unsigned host = 0; host < VB_HOSTS; host++)
        load->cqs[host] = vb_make_cq(vb_host(host), VB_CQ(.entries = 2 * DEEP_PAIRS * DEPTH));
    for (unsigned index = 0; index < WIDE_PAIRS; index++)
        load->wide[index] = connect(load, 2);
    for (unsigned index = 0; index < DEEP_PAIRS; index++)
        load->deep[index] = connect(load, DEPTH);
}

static void start(struct vb_end *end, bool rings)
{
    uint32_t length = vb_between(1, vb_chance(2) ? LARGE_BYTES : SMALL_BYTES);
    enum vb_wr_opcode opcode = vb_chance(60) ? VB_WR_SEND : vb_between(0, VB_OPCODES - 1);

    vb_start(end, VB_WORK(.opcode = opcode, .length = length, .sges = vb_between(1, 4),
                          .no_doorbell = !rings));
}

static void flood(struct vb_end *const *ends, unsigned count, unsigned requests)
{
    for (unsigned index = 0; index < count; index++)
        for (unsigned left = requests; left > 0; left--)
            start(ends[index], left == 1);
    for (unsigned index = 0; index < count; index++)
        vb_finish(ends[index]);
}

/* Later bursts of a client wait behind its late one. Returns whether either host had such. */
static bool hold_up(const struct load *load, bool is_write, unsigned client, bool is_wide)
{
    struct vb_rule *late[VB_HOSTS];
    uint32_t hits = 0;

    vb_note("a late %s %s", is_write ? "write" : "read",
            is_write ? vb_write_client_name(client) : vb_read_client_name(client));
    for (unsigned host = 0; host < VB_HOSTS; host++) {
        late[host] = vb_on_bursts(vb_host(host), VB_BURSTS(.is_write = is_write, .client = client,
                                                           .count = 1, .fault = VB_BUS_LATE));
        vb_arm(load->cqs[host], false);
    }
    if (is_wide)
        flood(load->wide, WIDE_PAIRS, 2);
    else
        flood(load->deep, DEEP_PAIRS, DEPTH);
    for (unsigned host = 0; host < VB_HOSTS; host++)
        hits += vb_remove_rule(late[host]);
    return hits > 0;
}

VB_TEST(backpressure,
        "While one kind of DMA is held up, the queues before it fill and lose nothing",
        .is_long = true)
{
    const struct {
        bool is_write;
        unsigned client;
    } stops[] = {
        {false, VB_READ_CLIENT_SEND_WQE},    {false, VB_READ_CLIENT_GATHER_PAGE},
        {false, VB_READ_CLIENT_PAYLOAD},     {false, vb_first_receive_read(vb_host(1))},
        {false, VB_READ_CLIENT_SCATTER_WQE}, {false, VB_READ_CLIENT_SCATTER_PAGE},
        {true, VB_WRITE_CLIENT_PAYLOAD},     {false, VB_READ_CLIENT_RETIRE_WQE},
        {true, VB_WRITE_CLIENT_CQE},         {true, VB_WRITE_CLIENT_EVENT},
    };
    struct load load;

    vb_fix_latency(vb_host(0), 5);
    vb_fix_latency(vb_host(1), 5);
    build(&load);
    for (unsigned index = 0; index < VB_COUNT(stops); index++)
        for (unsigned is_wide = 0; is_wide < 2; is_wide++)
            VB_CHECK(hold_up(&load, stops[index].is_write, stops[index].client, is_wide));
}
