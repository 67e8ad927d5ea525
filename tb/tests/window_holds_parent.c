#include "tb/test.h"

/* The second waits behind the first in the key unit, so both let go in the same few cycles. */
static void release_together(struct vb_end *end)
{
    struct vb_host *host = end->host;
    struct vb_region *parent = vb_make_region(host, VB_REGION());
    struct vb_view *windows[2];

    for (unsigned i = 0; i < VB_COUNT(windows); i++) {
        windows[i] = vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_2));
        vb_perform(end, VB_SHOW(windows[i], vb_slice(parent, 0, 100)));
    }
    vb_evict_key(host, windows[0]->key);
    struct vb_rule *late = vb_on_bursts(
        host, VB_BURSTS(.client = VB_READ_CLIENT_KEY_CONTEXT, .count = 1, .fault = VB_BUS_LATE));
    vb_start(end, VB_INVALIDATE(windows[0]->key));
    vb_wait_for_hits(late, 1);
    vb_destroy_view(windows[1]);
    vb_finish(end);
    vb_destroy_region(parent);
}

VB_TEST(window_holds_parent, "A region cannot be destroyed until its last window has let go",
        .opcodes = 1U << VB_WR_BIND)
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_host *host = pair.b->host;
    struct vb_region *region = vb_make_region(host, VB_REGION());
    struct vb_region *other = vb_make_region(host, VB_REGION());
    struct vb_view *moved = vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_1));
    struct vb_view *invalidated = vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_2));
    struct vb_view *destroyed = vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_2));
    const struct vb_sge slice = vb_slice(region, 0, 1000);

    vb_start(pair.b, VB_SHOW(moved, slice));
    vb_start(pair.b, VB_SHOW(invalidated, slice));
    vb_transfer(pair.b, VB_SHOW(destroyed, slice));

    VB_CHECK_EQUAL(vb_try_destroy_region(region), VB_COMMAND_STATUS_BUSY);
    vb_perform(pair.b, VB_SHOW(moved, vb_slice(other, 0, 1000)));
    vb_perform(pair.b, VB_INVALIDATE(invalidated->key));
    VB_CHECK_EQUAL(vb_try_destroy_region(region), VB_COMMAND_STATUS_BUSY);
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_READ, .remote = vb_view_slice(destroyed, 0, 0)));

    vb_destroy_view(destroyed);
    VB_CHECK_EQUAL(vb_try_destroy_region(region), VB_COMMAND_STATUS_OK);
    VB_CHECK_EQUAL(vb_try_destroy_region(other), VB_COMMAND_STATUS_BUSY);
    release_together(vb_make_pair(VB_QP()).a);
}
