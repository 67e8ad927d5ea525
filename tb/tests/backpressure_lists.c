#include "tb/test.h"

enum { REQUESTS = 48, PIECE = 3, MTU = 4096, FILLING_PACKETS = 22 };

struct sender {
    struct vb_end *end;
    struct vb_region *region;
};

/* Each entry has bytes, so that each is a segment and a burst of its own. */
static void start_lists(const struct sender *sender, enum vb_wr_opcode opcode, uint32_t requests)
{
    const uint32_t sges = sender->end->options.send_sges;
    struct vb_sge list[VB_MAX_SGES];

    for (uint32_t request = 0; request < requests; request++) {
        for (uint32_t i = 0; i < sges; i++)
            list[i] = vb_slice(sender->region, (request * sges + i) * 2 * PIECE, PIECE);
        vb_start(sender->end, VB_WORK(.opcode = opcode, .local = list, .sges = sges));
    }
}

static struct vb_rule *hold_up(struct vb_host *host, bool is_write, unsigned client)
{
    return vb_on_bursts(
        host, VB_BURSTS(.is_write = is_write, .client = client, .count = 1, .fault = VB_BUS_LATE));
}

static void flood(const struct sender *sender, enum vb_wr_opcode opcode, struct vb_rule *late)
{
    start_lists(sender, opcode, REQUESTS);
    vb_finish(sender->end);
    VB_CHECK_EQUAL(vb_remove_rule(late), 1);
}

/* A list waits with none of its entries used if a write has just filled the transmit buffer. */
static void wait_behind_write(const struct sender *sender, uint32_t packets)
{
    struct vb_rule *late = hold_up(sender->end->host, false, VB_READ_CLIENT_PAYLOAD);

    vb_start(sender->end, VB_WORK(.opcode = VB_WR_WRITE, .length = packets * MTU));
    start_lists(sender, VB_WR_WRITE, 4);
    vb_finish(sender->end);
    VB_CHECK_EQUAL(vb_remove_rule(late), 1);
}

/* So it does behind a send with invalidate. */
static void wait_behind_invalidation(const struct sender *sender)
{
    struct vb_end *end = sender->end;
    struct vb_view *window = vb_make_view(end->host, VB_VIEW(VB_KEY_KIND_WINDOW_2));

    vb_perform(end, VB_SHOW(window, vb_slice(sender->region, 0, 1)));
    struct vb_rule *late = hold_up(end->host, true, VB_WRITE_CLIENT_PAYLOAD);
    vb_start(end->peer, VB_WORK(.opcode = VB_WR_SEND_INVALIDATE, .invalidate_key = window->key));
    vb_wait_for_hits(late, 1);
    start_lists(sender, VB_WR_READ, 4);
    vb_finish(end);
    vb_finish(end->peer);
}

VB_TEST(backpressure_lists, "The longest lists pile up behind whatever is slow, and lose nothing")
{
    struct vb_host *host = vb_host(0);
    const uint32_t sges = vb_largest_lists(host->format).send_sges;
    struct sender sender = {.region = vb_make_region(host, VB_REGION())};

    sender.end = vb_make_end(host, VB_QP(.send_sges = sges, .mtu = MTU, .timeout = 0));
    vb_connect(sender.end, vb_make_end(vb_host(1), VB_QP(.mtu = MTU, .timeout = 0)));
    flood(&sender, VB_WR_WRITE, hold_up(host, false, VB_READ_CLIENT_GATHER_PAGE));
    flood(&sender, VB_WR_READ, hold_up(host, false, VB_READ_CLIENT_SCATTER_PAGE));
    flood(&sender, VB_WR_READ, hold_up(host, true, VB_WRITE_CLIENT_PAYLOAD));
    for (uint32_t packets = FILLING_PACKETS; packets <= FILLING_PACKETS + 1; packets++)
        wait_behind_write(&sender, packets);
    if (vb_can_post(sender.end, VB_WR_BIND) && vb_can_post(sender.end->peer, VB_WR_SEND_INVALIDATE))
        wait_behind_invalidation(&sender);
}
