#include "tb/test.h"

static void expect_refused(struct vb_pair pair, struct vb_view *window, struct vb_sge parent)
{
    vb_post_doomed(pair.b, VB_SHOW(window, parent), VB_WC_WINDOW_BIND);
    vb_reconnect(pair);
    vb_expect_access_refused(
        pair.a, VB_WORK(.opcode = VB_WR_READ, .length = 1, .remote = vb_view_slice(window, 0, 0)));
}

VB_TEST(window_bad_parent,
        "A bind to a parent that is foreign, missing, short or weak grants nothing",
        .opcodes = 1U << VB_WR_BIND)
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_host *host = pair.b->host;
    struct vb_view *window = vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_1));
    struct vb_sge good = vb_slice(vb_make_region(host, VB_REGION()), 0, 100);

    for (enum vb_key_flaw flaw = 0; flaw < VB_KEY_FLAWS; flaw++)
        expect_refused(pair, window, vb_flawed_slice(host, flaw, VB_RIGHT_BIND));
    expect_refused(pair, window, vb_flawed_slice(host, VB_FLAW_RIGHTS, VB_RIGHT_LOCAL_WRITE));
    expect_refused(pair, window, (struct vb_sge){.address = good.address, .length = 100});

    struct vb_view *foreign = vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_1, .pd = host->pd + 1));
    expect_refused(pair, foreign, good);
    expect_refused(pair, foreign, (struct vb_sge){0});

    /* A window is no parent, and a WQE must name the type that its window has. */
    struct vb_view *other = vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_1));
    vb_perform(pair.b, VB_SHOW(other, good));
    expect_refused(pair, window, vb_view_slice(other, 0, 10));
    window->kind = VB_KEY_KIND_WINDOW_2;
    expect_refused(pair, window, good);
}
