/* Every shape of WQE that a provider builds, over several laps of its rings. */
#include "tests/verbs/rig.h"

#include <endian.h>

enum { SGES = 5, GAP = 64, CHAIN = 3, GRH_BYTES = 40, QKEY = 0x1234 };

/* Replaces the end's QP by one with a depth that is no power of two, and gives the grant. */
static struct ibv_qp_cap reshape(struct ibv_pd *pd, struct end *end, enum ibv_qp_type type)
{
    uint32_t inline_bytes = is_device(pd, "hns") ? (type == IBV_QPT_UD ? 16 : 32) : 100;
    struct ibv_qp_init_attr attributes = {.send_cq = end->cq,
                                          .recv_cq = end->cq,
                                          .cap = {7, 5, SGES, SGES, inline_bytes},
                                          .qp_type = type,
                                          .sq_sig_all = true};
    CHECK(ibv_destroy_qp(end->qp) == 0);
    end->qp = ibv_create_qp(pd, &attributes);
    CHECK(end->qp && attributes.cap.max_inline_data >= inline_bytes);
    attributes.cap.max_inline_data = inline_bytes;
    return attributes.cap;
}

/* Cuts `length` bytes into `count` entries, with gaps between them. */
static void cut_list(const struct end *end, size_t start, uint32_t length, int count,
                     struct ibv_sge *list)
{
    for (int i = 0; i < count; i++) {
        uint32_t piece = length / (count - i);
        list[i] = (struct ibv_sge){(uintptr_t)end->buffer + start, piece, end->mr->lkey};
        start += piece + GAP;
        length -= piece;
    }
}

static void gather(const struct ibv_sge *list, int count, uint8_t *bytes)
{
    for (int i = 0; i < count; bytes += list[i++].length)
        memcpy(bytes, (void *)(uintptr_t)list[i].addr, list[i].length);
}

static void fill(const struct end *end, unsigned round)
{
    for (unsigned at = 0; at < BUFFER_BYTES; at++)
        end->buffer[at] = (uint8_t)(at % 251 + round);
}

struct transfer {
    struct ibv_send_wr send;
    struct ibv_sge local[SGES];
    struct ibv_sge remote[SGES];
    int remote_count;
    uint32_t length;
};

/* Each step has another mix of opcode, lists and inline data. Its place keeps a chain apart. */
static void prepare(struct transfer *transfer, const struct pair *pair, unsigned step,
                    uint32_t inline_bytes)
{
    static const enum ibv_wr_opcode opcodes[] = {IBV_WR_SEND, IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ,
                                                 IBV_WR_SEND_WITH_IMM};
    enum ibv_wr_opcode opcode = opcodes[step % 4];
    bool is_send = opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM;
    bool is_inline = step % 3 == 0 && opcode != IBV_WR_RDMA_READ;
    size_t place = (size_t)(step % CHAIN) * (BUFFER_BYTES / CHAIN);
    int count = 1 + (int)(step % SGES);

    transfer->length = SGES + step * 13 % ((is_inline ? inline_bytes : 1500) - SGES + 1);
    transfer->remote_count = is_send ? 1 + (int)(step / 2 % SGES) : 1;
    cut_list(&pair->a, place, transfer->length, count, transfer->local);
    cut_list(&pair->b, place + 1, transfer->length, transfer->remote_count, transfer->remote);
    transfer->send = (struct ibv_send_wr){
        .wr_id = step,
        .sg_list = transfer->local,
        .num_sge = count,
        .opcode = opcode,
        .send_flags = (is_inline ? IBV_SEND_INLINE : 0) | (step % 7 == 0 ? IBV_SEND_FENCE : 0),
        .wr.rdma = {transfer->remote[0].addr, pair->b.mr->rkey},
    };
    struct ibv_recv_wr receive = {step, NULL, transfer->remote, transfer->remote_count}, *refused;
    CHECK(!is_send || ibv_post_recv(pair->b.qp, &receive, &refused) == 0);
}

