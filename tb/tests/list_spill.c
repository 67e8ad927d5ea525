#include "tb/test.h"

/* Beside those on its list, the engine has begun the turns of up to 128 QPs. */
enum { PAIRS = VB_LIST_DEPTH + 200, LONG_ONES = 20 };

VB_TEST(list_spill, "More QPs have work and timers than the lists on the chip hold")
{
    struct vb_cq *cqs[VB_HOSTS];
    struct vb_end *ends[PAIRS][VB_HOSTS];

    for (unsigned host = 0; host < VB_HOSTS; host++) {
        vb_fix_latency(vb_host(host), 1);
        cqs[host] = vb_make_cq(vb_host(host), VB_CQ(.entries = 4 * PAIRS));
    }
    for (unsigned i = 0; i < PAIRS; i++) {
        for (unsigned host = 0; host < VB_HOSTS; host++)
            ends[i][host] = vb_make_end(vb_host(host), VB_QP(.send_cq = cqs[host], .timeout = 16,
                                                             .send_depth = 2, .receive_depth = 2));
        vb_connect(ends[i][0], ends[i][1]);
    }

    struct vb_rule *sends_out = vb_on_list(vb_host(0), VB_SEND_LIST, VB_BURSTS(.is_write = true));
    struct vb_rule *sends_back = vb_on_list(vb_host(0), VB_SEND_LIST, VB_BURSTS());
    struct vb_rule *timers_out = vb_on_list(vb_host(0), VB_TIMER_LIST, VB_BURSTS(.is_write = true));

    /* The first requests are long, so that the other QPs queue up behind them. */
    for (unsigned i = 0; i < PAIRS; i++)
        vb_start(ends[i][0], VB_WORK(.opcode = i < LONG_ONES ? VB_WR_WRITE : i % VB_OPCODES,
                                     .length = i < LONG_ONES ? 32768 : 200, .no_doorbell = true));
    /* No answer arrives until all have been sent, so that all timers run at once. */
    vb_on_frames(VB_FRAMES(.from = ends[0][1], .count = 1, .faults = VB_FRAME_DELAY,
                           .wait_cycles = LONG_ONES * 1600 + PAIRS * 40));
    vb_fix_latency(vb_host(0), 10);
    vb_fix_latency(vb_host(1), 10);
    for (unsigned i = 0; i < PAIRS; i++)
        vb_ring(ends[i][0]);
    for (unsigned i = 0; i < PAIRS; i++)
        vb_finish(ends[i][0]);

    VB_CHECK(sends_out->hits > 0);
    VB_CHECK_EQUAL(sends_back->hits, sends_out->hits);
    VB_CHECK(timers_out->hits > 0);
}
