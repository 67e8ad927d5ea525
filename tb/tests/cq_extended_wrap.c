#include "tb/test.h"

VB_TEST(cq_extended_wrap,
        "A UD CQE in the last slot goes on in the first, and is seen only when whole",
        .formats = VB_ONLY(IRDMA))
{
    struct vb_host *host = vb_host(1);
    struct vb_cq *cq = vb_make_cq(host, VB_CQ(.entries = 3));
    struct vb_pair pair =
        vb_connect(vb_make_end(vb_host(0), VB_QP(.type = VB_QP_TYPE_UD)),
                   vb_make_end(host, VB_QP(.type = VB_QP_TYPE_UD, .send_cq = cq)));
    uint8_t *first = cq->ring.memory.host;
    const uint8_t *last = first + (cq->ring.slots - 1) * VB_IRDMA_CQE_BYTES;

    /* A send's CQE takes one slot, so that the receives' pairs start at odd ones. */
    vb_transfer(pair.b, VB_WORK());
    for (unsigned lap = 0; lap < 2; lap++) {
        for (uint32_t i = 1; i < cq->ring.slots / 2; i++)
            vb_transfer(pair.a, VB_WORK());
        uint8_t stale[VB_IRDMA_CQE_BYTES];
        memcpy(stale, first, sizeof stale);
        vb_receive(pair.b, VB_WORK(.length = 200));
        vb_perform(pair.a, VB_WORK(.opcode = VB_WR_SEND_IMMEDIATE, .immediate = 5 + lap));
        vb_sleep(VB_QUIET_CYCLES);
        VB_CHECK(vb_irdma_cqe_unpack(last).extended);
        VB_CHECK_EQUAL(vb_irdma_cqe_unpack(last).valid, lap == 0);
        VB_CHECK_EQUAL(vb_irdma_cqe_extension_unpack(first).valid, lap != 0);

        /* Puts memory back as it is while the second half is late. */
        uint8_t half[VB_IRDMA_CQE_BYTES];
        memcpy(half, first, sizeof half);
        memcpy(first, stale, sizeof stale);
        VB_CHECK_EQUAL(vb_poll(cq), 0);
        memcpy(first, half, sizeof half);
        VB_CHECK_EQUAL(vb_poll(cq), 1);
        VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).immediate, 5 + lap);
    }
}
