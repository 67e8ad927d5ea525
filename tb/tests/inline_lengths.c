#include "tb/test.h"

VB_TEST(inline_lengths, "Inline data of every length up to the limit, with no read of a buffer")
{
    struct vb_host *host = vb_host(0);
    uint32_t limit = vb_largest_lists(host->format).inline_bytes;
    struct vb_pair pair = vb_connect(vb_make_end(host, VB_QP(.inline_bytes = limit, .mtu = 256)),
                                     vb_make_end(vb_host(1), VB_QP(.mtu = 256)));
    struct vb_rule *translations =
        vb_on_bursts(host, VB_BURSTS(.client = VB_READ_CLIENT_GATHER_PAGE));

    VB_CHECK(limit >= 101);
    for (uint32_t length = 0; length <= limit; length++) {
        for (enum vb_wr_opcode opcode = 0; opcode < VB_WR_READ; opcode++) {
            /* In the long middle stretch the opcodes take turns. */
            if (length <= 101 || length + 4 > limit || length % VB_WR_READ == opcode)
                vb_start(pair.a, VB_WORK(.opcode = opcode, .length = length, .is_inline = true,
                                         .sges = vb_between(1, 3)));
        }
    }
    vb_finish(pair.a);
    VB_CHECK_EQUAL(translations->hits, 0);
}
