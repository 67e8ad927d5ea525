#include "tb/test.h"

enum { LATENCY = 10, OFFSETS = 130 };

VB_TEST(doorbell_retire_race,
        "A post at any cycle around the retirement of the last request is sent, once")
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.send_depth = 3, .timeout = 0));
    struct vb_rule *cqes = vb_count_cqe_writes(puppet->end->host);
    unsigned retired_first = 0;

    vb_fix_latency(puppet->end->host, LATENCY);
    vb_post_to_puppet(puppet, VB_WR_SEND, 8);
    for (uint32_t packet = 0; packet < OFFSETS; packet++) {
        vb_hear_request(puppet, packet % 2 ? VB_BTH_OPCODE_WRITE_ONLY : VB_BTH_OPCODE_SEND_ONLY,
                        packet);
        vb_say_ack(puppet, packet);
        vb_sleep(packet);
        retired_first += cqes->hits > packet;
        vb_post_to_puppet(puppet, packet % 2 ? VB_WR_SEND : VB_WR_WRITE, 8);
        vb_expect_send(puppet->end, VB_WC_SUCCESS);
    }
    VB_CHECK(retired_first > 0 && retired_first < OFFSETS);
    vb_puppet_next(puppet);
    vb_say_ack(puppet, OFFSETS);
    vb_puppet_expect_silence(puppet, VB_QUIET_CYCLES);
}
