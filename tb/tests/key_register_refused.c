#include "tb/test.h"

static void expect_refused(bool privileged, struct vb_view *view, struct vb_sge slice)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.privileged = privileged));

    vb_post_doomed(pair.a, VB_SHOW(view, slice, .opcode = VB_WR_FAST_REGISTER), VB_WC_WINDOW_BIND);
    vb_reconnect(pair);
    vb_post_doomed(pair.a, VB_WORK(VB_LOCAL(vb_view_slice(view, 0, 8))), VB_WC_LOCAL_PROTECTION);
}

VB_TEST(key_register_refused, "Only a privileged QP registers a key, and only a free one of its PD",
        .opcodes = 1U << VB_WR_FAST_REGISTER)
{
    struct vb_host *host = vb_host(0);
    struct vb_sge slice = vb_slice(vb_make_region(host, VB_REGION()), 0, 100);

    expect_refused(false, vb_make_view(host, VB_VIEW(VB_KEY_KIND_FAST)), slice);
    expect_refused(true, vb_make_view(host, VB_VIEW(VB_KEY_KIND_FAST, .pd = host->pd + 1)), slice);
    expect_refused(true, vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_2)), slice);

    struct vb_end *end = vb_make_pair(VB_QP(.privileged = true)).a;
    struct vb_view *fast = vb_make_view(host, VB_VIEW(VB_KEY_KIND_FAST));
    vb_perform(end, VB_SHOW(fast, slice));
    const struct vb_sge first = vb_view_slice(fast, 0, 100);
    expect_refused(true, fast, slice);
    vb_transfer(end, VB_WORK(VB_LOCAL(first)));
}
