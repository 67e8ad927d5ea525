#include "tb/test.h"

static void serve_own_qp(enum vb_qp_type type, struct vb_end *stranger)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.type = type));
    struct vb_region *here = vb_make_region(pair.a->host, VB_REGION());
    struct vb_region *there =
        vb_make_region(pair.b->host, VB_REGION(.rights = VB_RIGHT_BIND | VB_RIGHT_LOCAL_WRITE));
    struct vb_view *window = vb_make_view(pair.b->host, VB_VIEW(VB_KEY_KIND_WINDOW_2));

    /* The send behind the bind tells the peer that the window is there. */
    vb_start(pair.b, VB_SHOW(window, vb_slice(there, 3000, 5000), .unsignalled = true));
    vb_transfer(pair.b, VB_WORK());
    const struct vb_sge slice = vb_view_slice(window, 0, 0);
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_WRITE_IMMEDIATE, VB_LOCAL(vb_slice(here, 0, 5000)),
                                .remote = slice));
    VB_CHECK(memcmp(here->bytes, there->bytes + 3000, 5000) == 0);

    vb_expect_access_refused(stranger, VB_WORK(.opcode = VB_WR_WRITE, .remote = slice));
    vb_post_doomed(pair.b, VB_SHOW(window, vb_slice(there, 0, 10)), VB_WC_WINDOW_BIND);
}

VB_TEST(window_type_2,
        "A type 2 window serves only the QP that bound it, and is bound only when free",
        .opcodes = 1U << VB_WR_BIND)
{
    struct vb_end *stranger = vb_make_pair(VB_QP()).a;

    serve_own_qp(VB_QP_TYPE_RC, stranger);
    if (vb_first_unreliable_type() == VB_QP_TYPE_UC)
        serve_own_qp(VB_QP_TYPE_UC, stranger);
}
