#include "tb/test.h"

enum { LENGTH = 3000 };

VB_TEST(flag_fence, "A fenced request from the buffer of a read carries the bytes that were read")
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_region *first = vb_make_region(pair.b->host, VB_REGION());
    struct vb_region *relay = vb_make_region(pair.a->host, VB_REGION());
    struct vb_region *last = vb_make_region(pair.b->host, VB_REGION());

    /* Some of the read's writes to memory take far longer than a fetch does. */
    vb_node_set_timing(pair.a->host->node, &(struct vb_bus_timing){.min_latency = 2,
                                                                   .max_latency = 10,
                                                                   .slow_percent = 30,
                                                                   .slow_latency = 600});
    for (uint64_t at = 0; at < 6 * LENGTH; at += LENGTH) {
        bool as_send = at / LENGTH % 2 == 0;
        VB_CHECK(memcmp(relay->bytes + at, first->bytes + at, LENGTH) != 0);
        if (as_send)
            vb_receive(pair.b, VB_WORK(VB_LOCAL(vb_slice(last, at, LENGTH))));
        vb_post(pair.a, VB_WORK(.opcode = VB_WR_READ, VB_LOCAL(vb_slice(relay, at, LENGTH)),
                                .remote = vb_slice(first, at, 0), .unsignalled = true));
        vb_post(pair.a,
                VB_WORK(.opcode = as_send ? VB_WR_SEND : VB_WR_WRITE, .fence = true,
                        VB_LOCAL(vb_slice(relay, at, LENGTH)), .remote = vb_slice(last, at, 0)));
        vb_expect_send(pair.a, VB_WC_SUCCESS);
        if (as_send)
            vb_expect_receive(pair.b, VB_WC_SUCCESS);
        VB_CHECK(memcmp(last->bytes + at, first->bytes + at, LENGTH) == 0);
    }

    /* With no read before it, a fence has nothing to wait for. */
    vb_transfer(pair.a, VB_WORK(.opcode = VB_WR_READ, .fence = true));
}
