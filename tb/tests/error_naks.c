#include "tb/test.h"

static void refuse_third_packet(enum vb_nak_code code, enum vb_wc_status status)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.retry_count = 0));

    vb_post_to_puppet(puppet, VB_WR_SEND, 10);
    uint64_t refused = vb_post_to_puppet(puppet, VB_WR_WRITE, 3000);
    vb_post_to_puppet(puppet, VB_WR_SEND, 10);
    for (unsigned packet = 0; packet < 5; packet++)
        vb_puppet_next(puppet);

    vb_say_nak(puppet, 2, code);
    vb_expect_send(puppet->end, VB_WC_SUCCESS);
    VB_CHECK_EQUAL(vb_expect_send(puppet->end, status).id, refused);

    /* The first error keeps its cause, and a late ACK revives nothing. */
    vb_say_ack(puppet, 4);
    vb_expect_send(puppet->end, VB_WC_FLUSHED);
    vb_expect_failed(puppet->end, VB_EVENT_TYPE_QP_FAILED);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
}

VB_TEST(error_naks,
        "Each fatal NAK gives its status to the request that it names, and flushes the rest")
{
    refuse_third_packet(VB_NAK_CODE_INVALID_REQUEST, VB_WC_REMOTE_INVALID_REQUEST);
    refuse_third_packet(VB_NAK_CODE_REMOTE_ACCESS, VB_WC_REMOTE_ACCESS);
    refuse_third_packet(VB_NAK_CODE_REMOTE_OP, VB_WC_REMOTE_OP);
}
