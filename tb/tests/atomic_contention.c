#include "tb/test.h"

enum { QPS = 4, ADDS = 12 };

VB_TEST(atomic_contention, "QPs that add to one word under link faults each see another value",
        .opcodes = VB_ATOMICS)
{
    struct vb_region *here = vb_make_region(vb_host(0), VB_REGION());
    struct vb_region *counter = vb_make_region(vb_host(1), VB_REGION(.page_offset = 0));
    struct vb_end *ends[QPS];

    vb_store_word(counter, 0, 0);
    for (unsigned i = 0; i < QPS; i++)
        ends[i] = vb_make_pair(VB_QP(.timeout = 10)).a;
    vb_set_link_faults(VB_LINK(.drop = 20000, .duplicate = 100000));
    for (unsigned i = 0; i < QPS * ADDS; i++)
        vb_start(ends[i % QPS], VB_ATOMIC(VB_LOCAL(vb_slice(here, i * VB_ATOMIC_BYTES, 8)),
                                          .remote = vb_slice(counter, 0, 8)));
    for (unsigned i = 0; i < QPS; i++)
        vb_finish(ends[i]);

    uint64_t seen = 0;
    for (unsigned i = 0; i < QPS * ADDS; i++)
        seen |= 1ULL << vb_load_word(here, i * VB_ATOMIC_BYTES) % 64;
    VB_CHECK_EQUAL(seen, (1ULL << QPS * ADDS) - 1);
    VB_CHECK_EQUAL(vb_load_word(counter, 0), QPS * ADDS);
}
