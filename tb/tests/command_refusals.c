#include "tb/test.h"

enum { TABLE_LOG = 6, FREE = 40, NO_FORMAT = 7, SOME_ADDRESS = 0x10000 };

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

/* Each of these is good but for the fields given. */
#define EXPECT_QP(status, ...)                                                                     \
    EXPECT(status, create_qp_command, .opcode = VB_COMMAND_OPCODE_CREATE_QP, .number = FREE,       \
           .format = end->host->format, .sq_address = SOME_ADDRESS, .rq_address = SOME_ADDRESS,    \
           .send_cq = end->send_cq->number, .receive_cq = end->send_cq->number, .sq_log = 14,      \
           .rq_log = 10, .rq_stride_log = 6, __VA_ARGS__)
#define EXPECT_CQ(status, ...)                                                                     \
    EXPECT(status, create_cq_command, .opcode = VB_COMMAND_OPCODE_CREATE_CQ, .number = FREE,       \
           .format = end->host->format, .ring_address = SOME_ADDRESS, .slots = 16, __VA_ARGS__)
#define EXPECT_KEY(status, ...)                                                                    \
    EXPECT(status, create_key_command, .opcode = VB_COMMAND_OPCODE_CREATE_KEY, .number = FREE,     \
           .kind = VB_KEY_KIND_REGION, .page_log = 12, .length = 4096, .page_table = SOME_ADDRESS, \
           __VA_ARGS__)

static void refuse_qps(const struct vb_end *end)
{
    EXPECT_QP(BAD_NUMBER, .number = 1 << TABLE_LOG);
    EXPECT_QP(IN_USE, .number = end->qp.number);
    EXPECT_QP(BAD_VALUE, .format = NO_FORMAT);
    EXPECT_QP(BAD_VALUE, .sq_address = SOME_ADDRESS + 16);
    EXPECT_QP(BAD_VALUE, .rq_address = SOME_ADDRESS + 8);
    EXPECT_QP(BAD_VALUE, .sq_log = 5);
    EXPECT_QP(BAD_VALUE, .sq_log = 22);
    EXPECT_QP(BAD_VALUE, .rq_log = 22);
    EXPECT_QP(BAD_VALUE, .rq_stride_log = 3);
    EXPECT_QP(BAD_VALUE, .rq_stride_log = 10);
    EXPECT_QP(BAD_VALUE, .number = VB_GSI_QPN);
    EXPECT_QP(BAD_VALUE, .sq_paged = true, .sq_address = SOME_ADDRESS + 4);
    EXPECT_QP(BAD_VALUE, .format = VB_FORMAT_IRDMA, .qp_type = VB_QP_TYPE_SRQ);
    EXPECT_PLAIN(NO_OBJECT, MODIFY_SRQ, end->qp.number);
    EXPECT(NO_OBJECT, query_qp_command, .opcode = VB_COMMAND_OPCODE_QUERY_QP,
           .number = end->qp.number, .part = VB_QUERY_PART_SRQ);
    EXPECT_PLAIN(NO_OBJECT, QUERY_QP, FREE);
    EXPECT_PLAIN(NO_OBJECT, MODIFY_QP, FREE);
    EXPECT_PLAIN(NO_OBJECT, FLUSH_QP, FREE);
    EXPECT_PLAIN(BAD_TRANSITION, FLUSH_QP, end->qp.number);
    EXPECT_PLAIN(BAD_NUMBER, DESTROY_QP, end->qp.number + (1 << TABLE_LOG));
    EXPECT_PLAIN(BAD_NUMBER, DESTROY_QP, end->qp.number + (1U << 31));

    EXPECT_QP(OK, .format = VB_FORMAT_MLX5, .qp_type = VB_QP_TYPE_SRQ);
    EXPECT(BAD_VALUE, modify_srq_command, .opcode = VB_COMMAND_OPCODE_MODIFY_SRQ, .number = FREE,
           .limit = 16);
    EXPECT_PLAIN(NO_OBJECT, MODIFY_QP, FREE);
    EXPECT_PLAIN(NO_OBJECT, QUERY_QP, FREE);
    EXPECT_PLAIN(OK, DESTROY_QP, FREE);

    EXPECT_QP(OK, .number = FREE);
    EXPECT_PLAIN(OK, DESTROY_QP, FREE);
    EXPECT_PLAIN(NO_OBJECT, DESTROY_QP, FREE);
}

static void refuse_cqs(const struct vb_end *end)
{
    EXPECT_CQ(BAD_NUMBER, .number = 1 << TABLE_LOG);
    EXPECT_CQ(IN_USE, .number = end->send_cq->number);
    EXPECT_CQ(BAD_VALUE, .format = NO_FORMAT);
    EXPECT_CQ(BAD_VALUE, .ring_address = SOME_ADDRESS + 32);
    EXPECT_CQ(BAD_VALUE, .record_address = SOME_ADDRESS + 4);
    EXPECT_CQ(BAD_VALUE, .slots = 1);
    EXPECT_CQ(BAD_VALUE, .slots = (1 << 22) + 2);
    EXPECT_CQ(BAD_VALUE, .format = VB_FORMAT_MLX5, .slots = 24);
    EXPECT_CQ(BAD_VALUE, .event_queue = 1);
    EXPECT_CQ(NO_OBJECT, .opcode = VB_COMMAND_OPCODE_RESIZE_CQ);
    EXPECT_CQ(BAD_VALUE, .opcode = VB_COMMAND_OPCODE_RESIZE_CQ, .number = end->send_cq->number,
              .slots = 1);
    EXPECT_PLAIN(NO_OBJECT, MODIFY_CQ, FREE);

    EXPECT_CQ(OK, .number = FREE);
    EXPECT_PLAIN(OK, DESTROY_CQ, FREE);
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
    refuse_cqs(pair.a);
    refuse_keys(region);

    vb_transfer(pair.a, VB_WORK(VB_LOCAL(vb_slice(region, 5000, 2000))));
    vb_exchange(pair, 5, 2000);
}
