#include "tb/test.h"

enum { CHUNK_BYTES = VB_IRDMA_CHUNK_QUANTA * VB_IRDMA_QUANTUM_BYTES };

static size_t post(struct vb_end *end, uint32_t sges)
{
    struct vb_region *region = vb_make_region(end->host, VB_REGION(.length = 4096));
    struct vb_sge list[VB_MAX_SGES];

    for (uint32_t i = 0; i < sges; i++)
        list[i] = vb_slice(region, 20 * i, 1 + i);
    vb_start(end, VB_WORK(.local = list, .sges = sges));
    return (size_t)(vb_last_wqe(&end->qp) - end->qp.sq.ring.host);
}

VB_TEST(ring_padding, "The NOPs before a WQE send nothing, take no PSN and give no completion",
        .formats = VB_ONLY(IRDMA))
{
    struct vb_pair pair = vb_make_pair(VB_QP(.send_sges = 13));
    uint32_t requests = 0;

    /* Two to seven WQEs of one quantum leave no room in their chunk for one of seven quanta. */
    for (uint32_t small = 2; small < VB_IRDMA_CHUNK_QUANTA; small++) {
        for (uint32_t i = 0; i < small; i++)
            vb_start(pair.a, VB_WORK());
        VB_CHECK_EQUAL(post(pair.a, 13) % CHUNK_BYTES, 0);
        vb_start(pair.a, VB_WORK());
        requests += small + 2;
    }
    vb_finish(pair.a);
    VB_CHECK_EQUAL(vb_query(pair.a).send_psn, vb_nth_psn(pair.a, requests));

    /* A flush that starts at the padding. */
    vb_transfer(pair.a, VB_WORK());
    vb_transfer(pair.a, VB_WORK());
    vb_on_frames(VB_FRAMES(.from = pair.a, .faults = VB_FRAME_DROP));
    VB_CHECK_EQUAL(post(pair.a, 13) % CHUNK_BYTES, 0);
    vb_expect_nothing(pair.a, VB_QUIET_CYCLES);
    vb_move(pair.a, VB_QP_STATE_ERR);
    VB_CHECK_EQUAL(vb_expect_flush(pair.a), 1);
    vb_reconnect(pair);
}
