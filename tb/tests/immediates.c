#include "tb/test.h"

static void expect_receive(struct vb_pair pair, const struct vb_work *work,
                           enum vb_wc_opcode opcode)
{
    /* A write leaves the receive's buffers alone, so it needs none. */
    bool is_write = work->opcode == VB_WR_WRITE_IMMEDIATE;
    vb_receive(pair.b, VB_WORK(.length = is_write ? 0 : 4000, .sges = is_write ? 0 : 2));
    vb_post(pair.a, work);

    struct vb_wc received = vb_expect_receive(pair.b, VB_WC_SUCCESS);
    VB_CHECK_EQUAL(received.opcode, opcode);
    VB_CHECK_EQUAL(received.length, work->length);
    VB_CHECK_EQUAL(received.has_immediate, work->opcode != VB_WR_SEND);
    if (received.has_immediate)
        VB_CHECK_EQUAL(received.immediate, work->immediate);
    VB_CHECK_EQUAL(vb_expect_send(pair.a, VB_WC_SUCCESS).opcode,
                   is_write ? VB_WC_WRITE : VB_WC_SEND);
}

VB_TEST(immediates, "Immediate data reaches the completion, with the right opcode and length")
{
    static const uint32_t immediates[] = {0, 0x01020304, UINT32_MAX};
    struct vb_pair pair = vb_make_pair(VB_QP());

    for (unsigned i = 0; i < VB_COUNT(immediates); i++) {
        struct vb_work work = *VB_WORK(.length = 1001 * i, .immediate = immediates[i]);
        expect_receive(pair, &work, VB_WC_RECEIVE);
        work.opcode = VB_WR_SEND_IMMEDIATE;
        expect_receive(pair, &work, VB_WC_RECEIVE);
        work.opcode = VB_WR_WRITE_IMMEDIATE;
        expect_receive(pair, &work, VB_WC_RECEIVE_WRITE_IMMEDIATE);
    }
}
