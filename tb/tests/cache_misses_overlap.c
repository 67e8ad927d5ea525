#include "tb/test.h"

/* More misses than there is room for the answers of, in a few sets so that all are evicted. */
enum { QPS = 72, SETS_USED = 3, SPACING = 128, FIRST_NUMBER = 2 };

_Static_assert(SPACING % VB_QP_CACHE_SETS == 0, "the QPs must share their sets");
_Static_assert(QPS / SETS_USED > VB_CACHE_WAYS, "the QPs must overfill their sets");

VB_TEST(cache_misses_overlap, "Dozens of QPs miss the cache behind one whose context is late")
{
    struct vb_host *host = vb_host(0);
    struct vb_cq *cq = vb_make_cq(host, VB_CQ());
    struct vb_end *ends[QPS];

    vb_fix_latency(host, 2);
    for (uint32_t i = 0; i < QPS; i++) {
        uint32_t number = FIRST_NUMBER + i % SETS_USED + i / SETS_USED * SPACING;
        ends[i] = vb_make_own_peer(host, VB_QP(.number = number, .send_cq = cq, .timeout = 0,
                                               .send_depth = 1, .receive_depth = 1));
    }
    for (uint32_t i = 0; i < QPS; i++)
        vb_start(ends[i], VB_WORK(.opcode = i % 2 ? VB_WR_READ : VB_WR_WRITE, .no_doorbell = true));

    struct vb_rule *fetches = vb_on_bursts(host, VB_BURSTS(.client = VB_READ_CLIENT_QP_CONTEXT));
    vb_on_bursts(host,
                 VB_BURSTS(.client = VB_READ_CLIENT_QP_CONTEXT, .count = 1, .fault = VB_BUS_LATE));
    for (uint32_t i = 0; i < QPS; i++)
        vb_ring(ends[i]);
    vb_sleep(VB_LATE_CYCLES / 2);
    /* In a cache of a few lines, a miss soon has to wait for a write-back. */
    VB_CHECK(fetches->hits > (VB_QP_CACHE_SETS > SETS_USED ? QPS / 2 : 1));
    for (uint32_t i = 0; i < QPS; i++)
        vb_finish(ends[i]);
}
