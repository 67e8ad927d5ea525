#include "tb/test.h"

enum { LENGTH = 16 << 20 };

VB_TEST(length_16_mib, "A write, a read and a send of 16 MiB each", .is_long = true)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.mtu = 4096));
    struct vb_region *near = vb_make_region(pair.a->host, VB_REGION(.length = LENGTH));
    struct vb_region *far = vb_make_region(pair.b->host, VB_REGION(.length = LENGTH));
    static const enum vb_wr_opcode opcodes[] = {VB_WR_WRITE, VB_WR_READ, VB_WR_SEND};

    vb_receive(pair.b, VB_WORK(VB_LOCAL(vb_slice(far, 0, LENGTH))));
    for (unsigned i = 0; i < VB_COUNT(opcodes); i++) {
        vb_random_fill(vb_stream(), near->bytes, LENGTH);
        vb_post(pair.a, VB_WORK(.opcode = opcodes[i], .remote = vb_slice(far, 0, 0),
                                VB_LOCAL(vb_slice(near, 0, 77), vb_slice(near, 77, LENGTH - 77))));
        vb_expect_send(pair.a, VB_WC_SUCCESS);
        VB_CHECK(memcmp(near->bytes, far->bytes, LENGTH) == 0);
    }
    VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length, LENGTH);
}
