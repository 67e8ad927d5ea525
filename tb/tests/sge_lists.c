#include "tb/test.h"

static void send_list(struct vb_pair pair, enum vb_wr_opcode opcode, uint32_t sges)
{
    uint32_t length = sges == 0 ? 0 : vb_between(sges, 1500);
    uint32_t receive_sges = 1 + sges % pair.b->qp.shape.granted.receive_sges;

    if (vb_needs_receive(opcode))
        vb_receive(pair.b, VB_WORK(.length = length, .sges = length == 0 ? 0 : receive_sges));
    vb_post(pair.a, VB_WORK(.opcode = opcode, .length = length, .sges = sges));
}

/* No entry is empty. */
static void fill_list(struct vb_pair pair, const struct vb_region *region, uint32_t sges,
                      uint32_t spare)
{
    enum { PIECE = 5 };
    struct vb_sge list[VB_MAX_SGES];

    for (uint32_t i = 0; i < sges; i++)
        list[i] = vb_slice(region, 2 * PIECE * i, PIECE);
    vb_receive(pair.b, VB_WORK(.local = list, .sges = sges));
    vb_perform(pair.a, VB_WORK(.length = sges * PIECE - spare));
    vb_expect_receive(pair.b, VB_WC_SUCCESS);
}

VB_TEST(sge_lists, "Each operation with unaligned lists, from empty to the format's limit")
{
    struct vb_qp_caps a = vb_largest_lists(vb_host(0)->format);
    struct vb_qp_caps b = vb_largest_lists(vb_host(1)->format);
    struct vb_pair pair =
        vb_connect(vb_make_end(vb_host(0), VB_QP(.send_sges = a.send_sges)),
                   vb_make_end(vb_host(1), VB_QP(.receive_sges = b.receive_sges)));

    VB_CHECK(a.send_sges >= 13 && b.receive_sges >= 13);
    for (enum vb_wr_opcode opcode = 0; opcode < VB_OPCODES; opcode++) {
        for (uint32_t sges = 0; sges <= a.send_sges; sges++)
            send_list(pair, opcode, sges);
        for (uint32_t sges = 0; sges <= a.send_sges; sges++) {
            vb_expect_send(pair.a, VB_WC_SUCCESS);
            if (vb_needs_receive(opcode))
                vb_expect_receive(pair.b, VB_WC_SUCCESS);
        }
    }
    struct vb_region *region = vb_make_region(pair.b->host, VB_REGION());
    for (uint32_t sges = 1; sges <= b.receive_sges; sges++) {
        fill_list(pair, region, sges, 0);
        fill_list(pair, region, sges, 1);
    }
    vb_receive(pair.b, VB_WORK(.length = 3000, .sges = b.receive_sges));
    vb_post(pair.a, VB_WORK(.length = 3000));
    VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length, 3000);
}
