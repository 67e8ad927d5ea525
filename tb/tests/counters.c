#include "tb/test.h"

enum { IDLE_ROUNDS = 16 };

/* The counter must have grown by so much since `before`, which is then brought up to date. */
#define EXPECT_GROWTH(name, amount)                                                                \
    do {                                                                                           \
        uint32_t now = vb_host_counter(host, VB_COUNTER_##name);                                   \
        VB_CHECK_EQUAL(now - before[VB_COUNTER_##name], amount);                                   \
        before[VB_COUNTER_##name] = now;                                                           \
    } while (0)

static void count_as_requester(struct vb_puppet *puppet, uint32_t *before)
{
    struct vb_host *host = puppet->end->host;

    vb_post_to_puppet(puppet, VB_WR_SEND, 1500);
    for (unsigned packet = 0; packet < 2; packet++)
        vb_puppet_next(puppet);
    vb_say_nak(puppet, 1, VB_NAK_CODE_SEQUENCE);
    vb_puppet_next(puppet);
    vb_say_ack(puppet, 1);
    vb_say_ack(puppet, 1);
    vb_expect_send(puppet->end, VB_WC_SUCCESS);

    EXPECT_GROWTH(PACKETS_SENT, 3);
    EXPECT_GROWTH(PACKETS_RECEIVED, 3);
    EXPECT_GROWTH(NAKS_RECEIVED, 1);
    EXPECT_GROWTH(RETRIES, 1);
    EXPECT_GROWTH(CQES, 1);
}

static void count_as_responder(struct vb_puppet *puppet, uint32_t *before)
{
    struct vb_host *host = puppet->end->host;
    struct vb_packet send = vb_short_send(puppet, 0);

    send.header.pkey = 0x8001;
    vb_puppet_send(puppet, &send);
    send.header.destination_port++;
    vb_puppet_send(puppet, &send);
    vb_say_send(puppet, 1);
    vb_hear_nak(puppet, 0, VB_NAK_CODE_SEQUENCE);
    vb_say_send(puppet, 0);
    VB_CHECK_EQUAL(vb_puppet_next(puppet).aeth.kind, VB_AETH_KIND_RNR);

    EXPECT_GROWTH(PKEY_VIOLATIONS, 1);
    EXPECT_GROWTH(FRAMES_REFUSED, 1);
    EXPECT_GROWTH(PACKETS_RECEIVED, 3);
    EXPECT_GROWTH(PACKETS_SENT, 2);
    EXPECT_GROWTH(NAKS_SENT, 2);
    EXPECT_GROWTH(RECEIVES_MISSING, 1);
}

static void count_errors(struct vb_end *end, uint32_t *before)
{
    struct vb_host *host = end->host;
    vb_forge_doorbells(vb_make_page(host, host->page.owner + 1, host->format), end);
    vb_sleep(VB_QUIET_CYCLES);
    EXPECT_GROWTH(DOORBELLS_DROPPED, 1);
    EXPECT_GROWTH(ERROR_CQES, 0);

    vb_post(end, VB_WORK(.bad_local_key = true));
    vb_expect_send(end, VB_WC_LOCAL_PROTECTION);
    vb_settle();
    uint32_t errors = vb_host_counter(host, VB_COUNTER_ERROR_CQES) - before[VB_COUNTER_ERROR_CQES];
    VB_CHECK(errors > 0);
    EXPECT_GROWTH(CQES, errors);
}

static void count_misses(struct vb_host *host, uint32_t *before)
{
    EXPECT_GROWTH(QP_CACHE_MISSES, host->reads[VB_READ_CLIENT_QP_CONTEXT]);
    EXPECT_GROWTH(CQ_CACHE_MISSES, host->reads[VB_READ_CLIENT_CQ_CONTEXT]);
    EXPECT_GROWTH(KEY_CACHE_MISSES, host->reads[VB_READ_CLIENT_KEY_CONTEXT]);
    memset(host->reads, 0, sizeof host->reads);
}

/* Each is about to carry into some higher bit, or to wrap. */
static void set_counters(struct vb_host *host, uint32_t *before)
{
    for (enum vb_counter counter = 0; counter < VB_COUNTERS; counter++) {
        before[counter] = (uint32_t)vb_random_next(vb_stream()) | UINT32_MAX >> vb_between(0, 31);
        vb_node_write(host->node, VB_REG_COUNTERS + counter * sizeof(uint64_t), before[counter],
                      sizeof(uint64_t));
    }
}

VB_TEST(counters, "Each hardware counter counts its own events, from 0 or from what is written")
{
    struct vb_host *host = vb_host(0);
    struct vb_puppet *puppet = vb_make_puppet(host, VB_QP());
    uint32_t before[VB_COUNTERS] = {0};

    vb_settle();
    count_misses(host, before);
    for (unsigned round = 0; round < IDLE_ROUNDS; round++) {
        set_counters(host, before);
        for (enum vb_counter counter = 0; counter < VB_COUNTERS; counter++)
            VB_CHECK_EQUAL(vb_host_counter(host, counter), before[counter]);
    }
    count_as_requester(puppet, before);
    count_as_responder(puppet, before);
    count_errors(puppet->end, before);
    EXPECT_GROWTH(QKEY_VIOLATIONS, 0);
    vb_make_end(host, VB_QP());
    count_misses(host, before);

    vb_reset_host(host);
    for (enum vb_counter counter = 0; counter < VB_COUNTERS; counter++)
        VB_CHECK_EQUAL(vb_host_counter(host, counter), 0);
}
