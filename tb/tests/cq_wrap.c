#include "tb/test.h"

VB_TEST(cq_wrap, "Small CQs wrap many times; on irdma, also in the middle of a two-slot CQE")
{
    struct vb_cq *send_cq = vb_make_cq(vb_host(1), VB_CQ(.entries = 3));
    struct vb_cq *receive_cq = vb_make_cq(vb_host(1), VB_CQ(.entries = 4));
    struct vb_pair pair =
        vb_connect(vb_make_end(vb_host(0), VB_QP()),
                   vb_make_end(vb_host(1), VB_QP(.send_cq = send_cq, .receive_cq = receive_cq)));
    struct vb_rule *first_slot =
        vb_on_bursts(vb_host(1), VB_BURSTS(.is_write = true, .address = receive_cq->ring.memory.bus,
                                           .length = 1));

    /* irdma's rings have an even count of slots, so an odd start puts a pair across the end. */
    for (unsigned start = 0; start < 2; start++) {
        vb_transfer(pair.a, VB_WORK());
        for (unsigned i = 0; i < receive_cq->ring.slots; i++) {
            vb_start(pair.a, VB_WORK(.opcode = VB_WR_SEND_IMMEDIATE));
            vb_start(pair.b, VB_WORK());
            vb_start(pair.a, VB_WORK(.opcode = VB_WR_WRITE_IMMEDIATE));
            vb_finish(pair.a);
            vb_finish(pair.b);
        }
    }
    VB_CHECK(first_slot->hits > 4);
}
