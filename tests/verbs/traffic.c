/* Data, events, errors and timers, between QPs of one program. */
#include "tests/verbs/rig.h"

#include <poll.h>
#include <sys/mman.h>

static void loopback(struct ibv_pd *pd)
{
    struct pair pair = make_pair(pd);
    for (uint32_t round = 0; round < 10; round++)
        exchange(&pair, round);

    memset(pair.a.buffer, 'w', BUFFER_BYTES);
    post(&pair.a, &pair.b, IBV_WR_RDMA_WRITE, BUFFER_BYTES, 1);
    expect_completion(&pair.a, 1, IBV_WC_SUCCESS);
    CHECK(memcmp(pair.a.buffer, pair.b.buffer, BUFFER_BYTES) == 0);

    memset(pair.b.buffer, 'r', BUFFER_BYTES);
    post(&pair.a, &pair.b, IBV_WR_RDMA_READ, BUFFER_BYTES - 1, 2);
    expect_completion(&pair.a, 2, IBV_WC_SUCCESS);
    CHECK(memcmp(pair.a.buffer, pair.b.buffer, BUFFER_BYTES - 1) == 0);
    CHECK(pair.a.buffer[BUFFER_BYTES - 1] == 'w');
}

static bool is_readable(int file, int milliseconds)
{
    return poll(&(struct pollfd){.fd = file, .events = POLLIN}, 1, milliseconds) == 1;
}

static void channel(struct ibv_pd *pd)
{
    struct pair pair = make_pair(pd);
    struct ibv_cq *cq;
    void *cq_context;

    exchange(&pair, 1);
    CHECK(!is_readable(pair.b.channel->fd, 0));
    CHECK(ibv_req_notify_cq(pair.b.cq, 0) == 0);
    post_receive(&pair.b, 2);
    post(&pair.a, &pair.b, IBV_WR_SEND, 8, 2);
    CHECK(ibv_get_cq_event(pair.b.channel, &cq, &cq_context) == 0 && cq == pair.b.cq);
    ibv_ack_cq_events(cq, 1);
    expect_completion(&pair.b, 2, IBV_WC_SUCCESS);

    /* An event that nobody has read goes with its CQ, and does not hold the destroy up. */
    CHECK(ibv_req_notify_cq(pair.b.cq, 0) == 0);
    post_receive(&pair.b, 3);
    post(&pair.a, &pair.b, IBV_WR_SEND, 8, 3);
    CHECK(is_readable(pair.b.channel->fd, -1));
    CHECK(ibv_destroy_qp(pair.b.qp) == 0 && ibv_destroy_cq(pair.b.cq) == 0);
    CHECK(!is_readable(pair.b.channel->fd, 0));
    CHECK(ibv_destroy_comp_channel(pair.b.channel) == 0);
}

/* The region is 100 bytes inside the buffer, and one byte too many is written. */
static void access_error(struct ibv_pd *pd)
{
    struct pair pair = make_pair(pd);
    struct end inner = pair.b;
    inner.mr = ibv_reg_mr(pd, ++inner.buffer, 100, FULL_ACCESS);
    CHECK(inner.mr);
    memset(pair.a.buffer, 'x', BUFFER_BYTES);
    post(&pair.a, &inner, IBV_WR_RDMA_WRITE, 100, 1);
    expect_completion(&pair.a, 1, IBV_WC_SUCCESS);
    post(&pair.a, &inner, IBV_WR_RDMA_WRITE, 101, 2);
    expect_completion(&pair.a, 2, IBV_WC_REM_ACCESS_ERR);
    CHECK(inner.buffer[-1] == 0 && inner.buffer[99] == 'x' && inner.buffer[100] == 0);
    expect_event(pd, IBV_EVENT_QP_ACCESS_ERR, pair.b.qp);
    CHECK(ibv_destroy_qp(pair.b.qp) == 0);
}

static void overflow(struct ibv_pd *pd)
{
    struct end end = make_end(pd, 1);
    connect_qp(end.qp, attributes_for(pd, end.qp->qp_num));
    /* No provider makes a CQ of more than 64 slots for that. */
    for (unsigned id = 0; id < 40; id++)
        post_receive(&end, id);
    for (unsigned id = 0; id < 40; id++)
        post(&end, &end, IBV_WR_SEND, 1, id);
    expect_event(pd, IBV_EVENT_CQ_ERR, end.cq);
    CHECK(is_readable(pd->context->async_fd, -1));
    CHECK(ibv_destroy_qp(end.qp) == 0 && ibv_destroy_cq(end.cq) == 0);
}

