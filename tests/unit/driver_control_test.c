/* Bring-up, commands from several callers, giving up, and the life of objects. */
#include "tests/unit/driver_fake.h"

#include "sim/random.h"

#include <ucontext.h>

static struct fake_engine fake;

static const uint64_t pages[] = {0x7000, 0x3000, 0x100000000};
static const struct vb_key_config three_pages = {
    .index = VB_ANY_NUMBER,
    .key_byte = 0x5a,
    .start = 0x10fff,
    .length = 0x1002,
    .page_log = 12,
    .pages = pages,
    .page_count = COUNT_OF(pages),
};

static int open_device(void **state)
{
    (void)state;
    fake_open(&fake);
    return 0;
}

static int close_device(void **state)
{
    (void)state;
    fake_close(&fake);
    return 0;
}

static int run_nop(uint32_t number, struct vb_event_entry *answer)
{
    uint8_t command[VB_COMMAND_BYTES] = {0};

    vb_command_header_pack(&(struct vb_command_header){.number = number}, command);
    return vb_run_command(&fake.device, command, answer);
}

static void test_bring_up_is_refused_with_its_cause(void **state)
{
    struct vb_device_config too_large = fake_config;

    (void)state;
    too_large.qp_log = VB_MAX_QP_LOG + 1;
    fake_prepare(&fake);
    assert_int_equal(vb_open_device(&fake.device, &fake.port, &too_large), VB_ERROR_RANGE);
    *fake_register(&fake, VB_REG_VERSION) = VB_INTERFACE_VERSION + 1;
    assert_int_equal(vb_open_device(&fake.device, &fake.port, &fake_config), VB_ERROR_VERSION);
    *fake_register(&fake, VB_REG_STATUS) = 0;
    assert_int_equal(vb_open_device(&fake.device, &fake.port, &fake_config), VB_ERROR_TIMEOUT);
    assert_int_equal(*fake_register(&fake, VB_REG_ENABLE), 0);
    assert_int_equal(fake.live_blocks, 0);
}

/* Creates one object of each kind, and destroys those that it got. */
static int create_everything(void)
{
    struct fake_queues queues;
    struct vb_key key;
    struct vb_qp_config config = {
        .send_cq = &queues.cq, .receive_cq = &queues.cq, .caps = {1, 1, 1, 1, 0}};
    int result = vb_create_key(&fake.device, &key, &three_pages);

    if (result)
        return result;
    assert_int_equal(vb_destroy_key(&key), 0);
    assert_int_equal(vb_open_doorbell_page(&fake.device, &queues.page, 0, 0, VB_FORMAT_MLX5), 0);
    result = vb_create_cq(&queues.page, &queues.cq, 0, 1);
    if (result)
        return result;
    result = vb_create_qp(&queues.page, &queues.qp, &config);
    if (result == 0) {
        assert_int_equal(vb_destroy_cq(&queues.cq), VB_ERROR_BUSY);
        assert_int_equal(vb_destroy_qp(&queues.qp), 0);
    }
    assert_int_equal(vb_destroy_cq(&queues.cq), 0);
    return result;
}

static void test_no_failed_allocation_leaks(void **state)
{
    int result = VB_ERROR_NO_MEMORY;

    (void)state;
    for (unsigned allowed = 0; result == VB_ERROR_NO_MEMORY; allowed++) {
        fake_prepare(&fake);
        fake.allocations_left = allowed;
        result = vb_open_device(&fake.device, &fake.port, &fake_config);
        if (result == 0)
            result = create_everything();
        fake_close(&fake);
    }
    assert_int_equal(result, 0);
}

enum { CALLERS = 5, COMMANDS_EACH = 200, STACK_BYTES = 1 << 16 };

static ucontext_t scheduler;
static ucontext_t callers[CALLERS];
static unsigned running;
static unsigned right_answers[CALLERS];
static bool finished[CALLERS];

static void yield(void)
{
    swapcontext(&callers[running], &scheduler);
}

static void run_caller(void)
{
    unsigned me = running;

    for (uint32_t i = 0; i < COMMANDS_EACH; i++) {
        struct vb_event_entry answer = {0};

        if (run_nop(me << 16 | i, &answer) == 0 && answer.number == (me << 16 | i))
            right_answers[me]++;
    }
    finished[me] = true;
}

