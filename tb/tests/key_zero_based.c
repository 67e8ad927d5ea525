#include "tb/test.h"

enum { LENGTH = 6000 };

VB_TEST(key_zero_based,
        "A zero-based region or window counts from its first byte, wherever that lies")
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_region *here =
        vb_make_region(pair.a->host, VB_REGION(.zero_based = true, .contiguous = true));
    struct vb_region *there =
        vb_make_region(pair.b->host, VB_REGION(.zero_based = true, .length = LENGTH));

    VB_CHECK_EQUAL(there->start, 0);
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_WRITE, VB_LOCAL(vb_slice(here, 0, LENGTH)),
                                .remote = vb_slice(there, 0, 0)));
    VB_CHECK(memcmp(here->bytes, there->bytes, LENGTH) == 0);
    vb_expect_access_refused(pair.a, VB_WORK(.opcode = VB_WR_READ, .length = 2,
                                             .remote = vb_slice(there, LENGTH - 1, 0)));

    /* Only irdma's WQE can ask for such a window. */
    struct vb_view *window = vb_make_view(pair.b->host, VB_VIEW(VB_KEY_KIND_WINDOW_2));
    vb_perform(pair.b, VB_SHOW(window, vb_slice(there, 4500, 1000),
                               .zero_based = pair.b->host->format == VB_FORMAT_IRDMA));
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_READ, VB_LOCAL(vb_slice(here, LENGTH, 1000)),
                                .remote = vb_view_slice(window, 0, 0)));
    VB_CHECK(memcmp(here->bytes + LENGTH, there->bytes + 4500, 1000) == 0);
}
