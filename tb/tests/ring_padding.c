#include "tb/test.h"

/* A WQE with this many entries takes seven quanta of a chunk's eight. */
enum { LONG_LIST = 13, CHUNK_BYTES = VB_IRDMA_CHUNK_QUANTA * VB_IRDMA_QUANTUM_BYTES };

static bool last_wqe_starts_a_chunk(const struct vb_end *end)
{
    return (vb_last_wqe(&end->qp) - end->qp.sq.ring.host) % CHUNK_BYTES == 0;
}

VB_TEST(ring_padding, "The NOPs before a WQE send nothing, take no PSN and give no completion",
        .formats = VB_ONLY(IRDMA))
{
    struct vb_pair pair = vb_make_pair(VB_QP(.send_sges = LONG_LIST));
    struct vb_region *region = vb_make_region(pair.a->host, VB_REGION());
    struct vb_sge list[LONG_LIST];
    const struct vb_work *long_wqe =
        VB_WORK(.opcode = VB_WR_WRITE, .local = list, .sges = LONG_LIST);
    uint32_t requests = 0;

    for (uint32_t i = 0; i < LONG_LIST; i++)
        list[i] = vb_slice(region, 20 * i, 1 + i);
    for (uint32_t taken = 2; taken < VB_IRDMA_CHUNK_QUANTA; taken++) {
        for (uint32_t i = 0; i < taken; i++)
            vb_start(pair.a, VB_WORK());
        vb_start(pair.a, long_wqe);
        VB_CHECK(last_wqe_starts_a_chunk(pair.a));
        vb_start(pair.a, VB_WORK());
        requests += taken + 2;
    }
    vb_start(pair.a, VB_WORK());
    vb_transfer(pair.a, VB_WORK());
    VB_CHECK_EQUAL(vb_query(pair.a).send_psn, vb_nth_psn(pair.a, requests + 2));

    /* A flush that starts at the padding. */
    struct vb_rule *lost = vb_on_frames(VB_FRAMES(.from = pair.a, .faults = VB_FRAME_DROP));
    uint64_t id = vb_post(pair.a, long_wqe);
    VB_CHECK(last_wqe_starts_a_chunk(pair.a));
    vb_wait_for_hits(lost, 1);
    vb_move(pair.a, VB_QP_STATE_ERR);
    VB_CHECK_EQUAL(vb_expect_send(pair.a, VB_WC_FLUSHED).id, id);
    vb_expect_nothing(pair.a, VB_QUIET_CYCLES);
}