static void test_each_caller_gets_its_own_answer(void **state)
{
    static uint8_t stacks[CALLERS][STACK_BYTES];
    static struct vb_random random = {1};
    static unsigned left = CALLERS;

    (void)state;
    for (running = 0; running < CALLERS; running++) {
        getcontext(&callers[running]);
        callers[running].uc_stack = (stack_t){.ss_sp = stacks[running], .ss_size = STACK_BYTES};
        callers[running].uc_link = &scheduler;
        makecontext(&callers[running], run_caller, 0);
    }
    fake.yield = yield;
    while (left > 0) {
        running = vb_random_below(&random, CALLERS);
        if (vb_random_percent(&random, 30))
            fake_answer_command(&fake);
        if (!finished[running]) {
            swapcontext(&scheduler, &callers[running]);
            left -= finished[running];
        }
    }
    for (unsigned i = 0; i < CALLERS; i++)
        assert_int_equal(right_answers[i], COMMANDS_EACH);
}

static void test_timeout_ends_all_commands(void **state)
{
    (void)state;
    fake.stalled = true;
    assert_int_equal(run_nop(1, NULL), VB_ERROR_TIMEOUT);
    fake.stalled = false;
    fake_answer_command(&fake);
    assert_int_equal(vb_process_events(&fake.device), 1);
    assert_int_equal(run_nop(2, NULL), VB_ERROR_TIMEOUT);
    assert_int_equal(*fake_register(&fake, VB_REG_COMMAND_PRODUCER), 1);
}

static void test_a_stopped_engine_lets_go_of_memory(void **state)
{
    struct vb_key key;
    uint8_t status[VB_STATUS_REG_BYTES];

    (void)state;
    assert_int_equal(vb_create_key(&fake.device, &key, &three_pages), 0);
    vb_status_reg_pack(&(struct vb_status_reg){.ready = true, .fatal = true}, status);
    *fake_register(&fake, VB_REG_STATUS) = status[0];
    fake.stalled = true;
    assert_int_equal(vb_destroy_key(&key), VB_ERROR_FATAL);
}

static void test_stray_answer_is_noticed(void **state)
{
    (void)state;
    fake_write_event(&fake, (struct vb_event_entry){.event_type = VB_EVENT_TYPE_COMMAND_DONE});
    vb_process_events(&fake.device);
    assert_int_equal(run_nop(0, NULL), VB_ERROR_STRAY_ANSWER);
}

static void test_other_events_reach_the_caller(void **state)
{
    (void)state;
    for (uint32_t number = 0; number < 5; number++) {
        fake_write_event(&fake, (struct vb_event_entry){VB_EVENT_TYPE_CQ_ERROR, .number = number});
        assert_int_equal(run_nop(0, NULL), 0);
        assert_int_equal(fake.events_seen, number + 1);
        assert_int_equal(fake.last_event.number, number);
    }
}

static void test_key_has_its_page_table(void **state)
{
    struct vb_key key;

    (void)state;
    assert_int_equal(vb_create_key(&fake.device, &key, &three_pages), 0);

    struct vb_create_key_command command = vb_create_key_command_unpack(fake.last_command);

    assert_int_equal(key.value, command.number << 8 | three_pages.key_byte);
    assert_int_equal(command.page_table, key.page_table.bus);
    assert_memory_equal(key.page_table.host, pages, sizeof pages);
    assert_int_equal(vb_destroy_key(&key), 0);
}

