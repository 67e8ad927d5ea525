#include "tb/test.h"

enum { ENTRIES = 4, PIECE = 301, SPACING = 512 };

/* Bit N of the pattern gives entry N some bytes. An empty entry has a key that is no key. */
static void make_list(struct vb_sge *list, const struct vb_region *region, unsigned pattern)
{
    for (unsigned i = 0; i < ENTRIES; i++) {
        list[i] = vb_slice(region, SPACING * i, PIECE);
        if ((pattern >> i & 1) == 0)
            list[i] = (struct vb_sge){.address = 0xdead0000, .length = 0, .key = 0xfffffe00};
    }
}

VB_TEST(sge_empty, "Empty entries anywhere in a list add no bytes, and their keys are not checked")
{
    struct vb_pair pair = vb_make_pair(VB_QP(.mtu = 256));
    struct vb_region *source = vb_make_region(pair.a->host, VB_REGION());
    struct vb_region *target = vb_make_region(pair.b->host, VB_REGION());
    struct vb_sge gather[ENTRIES];
    struct vb_sge scatter[ENTRIES];

    for (unsigned pattern = 0; pattern < 1 << ENTRIES; pattern++) {
        make_list(gather, source, pattern);
        make_list(scatter, target, (pattern >> 1) | (pattern & 1) << (ENTRIES - 1));

        vb_receive(pair.b, VB_WORK(.local = scatter, .sges = ENTRIES));
        vb_post(pair.a, VB_WORK(.local = gather, .sges = ENTRIES));
        VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length,
                       PIECE * __builtin_popcount(pattern));
        vb_expect_send(pair.a, VB_WC_SUCCESS);
        vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_READ, .local = gather, .sges = ENTRIES));
    }
}
