#include "tb/test.h"

enum { MTU = 256 };

static struct vb_puppet *begin_message(struct vb_shared *srq)
{
    struct vb_puppet *puppet = vb_make_puppet(srq->host, VB_QP(.srq = srq, .mtu = MTU));

    vb_say_request(puppet, VB_BTH_OPCODE_SEND_FIRST, 0, MTU, (struct vb_sge){0});
    vb_hear_ack(puppet, 0);
    return puppet;
}

static void expect_last_wqe(struct vb_end *end, unsigned flushed)
{
    struct vb_wc completion;

    vb_expect_event(end->host, VB_EVENT_TYPE_LAST_WQE, end->qp.number);
    VB_CHECK_EQUAL(vb_poll(end->receive_cq), flushed);
    while (vb_take_completion(end, &completion))
        VB_CHECK_EQUAL(completion.status, VB_WC_FLUSHED);
}

/* UC has no ACK to show that the first packet has taken its receive. */
static void flush_unreliable_message(struct vb_shared *srq)
{
    struct vb_puppet *puppet =
        vb_make_puppet(srq->host, VB_QP(.type = VB_QP_TYPE_UC, .srq = srq, .mtu = MTU));
    struct vb_rule *payload =
        vb_on_bursts(srq->host, VB_BURSTS(.is_write = true, .client = VB_WRITE_CLIENT_PAYLOAD));

    vb_share(srq, VB_WORK(.length = 3 * MTU));
    vb_wait_for_doorbells(srq->host);
    vb_say_request(puppet, VB_UC(SEND_FIRST), 0, MTU, (struct vb_sge){0});
    vb_wait_for_hits(payload, 1);
    vb_move(puppet->end, VB_QP_STATE_ERR);
    expect_last_wqe(puppet->end, 1);
}

VB_TEST(srq_last_wqe, "A QP in ERR flushes only what it took from its SRQ, and then says so",
        .features = VB_FEATURE_SRQ)
{
    struct vb_shared *srq = vb_make_srq(vb_host(0), VB_SRQ());
    struct vb_pair bystander = vb_connect_to_srq(srq, VB_QP());

    for (unsigned i = 0; i < 3; i++)
        vb_share(srq, VB_WORK(.length = 3 * MTU));

    struct vb_end *idle = vb_make_puppet(srq->host, VB_QP(.srq = srq))->end;
    vb_move(idle, VB_QP_STATE_ERR);
    expect_last_wqe(idle, 0);

    struct vb_puppet *puppet = begin_message(srq);
    vb_move(puppet->end, VB_QP_STATE_ERR);
    expect_last_wqe(puppet->end, 1);

    puppet = begin_message(srq);
    vb_say_send(puppet, 1);
    vb_hear_nak(puppet, 1, VB_NAK_CODE_INVALID_REQUEST);
    expect_last_wqe(puppet->end, 1);

    VB_CHECK_EQUAL(vb_shared_outstanding(srq), 1);
    vb_perform(bystander.a, VB_WORK());
    vb_expect_receive(bystander.b, VB_WC_SUCCESS);

    if (vb_format_has(srq->host->format, VB_FEATURE_UC))
        flush_unreliable_message(srq);
}
