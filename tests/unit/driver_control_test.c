/* Bring-up, commands from several callers, giving up, and the life of objects. */
#include "tests/unit/driver_bench.h"

#include "sim/random.h"

#include <ucontext.h>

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

static int create_qp_on_srq(struct fake_queues *queues)
{
    struct vb_srq srq;
    struct vb_qp_config config = {.number = 3,
                                  .send_cq = &queues->cq,
                                  .receive_cq = &queues->cq,
                                  .caps = {1, 1, 1, 1, 0},
                                  .paged = true};
    int result = 0;

    if (vb_format_has(queues->page.format, VB_FEATURE_SRQ)) {
        result =
            vb_create_srq(&queues->page, &srq,
                          &(struct vb_srq_config){.number = 2, .wrs = 1, .sges = 1, .paged = true});
        config.srq = &srq;
    }
    if (result)
        return result;
    result = vb_create_qp(&queues->page, &queues->qp, &config);
    if (result == 0) {
        assert_int_equal(vb_destroy_cq(&queues->cq), VB_ERROR_BUSY);
        assert_true(!config.srq || vb_destroy_srq(&srq) == VB_ERROR_BUSY);
        assert_int_equal(vb_destroy_qp(&queues->qp), 0);
    }
    assert_true(!config.srq || vb_destroy_srq(&srq) == 0);
    return result;
}

