#include "tb/test.h"

enum { PAGES = 64 };

static const struct vb_knob knobs[] = {
    {.name = "operation",
     .help = "0 write, 1 write with immediate, 2 send, 3 send with immediate, 4 read",
     .max = VB_WR_READ,
     .preset_up_to = VB_WR_READ},
    {0},
};

static struct vb_region *make_aliased_region(struct vb_host *host)
{
    return vb_make_region(
        host, VB_REGION(.length = VB_MAX_MESSAGE_BYTES, .distinct_pages = PAGES, .page_offset = 0));
}

VB_TEST(length_longest, "One message of 2^31 - 1 bytes, over aliased pages", .is_long = true,
        .model_only = true, .knobs = knobs)
{
    enum vb_wr_opcode opcode = (enum vb_wr_opcode)vb_knob("operation");
    struct vb_pair pair = vb_make_pair(VB_QP(.mtu = 4096));
    struct vb_region *near = make_aliased_region(pair.a->host);
    struct vb_region *far = make_aliased_region(pair.b->host);

    if (vb_needs_receive(opcode))
        vb_receive(pair.b, VB_WORK(VB_LOCAL(vb_slice(far, 0, VB_MAX_MESSAGE_BYTES))));
    vb_post(pair.a, VB_WORK(.opcode = opcode, VB_LOCAL(vb_slice(near, 0, VB_MAX_MESSAGE_BYTES)),
                            .remote = vb_slice(far, 0, 0)));

    struct vb_wc sent = vb_expect_send(pair.a, VB_WC_SUCCESS);
    if (opcode == VB_WR_READ)
        VB_CHECK_EQUAL(sent.length, VB_MAX_MESSAGE_BYTES);
    if (vb_needs_receive(opcode))
        VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length, VB_MAX_MESSAGE_BYTES);
    VB_CHECK_EQUAL(vb_query(pair.b).receive_psn, vb_nth_psn(pair.a, 1U << (31 - 12)));
    VB_CHECK(memcmp(near->bytes, far->bytes, PAGES * 4096) == 0);
}
