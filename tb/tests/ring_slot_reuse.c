#include "tb/test.h"

enum { MTU = 256, PACKETS = 3, LONG_PACKETS = 300 };

/*
 * Fills the SQ with a send, the request, and sends behind it. The first send then completes, and
 * an unlike WQE takes its place. Returns the count of packets of them all.
 */
static uint32_t reuse_slot_before(struct vb_puppet *puppet, enum vb_wr_opcode opcode,
                                  uint32_t packets)
{
    struct vb_end *end = puppet->end;
    const uint32_t depth = end->qp.shape.granted.send_wrs;

    vb_post_to_puppet(puppet, VB_WR_SEND, 8);
    vb_post_to_puppet(puppet, opcode, packets * MTU);
    for (uint32_t i = 2; i < depth; i++)
        vb_post_to_puppet(puppet, VB_WR_SEND_IMMEDIATE, 8);
    vb_hear_request(puppet, VB_BTH_OPCODE_SEND_ONLY, 0);
    vb_say_ack(puppet, 0);
    vb_expect_send(end, VB_WC_SUCCESS);
    vb_post(end, VB_WORK(.opcode = VB_WR_WRITE_IMMEDIATE, .length = 40, .is_inline = true));
    return depth + packets;
}

static void hear_up_to(struct vb_puppet *puppet, uint32_t total)
{
    while (vb_puppet_next(puppet).header.psn != vb_nth_psn(puppet->end, total - 1))
        continue;
}

static void acknowledge_all(struct vb_puppet *puppet, uint32_t total)
{
    vb_say_ack(puppet, total - 1);
    while (vb_sends_outstanding(puppet->end) > 0)
        vb_expect_send(puppet->end, VB_WC_SUCCESS);
}

static void while_sent(struct vb_puppet *puppet)
{
    struct vb_rule *last = vb_count_frames(puppet->end, VB_BTH_OPCODE_WRITE_LAST);
    uint32_t total = reuse_slot_before(puppet, VB_WR_WRITE, LONG_PACKETS);
    VB_CHECK_EQUAL(vb_remove_rule(last), 0);
    hear_up_to(puppet, total);
    acknowledge_all(puppet, total);
}

static void before_retry(struct vb_puppet *puppet)
{
    uint32_t total = reuse_slot_before(puppet, VB_WR_WRITE, PACKETS);
    hear_up_to(puppet, total);
    vb_say_nak(puppet, 1, VB_NAK_CODE_SEQUENCE);
    vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_FIRST, 1);
    hear_up_to(puppet, total);
    acknowledge_all(puppet, total);
}

static void before_responses(struct vb_puppet *puppet)
{
    uint32_t total = reuse_slot_before(puppet, VB_WR_READ, PACKETS);
    hear_up_to(puppet, total);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_FIRST, 1, MTU);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_MIDDLE, 2, MTU);
    vb_say_response(puppet, VB_BTH_OPCODE_READ_RESPONSE_LAST, 3, MTU);
    VB_CHECK_EQUAL(vb_expect_send(puppet->end, VB_WC_SUCCESS).length, PACKETS * MTU);
    acknowledge_all(puppet, total);
}

static void before_flush(struct vb_puppet *puppet)
{
    hear_up_to(puppet, reuse_slot_before(puppet, VB_WR_WRITE, PACKETS));
    vb_move(puppet->end, VB_QP_STATE_ERR);
    VB_CHECK_EQUAL(vb_expect_flush(puppet->end), puppet->end->qp.shape.granted.send_wrs);
}

VB_TEST(ring_slot_reuse,
        "The slot before a WQE is reused while that is sent, retried, read into or flushed")
{
    static void (*const moments[])(struct vb_puppet *) = {while_sent, before_retry,
                                                          before_responses, before_flush};

    for (unsigned i = 0; i < VB_COUNT(moments); i++)
        moments[i](vb_make_puppet(vb_host(0),
                                  VB_QP(.mtu = MTU, .timeout = 0, .send_depth = vb_between(2, 4))));
}
