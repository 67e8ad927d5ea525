#include "tb/test.h"

static struct vb_puppet *begin(enum vb_wr_opcode opcode)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.rnr_retry = 0));

    vb_post_to_puppet(puppet, opcode, 8);
    vb_puppet_next(puppet);
    return puppet;
}

static void fail_unanswered(enum vb_wr_opcode opcode)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.retry_count = 0, .timeout = 5));
    vb_post_to_puppet(puppet, opcode, 8);
    vb_puppet_next(puppet);
    vb_expect_send(puppet->end, VB_WC_RETRY_EXCEEDED);

    vb_climb_to(puppet->end, VB_QP_STATE_RTS);
    vb_post(puppet->end, VB_WORK(.opcode = opcode, .malformed = true));
    vb_expect_send(puppet->end, VB_WC_LOCAL_QP_OP);
}

VB_TEST(error_any_request,
        "Any answer or none, even one that makes no sense for a request, fails it with its cause")
{
    for (enum vb_wr_opcode opcode = 0; opcode < VB_OPCODES; opcode++) {
        struct vb_puppet *puppet = begin(opcode);
        vb_say_nak(puppet, 0, VB_NAK_CODE_REMOTE_ACCESS);
        vb_expect_send(puppet->end, VB_WC_REMOTE_ACCESS);

        puppet = begin(opcode);
        vb_say_nak(puppet, 0, VB_NAK_CODE_INVALID_REQUEST);
        vb_expect_send(puppet->end, VB_WC_REMOTE_INVALID_REQUEST);

        puppet = begin(opcode);
        vb_say_nak(puppet, 0, VB_NAK_CODE_REMOTE_OP);
        vb_expect_send(puppet->end, VB_WC_REMOTE_OP);

        puppet = begin(opcode);
        vb_puppet_acknowledge(puppet, vb_nth_psn(puppet->end, 0), VB_AETH_KIND_RNR, 1);
        vb_expect_send(puppet->end, VB_WC_RNR_RETRY_EXCEEDED);

        puppet = begin(opcode);
        vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 0, 12);
        vb_expect_send(puppet->end, VB_WC_BAD_RESPONSE);
        fail_unanswered(opcode);
    }
}
