#include "tb/test.h"

static void expect_refusal(const struct vb_qp_options *options, struct vb_sge target,
                           enum vb_nak_code code)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), options);
    uint8_t opcode = vb_between(VB_BTH_OPCODE_COMPARE_SWAP, VB_BTH_OPCODE_FETCH_ADD);

    vb_say_atomic(puppet, opcode, 0, target, 1, 0);
    vb_hear_nak(puppet, 0, code);
    vb_expect_failed(puppet->end, code == VB_NAK_CODE_REMOTE_ACCESS
                                      ? VB_EVENT_TYPE_QP_ACCESS_ERROR
                                      : VB_EVENT_TYPE_QP_REQUEST_ERROR);
}

static struct vb_sge word_of(const struct vb_region_options *options)
{
    return vb_slice(vb_make_region(vb_host(0), options), 0, VB_ATOMIC_BYTES);
}

VB_TEST(atomic_refused, "An atomic that is misaligned, or that its QP or key forbids, gets its NAK")
{
    const unsigned other_rights = VB_ALL_RIGHTS & ~VB_RIGHT_REMOTE_ATOMIC;
    const struct vb_sge good = word_of(VB_REGION(.page_offset = 0));

    for (uint32_t offset = 1; offset < VB_ATOMIC_BYTES; offset *= 2)
        expect_refusal(VB_QP(), word_of(VB_REGION(.page_offset = offset)),
                       VB_NAK_CODE_INVALID_REQUEST);
    expect_refusal(VB_QP(.access = VB_RIGHT_REMOTE_WRITE | VB_RIGHT_REMOTE_READ), good,
                   VB_NAK_CODE_INVALID_REQUEST);
    expect_refusal(VB_QP(.max_reads_in = 0), good, VB_NAK_CODE_INVALID_REQUEST);

    expect_refusal(VB_QP(), word_of(VB_REGION(.page_offset = 0, .rights = other_rights)),
                   VB_NAK_CODE_REMOTE_ACCESS);
    expect_refusal(VB_QP(), word_of(VB_REGION(.page_offset = 0, .length = 7)),
                   VB_NAK_CODE_REMOTE_ACCESS);
    /* Address 0 is aligned, but what it stands for is not. */
    expect_refusal(VB_QP(), word_of(VB_REGION(.page_offset = 4, .zero_based = true)),
                   VB_NAK_CODE_REMOTE_ACCESS);
}
