#include "tb/test.h"

#include <endian.h>

enum { LAST_FORMAT_CODE = 7 };

/* End a has numbers that are free on the other host. */
static struct vb_pair make_pair(uint32_t number)
{
    struct vb_cq *cq = vb_make_cq(vb_host(0), VB_CQ(.number = number));
    struct vb_end *a = vb_make_end(vb_host(0), VB_QP(.number = number, .send_cq = cq));
    return vb_connect(a, vb_make_end(vb_host(1), VB_QP()));
}

static void expect_dropped(const struct vb_doorbell_page *page, uint32_t number)
{
    struct vb_pair pair = make_pair(number);

    /* This leaves an old request to arm in irdma's shadow area, for a wrong doorbell to find. */
    vb_arm(pair.a->send_cq, false);
    vb_transfer(pair.a, VB_WORK());
    VB_CHECK_EQUAL(vb_count_notifications(pair.a), 1);

    struct vb_rule *frames = vb_count_frames(pair.a, VB_ALL);
    vb_start(pair.a, VB_WORK(.no_doorbell = true));
    vb_forge_doorbells(page, pair.a);
    vb_expect_nothing(pair.a, VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(frames->hits, 0);

    vb_ring(pair.a);
    vb_finish(pair.a);
    VB_CHECK_EQUAL(vb_count_notifications(pair.a), 0);
}

/* The driver would refuse such a page, so the register is written behind its back. */
static struct vb_doorbell_page *make_page_of_no_format(struct vb_host *host, unsigned format)
{
    struct vb_doorbell_page *page = vb_make_page(host, host->page.owner, host->format);
    const struct vb_doorbell_page_reg setting = {
        .page = page->number, .owner = page->owner, .format = format, .enabled = true};
    uint64_t value;

    vb_doorbell_page_reg_pack(&setting, (uint8_t *)&value);
    vb_node_write(host->node, VB_REG_DOORBELL_PAGE, le64toh(value), sizeof value);
    return page;
}

/* The same stores do reach the queues through another page of their owner. */
static void expect_taken(const struct vb_doorbell_page *page, uint32_t number)
{
    struct vb_pair pair = make_pair(number);

    vb_arm(pair.a->send_cq, false);
    vb_start(pair.a, VB_WORK(.no_doorbell = true));
    vb_forge_doorbells(page, pair.a);
    vb_finish(pair.a);
}

VB_TEST(doorbell_owner,
        "A doorbell on a page of another owner or format, or a closed one, is dropped")
{
    struct vb_host *host = vb_host(0);
    uint8_t owner = host->page.owner;
    struct vb_doorbell_page *theirs = vb_make_page(host, owner + 1, host->format);
    struct vb_doorbell_page *second = vb_make_page(host, owner, host->format);

    uint32_t number = 100;
    expect_dropped(theirs, number++);
    for (enum vb_format format = vb_next_format(host->format); format != host->format;
         format = vb_next_format(format))
        expect_dropped(vb_make_page(host, owner, format), number++);
    for (unsigned format = VB_FORMAT_COUNT; format <= LAST_FORMAT_CODE; format++)
        expect_dropped(make_page_of_no_format(host, format), number++);
    expect_taken(second, number++);
    vb_close_doorbell_page(second);
    expect_dropped(second, number);
    vb_exchange(vb_make_loopback_pair(host, VB_QP(.page = theirs)), VB_OPCODES, 1000);
}
