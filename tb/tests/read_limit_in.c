#include "tb/test.h"

static struct vb_pair make_pair(uint8_t out, uint8_t in)
{
    return vb_connect(vb_make_end(vb_host(0), VB_QP(.max_reads_out = out)),
                      vb_make_end(vb_host(1), VB_QP(.max_reads_in = in)));
}

static void stay_within(uint8_t limit)
{
    struct vb_pair pair = make_pair(limit, limit);

    for (unsigned i = 0; i < 3 * limit; i++)
        vb_start(pair.a, VB_WORK(.opcode = VB_WR_READ, .length = vb_between(0, 3000)));
    vb_finish(pair.a);
}

/* The first read is long, so that it is still being answered when the one too many arrives. */
static void exceed(uint8_t limit)
{
    struct vb_pair pair = make_pair(VB_MAX_READS, limit);
    struct vb_rule *naks = vb_count_naks(pair.b, VB_NAK_CODE_INVALID_REQUEST);

    for (unsigned i = 0; i <= limit; i++)
        vb_post(pair.a, VB_WORK(.opcode = VB_WR_READ, .length = i == 0 ? 60000 : 8,
                                .no_doorbell = i < limit));
    for (unsigned i = 0; i < limit; i++)
        vb_expect_send(pair.a, VB_WC_SUCCESS);
    vb_expect_send(pair.a, VB_WC_REMOTE_INVALID_REQUEST);
    VB_CHECK_EQUAL(naks->hits, 1);
    vb_expect_failed(pair.b, VB_EVENT_TYPE_QP_REQUEST_ERROR);
}

VB_TEST(read_limit_in, "A responder serves max_reads_in reads at once, and refuses one more")
{
    stay_within(1);
    stay_within(VB_MAX_READS);
    exceed(0);
    exceed(1);
    exceed(4);
}
