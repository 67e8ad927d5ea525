#include "tb/test.h"

#include <endian.h>

static void write_8_bytes(struct vb_host *host, uint32_t address, const uint8_t *bytes)
{
    uint64_t value;

    memcpy(&value, bytes, sizeof value);
    vb_node_write(host->node, address, le64toh(value), sizeof value);
}

/* Announces the end's last request and arms its CQ, in the page's own format. */
static void ring_through(const struct vb_doorbell_page *page, const struct vb_end *end)
{
    struct vb_host *host = end->host;
    uint8_t bytes[VB_MLX5_CONTROL_BYTES];

    if (page->format == VB_FORMAT_IRDMA) {
        vb_node_write(host->node, page->address + VB_IRDMA_SQ_DOORBELL, end->qp.number, 4);
        vb_node_write(host->node, page->address + VB_IRDMA_ARM_DOORBELL, end->send_cq->number, 4);
        return;
    }
    vb_mlx5_control_pack(&(struct vb_mlx5_control){.index = end->qp.sq.posted - 1,
                                                   .op = VB_MLX5_OP_SEND,
                                                   .qpn = end->qp.number,
                                                   .size = 2},
                         bytes);
    write_8_bytes(host, page->address + VB_MLX5_SQ_DOORBELL, bytes);
    vb_mlx5_arm_doorbell_pack(&(struct vb_mlx5_arm_doorbell){.cqn = end->send_cq->number}, bytes);
    write_8_bytes(host, page->address + VB_MLX5_ARM_DOORBELL, bytes);
}

static void expect_dropped(const struct vb_doorbell_page *page)
{
    struct vb_pair pair = vb_make_pair(VB_QP());

    /* This leaves an old request to arm in irdma's shadow area, for a wrong doorbell to find. */
    vb_arm(pair.a->send_cq, false);
    vb_transfer(pair.a, VB_WORK());
    VB_CHECK_EQUAL(vb_count_notifications(pair.a), 1);

    struct vb_rule *frames = vb_count_frames(pair.a, VB_ALL);
    vb_start(pair.a, VB_WORK(.no_doorbell = true));
    ring_through(page, pair.a);
    vb_expect_nothing(pair.a, VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(frames->hits, 0);

    vb_ring(pair.a);
    vb_finish(pair.a);
    VB_CHECK_EQUAL(vb_count_notifications(pair.a), 0);
}

/* The same stores do reach the queues through another page of their owner. */
static void expect_taken(const struct vb_doorbell_page *page)
{
    struct vb_pair pair = vb_make_pair(VB_QP());

    vb_arm(pair.a->send_cq, false);
    vb_start(pair.a, VB_WORK(.no_doorbell = true));
    ring_through(page, pair.a);
    vb_finish(pair.a);
}

VB_TEST(doorbell_owner,
        "A doorbell on a page of another owner or format, or a closed one, is dropped")
{
    struct vb_host *host = vb_host(0);
    uint8_t owner = host->page.owner;
    struct vb_doorbell_page *theirs = vb_make_page(host, owner + 1, host->format);
    struct vb_doorbell_page *second = vb_make_page(host, owner, host->format);

    expect_dropped(theirs);
    expect_dropped(vb_make_page(host, owner, vb_other_format(host->format)));
    expect_taken(second);
    vb_close_doorbell_page(second);
    expect_dropped(second);
    vb_exchange(vb_make_loopback_pair(host, VB_QP(.page = theirs)), VB_OPCODES, 1000);
}
