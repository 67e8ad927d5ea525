#include "tb/test.h"

enum { LENGTH = 100 };

/* Behind its one entry come the mark, and what an earlier lap might have left. */
static void post_marked(struct vb_end *end, const struct vb_region *region)
{
    const struct vb_sge spare = vb_slice(region, LENGTH, LENGTH);
    struct vb_hns_data data = {.length = spare.length, .key = spare.key, .address = spare.address};

    vb_receive(end, VB_WORK(VB_LOCAL(vb_slice(region, 0, LENGTH))));
    uint8_t *mark = vb_last_receive(end) + VB_HNS_DATA_BYTES;
    vb_hns_data_pack(&data, mark + VB_HNS_DATA_BYTES);
    data.ends_list = true;
    vb_hns_data_pack(&data, mark);
}

VB_TEST(hns_list_end, "A scatter list ends at the mark that HIP08 puts behind it",
        .formats = VB_ONLY(HNS))
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_region *region = vb_make_region(pair.b->host, VB_REGION());

    post_marked(pair.b, region);
    vb_perform(pair.a, VB_WORK(.length = LENGTH));
    VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length, LENGTH);

    post_marked(pair.b, region);
    vb_post_doomed(pair.a, VB_WORK(.length = LENGTH + 1), VB_WC_REMOTE_INVALID_REQUEST);
    vb_expect_receive(pair.b, VB_WC_LOCAL_LENGTH);
    vb_expect_failed(pair.b, VB_EVENT_TYPE_QP_FAILED);
}
