#include "tb/test.h"

VB_TEST(key_invalidate_local,
        "An invalidation waits for the requests before it, and stops those after",
        .opcodes = 1U << VB_WR_LOCAL_INVALIDATE)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.privileged = true, .timeout = 8));
    struct vb_view *view = vb_make_view(pair.a->host, VB_VIEW(vb_revocable_kind(pair.a)));
    struct vb_region *region = vb_make_region(pair.a->host, VB_REGION());

    vb_perform(pair.a, VB_INVALIDATE(view->key));
    vb_perform(pair.a, VB_SHOW(view, vb_slice(region, 0, 5000)));
    const struct vb_sge slice = vb_view_slice(view, 0, 5000);

    /* The retry needs the key again, unless that is a window, which is no local key. */
    const struct vb_sge source = view->kind == VB_KEY_KIND_FAST ? slice : vb_slice(region, 0, 5000);
    vb_transfer(pair.b, VB_WORK(.opcode = VB_WR_READ, .remote = slice));
    vb_drop_next(pair.a, VB_BTH_OPCODE_WRITE_LAST);
    vb_start(pair.a, VB_WORK(.opcode = VB_WR_WRITE, VB_LOCAL(source)));
    vb_start(pair.a, VB_INVALIDATE(view->key, .unsignalled = true));
    vb_post_doomed(pair.a, VB_WORK(.opcode = VB_WR_WRITE, VB_LOCAL(slice)), VB_WC_LOCAL_PROTECTION);
    vb_reconnect(pair);
    vb_expect_access_refused(pair.b, VB_WORK(.opcode = VB_WR_READ, .remote = slice));
}
