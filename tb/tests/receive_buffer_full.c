#include "tb/test.h"

enum { MTU = 4096, PACKETS = 48, BUFFER_PACKETS = 65536 / MTU };

VB_TEST(receive_buffer_full, "A responder with slow memory holds up the link, and drops nothing")
{
    struct vb_pair pair = vb_make_pair(VB_QP(.mtu = MTU, .timeout = 0));
    struct vb_region *target = vb_make_region(pair.b->host, VB_REGION(.length = PACKETS * MTU));
    struct vb_rule *frames = vb_count_frames(pair.a, VB_ALL);
    struct vb_rule *landed =
        vb_on_bursts(pair.b->host, VB_BURSTS(.is_write = true, .client = VB_WRITE_CLIENT_PAYLOAD));

    vb_fix_latency(pair.a->host, 10);
    vb_fix_latency(pair.b->host, 4000);
    vb_start(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .length = PACKETS * MTU,
                             .remote = vb_slice(target, 0, 0)));
    vb_wait_for_hits(landed, 1);
    VB_CHECK(frames->hits > BUFFER_PACKETS);

    vb_fix_latency(pair.b->host, 100);
    vb_finish(pair.a);
    VB_CHECK_EQUAL(frames->hits, PACKETS);
}
