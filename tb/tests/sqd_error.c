#include "tb/test.h"

VB_TEST(sqd_error,
        "A QP that fails while it drains flushes what waits, and never reports the drain")
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP());
    struct vb_end *end = puppet->end;
    struct vb_modify_qp_command drain = vb_change_to_drain(end);

    vb_post_to_puppet(puppet, VB_WR_WRITE, 8);
    vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, 0);
    vb_modify(end, &drain);
    if (vb_can_post(end, VB_WR_NOP))
        vb_post(end, VB_WORK(.opcode = VB_WR_NOP));
    vb_post_to_puppet(puppet, VB_WR_SEND, 8);

    vb_say_nak(puppet, 0, VB_NAK_CODE_REMOTE_ACCESS);
    vb_expect_send(end, VB_WC_REMOTE_ACCESS);
    vb_expect_failed(end, VB_EVENT_TYPE_QP_FAILED);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
    VB_CHECK_EQUAL(vb_take_events(end->host, VB_EVENT_TYPE_SQ_DRAINED, end->qp.number), 0);
}
