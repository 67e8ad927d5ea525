#include "tb/test.h"

enum { LENGTH = 9000, BEFORE_EDGE = 5001 };

/* It starts shortly before the end of a page. */
static struct vb_region *make_region(struct vb_host *host, unsigned page_log)
{
    uint32_t page = 1U << page_log;
    return vb_make_region(host, VB_REGION(.length = LENGTH, .page_log = page_log,
                                          .page_offset = (page - BEFORE_EDGE) % page));
}

VB_TEST(key_page_sizes, "Data crosses the edges of scattered pages of 4 KiB to 1 GiB")
{
    static const unsigned page_logs[] = {12, 13, 14, 16, 21, 30};
    struct vb_pair pair = vb_make_pair(VB_QP(.mtu = 4096));

    for (unsigned i = 0; i < VB_COUNT(page_logs); i++) {
        struct vb_region *near = make_region(pair.a->host, page_logs[i]);
        struct vb_region *far = make_region(pair.b->host, page_logs[i]);
        struct vb_work work =
            *VB_WORK(VB_LOCAL(vb_slice(near, 0, LENGTH)), .remote = vb_slice(far, 0, 0));

        work.opcode = VB_WR_WRITE;
        vb_transfer(pair.a, &work);
        VB_CHECK(memcmp(near->bytes, far->bytes, LENGTH) == 0);

        vb_random_fill(vb_stream(), far->bytes, LENGTH);
        work.opcode = VB_WR_READ;
        vb_transfer(pair.a, &work);
        VB_CHECK(memcmp(near->bytes, far->bytes, LENGTH) == 0);
    }
}
