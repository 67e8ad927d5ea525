#include "tb/test.h"

enum { MTU = 256, PAGE = 4096, SPACING = 2 * PAGE };

static const uint32_t lengths[] = {1, MTU - 1, MTU, MTU + 1, 2 * MTU};

/* Moves each length between buffers that start this far before a page's end. */
static void copy_at(struct vb_end *end, enum vb_wr_opcode opcode, struct vb_region *near,
                    struct vb_region *far, uint32_t near_gap, uint32_t far_gap)
{
    for (unsigned i = 0; i < VB_COUNT(lengths); i++) {
        uint64_t edge = PAGE + i * SPACING;
        vb_start(end,
                 VB_WORK(.opcode = opcode, VB_LOCAL(vb_slice(near, edge - near_gap, lengths[i])),
                         .remote = vb_slice(far, edge - far_gap, 0)));
    }
    vb_finish(end);
    for (unsigned i = 0; i < VB_COUNT(lengths); i++) {
        uint64_t edge = PAGE + i * SPACING;
        VB_CHECK(memcmp(near->bytes + edge - near_gap, far->bytes + edge - far_gap, lengths[i]) ==
                 0);
    }
}

VB_TEST(length_last_piece,
        "Transfers start and end on and beside the edges of beats, MTUs and pages")
{
    static const uint32_t gaps[] = {0, 1, 31, 32, 33, MTU - 1, MTU, MTU + 1, 2 * MTU};
    struct vb_pair pair = vb_make_pair(VB_QP(.mtu = MTU));
    struct vb_region *near = vb_make_region(pair.a->host, VB_REGION(.page_offset = 0));
    struct vb_region *far = vb_make_region(pair.b->host, VB_REGION(.page_offset = 0));

    for (unsigned i = 0; i < VB_COUNT(gaps); i++) {
        uint32_t other = gaps[vb_between(0, VB_COUNT(gaps) - 1)];
        vb_random_fill(vb_stream(), near->bytes, near->length);
        copy_at(pair.a, VB_WR_WRITE, near, far, gaps[i], other);
        vb_random_fill(vb_stream(), far->bytes, far->length);
        copy_at(pair.a, VB_WR_READ, near, far, other, gaps[i]);
        vb_random_fill(vb_stream(), near->bytes, near->length);
        copy_at(pair.a, VB_WR_WRITE, near, far, other, gaps[i]);
    }
}
