#include "tb/test.h"

/* The datagrams are more than the link and the engine hold, and the doorbells than the QP unit. */
enum { DATAGRAMS = 100, BYTES = 4096, DOORBELLS = VB_QP_QUEUE_DEPTH + 50, JAM_CYCLES = 14000 };

static void miss_the_cache(void *host)
{
    vb_make_end(host, VB_QP());
}

VB_TEST(backpressure_departures, "Datagrams that leave while the QP unit is stalled all complete")
{
    struct vb_end *sender = vb_make_pair(VB_QP(.type = VB_QP_TYPE_UD, .send_depth = DATAGRAMS,
                                               .receive_depth = DATAGRAMS))
                                .a;
    struct vb_end *ringer = vb_make_pair(VB_QP(.send_depth = DOORBELLS, .timeout = 0)).a;
    struct vb_host *host = sender->host;

    vb_fix_latency(host, 2);
    for (unsigned i = 0; i < DATAGRAMS; i++)
        vb_start(sender, VB_WORK(.length = BYTES, .no_doorbell = true));
    struct vb_rule *jam = vb_on_frames(
        VB_FRAMES(.from = sender, .count = 1, .faults = VB_FRAME_DELAY, .wait_cycles = JAM_CYCLES));
    vb_ring(sender);
    vb_wait_for_hits(jam, 1);
    vb_sleep(JAM_CYCLES - VB_QUIET_CYCLES);

    struct vb_rule *late = vb_on_bursts(
        host, VB_BURSTS(.client = VB_READ_CLIENT_QP_CONTEXT, .count = 1, .fault = VB_BUS_LATE));
    struct vb_task *stall = vb_spawn(miss_the_cache, host);
    vb_wait_for_hits(late, 1);
    struct vb_rule *frames = vb_count_frames(sender, VB_ALL);
    for (unsigned i = 0; i < DOORBELLS; i++)
        vb_start(ringer, VB_EMPTY_WRITE());
    vb_join(stall);
    VB_CHECK(frames->hits > 0);

    vb_finish(sender);
    vb_finish(ringer);
}
