#include "tb/test.h"

VB_TEST(cq_largest, "irdma's largest CQ works, and one more entry is refused",
        .formats = VB_ONLY(IRDMA))
{
    enum { MOST_SLOTS = 1 << 20 };
    struct vb_host *host = vb_host(0);
    struct vb_cq refused;

    /* One slot stays free. A narrow CQ has two slots for each entry, in case it is extended. */
    for (unsigned wide = 0; wide <= 1; wide++) {
        const uint32_t limit = wide ? MOST_SLOTS : MOST_SLOTS / 2;
        const struct vb_cq_config config = {
            .number = VB_ANY_NUMBER, .entries = limit, .wide_slots = wide};
        VB_CHECK_EQUAL(vb_create_cq(&host->page, &refused, &config), VB_ERROR_DEPTH);

        struct vb_cq *cq = vb_make_cq(host, VB_CQ(.entries = limit - 1, .wide_slots = wide));
        VB_CHECK_EQUAL(cq->ring.slots, MOST_SLOTS);
        struct vb_pair pair = vb_make_loopback_pair(host, VB_QP(.send_cq = cq));
        vb_exchange(pair, VB_OPCODES, 100);
        vb_evict_cq(host, cq);
        vb_exchange(pair, VB_OPCODES, 100);

        /* Its size then has every bit set. */
        VB_CHECK_EQUAL(vb_try_resize(cq, limit - 2), 0);
        vb_evict_cq(host, cq);
        vb_exchange(pair, VB_OPCODES, 100);
    }
}
