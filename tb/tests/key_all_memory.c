#include "tb/test.h"

VB_TEST(key_all_memory,
        "An all-memory key takes bus addresses, with no page table, on privileged QPs")
{
    const struct vb_region_options *options = VB_REGION(.all_memory = true, .privileged = true);
    struct vb_pair pair = vb_make_pair(VB_QP(.privileged = true));
    struct vb_region *here = vb_make_region(pair.a->host, options);
    struct vb_region *there = vb_make_region(pair.b->host, options);

    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_WRITE, VB_LOCAL(vb_slice(here, 0, 5000)),
                                .remote = vb_slice(there, 3, 0)));
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_READ, VB_LOCAL(vb_slice(here, 6000, 5000)),
                                .remote = vb_slice(there, 3, 0)));
    VB_CHECK(memcmp(here->bytes, here->bytes + 6000, 5000) == 0);
    if (vb_can_post(pair.a, VB_WR_FETCH_ADD))
        vb_transfer(pair.a,
                    VB_ATOMIC(VB_LOCAL(vb_slice(here, 0, VB_ATOMIC_BYTES)),
                              .remote = vb_slice(there, -there->start % VB_ATOMIC_BYTES, 0)));
    for (unsigned index = 0; index < VB_HOSTS; index++) {
        VB_CHECK_EQUAL(vb_host(index)->reads[VB_READ_CLIENT_GATHER_PAGE], 0);
        VB_CHECK_EQUAL(vb_host(index)->reads[VB_READ_CLIENT_SCATTER_PAGE], 0);
    }

    pair = vb_make_pair(VB_QP());
    vb_expect_access_refused(pair.a,
                             VB_WORK(.opcode = VB_WR_WRITE, .remote = vb_slice(there, 0, 0)));
    vb_post_doomed(pair.a, VB_WORK(VB_LOCAL(vb_slice(here, 0, 8))), VB_WC_LOCAL_PROTECTION);
}
