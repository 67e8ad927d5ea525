#include "tb/test.h"

enum { TABLE_LOG = 6, FREE = 40, SOME_ADDRESS = 0x10000 };

/* Sends the structure as a command to host A, which must give this answer. */
#define EXPECT(status, layout, ...)                                                                \
    do {                                                                                           \
        uint8_t bytes[VB_COMMAND_BYTES] = {0};                                                     \
        vb_##layout##_pack(&(struct vb_##layout){__VA_ARGS__}, bytes);                             \
        VB_CHECK_EQUAL(vb_run_command(&vb_host(0)->device, bytes, NULL),                           \
                       VB_COMMAND_STATUS_##status);                                                \
    } while (0)

#define EXPECT_PLAIN(status, command, object)                                                      \
    EXPECT(status, command_header, .opcode = VB_COMMAND_OPCODE_##command, .number = (object))

/* It is good but for the fields given. */
#define EXPECT_KEY(status, ...)                                                                    \
    EXPECT(status, create_key_command, .opcode = VB_COMMAND_OPCODE_CREATE_KEY, .number = FREE,     \
           .kind = VB_KEY_KIND_REGION, .page_log = 12, .length = 4096, .page_table = SOME_ADDRESS, \
           __VA_ARGS__)

static void refuse_qps(const struct vb_end *end)
{
    EXPECT_PLAIN(NO_OBJECT, MODIFY_SRQ, end->qp.number);
    EXPECT(NO_OBJECT, query_qp_command, .opcode = VB_COMMAND_OPCODE_QUERY_QP,
           .number = end->qp.number, .part = VB_QUERY_PART_SRQ);
    EXPECT_PLAIN(NO_OBJECT, QUERY_QP, FREE);
    EXPECT_PLAIN(NO_OBJECT, MODIFY_QP, FREE);
    EXPECT_PLAIN(NO_OBJECT, FLUSH_QP, FREE);
    EXPECT_PLAIN(BAD_TRANSITION, FLUSH_QP, end->qp.number);
    EXPECT_PLAIN(BAD_NUMBER, DESTROY_QP, end->qp.number + (1 << TABLE_LOG));
    EXPECT_PLAIN(BAD_NUMBER, DESTROY_QP, end->qp.number + (1U << 31));

    EXPECT_PLAIN(NO_OBJECT, DESTROY_QP, FREE);
}

static void refuse_for_srq(const struct vb_srq *srq)
{
    EXPECT(BAD_VALUE, modify_srq_command, .opcode = VB_COMMAND_OPCODE_MODIFY_SRQ,
           .number = srq->number, .limit = srq->shape.ring.slots);
    EXPECT_PLAIN(NO_OBJECT, MODIFY_QP, srq->number);
    EXPECT_PLAIN(NO_OBJECT, QUERY_QP, srq->number);
}

static void refuse_cqs(const struct vb_cq *cq)
{
    EXPECT(NO_OBJECT, create_cq_command, .opcode = VB_COMMAND_OPCODE_RESIZE_CQ, .number = FREE,
           .slots = 16);
    EXPECT(BAD_VALUE, create_cq_command, .opcode = VB_COMMAND_OPCODE_RESIZE_CQ,
           .number = cq->number, .slots = 1);
    if (!vb_format_has(vb_host(0)->format, VB_FEATURE_CQ_RESIZE))
        EXPECT(BAD_VALUE, create_cq_command, .opcode = VB_COMMAND_OPCODE_RESIZE_CQ,
               .number = cq->number, .slots = 1024);
    EXPECT_PLAIN(NO_OBJECT, MODIFY_CQ, FREE);
    EXPECT_PLAIN(NO_OBJECT, DESTROY_CQ, FREE);
}

static void refuse_keys(const struct vb_region *region)
{
    EXPECT_KEY(BAD_NUMBER, .number = 1 << TABLE_LOG);
    EXPECT_KEY(IN_USE, .number = region->key.value >> 8);
    EXPECT_KEY(BAD_VALUE, .page_log = 11);
    EXPECT_KEY(BAD_VALUE, .page_table = SOME_ADDRESS + 4);
    EXPECT_KEY(BAD_VALUE, .kind = VB_KEY_KIND_NONE);
    EXPECT_KEY(BAD_VALUE, .kind = VB_KEY_KIND_ADDRESS);
    EXPECT_PLAIN(IN_USE, CREATE_ADDRESS, region->key.value >> 8);
    EXPECT_PLAIN(BAD_NUMBER, CREATE_ADDRESS, 1 << TABLE_LOG);

    EXPECT_KEY(OK, .number = FREE);
    EXPECT_PLAIN(OK, DESTROY_KEY, FREE);
    EXPECT_PLAIN(NO_OBJECT, DESTROY_KEY, FREE);
}

VB_TEST(command_refusals, "Each bad command is refused with its cause, and changes nothing")
{
    vb_open_host(0, VB_HOST(.qp_log = TABLE_LOG, .cq_log = TABLE_LOG, .key_log = TABLE_LOG));
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_region *region = vb_make_region(pair.a->host, VB_REGION());

    EXPECT_PLAIN(OK, NOP, 0);
    EXPECT(BAD_OPCODE, command_header, .opcode = 0x7f);
    EXPECT(BAD_OPCODE, command_header, .opcode = 0x80 | VB_COMMAND_OPCODE_DESTROY_QP,
           .number = pair.a->qp.number);
    refuse_qps(pair.a);
    if (vb_format_has(pair.a->host->format, VB_FEATURE_SRQ))
        refuse_for_srq(&vb_make_srq(pair.a->host, VB_SRQ(.depth = 15))->srq);
    refuse_cqs(pair.a->send_cq);
    refuse_keys(region);

    vb_transfer(pair.a, VB_WORK(VB_LOCAL(vb_slice(region, 5000, 2000))));
    vb_exchange(pair, 5, 2000);
}
