#include "tb/test.h"

enum { REQUESTS = 40 };

/* Posts writes and reads, of which every so many is signalled, and counts their CQEs. */
static uint32_t count_cqes(struct vb_end *end, unsigned every)
{
    struct vb_rule *cqes = vb_count_cqe_writes(end->host);
    uint64_t ids[REQUESTS];

    for (unsigned i = 0; i < REQUESTS; i++)
        ids[i] = vb_post(end, VB_WORK(.opcode = i % 3 == 0 ? VB_WR_READ : VB_WR_WRITE,
                                      .unsignalled = (i + 1) % every != 0));
    unsigned step = end->options.signal_all ? 1 : every;
    for (unsigned i = step - 1; i < REQUESTS; i += step)
        VB_CHECK_EQUAL(vb_expect_send(end, VB_WC_SUCCESS).id, ids[i]);
    vb_settle();
    return vb_remove_rule(cqes);
}

VB_TEST(flag_signalled, "Only signalled requests give a CQE, unless the QP signals all")
{
    struct vb_pair pair = vb_make_pair(VB_QP());

    VB_CHECK_EQUAL(count_cqes(pair.a, 1), REQUESTS);
    VB_CHECK_EQUAL(count_cqes(pair.a, 4), REQUESTS / 4);
    VB_CHECK_EQUAL(count_cqes(pair.a, REQUESTS), 1);
    VB_CHECK_EQUAL(count_cqes(vb_make_pair(VB_QP(.signal_all = true)).a, REQUESTS), REQUESTS);
}
