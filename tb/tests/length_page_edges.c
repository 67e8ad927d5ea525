#include "tb/test.h"

enum { PAGE = VB_AXI_PAGE_BYTES };

static void move_every_way(struct vb_pair pair, struct vb_sge here, struct vb_sge there)
{
    vb_receive(pair.b, VB_WORK(VB_LOCAL(there)));
    vb_perform(pair.a, VB_WORK(VB_LOCAL(here)));
    VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length, here.length);
    vb_start(pair.a, VB_WORK(.opcode = VB_WR_WRITE, VB_LOCAL(here), .remote = there));
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_READ, VB_LOCAL(here), .remote = there));
}

VB_TEST(length_page_edges,
        "Buffers of one page and of two start and end on a page, a beat or neither")
{
    static const uint32_t starts[] = {0, PAGE - 4 * VB_BEAT_BYTES, PAGE - 99};
    static const uint32_t ends[] = {PAGE - 5, PAGE - VB_BEAT_BYTES, PAGE,
                                    PAGE + 5, PAGE + VB_BEAT_BYTES, 2 * PAGE};
    struct vb_pair pair = vb_make_pair(VB_QP(.mtu = PAGE));
    struct vb_region *here = vb_make_region(pair.a->host, VB_REGION(.page_offset = 0));
    struct vb_region *there = vb_make_region(pair.b->host, VB_REGION(.page_offset = 0));

    for (unsigned i = 0; i < VB_COUNT(starts) * VB_COUNT(ends); i++) {
        uint32_t start = starts[i % VB_COUNT(starts)];
        uint32_t length = ends[i / VB_COUNT(starts)] - start;
        vb_random_fill(vb_stream(), here->bytes + start, length);
        move_every_way(pair, vb_slice(here, start, length), vb_slice(there, start, length));
    }
}
