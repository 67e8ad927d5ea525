#include "tb/test.h"

enum { LAPS = 3, KINDS = 3 };

static void invert_owner(uint8_t *wqe)
{
    struct vb_hns_wqe header = vb_hns_wqe_unpack(wqe);
    header.owner = !header.owner;
    vb_hns_wqe_pack(&header, wqe);
}

VB_TEST(hns_owner_bit,
        "Each kind of WQE runs once in the last slot and the first, and an old one never",
        .formats = VB_ONLY(HNS))
{
    struct vb_end *end = vb_make_pair(VB_QP(.send_sges = 5)).a;
    struct vb_rule *packets = vb_count_frames(end, VB_ALL);
    const uint32_t slots = end->qp.shape.sq.slots;

    /* The kinds take turns, and their count does not divide that of the slots. */
    for (uint32_t number = 0; number <= LAPS * slots; number++) {
        vb_start(end, VB_WORK(.opcode = VB_WR_WRITE, .sges = number % KINDS == 1 ? 5 : 1,
                              .is_inline = number % KINDS == 2));
        VB_CHECK_EQUAL(vb_hns_wqe_unpack(vb_last_wqe(&end->qp)).owner, number / slots % 2 == 0);
    }
    vb_finish(end);

    /* The next slot holds a whole WQE with the owner of the lap before. */
    vb_ring(end);
    vb_expect_nothing(end, VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(packets->hits, LAPS * slots + 1);

    /* The provider's ibv_wr_* calls write that value into the last slot, and ring for it. */
    while (vb_slots_to_sq_end(&end->qp) > 1)
        vb_start(end, VB_EMPTY_WRITE());
    vb_transfer(end, VB_WORK(.damage = invert_owner));
}