static void flush(struct ibv_pd *pd)
{
    struct pair pair = make_pair(pd);
    post_receive(&pair.a, 1);
    CHECK(move_qp(pair.a.qp, attributes_for(pd, 0), IBV_QPS_ERR, IBV_QP_STATE) == 0);
    expect_completion(&pair.a, 1, IBV_WC_WR_FLUSH_ERR);
    post(&pair.a, &pair.b, IBV_WR_SEND, 1, 2);
    expect_completion(&pair.a, 2, IBV_WC_WR_FLUSH_ERR);
    for (uint64_t id = 3; id < 6; id++) {
        post_receive(&pair.a, id);
        expect_completion(&pair.a, id, IBV_WC_WR_FLUSH_ERR);
    }
}

static void reuse(struct ibv_pd *pd)
{
    struct pair pair = make_pair(pd);
    struct ibv_qp_attr to_b = attributes_for(pd, pair.b.qp->qp_num);
    exchange(&(struct pair){pair.b, pair.a}, 1);
    exchange(&pair, 1);
    CHECK(move_qp(pair.a.qp, to_b, IBV_QPS_RESET, IBV_QP_STATE) == 0);
    if (is_device(pd, "irdma")) {
        CHECK(move_qp(pair.a.qp, to_b, IBV_QPS_INIT, TO_INIT) == EINVAL);
        return;
    }
    to_b.sq_psn = to_b.rq_psn = 1;
    connect_qp(pair.a.qp, to_b);
    exchange(&pair, 2);
    /* The receive from before the reset must not count again. */
    post(&pair.b, &pair.a, IBV_WR_SEND, 8, 3);
    usleep(20000);
    CHECK(ibv_poll_cq(pair.a.cq, 1, &(struct ibv_wc){0}) == 0);
    post_receive(&pair.a, 3);
    expect_completion(&pair.a, 3, IBV_WC_SUCCESS);
}

static void late_receive(struct ibv_pd *pd)
{
    struct pair pair = make_pair(pd);
    post(&pair.a, &pair.b, IBV_WR_SEND, 8, 1);
    usleep(50000);
    post_receive(&pair.b, 1);
    expect_completion(&pair.b, 1, IBV_WC_SUCCESS);
    expect_completion(&pair.a, 1, IBV_WC_SUCCESS);
}

/* More timers than the chip's list holds, for a documentation address, which no engine has. */
static void nobody_there(struct ibv_pd *pd)
{
    enum { QPS = 300 };
    static struct end ends[QPS];
    struct ibv_qp_attr attributes = attributes_for(pd, 2);
    memcpy(attributes.ah_attr.grh.dgid.raw + 12, (uint8_t[]){192, 0, 2, 1}, 4);
    attributes.retry_cnt = 1;
    for (unsigned i = 0; i < QPS; i++) {
        attributes.timeout = i % 7 == 0 ? 8 : 13;
        ends[i] = make_end(pd, 4);
        connect_qp(ends[i].qp, attributes);
    }
    for (unsigned i = 0; i < QPS; i++)
        post(&ends[i], &ends[i], IBV_WR_SEND, 8, i);
    for (unsigned i = 0; i < QPS; i++)
        expect_completion(&ends[i], i, IBV_WC_RETRY_EXC_ERR);
}

/* Large enough for large pages, and seen by the peer at another address. */
static void large_region(struct ibv_pd *pd)
{
    const size_t length = 80 << 20, offset = (70 << 20) - 5000;
    const uint64_t remote_start = UINT64_C(0xabc00001000);
    struct pair pair = make_pair(pd);
    uint8_t *memory =
        mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct end far = {.mr = ibv_reg_mr_iova(pd, memory, length, remote_start, FULL_ACCESS),
                      .buffer = (uint8_t *)(uintptr_t)(remote_start + offset)};
    CHECK(far.mr);
    for (unsigned at = 0; at < BUFFER_BYTES; at++)
        pair.a.buffer[at] = at % 251;
    post(&pair.a, &far, IBV_WR_RDMA_WRITE, BUFFER_BYTES, 1);
    expect_completion(&pair.a, 1, IBV_WC_SUCCESS);
    CHECK(memcmp(memory + offset, pair.a.buffer, BUFFER_BYTES) == 0);

    CHECK(munmap(memory, length) == 0);
    post(&pair.a, &far, IBV_WR_RDMA_WRITE, 8, 2);
    expect_completion(&pair.a, 2, IBV_WC_REM_OP_ERR);
}

const struct scenario TRAFFIC_SCENARIOS[] = {
    {"loopback", loopback},
    {"channel", channel},
    {"access_error", access_error},
    {"overflow", overflow},
    {"flush", flush},
    {"reuse", reuse},
    {"late_receive", late_receive},
    {"nobody_there", nobody_there},
    {"large_region", large_region},
    {0},
};
