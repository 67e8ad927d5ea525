#include "tb/test.h"

static bool is_solicited(const struct vb_packet *packet, void *unused)
{
    (void)unused;
    return packet->header.solicited;
}

/* Neither the fence nor a lack of a completion changes that. */
static void mix_flags(struct vb_end *end, enum vb_wr_opcode opcode, const struct vb_rule *marked)
{
    enum { UNSIGNALLED = 1, FENCE = 2, SOLICITED = 4, COMBINATIONS = 8 };
    const uint32_t before = marked->hits;

    for (unsigned flags = COMBINATIONS; flags-- > 0;)
        vb_start(end, VB_WORK(.opcode = opcode, .unsignalled = flags & UNSIGNALLED,
                              .fence = flags & FENCE, .solicited = flags & SOLICITED));
    vb_finish(end);
    VB_CHECK_EQUAL(marked->hits - before, vb_needs_receive(opcode) ? COMBINATIONS / 2 : 0);
}

VB_TEST(flag_solicited, "The solicited bit is on the last packet of a message that uses a receive")
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_rule *marked = vb_on_frames(VB_FRAMES(.filter = is_solicited));
    uint32_t sent = 0;

    for (enum vb_wr_opcode opcode = 0; opcode < VB_OPCODES; opcode++) {
        for (uint32_t packets = 1; packets <= 3; packets += 2) {
            uint32_t before = marked->hits;
            vb_start(pair.a, VB_WORK(.opcode = opcode, .length = packets * 1024));
            vb_transfer(pair.a,
                        VB_WORK(.opcode = opcode, .length = packets * 1024, .solicited = true));
            sent += 2 * packets;
            VB_CHECK_EQUAL(marked->hits - before, vb_needs_receive(opcode));
            if (vb_needs_receive(opcode))
                VB_CHECK_EQUAL(marked->last_packet.header.psn, vb_nth_psn(pair.a, sent - 1));
        }
    }
    for (enum vb_wr_opcode opcode = 0; opcode < VB_OPCODES; opcode++)
        mix_flags(pair.a, opcode, marked);
}
