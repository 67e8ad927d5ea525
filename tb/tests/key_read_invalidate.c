#include "tb/test.h"

static void report_long_read(void)
{
    enum { LENGTH = (1 << 18) - 1 };
    struct vb_end *end = vb_make_pair(VB_QP(.privileged = true, .mtu = 4096)).a;
    struct vb_region *region = vb_make_region(end->host, VB_REGION(.length = LENGTH));
    struct vb_view *fast = vb_make_view(end->host, VB_VIEW(VB_KEY_KIND_FAST));

    vb_perform(end, VB_SHOW(fast, vb_slice(region, 0, LENGTH)));
    struct vb_wc completion = vb_perform(
        end, VB_WORK(.opcode = VB_WR_READ_INVALIDATE, VB_LOCAL(vb_view_slice(fast, 0, LENGTH))));
    VB_CHECK_EQUAL(completion.length, LENGTH);
}

VB_TEST(key_read_invalidate,
        "A read with invalidate ends its buffer's key, once the data has landed",
        .opcodes = 1U << VB_WR_READ_INVALIDATE)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.privileged = true));
    struct vb_region *here = vb_make_region(pair.a->host, VB_REGION());
    struct vb_region *there = vb_make_region(pair.b->host, VB_REGION());
    struct vb_view *fast = vb_make_view(pair.a->host, VB_VIEW(VB_KEY_KIND_FAST));

    vb_start(pair.a, VB_SHOW(fast, vb_slice(here, 0, 3000)));
    vb_drop_next(pair.b, VB_BTH_OPCODE_READ_RESPONSE_MIDDLE);
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_READ_INVALIDATE, .remote = vb_slice(there, 0, 0),
                                VB_LOCAL(vb_view_slice(fast, 0, 3000), vb_slice(here, 3000, 9))));
    VB_CHECK(memcmp(here->bytes, there->bytes, 3009) == 0);
    vb_post_doomed(pair.a, VB_WORK(VB_LOCAL(vb_view_slice(fast, 0, 1))), VB_WC_LOCAL_PROTECTION);

    /* A region's key cannot be invalidated. */
    vb_reconnect(pair);
    vb_post_doomed(pair.a, VB_WORK(.opcode = VB_WR_READ_INVALIDATE), VB_WC_WINDOW_BIND);
    vb_post(pair.a, VB_WORK(.opcode = VB_WR_READ_INVALIDATE));
    vb_expect_send(pair.a, VB_WC_FLUSHED);
    report_long_read();
}
