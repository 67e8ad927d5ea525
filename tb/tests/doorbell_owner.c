#include "tb/test.h"

/* Rings the end's doorbell and arms its CQ, both through a page that is not theirs. */
static void ring_through(struct vb_end *end, const struct vb_doorbell_page *page)
{
    struct vb_doorbell_page *own = &end->host->page;
    uint32_t own_address = own->address;

    own->address = page->address;
    vb_ring(end);
    VB_CHECK_EQUAL(vb_arm_cq(end->send_cq, false), 0);
    own->address = own_address;
}

static void expect_dropped(const struct vb_doorbell_page *page)
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_host *host = pair.a->host;
    struct vb_rule *frames = vb_count_frames(pair.a, VB_ALL);

    vb_start(pair.a, VB_WORK(.no_doorbell = true));
    ring_through(pair.a, page);
    vb_expect_nothing(pair.a, VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(frames->hits, 0);

    vb_transfer(pair.a, VB_WORK());
    vb_settle();
    VB_CHECK_EQUAL(frames->hits, 2);
    VB_CHECK_EQUAL(vb_take_events(host, VB_EVENT_TYPE_COMPLETION, pair.a->send_cq->number), 0);
}

VB_TEST(doorbell_owner,
        "A doorbell on a page of another owner or format, or a closed one, is dropped")
{
    struct vb_host *host = vb_host(0);
    uint8_t owner = host->page.owner;

    expect_dropped(vb_make_page(host, owner + 1, host->format));
    expect_dropped(vb_make_page(host, owner, vb_other_format(host->format)));

    struct vb_doorbell_page *closed = vb_make_page(host, owner, host->format);
    vb_close_doorbell_page(closed);
    expect_dropped(closed);

    struct vb_doorbell_page *theirs = vb_make_page(host, owner + 1, host->format);
    vb_exchange(vb_make_loopback_pair(host, VB_QP(.page = theirs)), VB_OPCODES, 1000);
}
