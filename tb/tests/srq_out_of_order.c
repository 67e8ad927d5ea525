#include "tb/test.h"

enum { MTU = 256, QPS = 3, LAPS = 5 };

/* The oldest receive is held by a message that has begun, while others pass it. */
static void overtake(enum vb_qp_type type)
{
    struct vb_shared *srq = vb_make_srq(vb_host(0), VB_SRQ());
    struct vb_puppet *slow = vb_make_puppet(srq->host, VB_QP(.srq = srq, .mtu = MTU));
    struct vb_pair fast = vb_connect_to_srq(srq, VB_QP(.type = type));
    const struct vb_sge none = {0};
    uint64_t oldest = vb_share(srq, VB_WORK(.length = 2 * MTU));

    vb_say_request(slow, VB_BTH_OPCODE_SEND_FIRST, 0, MTU, none);
    vb_hear_ack(slow, 0);
    for (enum vb_wr_opcode opcode = 0; opcode < VB_OPCODES; opcode++)
        if (vb_needs_receive(opcode) && vb_can_post(fast.a, opcode))
            vb_transfer(fast.a, VB_WORK(.opcode = opcode));
    vb_say_request(slow, VB_BTH_OPCODE_SEND_LAST, 1, 1, none);
    vb_hear_ack(slow, 1);
    VB_CHECK_EQUAL(vb_expect_receive(slow->end, VB_WC_SUCCESS).id, oldest);
}

VB_TEST(srq_out_of_order, "Receives that complete out of order go back to the SRQ's free list",
        .features = VB_FEATURE_SRQ)
{
    struct vb_shared *srq = vb_make_srq(vb_host(0), VB_SRQ(.depth = QPS));
    struct vb_puppet *puppets[QPS];
    const struct vb_sge none = {0};

    for (unsigned i = 0; i < QPS; i++)
        puppets[i] = vb_make_puppet(srq->host, VB_QP(.srq = srq, .mtu = MTU));
    for (unsigned lap = 0; lap < LAPS; lap++) {
        uint64_t ids[QPS];
        for (unsigned i = 0; i < QPS; i++) {
            ids[i] = vb_share(srq, VB_WORK(.length = 2 * MTU, .sges = 2));
            vb_say_request(puppets[i], VB_BTH_OPCODE_SEND_FIRST, 2 * lap, MTU, none);
            vb_hear_ack(puppets[i], 2 * lap);
        }
        for (unsigned turn = 0; turn < QPS; turn++) {
            unsigned i = (lap + QPS - turn) % QPS;
            vb_say_request(puppets[i], VB_BTH_OPCODE_SEND_LAST, 2 * lap + 1, 1 + i, none);
            vb_hear_ack(puppets[i], 2 * lap + 1);
            VB_CHECK_EQUAL(vb_expect_receive(puppets[i]->end, VB_WC_SUCCESS).id, ids[i]);
        }
    }

    overtake(VB_QP_TYPE_RC);
    for (enum vb_qp_type type = vb_first_unreliable_type(); type <= VB_QP_TYPE_UD; type++)
        overtake(type);
}
