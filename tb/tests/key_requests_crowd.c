#include "tb/test.h"

/* More than the queue before the binder holds. Between them the windows overfill the key cache. */
enum {
    QPS = 74,
    WINDOWS_OF_A_QP = 4,
    WINDOWS = QPS * WINDOWS_OF_A_QP,
    BYTES = 16,
};

enum { REBINDING_QPS = 12, REBINDS = 600, JITTER = 60 };

/* With an uneven latency, binds come to that queue at every phase of the binder's work. */
static void rebind_often(struct vb_end *const *ends, struct vb_view *const *windows,
                         const struct vb_region *region)
{
    vb_node_set_timing(region->host->node,
                       &(struct vb_bus_timing){.min_latency = 2, .max_latency = JITTER});
    for (unsigned i = 0; i < REBINDS; i++) {
        unsigned qp = i % REBINDING_QPS;
        vb_start(ends[qp], VB_SHOW(windows[qp], vb_slice(region, qp * BYTES, BYTES)));
    }
    for (unsigned i = 0; i < REBINDING_QPS; i++)
        vb_finish(ends[i]);
}

VB_TEST(key_requests_crowd, "The binds of many QPs wait for one late key, and each takes effect",
        .opcodes = 1U << VB_WR_BIND)
{
    struct vb_pair reader = vb_make_pair(VB_QP(.timeout = 12));
    struct vb_host *host = reader.b->host;
    struct vb_region *here = vb_make_region(reader.a->host, VB_REGION());
    struct vb_region *there = vb_make_region(host, VB_REGION(.index = 3000));
    struct vb_cq *cq = vb_make_cq(host, VB_CQ(.entries = WINDOWS));
    struct vb_end *ends[QPS];
    struct vb_view *windows[WINDOWS];

    vb_fix_latency(host, 2);
    vb_evict_key(host, there->key.value);
    for (unsigned i = 0; i < QPS; i++)
        ends[i] = vb_make_own_peer(host, VB_QP(.send_cq = cq, .send_depth = WINDOWS_OF_A_QP));
    for (unsigned i = 0; i < WINDOWS; i++)
        windows[i] = vb_make_view(host, VB_VIEW(VB_KEY_KIND_WINDOW_1));

    vb_on_bursts(host,
                 VB_BURSTS(.client = VB_READ_CLIENT_KEY_CONTEXT, .count = 1, .fault = VB_BUS_LATE));
    for (unsigned i = 0; i < WINDOWS; i++)
        vb_start(ends[i % QPS], VB_SHOW(windows[i], vb_slice(there, i * BYTES, BYTES)));
    for (unsigned i = 0; i < QPS; i++)
        vb_finish(ends[i]);
    rebind_often(ends, windows, there);

    for (unsigned i = 0; i < WINDOWS; i++)
        vb_start(reader.a, VB_WORK(.opcode = VB_WR_READ, VB_LOCAL(vb_slice(here, i * BYTES, BYTES)),
                                   .remote = vb_view_slice(windows[i], 0, 0)));
    vb_finish(reader.a);
    VB_CHECK(memcmp(here->bytes, there->bytes, WINDOWS * BYTES) == 0);

    /* The region has counted them all, and is free only when the last has gone. */
    for (unsigned i = 1; i < WINDOWS; i++)
        vb_destroy_view(windows[i]);
    VB_CHECK_EQUAL(vb_try_destroy_region(there), VB_COMMAND_STATUS_BUSY);
    vb_destroy_view(windows[0]);
    vb_destroy_region(there);
}