/* Creates one object of each kind, and destroys those that it got. */
static int create_everything(enum vb_format format)
{
    struct fake_queues queues;
    struct vb_address address;
    struct vb_key key;
    int result = vb_create_key(&fake.device, &key, &three_pages);

    if (result)
        return result;
    assert_int_equal(vb_destroy_key(&key), 0);
    result =
        vb_create_address(&fake.device, &address,
                          &(struct vb_address_config){.number = 2, .mac = 2, .in_memory = true});
    if (result)
        return result;
    assert_int_equal(vb_destroy_address(&address), 0);
    assert_int_equal(vb_open_doorbell_page(&fake.device, &queues.page, format, 0, format), 0);
    result =
        vb_create_cq(&queues.page, &queues.cq, &(struct vb_cq_config){.entries = 1, .paged = true});
    if (result)
        return result;
    /* The fake writes no CQE, and some formats need one to end a resize. */
    if (format == VB_FORMAT_IRDMA || format == VB_FORMAT_TAVOR)
        result = vb_resize_cq(&queues.cq, 9);
    if (result == 0)
        result = create_qp_on_srq(&queues);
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
        for (int each = 0; each < FAKE_FORMATS && result == 0; each++)
            result = create_everything((enum vb_format)each);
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

static void test_event_queues_are_apart(void **state)
{
    struct vb_doorbell_page page;
    struct vb_cq cq;
    struct vb_cq_config config = {.entries = 1, .event_queue = 3};

    (void)state;
    assert_int_equal(vb_open_doorbell_page(&fake.device, &page, 0, 0, VB_FORMAT_MLX5), 0);
    assert_int_equal(vb_create_cq(&page, &cq, &config), VB_ERROR_RANGE);
    config.event_queue = 2;
    assert_int_equal(vb_create_cq(&page, &cq, &config), 0);
    assert_int_equal(vb_create_cq_command_unpack(fake.last_command).event_queue, 2);
    for (unsigned lap = 0; lap < 5; lap++) {
        assert_true(fake_write_event_to(
            &fake, 2, (struct vb_event_entry){.event_type = VB_EVENT_TYPE_COMPLETION}));
        assert_int_equal(vb_process_event_queue(&fake.device, 1), 0);
        assert_int_equal(vb_process_event_queue(&fake.device, 3), 0);
        assert_int_equal(vb_process_event_queue(&fake.device, 2), 1);
    }
    fake_write_event_to(&fake, 2, (struct vb_event_entry){.event_type = VB_EVENT_TYPE_COMPLETION});
    assert_int_equal(vb_destroy_cq(&cq), 0);
    assert_int_equal(fake.events_seen, 6);
}

static void test_pkeys_and_counters(void **state)
{
    uint32_t count = 0;

    (void)state;
    assert_int_equal(vb_set_pkey(&fake.device, 2, 0x8123), 0);
    assert_int_equal(*fake_register(&fake, VB_REG_PKEY_TABLE), 0x81230000ffff);
    assert_int_equal(vb_set_pkey(&fake.device, VB_PKEYS, 1), VB_ERROR_RANGE);
    *fake_register(&fake, VB_REG_COUNTERS + 8 * VB_COUNTER_RETRIES) = 77;
    assert_int_equal(vb_read_counter(&fake.device, VB_COUNTER_RETRIES, &count), 0);
    assert_int_equal(count, 77);
    assert_int_equal(vb_read_counter(&fake.device, (enum vb_counter)VB_COUNTERS, &count),
                     VB_ERROR_RANGE);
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
    assert_int_equal(vb_flush_qp(&qp, false, true), 0);
    assert_true(vb_flush_qp_command_unpack(fake.last_command).rq);
    assert_int_equal(vb_resize_cq(&cq, 1), VB_ERROR_FOREIGN_RING);
    assert_int_equal(vb_resize_cq_on_ring(&cq, &(struct vb_create_cq_command){.slots = 32}), 0);
    assert_int_equal(vb_create_cq_command_unpack(fake.last_command).number, 3);
    assert_int_equal(cq.ring.slots, 32);
    assert_int_equal(vb_move_qp(&qp, VB_QP_STATE_RESET), 0);
    assert_int_equal(vb_destroy_cq(&cq), VB_ERROR_BUSY);
    assert_int_equal(vb_destroy_qp(&qp), 0);
    assert_int_equal(vb_destroy_cq(&cq), 0);
}

static void test_qp_repeats_the_callers_srq(void **state)
{
    struct vb_create_qp_command ring = {.number = 4,
                                        .pd = 9,
                                        .rq_paged = true,
                                        .rq_first_beat = 6,
                                        .rq_log = 13,
                                        .rq_stride_log = 5};
    struct vb_page_list list;
    struct vb_srq srq;
    struct vb_qp qp;

    (void)state;
    assert_int_equal(
        vb_list_ring_pages(&fake.device, &list, VB_BLOCK_QP_PAGE_LIST, 4, pages, COUNT_OF(pages)),
        0);
    assert_memory_equal(list.block.host, pages, sizeof pages);
    ring.rq_address = list.block.bus;
    assert_int_equal(vb_create_srq_on_ring(&fake.device, &srq, &ring), 0);
    assert_int_equal(vb_create_qp_on_rings(
                         &fake.device, &qp,
                         &(struct vb_create_qp_command){.number = 5, .on_srq = true, .srq = 4}),
                     0);

    uint8_t expected[VB_COMMAND_BYTES];

    ring.opcode = VB_COMMAND_OPCODE_CREATE_QP;
    ring.number = 5;
    ring.on_srq = true;
    ring.srq = 4;
    ring.srq_pd = ring.pd;
    ring.pd = 0;
    vb_create_qp_command_pack(&ring, expected);
    assert_memory_equal(fake.last_command, expected, sizeof expected);
    assert_int_equal(vb_post_srq_receive(&srq, &(struct vb_receive_wr){0}, NULL),
                     VB_ERROR_FOREIGN_RING);
    assert_int_equal(vb_destroy_srq(&srq), VB_ERROR_BUSY);
    assert_int_equal(vb_destroy_qp(&qp), 0);
    assert_int_equal(vb_destroy_srq(&srq), 0);
    vb_release_page_list(&list);
}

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
        WITH_DEVICE(test_event_queues_are_apart),
        WITH_DEVICE(test_pkeys_and_counters),
        WITH_DEVICE(test_callers_rings_are_left_alone),
        WITH_DEVICE(test_qp_repeats_the_callers_srq),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
