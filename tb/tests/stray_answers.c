#include "tb/test.h"

enum { LENGTH = 8 };

/* The QP has timed out and gone back, but its WQE is late, so it has not yet sent again.
 */
static void refuse_after_going_back(void)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.timeout = 9, .rnr_retry = 0));
    struct vb_end *end = puppet->end;

    vb_post_to_puppet(puppet, VB_WR_SEND, LENGTH);
    vb_hear_request(puppet, VB_BTH_OPCODE_SEND_ONLY, 0);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
    struct vb_rule *late = vb_on_bursts(
        end->host, VB_BURSTS(.client = VB_READ_CLIENT_SEND_WQE, .count = 1, .fault = VB_BUS_LATE));
    vb_wait_for_hits(late, 1);
    vb_puppet_acknowledge(puppet, end->first_psn, VB_AETH_KIND_RNR, 1);

    vb_hear_request(puppet, VB_BTH_OPCODE_SEND_ONLY, 0);
    vb_say_ack(puppet, 0);
    vb_expect_send(end, VB_WC_SUCCESS);
}

static void refuse_with_data(void)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.timeout = 0));
    struct vb_packet response =
        vb_puppet_packet(puppet, VB_BTH_OPCODE_READ_RESPONSE_ONLY, puppet->end->first_psn);

    vb_post_to_puppet(puppet, VB_WR_READ, LENGTH);
    vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 0);
    response.length = LENGTH;
    response.aeth.kind = VB_AETH_KIND_NAK;
    response.aeth.code = VB_NAK_CODE_REMOTE_ACCESS;
    vb_puppet_send(puppet, &response);
    vb_expect_nothing(puppet->end, VB_QUIET_CYCLES);

    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 0, LENGTH);
    vb_expect_send(puppet->end, VB_WC_SUCCESS);
}

VB_TEST(stray_answers, "An RNR NAK that a retry has overtaken, or a NAK with read data, is ignored")
{
    refuse_after_going_back();
    refuse_with_data();
}
