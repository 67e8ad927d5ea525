#include "tb/test.h"

enum { LAPS = 3 };

VB_TEST(ring_wrap, "WQEs of every size fill both rings to their limit for three laps")
{
    struct vb_pair pair = vb_make_pair(VB_QP(.send_depth = 8, .receive_depth = 8, .send_sges = 13,
                                             .receive_sges = 2, .inline_bytes = 100));
    const struct vb_qp *qp = &pair.a->qp;
    const uint8_t *previous = qp->sq.ring.host;
    unsigned laps = 0;

    while (laps < LAPS || pair.b->qp.rq.posted < LAPS * pair.b->qp.shape.rq.slots) {
        enum vb_wr_opcode opcode = vb_between(0, VB_OPCODES - 1);
        bool is_inline = opcode != VB_WR_READ && vb_chance(40);
        uint32_t sges = vb_between(1, 12);
        uint32_t length = vb_between(0, 100);
        vb_start(pair.a,
                 VB_WORK(.opcode = opcode, .length = length, .sges = sges, .is_inline = is_inline,
                         .no_doorbell = vb_chance(20) && qp->sq.posted % 4 == 0));
        laps += vb_last_wqe(qp) < previous;
        previous = vb_last_wqe(qp);
    }
    vb_transfer(pair.a, VB_WORK());
    VB_CHECK_EQUAL(qp->sq.completed, qp->sq.posted);
}
