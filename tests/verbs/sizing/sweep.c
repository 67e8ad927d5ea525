/*
 * sweep FORMAT SEED COUNT: asks the stock provider and the driver's sizing rules for the same
 * random queues. The grants must agree, and the provider's posts must land where the rules put the
 * slots.
 */
#include "driver/driver.h"
#include "sim/random.h"
#include "tests/verbs/rig.h"

#include <byteswap.h>
#include <dlfcn.h>
#include <rdma/ib_user_verbs.h>

enum { MAX_DEPTH = 100, MARK = 0x5ac30000, PAGE = 4096 };

static enum vb_format format;
static struct vb_random generator;

static uint32_t draw(uint32_t least, uint32_t most)
{
    return least + vb_random_below(&generator, most - least + 1);
}

/* ---- What the provider tells the kernel ---- */

static uint64_t last_region;
static const uint32_t *last_buffer;
static uint32_t last_cq_size;

static void note_buffer(const uint8_t *provider_part)
{
    bool names_a_region = format == VB_FORMAT_TAVOR || format == VB_FORMAT_ARBEL;
    uint64_t address;

    memcpy(&address, provider_part, sizeof address);
    last_buffer = (const uint32_t *)(uintptr_t)(names_a_region ? last_region : address);
}

static void note_command(const struct ib_uverbs_cmd_hdr *header)
{
    const uint8_t *plain = (const uint8_t *)(header + 1);
    const uint8_t *extended = plain + sizeof(struct ib_uverbs_ex_cmd_hdr);

    if (header->command == IB_USER_VERBS_CMD_REG_MR)
        last_region = ((const struct ib_uverbs_reg_mr *)plain)->start;
    if (header->command == IB_USER_VERBS_CMD_CREATE_CQ)
        last_cq_size = ((const struct ib_uverbs_create_cq *)plain)->cqe;
    if (header->command == (IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_CREATE_CQ))
        last_cq_size = ((const struct ib_uverbs_ex_create_cq *)extended)->cqe;
    if (header->command == IB_USER_VERBS_CMD_CREATE_SRQ)
        note_buffer(plain + sizeof(struct ib_uverbs_create_srq));
    if (header->command == IB_USER_VERBS_CMD_CREATE_QP)
        note_buffer(plain + sizeof(struct ib_uverbs_create_qp));
    if (header->command == (IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_CREATE_QP))
        note_buffer(extended + header->in_words * sizeof(uint64_t));
}

/* Stands in for write(), which only libibverbs calls. */
ssize_t watched_write(int file, const void *bytes, size_t length) __asm__("write");
ssize_t watched_write(int file, const void *bytes, size_t length)
{
    __typeof__(write) *next = dlsym(RTLD_NEXT, "write");

    note_command(bytes);
    return next(file, bytes, length);
}

/* ---- Where its posts land ---- */

struct queue {
    const struct end *end;
    struct ibv_ah *address; /* for UD */
    struct ibv_srq *srq;
    bool is_send;
};

/* The mark is a send's immediate, or a receive's key. None of these requests is carried out. */
static int post_marked(const struct queue *queue, uint32_t mark)
{
    struct ibv_send_wr send = {.opcode = IBV_WR_SEND_WITH_IMM,
                               .send_flags = IBV_SEND_SIGNALED,
                               .imm_data = mark,
                               .wr.ud.ah = queue->address};
    struct ibv_recv_wr receive = {.sg_list = &(struct ibv_sge){PAGE, 1, mark}, .num_sge = 1};
    struct ibv_send_wr *refused_send;
    struct ibv_recv_wr *refused;

    if (queue->srq)
        return ibv_post_srq_recv(queue->srq, &receive, &refused);
    return queue->is_send ? ibv_post_send(queue->end->qp, &send, &refused_send)
                          : ibv_post_recv(queue->end->qp, &receive, &refused);
}

static bool holds(const uint32_t *word, uint32_t mark)
{
    return *word == mark || *word == bswap_32(mark);
}

