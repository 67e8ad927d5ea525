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

int run_on_formats(unsigned features, const struct CMUnitTest *tests, size_t count)
{
    int failures = 0;

    for (int i = 0; i < 2 * FAKE_FORMATS; i++) {
        format = (enum vb_format)(i / 2);
        cq_config.wide_slots = i % 2;
        if (!vb_format_has(format, features | (cq_config.wide_slots ? VB_FEATURE_WIDE_CQES : 0)))
            continue;
        print_message("%s%s\n", vb_format_name(format), cq_config.wide_slots ? ", wide slots" : "");
        failures += _cmocka_run_group_tests(vb_format_name(format), tests, count, NULL, NULL);
    }
    cq_config.wide_slots = false;
    return failures;
}

const uint8_t *doorbell_bytes(unsigned index)
{
    assert_in_range(index, 0, fake.doorbell_count - 1);
    return (const uint8_t *)&fake.doorbells[index].value;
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