static void check(const struct transfer *transfer, const struct pair *pair)
{
    uint8_t local[BUFFER_BYTES], remote[BUFFER_BYTES];
    enum ibv_wr_opcode opcode = transfer->send.opcode;

    expect_completion(&pair->a, transfer->send.wr_id, IBV_WC_SUCCESS);
    if (opcode == IBV_WR_SEND || opcode == IBV_WR_SEND_WITH_IMM)
        expect_completion(&pair->b, transfer->send.wr_id, IBV_WC_SUCCESS);
    gather(transfer->local, transfer->send.num_sge, local);
    gather(transfer->remote, transfer->remote_count, remote);
    CHECK(memcmp(local, remote, transfer->length) == 0);
}

/* No request asks for a completion, since the QP signals all. */
static void mix_requests(struct ibv_pd *pd)
{
    struct pair pair = {make_end(pd, 15), make_end(pd, 15)};
    struct ibv_qp_cap cap = reshape(pd, &pair.a, IBV_QPT_RC);
    struct transfer chain[CHAIN];
    struct ibv_send_wr *refused;

    reshape(pd, &pair.b, IBV_QPT_RC);
    connect_qp(pair.a.qp, attributes_for(pd, pair.b.qp->qp_num));
    connect_qp(pair.b.qp, attributes_for(pd, pair.a.qp->qp_num));
    for (unsigned round = 0, step = 0; step < 140; round++) {
        unsigned count = round % 4 == 0 ? CHAIN : 1;
        fill(&pair.a, round);
        fill(&pair.b, round + 100);
        for (unsigned i = 0; i < count; i++) {
            prepare(&chain[i], &pair, step++, cap.max_inline_data);
            chain[i].send.next = i + 1 < count ? &chain[i + 1].send : NULL;
        }
        CHECK(ibv_post_send(pair.a.qp, &chain[0].send, &refused) == 0);
        for (unsigned i = 0; i < count; i++)
            check(&chain[i], &pair);
    }
}

/* The second context has the other size of CQE, and the other kind of doorbell. */
static void laps(struct ibv_pd *pd)
{
    mix_requests(pd);
    mix_requests(open_pd());
}

static struct end make_datagram_end(struct ibv_pd *pd, uint32_t *inline_bytes)
{
    struct end end = make_end(pd, DEPTH);

    *inline_bytes = reshape(pd, &end, IBV_QPT_UD).max_inline_data;
    connect_qp(end.qp, (struct ibv_qp_attr){.port_num = 1, .qkey = QKEY});
    return end;
}

static struct ibv_wc send_datagram(const struct end *from, const struct end *to,
                                   struct ibv_ah *path, uint32_t length, unsigned flags)
{
    struct ibv_sge list[SGES];
    uint8_t sent[BUFFER_BYTES];
    struct ibv_send_wr *refused;
    struct ibv_send_wr request = {.sg_list = list,
                                  .num_sge = 1 + (int)((length - 1) % SGES),
                                  .opcode = IBV_WR_SEND_WITH_IMM,
                                  .send_flags = flags,
                                  .imm_data = htobe32(length),
                                  .wr.ud = {path, to->qp->qp_num, QKEY}};
    fill(from, length);
    cut_list(from, 0, length, request.num_sge, list);
    gather(list, request.num_sge, sent);
    post_receive(to, 0);
    CHECK(path && ibv_post_send(from->qp, &request, &refused) == 0);
    expect_completion(from, 0, IBV_WC_SUCCESS);

    struct ibv_wc received = next_completion(to);
    CHECK(received.status == IBV_WC_SUCCESS && received.byte_len == GRH_BYTES + length);
    CHECK(received.src_qp == from->qp->qp_num && received.imm_data == htobe32(length));
    CHECK((received.wc_flags & IBV_WC_GRH) && memcmp(to->buffer + GRH_BYTES, sent, length) == 0);
    return received;
}