/* Returns the offset of the first slot in the buffer. With `laps` the queue must be flushing. */
static size_t check_ring(const struct queue *queue, const struct vb_ring_shape *ring,
                         uint32_t depth, bool laps)
{
    const uint32_t mark = MARK + (queue->is_send ? 0x10000 : 0);
    const size_t slot_words = (1U << ring->stride_log) / sizeof mark;
    const uint32_t *first = last_buffer;
    uint32_t outstanding = 0;

    for (uint32_t count = 0; count < (laps ? ring->slots + 1 : depth); count++) {
        if (outstanding == depth)
            for (; outstanding > 0; outstanding--)
                expect_completion(queue->end, 0, IBV_WC_WR_FLUSH_ERR);
        CHECK(post_marked(queue, mark + count) == 0);
        outstanding++;
        while (count == 0 && !holds(first, mark))
            first++;
        CHECK(holds(first + count % ring->slots * slot_words, mark + count));
    }
    for (; laps && outstanding > 0; outstanding--)
        expect_completion(queue->end, 0, IBV_WC_WR_FLUSH_ERR);
    return (first - last_buffer) / slot_words * slot_words * sizeof mark;
}

static size_t bytes_of(const struct vb_ring_shape *ring)
{
    return (size_t)ring->slots << ring->stride_log;
}

static void check_rings(struct ibv_pd *pd, const struct end *end, const struct vb_qp_shape *shape)
{
    struct ibv_qp_attr attributes = attributes_for(pd, 0);
    bool is_ud = end->qp->qp_type == IBV_QPT_UD;
    struct queue sq = {end, is_ud ? ibv_create_ah(pd, &attributes.ah_attr) : NULL, .is_send = true};

    connect_qp(end->qp, attributes);
    CHECK(move_qp(end->qp, attributes, IBV_QPS_ERR, IBV_QP_STATE) == 0);

    size_t sq_offset = check_ring(&sq, &shape->sq, shape->granted.send_wrs, true);
    size_t rq_offset =
        check_ring(&(struct queue){.end = end}, &shape->rq, shape->granted.receive_wrs, true);

    CHECK(shape->sq.origin == 0 || shape->sq.origin == sq_offset);
    if (format == VB_FORMAT_HNS)
        CHECK(rq_offset == bytes_of(&shape->sq) + bytes_of(&shape->extension));
}

/* ---- The requests ---- */

static enum vb_qp_type draw_type(void)
{
    enum vb_qp_type type = draw(VB_QP_TYPE_RC, VB_QP_TYPE_UD);

    return type != VB_QP_TYPE_UC || vb_format_has(format, VB_FEATURE_UC) ? type : VB_QP_TYPE_RC;
}

/* docs/exec.md has the limits on inline data. */
static uint32_t most_inline(enum vb_qp_type type)
{
    if (format == VB_FORMAT_HNS)
        return type == VB_QP_TYPE_UD ? 16 : 32;
    return format == VB_FORMAT_IRDMA ? 101 : 800;
}

/* Small values are the likelier. */
static struct vb_qp_caps draw_caps(enum vb_qp_type type, uint32_t depth, uint32_t sges)
{
    return (struct vb_qp_caps){draw(1, depth), draw(1, depth), draw(1, draw(1, sges)),
                               draw(1, draw(1, sges)), draw(0, draw(0, most_inline(type)))};
}

static void check_grant(const struct ibv_qp_cap *cap, const struct vb_qp_shape *shape)
{
    /* The provider grants such a slot's 64 units, though a WQE can state no more than 63. */
    uint32_t excess = format == VB_FORMAT_MLX4 && shape->sq.stride_log == 10;

    CHECK(cap->max_send_wr == shape->granted.send_wrs);
    CHECK(cap->max_recv_wr == shape->granted.receive_wrs);
    CHECK(cap->max_send_sge == shape->granted.send_sges + excess);
    CHECK(cap->max_recv_sge == shape->granted.receive_sges);
    CHECK(cap->max_inline_data == shape->granted.inline_bytes + 16 * excess);
}

