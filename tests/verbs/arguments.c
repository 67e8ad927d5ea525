/* What a kernel refuses, and with which error. */
#include "tests/verbs/rig.h"

#include <fcntl.h>
#include <sys/mman.h>

#define REFUSED(call, error) CHECK(!(call) && errno == (error))

static void bad_regions(struct ibv_pd *pd)
{
    uint8_t *pages = mmap(NULL, 3 * 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(munmap(pages + 4096, 4096) == 0);
    CHECK(ibv_reg_mr(pd, pages, 4096, IBV_ACCESS_REMOTE_READ));
    REFUSED(ibv_reg_mr(pd, pages, 4096, IBV_ACCESS_LOCAL_WRITE), EFAULT);
    REFUSED(ibv_reg_mr(pd, pages, 4097, 0), EFAULT);
    REFUSED(ibv_reg_mr(pd, pages, 3 * 4096, 0), EFAULT);
    CHECK(!ibv_reg_mr(pd, pages, 0, 0) && (errno == EINVAL || is_device(pd, "hns")));
    REFUSED(ibv_reg_mr(pd, pages, SIZE_MAX, 0), EINVAL);
    REFUSED(ibv_reg_mr(pd, pages, 1, IBV_ACCESS_REMOTE_WRITE), EINVAL);
    REFUSED(ibv_reg_mr(pd, pages, 1, 1 << 15), EINVAL);
    REFUSED(ibv_reg_mr_iova(pd, pages, 1, 0x1001, 0), EINVAL);
    REFUSED(ibv_reg_mr(pd, pages, 1, IBV_ACCESS_ON_DEMAND), EOPNOTSUPP);
    CHECK(ibv_dealloc_pd(pd) == EBUSY);
}

static void bad_queues(struct ibv_pd *pd)
{
    struct ibv_context *context = pd->context;
    struct end end = make_end(pd, 4);
    struct ibv_comp_channel no_channel = {context, STDERR_FILENO, 0};
    struct ibv_port_attr port;

    CHECK(ibv_query_port(context, 3, &port) == EINVAL);
    REFUSED(ibv_create_cq(context, 4, NULL, NULL, context->num_comp_vectors), EINVAL);
    REFUSED(ibv_create_cq(context, 4, NULL, &no_channel, 0), EBADF);
    CHECK(ibv_destroy_cq(end.cq) == EBUSY);
    REFUSED(ibv_create_qp(pd, &(struct ibv_qp_init_attr){.send_cq = end.cq,
                                                         .recv_cq = end.cq,
                                                         .cap = {1, 1, 1, 1, 0},
                                                         .qp_type = IBV_QPT_RAW_PACKET}),
            EOPNOTSUPP);
    if (is_device(pd, "hns"))
        REFUSED(ibv_create_qp(pd, &(struct ibv_qp_init_attr){.send_cq = end.cq,
                                                             .recv_cq = end.cq,
                                                             .cap = {1, 1, 8, 1, 33},
                                                             .qp_type = IBV_QPT_RC}),
                EINVAL);
    REFUSED(ibv_open_xrcd(context,
                          &(struct ibv_xrcd_init_attr){
                              IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1, O_CREAT}),
            EOPNOTSUPP);
    CHECK(ibv_attach_mcast(end.qp, &(union ibv_gid){{0xff}}, 0) == EOPNOTSUPP);
}

#define REFUSED_WITH(field, value, state, mask, error)                                             \
    do {                                                                                           \
        struct ibv_qp_attr bad = good;                                                             \
        bad.field = value;                                                                         \
        CHECK(move_qp(end.qp, bad, state, mask) == (error));                                       \
    } while (0)

static void check_query(struct ibv_qp *qp, const struct ibv_qp_attr *given)
{
    struct ibv_qp_attr found;
    struct ibv_qp_init_attr created;

    CHECK(ibv_query_qp(qp, &found, TO_INIT | TO_RTR | TO_RTS, &created) == 0);
    CHECK(found.qp_state == IBV_QPS_RTS && found.path_mtu == given->path_mtu);
    CHECK(found.dest_qp_num == given->dest_qp_num && found.timeout == given->timeout);
    CHECK(found.port_num == 1 && found.qp_access_flags == given->qp_access_flags);
    CHECK(memcmp(&found.ah_attr.grh.dgid, &given->ah_attr.grh.dgid, 16) == 0);
    CHECK(created.cap.max_recv_wr >= DEPTH);
}

/* A refusal changes nothing, so the QP still makes each move afterwards. */
static void bad_moves(struct ibv_pd *pd)
{
    struct end end = make_end(pd, 4);
    const struct ibv_qp_attr good = attributes_for(pd, end.qp->qp_num);

    CHECK(move_qp(end.qp, good, IBV_QPS_RTR, TO_RTR) == EINVAL);
    CHECK(move_qp(end.qp, good, IBV_QPS_INIT, TO_INIT & ~IBV_QP_PORT) == EINVAL);
    CHECK(move_qp(end.qp, good, IBV_QPS_INIT, TO_INIT | IBV_QP_QKEY) == EINVAL);
    REFUSED_WITH(port_num, 3, IBV_QPS_INIT, TO_INIT, EINVAL);
    REFUSED_WITH(pkey_index, 999, IBV_QPS_INIT, TO_INIT, EINVAL);
    CHECK(move_qp(end.qp, good, IBV_QPS_INIT, TO_INIT) == 0);

    CHECK(move_qp(end.qp, good, IBV_QPS_RTR, TO_RTR & ~IBV_QP_DEST_QPN) == EINVAL);
    if (lid_of(pd) == 0)
        REFUSED_WITH(ah_attr.is_global, 0, IBV_QPS_RTR, TO_RTR, EINVAL);
    REFUSED_WITH(ah_attr.grh.dgid.raw[0], 0xfe, IBV_QPS_RTR, TO_RTR, EINVAL);
    REFUSED_WITH(ah_attr.grh.sgid_index, 1, IBV_QPS_RTR, TO_RTR, ENODATA);
    REFUSED_WITH(path_mtu, 6, IBV_QPS_RTR, TO_RTR, EINVAL);
    REFUSED_WITH(max_dest_rd_atomic, 33, IBV_QPS_RTR, TO_RTR, EINVAL);
    CHECK(move_qp(end.qp, good, IBV_QPS_RTR, TO_RTR) == 0);

    CHECK(move_qp(end.qp, good, IBV_QPS_RTS, TO_RTS & ~IBV_QP_TIMEOUT) == EINVAL);
    REFUSED_WITH(retry_cnt, 8, IBV_QPS_RTS, TO_RTS, EINVAL);
    CHECK(move_qp(end.qp, good, IBV_QPS_RTS, TO_RTS) == 0);
    check_query(end.qp, &good);
    post(&end, &end, IBV_WR_RDMA_WRITE, 8, 1);
    expect_completion(&end, 1, IBV_WC_SUCCESS);
}

const struct scenario ARGUMENT_SCENARIOS[] = {
    {"bad_regions", bad_regions}, {"bad_queues", bad_queues}, {"bad_moves", bad_moves}, {0}};
