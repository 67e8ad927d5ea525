#include "tb/test.h"

/* They share a cache set, so each of their doorbells waits for a context. */
enum { CROWD = 3 * VB_CACHE_WAYS, SPACING = 64, ROUNDS = 3, LATENCY = 100 };

static void queue_doorbells(struct vb_end *const *crowd)
{
    for (unsigned i = 0; i < ROUNDS * CROWD; i++)
        vb_start(crowd[i % CROWD], VB_EMPTY_WRITE());
}

/* A datagram that came too early would find no receive, and be lost. */
static void receive_behind(struct vb_end *const *crowd, struct vb_shared *srq)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP(.type = VB_QP_TYPE_UD, .srq = srq));

    for (unsigned ahead = 1; ahead <= CROWD; ahead++) {
        vb_settle();
        vb_query(puppet->end); /* which keeps its own context in the cache */
        for (unsigned i = 0; i < ahead; i++)
            vb_start(crowd[(ahead * ahead / 2 + i) % CROWD], VB_EMPTY_WRITE());
        vb_receive(puppet->end, VB_WORK());
        vb_say_send(puppet, ahead);
        vb_expect_receive(puppet->end, VB_WC_SUCCESS);
    }
}

VB_TEST(doorbell_before_command,
        "Neither a command nor a packet overtakes a doorbell that waits behind others")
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

    receive_behind(crowd, NULL);
    if (vb_format_has(host->format, VB_FEATURE_SRQ))
        receive_behind(crowd, vb_make_srq(host, VB_SRQ()));
}
