#include "tb/test.h"

/* Wireshark takes a send of under 16 bytes for a malformed RPC, which would alarm a newcomer. */
static uint32_t short_length(void)
{
    return vb_between(16, 64);
}

static void use_every_operation(void *argument)
{
    struct vb_end *end = argument;
    for (enum vb_wr_opcode opcode = VB_WR_WRITE; opcode <= VB_WR_READ; opcode++) {
        vb_transfer(end, VB_WORK(.opcode = opcode, .length = short_length()));
        vb_transfer(end, VB_WORK(.opcode = opcode, .length = vb_between(2049, 5000), .sges = 3));
    }
    vb_transfer(end, VB_WORK(.length = short_length(), .is_inline = true));
}

VB_TEST(smoke, "Every operation, short and long, in both directions at once, and an interrupt")
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    vb_arm(pair.b->receive_cq, false);
    vb_transfer(pair.a, VB_WORK());
    vb_expect_event(pair.b->host, VB_EVENT_TYPE_COMPLETION, pair.b->receive_cq->number);

    vb_spawn(use_every_operation, pair.a);
    vb_spawn(use_every_operation, pair.b);
}
