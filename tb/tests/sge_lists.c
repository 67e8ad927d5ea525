#include "tb/test.h"

enum { PIECE = 5 };

static void send_list(struct vb_pair pair, enum vb_wr_opcode opcode, uint32_t sges)
{
    uint32_t length = sges == 0 ? 0 : vb_between(sges, 1500);
    uint32_t receive_sges = 1 + sges % pair.b->qp.shape.granted.receive_sges;

    if (vb_needs_receive(opcode))
        vb_receive(pair.b, VB_WORK(.length = length, .sges = length == 0 ? 0 : receive_sges));
    vb_post(pair.a, VB_WORK(.opcode = opcode, .length = length, .sges = sges));
}

/* No entry is empty. */
static void cut_list(struct vb_sge list[VB_MAX_SGES], struct vb_host *host)
{
    const struct vb_region *region = vb_make_region(host, VB_REGION());

    for (uint32_t i = 0; i < VB_MAX_SGES; i++)
        list[i] = vb_slice(region, 2 * PIECE * i, PIECE);
}

static void send_full_lists(struct vb_end *end, uint32_t most)
{
    const uint32_t counts[] = {2, 12, 13, most};
    struct vb_sge list[VB_MAX_SGES];

    cut_list(list, end->host);
    for (enum vb_wr_opcode opcode = 0; opcode < VB_OPCODES; opcode++)
        for (unsigned i = 0; i < VB_COUNT(counts); i++)
            vb_transfer(end, VB_WORK(.opcode = opcode, .local = list, .sges = counts[i]));
}

/* The message fills the list, leaves a byte of it, or does not touch it. */
static void receive_into_full_lists(struct vb_pair pair, uint32_t most)
{
    struct vb_sge list[VB_MAX_SGES];

    cut_list(list, pair.b->host);
    for (uint32_t sges = 1; sges <= most; sges++) {
        const uint32_t lengths[] = {sges * PIECE, sges * PIECE - 1, 0};
        for (unsigned i = 0; i < VB_COUNT(lengths); i++) {
            vb_receive(pair.b, VB_WORK(.local = list, .sges = sges));
            vb_perform(pair.a, VB_WORK(.length = lengths[i]));
            VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length, lengths[i]);
        }
    }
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
    send_full_lists(pair.a, a.send_sges);
    receive_into_full_lists(pair, b.receive_sges);
    vb_receive(pair.b, VB_WORK(.length = 3000, .sges = b.receive_sges));
    vb_post(pair.a, VB_WORK(.length = 3000));
    VB_CHECK_EQUAL(vb_expect_receive(pair.b, VB_WC_SUCCESS).length, 3000);
}
