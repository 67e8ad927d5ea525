#include "tb/test.h"

VB_TEST(key_requests_flushed,
        "A bind, registration or invalidation that is flushed changes nothing",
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
}