static void test_bad_keys_are_refused(void **state)
{
    static const uint64_t unaligned[] = {0x800};
    static const struct {
        struct vb_key_config config;
        int result;
    } cases[] = {
        {{.index = 2, .start = 0xfff, .length = 2, .page_log = 12, .pages = pages, .page_count = 1},
         VB_ERROR_PAGES},
        {{.index = 2, .length = 1, .page_log = 12, .pages = unaligned, .page_count = 1},
         VB_ERROR_PAGES},
        {{.index = 2, .page_log = 11}, VB_ERROR_RANGE},
        {{.index = 2, .page_log = 32}, VB_ERROR_RANGE},
        {{.index = 2, .length = 1ULL << 48, .page_log = 31}, VB_ERROR_RANGE},
        {{.index = 2, .start = UINT64_MAX, .length = 2, .page_log = 12}, VB_ERROR_RANGE},
        {{.index = 2, .pd = 1 << 24, .page_log = 12}, VB_ERROR_RANGE},
        {{.index = VB_MLX5_END_KEY >> 8, .page_log = 12}, VB_ERROR_NUMBER},
        {{.index = 8, .page_log = 12}, VB_ERROR_NUMBER},
    };
    struct vb_key key;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(vb_create_key(&fake.device, &key, &cases[i].config), cases[i].result);
    assert_int_equal(fake.commands_run, 0);
}

static void test_numbers_are_given_once(void **state)
{
    struct vb_key keys[6]; /* a table of 8, less indices 0 and 1 */
    struct vb_key extra;
    struct vb_key_config chosen = three_pages;

    (void)state;
    fake.status = VB_COMMAND_STATUS_BAD_VALUE;
    assert_int_equal(vb_create_key(&fake.device, &extra, &three_pages), fake.status);
    fake.status = VB_COMMAND_STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_int_equal(vb_create_key(&fake.device, &keys[i], &three_pages), 0);
    chosen.index = keys[3].value >> 8;
    assert_int_equal(vb_create_key(&fake.device, &extra, &three_pages), VB_ERROR_NUMBER);
    assert_int_equal(vb_create_key(&fake.device, &extra, &chosen), VB_ERROR_NUMBER);
    assert_int_equal(vb_destroy_key(&keys[3]), 0);
    assert_int_equal(vb_create_key(&fake.device, &keys[3], &chosen), 0);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_int_equal(vb_destroy_key(&keys[i]), 0);
}

static void test_callers_rings_are_left_alone(void **state)
{
    struct vb_create_cq_command cq_ring = {.number = 3, .ring_address = 0x4000, .slots = 8};
    struct vb_create_qp_command qp_rings = {
        .number = VB_ANY_NUMBER, .sq_address = 0x8000, .send_cq = 3, .receive_cq = 3};
    struct vb_cq cq;
    struct vb_qp qp;

    (void)state;
    fake.allocations_left = 0;
    assert_int_equal(vb_create_cq_on_ring(&fake.device, &cq, &cq_ring), 0);
    assert_int_equal(vb_create_qp_on_rings(&fake.device, &qp, &qp_rings), 0);
    assert_int_equal(vb_create_qp_command_unpack(fake.last_command).sq_address, 0x8000);
    assert_int_equal(vb_move_qp(&qp, VB_QP_STATE_ERR), 0);
    assert_int_equal(vb_post_send(&qp, &(struct vb_send_wr){0}, NULL), VB_ERROR_FOREIGN_RING);
    assert_int_equal(vb_poll_cq(&cq, NULL, 0), VB_ERROR_FOREIGN_RING);
    assert_int_equal(vb_move_qp(&qp, VB_QP_STATE_RESET), 0);
    assert_int_equal(vb_destroy_cq(&cq), VB_ERROR_BUSY);
    assert_int_equal(vb_destroy_qp(&qp), 0);
    assert_int_equal(vb_destroy_cq(&cq), 0);
}

#define WITH_DEVICE(test) cmocka_unit_test_setup_teardown(test, open_device, close_device)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_bring_up_is_refused_with_its_cause),
        cmocka_unit_test(test_no_failed_allocation_leaks),
        WITH_DEVICE(test_each_caller_gets_its_own_answer),
        WITH_DEVICE(test_timeout_ends_all_commands),
        WITH_DEVICE(test_a_stopped_engine_lets_go_of_memory),
        WITH_DEVICE(test_stray_answer_is_noticed),
        WITH_DEVICE(test_other_events_reach_the_caller),
        WITH_DEVICE(test_key_has_its_page_table),
        WITH_DEVICE(test_bad_keys_are_refused),
        WITH_DEVICE(test_numbers_are_given_once),
        WITH_DEVICE(test_callers_rings_are_left_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
