#include "tb/test.h"

enum { MOST = 5, PIECE = 33 };

static void post_pattern(struct vb_end *end, const struct vb_region *region, uint32_t entries,
                         unsigned pattern)
{
    struct vb_sge list[MOST];

    for (uint32_t i = 0; i < entries; i++)
        list[i] = vb_slice(region, 100 * i, (pattern >> i & 1) * PIECE);
    vb_start(end, VB_WORK(.local = list, .sges = entries));
    struct vb_hns_wqe wqe = vb_hns_wqe_unpack(vb_last_wqe(&end->qp));
    VB_CHECK_EQUAL(wqe.sges, __builtin_popcount(pattern));
    VB_CHECK_EQUAL(wqe.length, wqe.sges * PIECE);
}

VB_TEST(hns_empty_entries, "Only entries with bytes take room in the WQE and the extension",
        .formats = VB_ONLY(HNS))
{
    struct vb_end *end = vb_make_pair(VB_QP(.send_sges = MOST)).a;
    struct vb_region *region = vb_make_region(end->host, VB_REGION());

    for (uint32_t entries = 3; entries <= MOST; entries++) {
        for (unsigned pattern = 0; pattern < 1U << entries; pattern++) {
            post_pattern(end, region, entries, pattern);
            post_pattern(end, region, MOST, (1U << MOST) - 1);
        }
    }
    vb_finish(end);
}
