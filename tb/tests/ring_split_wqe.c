#include "tb/test.h"

/* Each WQE takes three blocks, so that three laps cut one at each of its inner edges. */
enum { WQE_BYTES = 3 * VB_MLX5_BLOCK_BYTES };

static void fill_three_laps(bool is_inline)
{
    struct vb_pair pair =
        vb_make_pair(VB_QP(.send_depth = 4, .send_sges = 10, .inline_bytes = 150));
    struct vb_region *region = vb_make_region(pair.a->host, VB_REGION());
    const struct vb_qp *qp = &pair.a->qp;
    struct vb_sge list[10];
    unsigned split = 0;

    for (uint32_t i = 0; i < VB_COUNT(list); i++)
        list[i] = vb_slice(region, 100 * i, 15);
    for (uint32_t i = 0; i < qp->shape.sq.slots; i++) {
        vb_start(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .local = list, .sges = VB_COUNT(list),
                                 .is_inline = is_inline));
        split += vb_last_wqe(qp) + WQE_BYTES > qp->sq.ring.host + qp->sq.ring.bytes;
    }
    vb_finish(pair.a);
    VB_CHECK_EQUAL(split, 2);
}

VB_TEST(ring_split_wqe, "A gather list or inline data runs over the end of the SQ",
        .formats = VB_ONLY(MLX5))
{
    fill_three_laps(false);
    fill_three_laps(true);
}
