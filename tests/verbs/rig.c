#include "tests/verbs/rig.h"

#include <endian.h>

void give_up(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: not true: %s (errno: %s)\n", file, line, condition, strerror(errno));
    _exit(9);
}

struct ibv_pd *open_pd(void)
{
    struct ibv_device **devices = ibv_get_device_list(NULL);
    CHECK(devices && devices[0] && !devices[1]);
    struct ibv_context *context = ibv_open_device(devices[0]);
    CHECK(context);
    struct ibv_pd *pd = ibv_alloc_pd(context);
    CHECK(pd);
    return pd;
}

bool is_device(const struct ibv_pd *pd, const char *stem)
{
    return strncmp(pd->context->device->name, stem, strlen(stem)) == 0;
}

uint16_t lid_of(const struct ibv_pd *pd)
{
    struct ibv_port_attr port;
    CHECK(ibv_query_port(pd->context, 1, &port) == 0);
    return port.lid;
}

struct end make_end(struct ibv_pd *pd, int cq_entries)
{
    static _Atomic int ends_made;
    struct end end = {.channel = ibv_create_comp_channel(pd->context),
                      .buffer = calloc(1, BUFFER_BYTES)};
    CHECK(end.channel && end.buffer);
    end.cq = ibv_create_cq(pd->context, cq_entries, NULL, end.channel,
                           ends_made++ % pd->context->num_comp_vectors);
    end.mr = ibv_reg_mr(pd, end.buffer, BUFFER_BYTES, FULL_ACCESS);
    CHECK(end.cq && end.mr);
    end.qp = ibv_create_qp(pd, &(struct ibv_qp_init_attr){.send_cq = end.cq,
                                                          .recv_cq = end.cq,
                                                          .cap = {DEPTH, DEPTH, 1, 1, 0},
                                                          .qp_type = IBV_QPT_RC});
    CHECK(end.qp);
    return end;
}

struct ibv_qp_attr attributes_for(struct ibv_pd *pd, uint32_t peer_qpn)
{
    struct ibv_qp_attr attributes = {
        .port_num = 1,
        .qp_access_flags = FULL_ACCESS,
        .path_mtu = IBV_MTU_1024,
        .dest_qp_num = peer_qpn,
        .ah_attr = {.is_global = 1, .port_num = 1, .grh.hop_limit = 1},
        .max_dest_rd_atomic = 2,
        .max_rd_atomic = 2,
        .min_rnr_timer = 12,
        .rnr_retry = 7,
        /* So the least impatience with a live peer shows. */
        .timeout = 1,
        .retry_cnt = 0,
    };
    CHECK(ibv_query_gid(pd->context, 1, 0, &attributes.ah_attr.grh.dgid) == 0);
    return attributes;
}

int move_qp(struct ibv_qp *qp, struct ibv_qp_attr attributes, enum ibv_qp_state state, int mask)
{
    attributes.qp_state = state;
    return ibv_modify_qp(qp, &attributes, mask);
}

void connect_qp(struct ibv_qp *qp, struct ibv_qp_attr attributes)
{
    enum { STARTS = IBV_QP_STATE | IBV_QP_SQ_PSN };
    static const int masks[][3] = {
        [IBV_QPT_RC] = {TO_INIT, TO_RTR, TO_RTS},
        [IBV_QPT_UC] = {TO_INIT, TO_RTR & ~(IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER),
                        STARTS},
        [IBV_QPT_UD] = {(TO_INIT & ~IBV_QP_ACCESS_FLAGS) | IBV_QP_QKEY, IBV_QP_STATE, STARTS},
    };
    for (int move = 0; move < 3; move++)
        CHECK(move_qp(qp, attributes, IBV_QPS_INIT + move, masks[qp->qp_type][move]) == 0);
}

struct pair make_pair(struct ibv_pd *pd)
{
    struct pair pair = {make_end(pd, 2 * DEPTH), make_end(pd, 2 * DEPTH)};
    connect_qp(pair.a.qp, attributes_for(pd, pair.b.qp->qp_num));
    connect_qp(pair.b.qp, attributes_for(pd, pair.a.qp->qp_num));
    return pair;
}

void post_receive(const struct end *end, uint64_t id)
{
    struct ibv_sge sge = {(uintptr_t)end->buffer, BUFFER_BYTES, end->mr->lkey};
    struct ibv_recv_wr request = {.wr_id = id, .sg_list = &sge, .num_sge = 1};
    struct ibv_recv_wr *refused;
    CHECK(ibv_post_recv(end->qp, &request, &refused) == 0);
}

void post(const struct end *from, const struct end *to, enum ibv_wr_opcode opcode, uint32_t length,
          uint64_t id)
{
    struct ibv_send_wr request = {
        .wr_id = id,
        .sg_list = &(struct ibv_sge){(uintptr_t)from->buffer, length, from->mr->lkey},
        .num_sge = 1,
        .opcode = opcode,
        .send_flags = IBV_SEND_SIGNALED,
        .imm_data = htobe32(id),
        .wr.rdma = {(uintptr_t)to->buffer, to->mr->rkey},
    };
    struct ibv_send_wr *refused;
    CHECK(ibv_post_send(from->qp, &request, &refused) == 0);
}

struct ibv_wc next_completion(const struct end *end)
{
    struct ibv_wc completion;
    int count;
    while ((count = ibv_poll_cq(end->cq, 1, &completion)) == 0)
        continue;
    CHECK(count == 1);
    return completion;
}

void expect_completion(const struct end *end, uint64_t id, enum ibv_wc_status status)
{
    struct ibv_wc completion = next_completion(end);
    if (completion.status != status)
        fprintf(stderr, "the status is: %s\n", ibv_wc_status_str(completion.status));
    CHECK(completion.wr_id == id && completion.status == status);
}

void expect_event(struct ibv_pd *pd, enum ibv_event_type type, const void *element)
{
    struct ibv_async_event event;
    CHECK(ibv_get_async_event(pd->context, &event) == 0);
    CHECK(event.event_type == type && (void *)event.element.qp == element);
    ibv_ack_async_event(&event);
}

void exchange(const struct pair *pair, uint32_t round)
{
    uint32_t length = 1 + round * 331 % 2500;
    for (uint32_t at = 0; at < length; at++)
        pair->a.buffer[at] = (uint8_t)(at * 7 + round);
    post_receive(&pair->b, round);
    post(&pair->a, &pair->b, IBV_WR_SEND_WITH_IMM, length, round);

    struct ibv_wc received = next_completion(&pair->b);
    CHECK(received.status == IBV_WC_SUCCESS && received.wr_id == round);
    CHECK(received.byte_len == length && received.imm_data == htobe32(round));
    CHECK(memcmp(pair->a.buffer, pair->b.buffer, length) == 0);
    expect_completion(&pair->a, round, IBV_WC_SUCCESS);
}
