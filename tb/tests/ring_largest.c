#include "tb/test.h"

enum { MOST_SLOTS = 1 << 15, CHAIN = 250, MESSAGES = 3, ROOM_TO_THE_END = 30 };

/* Halves the depth until the format has such a queue. */
static struct vb_qp_options deepest(enum vb_format format, uint32_t short_of_power)
{
    struct vb_qp_caps caps = {.send_sges = 4, .inline_bytes = 64};
    struct vb_qp_shape shape;
    uint32_t power = MOST_SLOTS;

    caps.receive_sges = vb_largest_lists(format).receive_sges;
    do {
        caps.send_wrs = caps.receive_wrs = power - short_of_power;
        power /= 2;
    } while (vb_size_qp(format, VB_QP_TYPE_RC, &caps, &shape) != 0);
    return *VB_QP(.send_depth = caps.send_wrs, .receive_depth = caps.receive_wrs,
                  .receive_sges = caps.receive_sges, .paged = vb_chance(50));
}

static void post_receives(struct vb_end *end, uint32_t count)
{
    uint64_t first;

    while (count > 0) {
        uint32_t chain = count < CHAIN ? count : CHAIN;
        VB_CHECK_EQUAL(vb_receive_list(end, VB_WORK(.length = 1), chain, &first), chain);
        count -= chain;
    }
}

static void send_some(struct vb_pair pair)
{
    for (unsigned i = 0; i < MESSAGES; i++) {
        vb_perform(pair.a, VB_WORK(.length = 1));
        vb_expect_receive(pair.b, VB_WC_SUCCESS);
    }
}

/* One CQE stands for them all, so it takes few cycles. The next flush starts far into the ring. */
static void flush_full_queue(struct vb_end *end)
{
    const uint32_t count = end->qp.shape.granted.receive_wrs - ROOM_TO_THE_END;

    post_receives(end, count);
    vb_move(end, VB_QP_STATE_ERR);
    VB_CHECK_EQUAL(vb_expect_flush(end), count);
    post_receives(end, MESSAGES);
    VB_CHECK_EQUAL(vb_expect_flush(end), MESSAGES);
}

static void use_deepest_pair(uint32_t short_of_power)
{
    struct vb_end *ends[VB_HOSTS];

    for (unsigned host = 0; host < VB_HOSTS; host++) {
        struct vb_qp_options options = deepest(vb_host(host)->format, short_of_power);
        ends[host] = vb_make_end(vb_host(host), &options);
    }
    struct vb_pair pair = vb_connect(ends[0], ends[1]);
    vb_exchange(pair, 2 * VB_OPCODES, 100);
    vb_evict_cq(pair.a->host, pair.a->send_cq);
    vb_exchange(pair, VB_OPCODES, 100);
    if (!vb_format_has_trait(pair.b->host->format, VB_FLUSHES_EACH_WQE))
        flush_full_queue(pair.b);
    vb_destroy_pair(pair);
}

/* Its count of receives has every bit set, and then the next one. */
static void fill_deepest_srq(struct vb_host *host)
{
    struct vb_shared *srq = vb_make_srq(host, VB_SRQ(.depth = MOST_SLOTS - 1, .sges = 1));
    struct vb_pair pair = vb_connect_to_srq(srq, VB_QP());

    post_receives(pair.b, MOST_SLOTS - 1);
    VB_CHECK_EQUAL(vb_try_limit(srq, MOST_SLOTS - MESSAGES), 0);
    send_some(pair);
    vb_expect_event(host, VB_EVENT_TYPE_SRQ_LIMIT, srq->srq.number);

    post_receives(pair.b, MESSAGES);
    vb_wait_for_doorbells(host);
    VB_CHECK_EQUAL(vb_try_limit(srq, MOST_SLOTS - MESSAGES), 0);
    send_some(pair);
    vb_expect_event(host, VB_EVENT_TYPE_SRQ_LIMIT, srq->srq.number);
}

VB_TEST(ring_largest, "The deepest queues that a format has work, and can be filled")
{
    use_deepest_pair(0);
    use_deepest_pair(1);
    if (vb_format_has(vb_host(1)->format, VB_FEATURE_SRQ))
        fill_deepest_srq(vb_host(1));
}
