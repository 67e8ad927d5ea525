#include "tb/test.h"

/* The bind has begun, so the window may show the slice or not. */
static void reset_during_bind(struct vb_pair pair, struct vb_sge slice)
{
    struct vb_host *host = pair.a->host;
    struct vb_view *view = vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_1));

    vb_evict_key(host, view->key);
    struct vb_rule *late = vb_on_bursts(
        host, VB_BURSTS(.client = VB_READ_CLIENT_KEY_CONTEXT, .count = 1, .fault = VB_BUS_LATE));
    vb_post(pair.a, VB_SHOW(view, slice));
    vb_wait_for_hits(late, 1);
    vb_reconnect(pair);
    vb_expect_nothing(pair.a, VB_QUIET_CYCLES);
    vb_transfer(pair.a, VB_WORK());
}

VB_TEST(key_requests_flushed,
        "A request for a key changes nothing if flushed, and never completes after a reset",
        .opcodes = VB_WINDOWS)
{
    struct vb_pair owner = vb_make_pair(VB_QP(.privileged = true));
    struct vb_end *failed = vb_make_pair(VB_QP(.privileged = true)).a;
    struct vb_host *host = failed->host;
    struct vb_sge slice = vb_slice(vb_make_region(host, VB_REGION()), 0, 100);
    const enum vb_key_kind kinds[] = {vb_revocable_kind(failed), VB_KEY_KIND_WINDOW_1,
                                      VB_KEY_KIND_WINDOW_2};
    struct vb_sge shown[VB_COUNT(kinds)];

    vb_move(failed, VB_QP_STATE_ERR);
    for (unsigned i = 0; i < VB_COUNT(shown); i++) {
        struct vb_view *view = vb_make_view(host, VB_VIEW(kinds[i]));
        vb_perform(owner.a, VB_SHOW(view, slice));
        shown[i] = vb_view_slice(view, 0, 0);
        vb_post(failed, kinds[i] == VB_KEY_KIND_WINDOW_1 ? VB_SHOW(view, (struct vb_sge){0})
                                                         : VB_INVALIDATE(view->key));
        vb_post(failed, VB_SHOW(view, slice, .unsignalled = true));
    }
    VB_CHECK_EQUAL(vb_expect_flush(failed), 2 * VB_COUNT(shown));

    for (unsigned i = 0; i < VB_COUNT(shown); i++)
        vb_transfer(owner.b, VB_WORK(.opcode = VB_WR_READ, .remote = shown[i]));

    reset_during_bind(owner, slice);
}
