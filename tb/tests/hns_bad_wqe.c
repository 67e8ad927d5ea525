#include "tb/test.h"

enum { SGES = 5, PIECE = 40 };

#define CHANGE(name, change)                                                                       \
    static void name(uint8_t *bytes)                                                               \
    {                                                                                              \
        struct vb_hns_wqe wqe = vb_hns_wqe_unpack(bytes);                                          \
        (change);                                                                                  \
        vb_hns_wqe_pack(&wqe, bytes);                                                              \
    }

CHANGE(lengthen, wqe.length++)
CHANGE(shorten, wqe.length--)
CHANGE(drop_entry, wqe.sges--)
CHANGE(name_too_many, wqe.sges = VB_HNS_WQE_SGES + VB_HNS_MAX_EXTENSION_ENTRIES + 1)
CHANGE(keep_inline_in_wqe, wqe.inline_in_extension = false)

/* Only a scatter list may end so. */
static void end_list(uint8_t *bytes)
{
    struct vb_hns_data data = vb_hns_data_unpack(bytes + VB_HNS_WQE_BYTES);
    data.ends_list = true;
    vb_hns_data_pack(&data, bytes + VB_HNS_WQE_BYTES);
}

static void expect_refused(struct vb_work work, void (*damage)(uint8_t *), uint32_t send_sges)
{
    work.malformed = true;
    work.damage = damage;
    vb_post_doomed(
        vb_make_pair(VB_QP(.send_sges = send_sges, .inline_bytes = work.is_inline * 64)).a, &work,
        VB_WC_LOCAL_QP_OP);
}

VB_TEST(hns_bad_wqe,
        "A WQE whose length or count of entries is wrong is a local QP operation error",
        .formats = VB_ONLY(HNS))
{
    struct vb_region *region = vb_make_region(vb_host(0), VB_REGION());
    struct vb_sge list[SGES];

    for (uint32_t i = 0; i < SGES; i++)
        list[i] = vb_slice(region, 100 * i, PIECE);
    for (uint32_t sges = 2; sges <= SGES; sges += SGES - 2) {
        expect_refused(*VB_WORK(.opcode = VB_WR_WRITE, .local = list, .sges = sges), lengthen,
                       sges);
        expect_refused(*VB_WORK(.opcode = VB_WR_READ, .local = list, .sges = sges), shorten, sges);
        expect_refused(*VB_WORK(.local = list, .sges = sges), drop_entry, sges);
        expect_refused(*VB_WORK(.local = list, .sges = sges), name_too_many, sges);
        expect_refused(*VB_WORK(.local = list, .sges = sges), end_list, sges);
    }
    expect_refused(*VB_WORK(.length = VB_HNS_WQE_INLINE_BYTES + 1, .is_inline = true),
                   keep_inline_in_wqe, 1);
}
