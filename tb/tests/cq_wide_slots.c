#include "tb/test.h"

VB_TEST(cq_wide_slots, "With slots of 64 bytes, plain and extended CQEs take one each",
        .features = VB_FEATURE_WIDE_CQES)
{
    enum { ENTRIES = 5 };
    struct vb_cq *cq = vb_make_cq(vb_host(1), VB_CQ(.entries = ENTRIES, .wide_slots = true));
    struct vb_end *senders[2];

    VB_CHECK_EQUAL(cq->ring.slot_bytes, 64);
    for (unsigned i = 0; i < VB_COUNT(senders); i++) {
        enum vb_qp_type type = i == 0 ? VB_QP_TYPE_RC : VB_QP_TYPE_UD;
        senders[i] = vb_connect(vb_make_end(vb_host(0), VB_QP(.type = type)),
                                vb_make_end(vb_host(1), VB_QP(.type = type, .send_cq = cq)))
                         .a;
    }
    for (unsigned round = 0; round < 4 || (round - 2) * ENTRIES < 2 * cq->ring.slots; round++) {
        for (unsigned i = 0; i < ENTRIES; i++)
            vb_start(senders[i % 2], VB_WORK(.opcode = VB_WR_SEND + i / 2 % 2));
        vb_sleep(round < 4 ? VB_QUIET_CYCLES : 0);
        vb_finish(senders[0]);
        vb_finish(senders[1]);
        if (round == 1 && vb_format_has(vb_host(1)->format, VB_FEATURE_CQ_RESIZE))
            VB_CHECK_EQUAL(vb_try_resize(cq, ENTRIES + 2), 0);
    }
}
