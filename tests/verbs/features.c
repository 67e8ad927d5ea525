/* The parts of verbs beyond RC traffic that rdma-core's own tests leave out. */
#include "tests/verbs/rig.h"

static struct ibv_qp_attr query(struct ibv_qp *qp)
{
    struct ibv_qp_attr found;
    struct ibv_qp_init_attr created;
    CHECK(ibv_query_qp(qp, &found, TO_INIT | TO_RTR | TO_RTS | IBV_QP_ALT_PATH, &created) == 0);
    return found;
}

static void post_shared_receive(struct ibv_srq *srq, const struct end *end, uint64_t id)
{
    struct ibv_sge sge = {(uintptr_t)end->buffer, BUFFER_BYTES, end->mr->lkey};
    struct ibv_recv_wr *refused;
    CHECK(ibv_post_srq_recv(srq, &(struct ibv_recv_wr){id, NULL, &sge, 1}, &refused) == 0);
}

static void use_shared_queue(struct ibv_pd *pd)
{
    struct ibv_srq *srq = ibv_create_srq(pd, &(struct ibv_srq_init_attr){.attr = {200, 1, 0}});
    if (is_device(pd, "irdma")) {
        CHECK(!srq && errno == EOPNOTSUPP);
        return;
    }
    struct end a = make_end(pd, DEPTH), b = make_end(pd, DEPTH);
    struct ibv_srq_attr attributes = {.max_wr = 400, .srq_limit = 2};
    b.qp = ibv_create_qp(pd, &(struct ibv_qp_init_attr){.send_cq = b.cq,
                                                        .recv_cq = b.cq,
                                                        .srq = srq,
                                                        .cap = {1, 3, 1, 2, 0},
                                                        .qp_type = IBV_QPT_RC});
    CHECK(srq && b.qp);
    connect_qp(a.qp, attributes_for(pd, b.qp->qp_num));
    connect_qp(b.qp, attributes_for(pd, a.qp->qp_num));
    for (uint64_t id = 0; id < 3; id++)
        post_shared_receive(srq, &b, id);
    CHECK(ibv_modify_srq(srq, &attributes, IBV_SRQ_MAX_WR) == EINVAL);
    CHECK(ibv_modify_srq(srq, &attributes, IBV_SRQ_LIMIT) == 0);
    for (uint64_t id = 0; id < 2; id++) {
        CHECK(ibv_query_srq(srq, &attributes) == 0 && attributes.srq_limit == 2);
        post(&a, &b, IBV_WR_SEND, 8, id);
        expect_completion(&b, id, IBV_WC_SUCCESS);
    }
    expect_event(pd, IBV_EVENT_SRQ_LIMIT_REACHED, srq);
    CHECK(ibv_query_srq(srq, &attributes) == 0 && attributes.srq_limit == 0);

    CHECK(move_qp(b.qp, attributes_for(pd, 0), IBV_QPS_ERR, IBV_QP_STATE) == 0);
    expect_event(pd, IBV_EVENT_QP_LAST_WQE_REACHED, b.qp);
    CHECK(ibv_destroy_srq(srq) == EBUSY);
    CHECK(ibv_destroy_qp(b.qp) == 0 && ibv_destroy_srq(srq) == 0);
}

/* The second context has the other CQE version, and its SRQ has a page list. */
static void shared_queue(struct ibv_pd *pd)
{
    use_shared_queue(pd);
    use_shared_queue(open_pd());
}

static void drain(struct ibv_pd *pd)
{
    struct pair pair = make_pair(pd);
    struct ibv_qp_attr attributes = {.en_sqd_async_notify = 1};

    /* With no receive for it, this send stays under way. */
    post(&pair.a, &pair.b, IBV_WR_SEND, 8, 1);
    CHECK(move_qp(pair.a.qp, attributes, IBV_QPS_SQD, IBV_QP_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY) ==
          0);
    post(&pair.a, &pair.b, IBV_WR_RDMA_WRITE, 8, 2);
    CHECK(query(pair.a.qp).qp_state == IBV_QPS_SQD && query(pair.a.qp).sq_draining);
    post_receive(&pair.b, 1);
    expect_event(pd, IBV_EVENT_SQ_DRAINED, pair.a.qp);
    expect_completion(&pair.a, 1, IBV_WC_SUCCESS);
    CHECK(!query(pair.a.qp).sq_draining && ibv_poll_cq(pair.a.cq, 1, &(struct ibv_wc){0}) == 0);
    CHECK(move_qp(pair.a.qp, attributes, IBV_QPS_RTS, IBV_QP_STATE) == 0);
    expect_completion(&pair.a, 2, IBV_WC_SUCCESS);
}

static void established(struct ibv_pd *pd)
{
    struct pair pair = {make_end(pd, DEPTH), make_end(pd, DEPTH)};
    struct ibv_qp_attr to_a = attributes_for(pd, pair.a.qp->qp_num);
    connect_qp(pair.a.qp, attributes_for(pd, pair.b.qp->qp_num));
    CHECK(move_qp(pair.b.qp, to_a, IBV_QPS_INIT, TO_INIT) == 0);
    CHECK(move_qp(pair.b.qp, to_a, IBV_QPS_RTR, TO_RTR) == 0);
    exchange(&pair, 1);
    expect_event(pd, IBV_EVENT_COMM_EST, pair.b.qp);
}

