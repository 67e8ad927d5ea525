#include "tb/test.h"

/* Code 18 asks for 5.12 ms. That is 1250 ticks, and nearly five ACK timeouts of 2^8. */
enum { TIMER_CODE = 18, TICK = 16, WAIT_CYCLES = 1250 * TICK };

VB_TEST(rnr_wait, "Nothing is sent during an RNR wait, even one that outlasts the ACK timeout")
{
    vb_open_host(0, VB_HOST(.tick_cycles = TICK));
    struct vb_pair pair = vb_connect(
        vb_make_end(vb_host(0), VB_QP(.timeout = 8, .retry_count = 0, .min_rnr_timer = 1)),
        vb_make_end(vb_host(1), VB_QP(.min_rnr_timer = TIMER_CODE)));
    struct vb_rule *sends = vb_count_frames(pair.a, VB_BTH_OPCODE_SEND_ONLY);
    struct vb_rule *frames = vb_count_frames(pair.a, VB_ALL);
    struct vb_rule *naks = vb_count_rnr_naks(pair.b);

    vb_post(pair.a, VB_WORK());
    vb_wait_for_hits(naks, 1);
    VB_CHECK_EQUAL(naks->last_packet.aeth.code, TIMER_CODE);

    vb_sleep(WAIT_CYCLES / 2);
    vb_post(pair.a, VB_WORK(.opcode = VB_WR_WRITE));
    vb_sleep(WAIT_CYCLES / 2 - 100);
    VB_CHECK_EQUAL(frames->hits, 1);
    vb_receive(pair.b, VB_WORK());

    vb_expect_send(pair.a, VB_WC_SUCCESS);
    vb_expect_send(pair.a, VB_WC_SUCCESS);
    vb_expect_receive(pair.b, VB_WC_SUCCESS);
    VB_CHECK_EQUAL(sends->hits, 2);
    VB_CHECK(sends->last_cycle >= naks->last_cycle + WAIT_CYCLES);
    VB_CHECK(sends->last_cycle < naks->last_cycle + WAIT_CYCLES + VB_QUIET_CYCLES);
}
