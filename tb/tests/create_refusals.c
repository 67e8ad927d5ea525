#include "tb/test.h"

enum { TABLE_LOG = 6, FREE = 40, NO_FORMAT = 7, SOME_ADDRESS = 0x10000 };

/* Sends `good` with these changes. What it creates is destroyed again. */
#define EXPECT(status, kind, destroy, ...)                                                         \
    do {                                                                                           \
        struct vb_create_##kind##_command command = good;                                          \
        uint8_t bytes[VB_COMMAND_BYTES] = {0};                                                     \
        (void)(__VA_ARGS__);                                                                       \
        vb_create_##kind##_command_pack(&command, bytes);                                          \
        VB_CHECK_EQUAL(run_and_undo(bytes, VB_COMMAND_OPCODE_##destroy), status);                  \
    } while (0)

#define EXPECT_QP(status, ...) EXPECT(status, qp, DESTROY_QP, __VA_ARGS__)
#define EXPECT_CQ(status, ...) EXPECT(status, cq, DESTROY_CQ, __VA_ARGS__)

enum { OK = VB_COMMAND_STATUS_OK, BAD = VB_COMMAND_STATUS_BAD_VALUE };

static int run_and_undo(uint8_t *bytes, enum vb_command_opcode destroy)
{
    struct vb_device *device = &vb_host(0)->device;
    int status = vb_run_command(device, bytes, NULL);

    vb_command_header_pack(&(struct vb_command_header){.opcode = destroy, .number = FREE}, bytes);
    VB_CHECK_EQUAL(vb_run_command(device, bytes, NULL),
                   status == OK ? OK : VB_COMMAND_STATUS_NO_OBJECT);
    return status;
}

static int ok_if(bool condition)
{
    return condition ? OK : BAD;
}

static void refuse_rings(const struct vb_create_qp_command good)
{
    EXPECT_QP(BAD, command.sq_address += 16);
    EXPECT_QP(BAD, command.rq_address += 8);
    EXPECT_QP(BAD, command.sq_paged = true, command.sq_address += 4);
    EXPECT_QP(BAD, command.sq_log = 5);
    EXPECT_QP(BAD, command.sq_log = 26);
    EXPECT_QP(BAD, command.rq_log = 26);
    EXPECT_QP(BAD, command.rq_stride_log = 3);
    EXPECT_QP(BAD, command.rq_stride_log = 11);
    if (good.sq_slots > 0) {
        EXPECT_QP(BAD, command.sq_slots = 0);
        EXPECT_QP(BAD, command.sq_slots *= 2);
        EXPECT_QP(BAD, command.rq_slots *= 2);
    } else {
        EXPECT_QP(BAD, command.sq_slots = 64);
        EXPECT_QP(BAD, command.rq_slots = 64);
    }
    EXPECT_QP(ok_if(good.extension_log > 0), command.extension_log = 12);
    EXPECT_QP(BAD, command.extension_log = 11);
    EXPECT_QP(BAD, command.extension_log = 31);
}

/* What only some formats read. */
static void refuse_own_fields(const struct vb_create_qp_command good)
{
    const unsigned named_by_address = VB_ONLY(TAVOR) | VB_ONLY(ARBEL);
    const unsigned with_stride = named_by_address | VB_ONLY(MLX4);
    const unsigned without_record = VB_ONLY(IRDMA) | VB_ONLY(TAVOR);
    const unsigned format = 1U << good.format;

    EXPECT_QP(ok_if(!(format & with_stride)), command.sq_stride_log = 5);
    EXPECT_QP(ok_if(!(format & with_stride)), command.sq_stride_log = 11);
    EXPECT_QP(ok_if(!(format & named_by_address)), command.user_tag += 32);
    EXPECT_QP(ok_if(!(format & named_by_address)), command.user_tag += 32ULL << 32);
    EXPECT_QP(ok_if(format & without_record), command.record_address += 2);
}

static void refuse_qps(const struct vb_end *like)
{
    const enum vb_format format = like->host->format;
    struct vb_create_qp_command good = {.opcode = VB_COMMAND_OPCODE_CREATE_QP,
                                        .number = FREE,
                                        .format = format,
                                        .sq_address = SOME_ADDRESS,
                                        .rq_address = SOME_ADDRESS,
                                        .record_address = SOME_ADDRESS,
                                        .send_cq = like->send_cq->number,
                                        .receive_cq = like->send_cq->number};
    const bool has_srq = vb_format_has(format, VB_FEATURE_SRQ);

    vb_describe_qp_shape(format, &like->qp.shape, &good);
    EXPECT_QP(OK, 0);
    EXPECT_QP(VB_COMMAND_STATUS_BAD_NUMBER, command.number = 1 << TABLE_LOG);
    EXPECT_QP(VB_COMMAND_STATUS_IN_USE, command.number = like->qp.number);
    EXPECT_QP(BAD, command.number = VB_SMI_QPN);
    EXPECT_QP(BAD, command.number = VB_GSI_QPN);
    EXPECT_QP(BAD, command.receive_cq = 1 << TABLE_LOG);
    EXPECT_QP(BAD, command.on_srq = true, command.srq = 1 << TABLE_LOG);
    EXPECT_QP(ok_if(vb_format_has(format, VB_FEATURE_UC)), command.qp_type = VB_QP_TYPE_UC);
    EXPECT_QP(ok_if(has_srq), command.qp_type = VB_QP_TYPE_SRQ);
    EXPECT_QP(BAD, command.qp_type = VB_QP_TYPE_SRQ, command.rq_log = 0, command.rq_slots = 0);
    for (unsigned other = 0; other <= NO_FORMAT; other++)
        if (!vb_format_is_built(other))
            EXPECT_QP(BAD, command.format = other);
    refuse_rings(good);
    refuse_own_fields(good);
}

static void refuse_cqs(const struct vb_end *like)
{
    const enum vb_format format = like->host->format;
    const struct vb_create_cq_command good = {.opcode = VB_COMMAND_OPCODE_CREATE_CQ,
                                              .number = FREE,
                                              .format = format,
                                              .ring_address = SOME_ADDRESS,
                                              .record_address = SOME_ADDRESS,
                                              .slots = 16};

    EXPECT_CQ(OK, 0);
    EXPECT_CQ(VB_COMMAND_STATUS_BAD_NUMBER, command.number = 1 << TABLE_LOG);
    EXPECT_CQ(VB_COMMAND_STATUS_IN_USE, command.number = like->send_cq->number);
    EXPECT_CQ(BAD, command.format = NO_FORMAT);
    EXPECT_CQ(BAD, command.ring_address += 32);
    EXPECT_CQ(BAD, command.slots = 1);
    EXPECT_CQ(BAD, command.slots = (1 << 22) + 2);
    EXPECT_CQ(BAD, command.event_queue = 1);
    EXPECT_CQ(ok_if(format == VB_FORMAT_IRDMA), command.slots = 24);
    EXPECT_CQ(ok_if(like->send_cq->record.bytes == 0), command.record_address += 2);
    EXPECT_CQ(ok_if(vb_format_has(format, VB_FEATURE_WIDE_CQES)), command.wide_slots = true);
}

VB_TEST(create_refusals,
        "A QP, SRQ or CQ whose rings its format cannot have is refused, and does not exist")
{
    vb_fix_latency(vb_open_host(0, VB_HOST(.qp_log = TABLE_LOG, .cq_log = TABLE_LOG)), 2);
    struct vb_pair pair = vb_make_pair(VB_QP());

    refuse_qps(pair.a);
    refuse_cqs(pair.a);
    vb_exchange(pair, VB_OPCODES, 2000);
}
