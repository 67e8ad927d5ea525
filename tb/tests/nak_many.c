#include "tb/test.h"

/* More than an engine is likely to number before it starts again. */
enum { RETRIES = 260 };

VB_TEST(nak_many, "One QP goes back hundreds of times, and each time sends just what was lost")
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.timeout = 0));

    vb_fix_latency(puppet->end->host, 2);
    for (uint32_t packet = 0; packet < RETRIES; packet++) {
        vb_post_to_puppet(puppet, VB_WR_WRITE, 8);
        vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, packet);
        vb_say_nak(puppet, packet, VB_NAK_CODE_SEQUENCE);
        vb_hear_request(puppet, VB_BTH_OPCODE_WRITE_ONLY, packet);
        vb_say_ack(puppet, packet);
        vb_expect_send(puppet->end, VB_WC_SUCCESS);
    }
    VB_CHECK_EQUAL(vb_host_counter(puppet->end->host, VB_COUNTER_RETRIES), RETRIES);
}
