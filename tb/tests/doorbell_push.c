#include "tb/test.h"

VB_TEST(doorbell_push, "A WQE that comes by push mode or BlueFlame runs once",
        .features = VB_FEATURE_PUSH)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.push = true, .send_depth = 8));
    struct vb_rule *packets = vb_count_frames(pair.a, VB_ALL);
    const struct vb_host *host = pair.a->host;
    const unsigned requests = 30;

    /* One store is a plain doorbell; more are the WQE. */
    uint64_t before = host->doorbell_stores;
    vb_transfer(pair.a, VB_WORK(.is_inline = true, .length = 40));
    VB_CHECK(host->doorbell_stores - before > 4);

    for (unsigned i = 1; i < requests; i++)
        vb_start(pair.a, VB_WORK(.opcode = i % VB_WR_READ, .length = 2 * i, .sges = 1 + i % 4,
                                 .is_inline = i % 3 > 0, .no_doorbell = i % 7 == 0));
    vb_finish(pair.a);
    VB_CHECK_EQUAL(packets->hits, requests);
    VB_CHECK_EQUAL(vb_host_counter(pair.a->host, VB_COUNTER_DOORBELLS_DROPPED), 0);
}