static void migration(struct ibv_pd *pd)
{
    struct pair pair = make_pair(pd);
    struct ibv_qp_attr change = attributes_for(pd, 0);
    change.alt_ah_attr = change.ah_attr;
    change.alt_ah_attr.grh.hop_limit = 9;
    change.alt_port_num = 1;
    change.alt_timeout = 5;
    change.path_mig_state = IBV_MIG_REARM;
    CHECK(ibv_modify_qp(pair.a.qp, &change, IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE) == 0);
    CHECK(ibv_modify_qp(pair.b.qp, &change, IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE) == 0);
    exchange(&pair, 1);
    CHECK(query(pair.a.qp).path_mig_state == IBV_MIG_ARMED && query(pair.a.qp).alt_timeout == 5);

    change.path_mig_state = IBV_MIG_MIGRATED;
    CHECK(ibv_modify_qp(pair.a.qp, &change, IBV_QP_PATH_MIG_STATE) == 0);
    expect_event(pd, IBV_EVENT_PATH_MIG, pair.a.qp);
    exchange(&pair, 2);
    expect_event(pd, IBV_EVENT_PATH_MIG, pair.b.qp);
    CHECK(query(pair.b.qp).ah_attr.grh.hop_limit == 9 && query(pair.b.qp).timeout == 5);
}

static void await_cq_event(const struct end *end)
{
    struct ibv_cq *cq;
    void *cq_context;
    CHECK(ibv_get_cq_event(end->channel, &cq, &cq_context) == 0 && cq == end->cq);
    ibv_ack_cq_events(cq, 1);
}

/* An event by count, and then one by time. */
static void moderation(struct ibv_pd *pd)
{
    struct pair pair = make_pair(pd);
    struct ibv_modify_cq_attr limits = {IBV_CQ_ATTR_MODERATE, {.cq_count = 3, .cq_period = 60000}};
    int error = ibv_modify_cq(pair.a.cq, &limits);
    CHECK(error == (is_device(pd, "irdma") || is_device(pd, "mthca") ? EOPNOTSUPP : 0));
    if (error)
        return;
    CHECK(ibv_req_notify_cq(pair.a.cq, 0) == 0);
    for (uint32_t round = 0; round < 3; round++)
        exchange(&pair, round);
    await_cq_event(&pair.a);

    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    CHECK(ibv_req_notify_cq(pair.a.cq, 0) == 0);
    exchange(&pair, 3);
    await_cq_event(&pair.a);
    clock_gettime(CLOCK_MONOTONIC, &end);
    CHECK((end.tv_sec - start.tv_sec) * 1000 + (end.tv_nsec - start.tv_nsec) / 1000000 >= 40);
}

/* make_end takes the vectors in turn. */
static void vectors(struct ibv_pd *pd)
{
    CHECK(pd->context->num_comp_vectors == 4);
    for (int vector = 0; vector < 4; vector++) {
        struct end end = make_end(pd, DEPTH);
        connect_qp(end.qp, attributes_for(pd, end.qp->qp_num));
        CHECK(ibv_req_notify_cq(end.cq, 0) == 0);
        post(&end, &end, IBV_WR_RDMA_WRITE, 8, 1);
        await_cq_event(&end);
    }
}

/* Completions are waiting and more are on their way at each resize, on both kinds of ring. */
static void resize(struct ibv_pd *pd)
{
    struct pair pair = make_pair(pd);
    const struct end *ends[] = {&pair.a, &pair.b};
    if (is_device(pd, "hns")) {
        CHECK(ibv_resize_cq(pair.a.cq, 500) == EOPNOTSUPP);
        return;
    }
    for (unsigned round = 0; round < 6; round++) {
        const struct end *end = ends[round % 2];
        for (uint64_t id = 0; id < 20; id++) {
            post(end, ends[1 - round % 2], IBV_WR_RDMA_WRITE, 8, id);
            if (id == 10)
                CHECK(ibv_resize_cq(end->cq, round % 4 < 2 ? 500 : 25) == 0);
        }
        CHECK(ibv_resize_cq(end->cq, 2) == EINVAL);
        for (uint64_t id = 0; id < 20; id++)
            expect_completion(end, id, IBV_WC_SUCCESS);
    }
}

static void window(struct ibv_pd *pd)
{
    struct pair pair = make_pair(pd);
    struct ibv_mw *window = ibv_alloc_mw(pd, IBV_MW_TYPE_1);
    if (is_device(pd, "mthca")) {
        CHECK(!window && errno == EOPNOTSUPP);
        return;
    }
    struct ibv_mr *region =
        ibv_reg_mr(pd, pair.b.buffer, BUFFER_BYTES, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND);
    struct ibv_mw_bind bind = {
        1, IBV_SEND_SIGNALED, {region, (uintptr_t)pair.b.buffer, 10, IBV_ACCESS_REMOTE_WRITE}};
    CHECK(window && region && ibv_bind_mw(pair.b.qp, window, &bind) == 0);
    expect_completion(&pair.b, 1, IBV_WC_SUCCESS);

    struct end through = {.mr = &(struct ibv_mr){.rkey = window->rkey}, .buffer = pair.b.buffer};
    memset(pair.a.buffer, 'w', 10);
    post(&pair.a, &through, IBV_WR_RDMA_WRITE, 10, 2);
    expect_completion(&pair.a, 2, IBV_WC_SUCCESS);
    CHECK(pair.b.buffer[9] == 'w' && ibv_dereg_mr(region) == EBUSY);
    CHECK(ibv_dealloc_mw(window) == 0 && ibv_dereg_mr(region) == 0);
    post(&pair.a, &through, IBV_WR_RDMA_WRITE, 10, 3);
    expect_completion(&pair.a, 3, IBV_WC_REM_ACCESS_ERR);
}

const struct scenario FEATURE_SCENARIOS[] = {
    {"shared_queue", shared_queue},
    {"drain", drain},
    {"established", established},
    {"migration", migration},
    {"moderation", moderation},
    {"vectors", vectors},
    {"resize", resize},
    {"window", window},
    {0},
};
