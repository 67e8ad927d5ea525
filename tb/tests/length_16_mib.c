#include "tb/test.h"

/* Between them, the lengths that completions report have every bit up to that of 16 MiB. */
enum { LONGER = (16 << 20) + 5000, SHORTER = (16 << 20) - 1 };

VB_TEST(length_16_mib, "A write, a read and a send of about 16 MiB each", .is_long = true)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.mtu = 4096));
    struct vb_region *near = vb_make_region(pair.a->host, VB_REGION(.length = LONGER));
    struct vb_region *far = vb_make_region(pair.b->host, VB_REGION(.length = LONGER));
    static const enum vb_wr_opcode opcodes[] = {VB_WR_WRITE, VB_WR_READ, VB_WR_SEND};

    vb_receive(pair.b, VB_WORK(VB_LOCAL(vb_slice(far, 0, SHORTER))));
    for (unsigned i = 0; i < VB_COUNT(opcodes); i++) {
        const uint32_t length = opcodes[i] == VB_WR_SEND ? SHORTER : LONGER;
        vb_random_fill(vb_stream(), near->bytes, length);
        vb_post(pair.a, VB_WORK(.opcode = opcodes[i], .remote = vb_slice(far, 0, 0),
                                VB_LOCAL(vb_slice(near, 0, 77), vb_slice(near, 77, length - 77))));
        vb_expect_send(pair.a, VB_WC_SUCCESS);
        VB_CHECK(memcmp(near->bytes, far->bytes, length) == 0);
    }
    VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length, SHORTER);
}
