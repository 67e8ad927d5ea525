#include "tests/unit/driver_bench.h"

struct fake_engine fake;
struct fake_queues queues;
struct vb_qp *const qp = &queues.qp;
enum vb_format format;
struct vb_cq_config cq_config = {.number = VB_ANY_NUMBER, .entries = CQ_ENTRIES};
struct vb_qp_config qp_config = {
    .number = VB_ANY_NUMBER,
    .send_cq = &queues.cq,
    .receive_cq = &queues.cq,
    .caps = {4, 16, 1, 1, 8},
    .user_tag = USER_TAG,
};
struct producer producer;

const uint64_t pages[] = {0x7000, 0x3000, 0x100000000};
const struct vb_key_config three_pages = {
    .index = VB_ANY_NUMBER,
    .key_byte = 0x5a,
    .start = 0x10fff,
    .length = 0x1002,
    .page_log = 12,
    .pages = pages,
    .page_count = COUNT_OF(pages),
};

int open_device(void **state)
{
    (void)state;
    fake_open(&fake);
    return 0;
}

int close_device(void **state)
{
    (void)state;
    fake_close(&fake);
    return 0;
}

int create_queues(void **state)
{
    open_device(state);
    fake_create_cq(&fake, &queues, format, cq_config);
    fake_create_qp(&queues, qp_config);
    producer = (struct producer){queues.cq.ring.memory.host, queues.cq.ring.slots, 0};
    return 0;
}

int destroy_queues(void **state)
{
    fake_destroy_queues(&queues);
    return close_device(state);
}

static uint8_t *produce_slot(bool *odd_lap)
{
    *odd_lap = producer.count / producer.slots % 2;
    return producer.ring + (size_t)(producer.count++ % producer.slots) * queues.cq.ring.slot_bytes;
}

static void write_irdma_cqe(struct test_cqe what)
{
    bool odd_lap;
    uint8_t *slot = produce_slot(&odd_lap);
    uint16_t major_error = what.lone ? VB_IRDMA_LONE_MAJOR : VB_IRDMA_FLUSH_MAJOR;
    struct vb_irdma_cqe cqe = {
        .user_tag = USER_TAG + what.wrong_tag,
        .qpn = what.qp_number,
        .minor_error = what.failed ? VB_IRDMA_FLUSH_LOCAL_LENGTH : 0,
        .major_error = what.failed ? major_error : 0,
        .wqe_index = (uint16_t)(what.index % (what.is_send ? qp->shape.sq : qp->shape.rq).slots),
        .extended = what.immediate != 0,
        .error = what.failed,
        .op = what.op,
        .is_send = what.is_send,
        .valid = !odd_lap,
    };

    vb_irdma_cqe_pack(&cqe, slot);
    if (!cqe.extended)
        return;
    slot = cq_config.wide_slots ? slot + VB_IRDMA_CQE_BYTES : produce_slot(&odd_lap);
    vb_irdma_cqe_extension_pack(&(struct vb_irdma_cqe_extension){.immediate = what.immediate,
                                                                 .has_immediate = true,
                                                                 .valid = !odd_lap},
                                slot);
}

static void write_mlx5_cqe(struct test_cqe what)
{
    struct vb_mlx5_cqe cqe = {
        .user_index = USER_TAG + what.wrong_tag,
        .immediate = what.immediate,
        .syndrome = VB_MELLANOX_SYNDROME_LOCAL_LENGTH,
        .op = what.op,
        .qpn = what.qp_number,
        .wqe_index = (uint16_t)what.index,
        .kind = what.immediate ? VB_MLX5_CQE_KIND_RECEIVE_SEND_IMMEDIATE
                               : VB_MLX5_CQE_KIND_RECEIVE_SEND,
    };
    uint8_t *slot = produce_slot(&cqe.owner);

    if (what.failed)
        cqe.kind = what.is_send ? VB_MLX5_CQE_KIND_REQUEST_ERROR : VB_MLX5_CQE_KIND_RECEIVE_ERROR;
    else if (what.is_send)
        cqe.kind = VB_MLX5_CQE_KIND_REQUEST;
    vb_mlx5_cqe_pack(&cqe, slot);
}

void write_cqe(struct test_cqe what)
{
    (format == VB_FORMAT_IRDMA ? write_irdma_cqe : write_mlx5_cqe)(what);
}

void follow_resize(const uint8_t *command)
{
    struct vb_create_cq_command resize = vb_create_cq_command_unpack(command);

    if (format == VB_FORMAT_MLX5) {
        struct vb_mlx5_cqe cqe = {.kind = VB_MLX5_CQE_KIND_RESIZE};
        uint8_t *slot = produce_slot(&cqe.owner);

        vb_mlx5_cqe_pack(&cqe, slot);
    } else {
        producer.count = 0;
    }
    producer.ring = fake_memory(resize.ring_address);
    producer.slots = resize.slots;
}

uint32_t post_receive(struct vb_qp *to)
{
    uint32_t index = to->rq.posted;

    assert_int_equal(vb_post_receive(to, &(struct vb_receive_wr){.id = index}, NULL), 0);
    return index;
}

void raise_event(enum vb_event_type type, uint32_t number)
{
    assert_true(fake_write_event(&fake, (struct vb_event_entry){type, .number = number}));
    vb_process_events(&fake.device);
}

unsigned run_flushes(void)
{
    unsigned before = fake.commands_run;

    do
        fake_answer_command(&fake);
    while (vb_process_events(&fake.device) > 0);
    if (fake.commands_run != before)
        assert_int_equal(fake.last_command[0], VB_COMMAND_OPCODE_FLUSH_QP);
    return fake.commands_run - before;
}
