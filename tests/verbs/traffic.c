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

static void expect_event(struct ibv_pd *pd, enum ibv_event_type type, const void *element)
{
    struct ibv_async_event event;
    CHECK(ibv_get_async_event(pd->context, &event) == 0);
    CHECK(event.event_type == type && (void *)event.element.qp == element);
    ibv_ack_async_event(&event);
}

/* The region is all but the first and last byte of the buffer, and one byte too many is written. */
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
    for (unsigned id = 0; id < 8; id++)
        post(&end, &end, IBV_WR_RDMA_WRITE, 1, id);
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
    exchange(&pair, 1);
    CHECK(move_qp(pair.a.qp, to_b, IBV_QPS_RESET, IBV_QP_STATE) == 0);
    if (is_irdma(pd)) {
        CHECK(move_qp(pair.a.qp, to_b, IBV_QPS_INIT, TO_INIT) == EINVAL);
        return;
    }
    to_b.sq_psn = 1;
    connect_qp(pair.a.qp, to_b);
    exchange(&pair, 2);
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

/* A documentation address, which no engine has. */
static void nobody_there(struct ibv_pd *pd)
{
    struct end end = make_end(pd, 4);
    struct ibv_qp_attr attributes = attributes_for(pd, 2);
    memcpy(attributes.ah_attr.grh.dgid.raw + 12, (uint8_t[]){192, 0, 2, 1}, 4);
    attributes.timeout = 10;
    attributes.retry_cnt = 3;
    connect_qp(end.qp, attributes);
    post(&end, &end, IBV_WR_SEND, 8, 1);
    expect_completion(&end, 1, IBV_WC_RETRY_EXC_ERR);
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
