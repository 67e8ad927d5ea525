#include "tb/test.h"

static void expect_refused(struct vb_end *end, enum vb_qp_state state)
{
    struct vb_modify_qp_command change = vb_change_for(end, state);

    VB_CHECK_EQUAL(vb_try_modify(end, &change), VB_COMMAND_STATUS_BAD_TRANSITION);
}

VB_TEST(sqd_drain, "In SQD what has begun is finished, with retries, and the rest waits for RTS")
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.max_reads_out = 1, .timeout = 14));
    struct vb_end *end = puppet->end;

    vb_post_to_puppet(puppet, VB_WR_READ, 8);
    vb_post_to_puppet(puppet, VB_WR_SEND, 8);
    vb_post_to_puppet(puppet, VB_WR_READ, 8);
    vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 0);
    vb_hear_request(puppet, VB_BTH_OPCODE_SEND_ONLY, 1);

    struct vb_modify_qp_command drain = vb_change_to_drain(end);
    vb_modify(end, &drain);
    vb_post_to_puppet(puppet, VB_WR_SEND, 8);
    VB_CHECK(vb_query(end).draining);
    expect_refused(end, VB_QP_STATE_RTS);
    expect_refused(end, VB_QP_STATE_SQD);

    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 0, 8);
    vb_say_nak(puppet, 1, VB_NAK_CODE_SEQUENCE);
    vb_hear_request(puppet, VB_BTH_OPCODE_SEND_ONLY, 1);
    VB_CHECK_EQUAL(vb_take_events(end->host, VB_EVENT_TYPE_SQ_DRAINED, end->qp.number), 0);
    vb_say_ack(puppet, 1);
    vb_expect_event(end->host, VB_EVENT_TYPE_SQ_DRAINED, end->qp.number);
    VB_CHECK_EQUAL(vb_poll(end->send_cq), 2);
    VB_CHECK(!vb_query(end).draining);

    /* As a responder it goes on. */
    vb_receive(end, VB_WORK());
    vb_say_send(puppet, 0);
    vb_hear_ack(puppet, 0);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);

    vb_move(end, VB_QP_STATE_RTS);
    vb_hear_request(puppet, VB_BTH_OPCODE_READ_REQUEST, 2);
    vb_hear_request(puppet, VB_BTH_OPCODE_SEND_ONLY, 3);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_ONLY, 2, 8);
    vb_say_ack(puppet, 3);
    vb_finish(end);
}
