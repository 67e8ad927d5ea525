#include "tb/test.h"

enum { KEY_BYTE = 0x42 };

VB_TEST(window_rebind,
        "A type 2 window is bound again with the same key byte, to new bytes and rights",
        .opcodes = 1U << VB_WR_BIND)
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_region *region = vb_make_region(pair.b->host, VB_REGION());
    struct vb_view *window = vb_make_view(pair.b->host, VB_VIEW(VB_KEY_KIND_WINDOW_2));

    vb_perform(pair.b, VB_SHOW(window, vb_slice(region, 0, 100), .key_byte = KEY_BYTE,
                               .rights = VB_RIGHT_REMOTE_WRITE));
    const struct vb_sge first = vb_view_slice(window, 0, 0);
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .remote = first));

    vb_start(pair.b, VB_INVALIDATE(window->key));
    vb_transfer(pair.b, VB_SHOW(window, vb_slice(region, 9000, 100), .key_byte = KEY_BYTE,
                                .rights = VB_RIGHT_REMOTE_READ));
    const struct vb_sge second = vb_view_slice(window, 0, 0);
    VB_CHECK_EQUAL(second.key, first.key);
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_READ, .remote = second));
    vb_expect_access_refused(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .remote = second));
    vb_expect_access_refused(pair.a, VB_WORK(.opcode = VB_WR_READ, .remote = first));
}