/* Deep rings would take too long to go round, so only their grants are checked. */
static void try_qp(struct ibv_pd *pd, struct end end, uint32_t depth, uint32_t sges)
{
    enum vb_qp_type type = draw_type();
    struct vb_qp_caps asked = draw_caps(type, depth, sges);
    struct vb_qp_shape shape;
    struct ibv_qp_init_attr attributes = {
        .send_cq = end.cq,
        .recv_cq = end.cq,
        .cap = {asked.send_wrs, asked.receive_wrs, asked.send_sges, asked.receive_sges,
                asked.inline_bytes},
        .qp_type = IBV_QPT_RC + type,
    };

    fprintf(stderr, "%s: %u sends, %u receives, %u and %u SGEs, %u inline\n", vb_qp_type_name(type),
            asked.send_wrs, asked.receive_wrs, asked.send_sges, asked.receive_sges,
            asked.inline_bytes);
    end.qp = ibv_create_qp(pd, &attributes);
    CHECK((end.qp != NULL) == (vb_size_qp(format, type, &asked, &shape) == 0));
    if (!end.qp)
        return;
    check_grant(&attributes.cap, &shape);
    if (depth <= MAX_DEPTH)
        check_rings(pd, &end, &shape);
    CHECK(ibv_destroy_qp(end.qp) == 0);
}

static void try_srq(struct ibv_pd *pd, uint32_t sges)
{
    struct vb_srq_config asked = {.wrs = draw(1, MAX_DEPTH), .sges = draw(1, draw(1, sges))};
    struct ibv_srq_init_attr attributes = {.attr = {asked.wrs, asked.sges, 0}};
    struct queue queue = {.srq = ibv_create_srq(pd, &attributes)};
    struct vb_srq_shape shape;

    fprintf(stderr, "SRQ: %u receives, %u SGEs\n", asked.wrs, asked.sges);
    CHECK(queue.srq && vb_size_srq(format, &asked, &shape) == 0);
    CHECK(attributes.attr.max_wr == shape.granted_wrs);
    CHECK(attributes.attr.max_sge == shape.granted_sges);
    check_ring(&queue, &shape.ring, shape.granted_wrs, false);
    CHECK(post_marked(&queue, 0) != 0 && ibv_destroy_srq(queue.srq) == 0);
}

static void try_cq(struct ibv_pd *pd)
{
    uint32_t entries = draw(0, 1) ? draw(1, 5000) : (1U << draw(1, 12)) - draw(0, 1);
    struct ibv_cq *cq = ibv_create_cq(pd->context, (int)entries, NULL, NULL, 0);
    bool asks_for_slots = format == VB_FORMAT_IRDMA || format == VB_FORMAT_HNS;
    struct vb_cq_config asked = {.entries = entries};
    uint32_t slots;

    fprintf(stderr, "CQ: %u entries\n", entries);
    CHECK(cq && vb_size_cq(format, &asked, &slots) == 0);
    CHECK(slots == last_cq_size + !asks_for_slots && ibv_destroy_cq(cq) == 0);
}

int main(int argc, char **argv)
{
    CHECK(argc == 4);
    while (strcasecmp(vb_format_name(format), argv[1]) != 0)
        CHECK(++format <= VB_FORMAT_HNS);
    generator = (struct vb_random){strtoull(argv[2], NULL, 10)};

    struct ibv_pd *pd = open_pd();
    struct end end = {.cq = ibv_create_cq(pd->context, 4096, NULL, NULL, 0)};
    struct ibv_device_attr device;

    CHECK(end.cq && ibv_query_device(pd->context, &device) == 0);
    for (long left = strtol(argv[3], NULL, 10); left > 0; left--) {
        try_qp(pd, end, MAX_DEPTH, device.max_sge);
        try_qp(pd, end, draw(1, device.max_qp_wr), device.max_sge);
        try_cq(pd);
        if (vb_format_has(format, VB_FEATURE_SRQ))
            try_srq(pd, device.max_srq_sge);
    }
    return 0;
}