/* By the GID alone, by a handle made from what came, and by the LID alone if there is one. */
static void datagrams(struct ibv_pd *pd)
{
    enum { IPV4_CLASS = 21, IPV4_HOP_LIMIT = 28 };
    uint32_t inline_bytes;
    struct end a = make_datagram_end(pd, &inline_bytes), b = make_datagram_end(pd, &inline_bytes);
    struct ibv_ah_attr path = attributes_for(pd, 0).ah_attr;

    path.grh.traffic_class = 0x68;
    path.grh.hop_limit = 9;
    struct ibv_ah *by_gid = ibv_create_ah(pd, &path);
    for (uint32_t length = 1; length <= inline_bytes; length += 1 + length / 16)
        send_datagram(&a, &b, by_gid, length, IBV_SEND_INLINE);

    struct ibv_wc received = send_datagram(&a, &b, by_gid, 4095, 0);
    CHECK(b.buffer[IPV4_CLASS] == 0x68 && b.buffer[IPV4_HOP_LIMIT] == 9);
    send_datagram(&b, &a, ibv_create_ah_from_wc(pd, &received, (struct ibv_grh *)b.buffer, 1), 9,
                  0);
    if (lid_of(pd) == 0)
        return;
    path = (struct ibv_ah_attr){.dlid = lid_of(pd), .port_num = 1};
    send_datagram(&a, &b, ibv_create_ah(pd, &path), 77, 0);
}

/* Posts of several requests wait for a receive, and are then flushed with some receives. */
static void long_flush(struct ibv_pd *pd)
{
    enum { POSTS = 4 };
    struct pair pair = make_pair(pd);
    struct ibv_send_wr chain[CHAIN], *refused;
    uint64_t next[2] = {0, 100};

    for (uint64_t id = 0; id < POSTS * CHAIN; id++) {
        bool is_last = id % CHAIN == CHAIN - 1;
        chain[id % CHAIN] = (struct ibv_send_wr){.wr_id = id,
                                                 .next = is_last ? NULL : &chain[id % CHAIN + 1],
                                                 .opcode = IBV_WR_SEND,
                                                 .send_flags = IBV_SEND_SIGNALED};
        CHECK(!is_last || ibv_post_send(pair.a.qp, chain, &refused) == 0);
        post_receive(&pair.a, 100 + id);
    }
    CHECK(move_qp(pair.a.qp, attributes_for(pd, 0), IBV_QPS_ERR, IBV_QP_STATE) == 0);
    for (unsigned left = 2 * POSTS * CHAIN; left > 0; left--) {
        struct ibv_wc flushed = next_completion(&pair.a);
        CHECK(flushed.status == IBV_WC_WR_FLUSH_ERR &&
              flushed.wr_id == next[flushed.wr_id >= 100]++);
    }
    CHECK(ibv_poll_cq(pair.a.cq, 1, &(struct ibv_wc){0}) == 0);
}

static struct end make_lopsided_end(struct ibv_pd *pd, struct ibv_qp_cap cap)
{
    struct end end = make_end(pd, DEPTH);
    end.qp = ibv_create_qp(
        pd, &(struct ibv_qp_init_attr){
                .send_cq = end.cq, .recv_cq = end.cq, .cap = cap, .qp_type = IBV_QPT_RC});
    CHECK(end.qp);
    return end;
}

/* One QP has no RQ, and the other no SQ if its provider allows that. Their one slot links to
 * itself. */
static void one_way(struct ibv_pd *pd)
{
    struct pair pair = {
        make_lopsided_end(pd, (struct ibv_qp_cap){1, 0, 1, 0, 0}),
        make_lopsided_end(pd, (struct ibv_qp_cap){is_device(pd, "hns"), 1, 0, 1, 0})};
    connect_qp(pair.a.qp, attributes_for(pd, pair.b.qp->qp_num));
    connect_qp(pair.b.qp, attributes_for(pd, pair.a.qp->qp_num));
    for (uint32_t round = 0; round < 5; round++)
        exchange(&pair, round);
}

/* A CQ holds all that it was asked to, though that is a power of two. */
static void full_cq(struct ibv_pd *pd)
{
    struct end end = make_end(pd, DEPTH);
    connect_qp(end.qp, attributes_for(pd, end.qp->qp_num));
    for (uint64_t id = 0; id < DEPTH; id++)
        post(&end, &end, IBV_WR_RDMA_WRITE, 1, id);
    /* The engine finishes what it has before it takes a command. */
    CHECK(ibv_alloc_pd(pd->context));
    for (uint64_t id = 0; id < DEPTH; id++)
        expect_completion(&end, id, IBV_WC_SUCCESS);
}

const struct scenario RING_SCENARIOS[] = {
    {"laps", laps},       {"datagrams", datagrams}, {"long_flush", long_flush},
    {"one_way", one_way}, {"full_cq", full_cq},     {0}};
