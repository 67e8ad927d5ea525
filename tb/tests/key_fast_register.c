#include "tb/test.h"

enum { LENGTH = 9000 };

static void use_both_ways(struct vb_pair pair, const struct vb_view *fast)
{
    vb_transfer(pair.a, VB_WORK(VB_LOCAL(vb_view_slice(fast, 0, LENGTH))));
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_READ, VB_LOCAL(vb_view_slice(fast, 2, 100))));
    vb_transfer(pair.b, VB_WORK(.opcode = VB_WR_WRITE, .length = LENGTH - 1,
                                .remote = vb_view_slice(fast, 1, 0)));
    vb_transfer(pair.b, VB_WORK(.opcode = VB_WR_READ, .remote = vb_view_slice(fast, 1, 0)));
}

VB_TEST(key_fast_register,
        "A key that a request registers serves the next, over pages of each size",
        .opcodes = 1U << VB_WR_FAST_REGISTER)
{
    static const unsigned page_logs[] = {12, 21, 30};
    struct vb_pair pair = vb_make_pair(VB_QP(.privileged = true, .mtu = 4096));
    struct vb_host *host = pair.a->host;
    struct vb_view *fast = vb_make_view(host, VB_VIEW(VB_KEY_KIND_FAST));

    for (unsigned i = 0; i < VB_COUNT(page_logs); i++) {
        struct vb_region *region = vb_make_region(
            host, VB_REGION(.page_log = page_logs[i], .page_offset = (1U << page_logs[i]) - 3000));
        vb_start(pair.a, VB_SHOW(fast, vb_slice(region, 77, LENGTH), .page_log = page_logs[i],
                                 .unsignalled = true));
        use_both_ways(pair, fast);
        VB_CHECK_EQUAL(vb_perform(pair.a, VB_INVALIDATE(fast->key)).opcode, VB_WC_LOCAL_INVALIDATE);
    }

    /* Where the format can, this one needs no list, and starts at address 0. */
    struct vb_region *region = vb_make_region(host, VB_REGION(.contiguous = true));
    bool zero_based = vb_format_has(host->format, VB_FEATURE_ZERO_BASED_REGISTRATION);
    VB_CHECK_EQUAL(
        vb_perform(pair.a, VB_SHOW(fast, vb_slice(region, 5, LENGTH), .zero_based = zero_based))
            .opcode,
        VB_WC_FAST_REGISTER);
    use_both_ways(pair, fast);
    vb_expect_access_refused(pair.b, VB_WORK(.opcode = VB_WR_READ, .length = 2,
                                             .remote = vb_view_slice(fast, LENGTH - 1, 0)));
}
