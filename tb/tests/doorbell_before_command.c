#include "tb/test.h"

/* They share a cache set, so each of their doorbells waits for a context. */
enum { CROWD = 3 * VB_CACHE_WAYS, SPACING = 64, ROUNDS = 3, LATENCY = 100 };

static void queue_doorbells(struct vb_end *const *crowd)
{
    for (unsigned i = 0; i < ROUNDS * CROWD; i++)
        vb_start(crowd[i % CROWD], VB_EMPTY_WRITE());
}

VB_TEST(doorbell_before_command, "A command does not overtake a doorbell that waits behind others")
{
    struct vb_host *host = vb_host(0);
    struct vb_end *crowd[CROWD];

    for (unsigned i = 0; i < CROWD; i++)
        crowd[i] = vb_make_own_peer(host, VB_QP(.number = (i + 1) * SPACING, .timeout = 0));
    struct vb_end *doomed = vb_make_puppet(host, VB_QP())->end;
    struct vb_pair pair = vb_make_pair(VB_QP(.timeout = 0));
    vb_transfer(pair.a, VB_WORK());
    vb_fix_latency(host, LATENCY);

    /* A doorbell that came too late would find no QP, and be counted. */
    queue_doorbells(crowd);
    vb_post(doomed, VB_WORK());
    vb_destroy_end(doomed);
    vb_settle();
    VB_CHECK_EQUAL(vb_host_counter(host, VB_COUNTER_DOORBELLS_DROPPED), 0);

    /* Or it would announce requests of the old connection to the new one. */
    queue_doorbells(crowd);
    vb_receive(pair.a, VB_WORK());
    vb_post(pair.a, VB_EMPTY_WRITE());
    vb_reconnect(pair);
    struct vb_rule *frames = vb_count_frames(pair.a, VB_ALL);
    vb_settle();
    VB_CHECK_EQUAL(frames->hits, 0);
    VB_CHECK_EQUAL(vb_host_counter(host, VB_COUNTER_DOORBELLS_DROPPED), 0);
    vb_exchange(pair, VB_OPCODES, 100);
}
