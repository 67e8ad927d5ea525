#include "tb/test.h"

enum { READS = 2100, LOST_AFTER = 150 };

VB_TEST(read_many, "One QP answers thousands of reads, and repeats those whose answers are lost")
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_rule *responses = vb_count_frames(pair.b, VB_BTH_OPCODE_READ_RESPONSE_ONLY);

    vb_fix_latency(pair.a->host, 2);
    vb_fix_latency(pair.b->host, 2);
    for (unsigned i = 1; i <= READS; i++) {
        if (i % LOST_AFTER == 1)
            vb_drop_next(pair.b, VB_BTH_OPCODE_READ_RESPONSE_ONLY);
        vb_start(pair.a,
                 VB_WORK(.opcode = VB_WR_READ, .length = 0, .sges = 0, .no_doorbell = i % 10 != 0));
    }
    vb_finish(pair.a);
    VB_CHECK(responses->hits > READS);
}
