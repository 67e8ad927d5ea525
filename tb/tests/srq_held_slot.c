#include "tb/test.h"

enum { MTU = 256, LAPS = 3 };

VB_TEST(srq_held_slot, "One QP holds a slot of the SRQ while another goes round the rest",
        .features = VB_FEATURE_SRQ)
{
    struct vb_shared *srq = vb_make_srq(vb_host(1), VB_SRQ(.depth = 7, .receive_bytes = 2 * MTU));
    struct vb_puppet *holder = vb_make_puppet(srq->host, VB_QP(.srq = srq, .mtu = MTU));
    struct vb_pair pair = vb_connect_to_srq(srq, VB_QP());
    const uint32_t messages = LAPS * srq->srq.shape.ring.slots;

    vb_transfer(pair.a, VB_WORK());
    uint64_t held = vb_share(srq, VB_WORK(.length = 2 * MTU, .sges = 3));
    vb_say_request(holder, VB_BTH_OPCODE_SEND_FIRST, 0, MTU, (struct vb_sge){0});
    vb_hear_ack(holder, 0);

    /* The order of the posts and that of the slots now part. */
    for (uint32_t i = 0; i < messages; i++)
        vb_start(pair.a, VB_WORK(.sges = 1 + i % 3));
    vb_finish(pair.a);
    vb_say_request(holder, VB_BTH_OPCODE_SEND_LAST, 1, MTU, (struct vb_sge){0});
    vb_hear_ack(holder, 1);
    VB_CHECK_EQUAL(vb_expect_receive(holder->end, VB_WC_SUCCESS).id, held);
    VB_CHECK_EQUAL(vb_query_shared(srq).taken, 2 + messages);
}
