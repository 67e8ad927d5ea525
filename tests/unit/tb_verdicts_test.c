/* Each of the testbench's own checks, given a test that it must fail. They run on the model. */
#include "tb/state.h"
#include "tb/test.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static struct vb_run_options options_for(const struct vb_test *test, const char *const *setting)
{
    return (struct vb_run_options){.test = test,
                                   .seed = 1,
                                   .format = VB_FORMAT_MLX5,
                                   .dut = VB_DUT_MODEL,
                                   .settings = setting,
                                   .setting_count = 1};
}

static struct vb_run_result run(const struct vb_test *test, const char *setting)
{
    struct vb_run_options options = options_for(test, &setting);
    struct vb_run_result result;
    struct vb_sim_error error;
    if (!vb_run_test(&options, &result, &error))
        fail_msg("%s", error.message);
    return result;
}

static void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' is not in: %s", part, text);
}

static void checks_nothing(void)
{
    vb_make_pair(VB_QP());
}

static void fails_a_check(void)
{
    VB_CHECK_EQUAL(2 + 2, 5);
}

static void lose_a_write(void)
{
    struct vb_pair pair = vb_make_pair(VB_QP(.timeout = 0));
    vb_drop_next(pair.a, VB_ALL);
    vb_start(pair.a, VB_WORK(.opcode = VB_WR_WRITE, .length = 77));
}

static void keep_busy(void *unused)
{
    (void)unused;
    struct vb_pair pair = vb_make_pair(VB_QP());
    for (;;)
        vb_transfer(pair.a, VB_WORK());
}

static void hangs_beside_traffic(void)
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    vb_spawn(keep_busy, NULL);
    vb_next_receive(pair.a);
}

static void join_self(void *task)
{
    vb_join(*(struct vb_task **)task);
}

static void deadlocks(void)
{
    static struct vb_task *task;
    task = vb_spawn(join_self, &task);
}

static void aims_at_nothing(void)
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    vb_drop_next(pair.a, VB_BTH_OPCODE_READ_REQUEST);
    vb_transfer(pair.a, VB_WORK());
}

static void misses_a_bus(void)
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    vb_fail_next_read(pair.b->host, VB_READ_CLIENT_PAYLOAD);
    vb_transfer(pair.a, VB_WORK());
}

static void transfers_with_a_bad_key(void)
{
    vb_transfer(vb_make_pair(VB_QP()).a, VB_WORK(.bad_local_key = true));
}

static void expects_nothing_in_vain(void)
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    vb_post(pair.a, VB_WORK(.opcode = VB_WR_WRITE));
    vb_expect_nothing(pair.a, 5000);
}

static void expects_silence_in_vain(void)
{
    struct vb_puppet *puppet = vb_make_puppet(vb_host(0), VB_QP());
    vb_post(puppet->end, VB_WORK());
    vb_puppet_expect_silence(puppet, 5000);
}

static void sends_the_engine_astray(void)
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_region *region = vb_make_region(pair.a->host, VB_REGION(.page_offset = 0));
    region->key.page_table.host[1] ^= 0x10; /* the hole beside the first page */
    vb_transfer(pair.a, VB_WORK(VB_LOCAL(vb_slice(region, 0, 64))));
}

/* The scoreboard still takes these pages for mapped, so only the guard can object. */
static void loses_its_pages(void)
{
    struct vb_pair pair = vb_make_pair(VB_QP());
    struct vb_region *region = vb_make_region(pair.a->host, VB_REGION());
    struct vb_address_space *memory = &vb_machine_of(region->host)->memory;
    vb_unmap(memory, vb_locate(memory, vb_bus_address(region, 0), 1).area);
    vb_transfer(pair.a, VB_WORK(VB_LOCAL(vb_slice(region, 0, 64))));
}

static bool check_in_filter(const struct vb_packet *packet, void *unused)
{
    (void)unused;
    VB_CHECK_EQUAL(packet->length, 1);
    return false;
}

static void fails_in_a_filter(void)
{
    vb_on_frames(VB_FRAMES(.filter = check_in_filter));
    vb_transfer(vb_make_pair(VB_QP()).a, VB_WORK());
}

static void wrong_tests_fail_with_their_cause(void **state)
{
    (void)state;
    static const struct {
        void (*body)(void);
        const char *checker;
        const char *words;
    } CASES[] = {
        {checks_nothing, "test", "checked nothing"},
        {fails_a_check, "test", "2 + 2 is 4 (0x4), not 5"},
        {lose_a_write, "hang", "77 bytes"},
        {hangs_beside_traffic, "hang", "a receive completion of QP 0x2 on host A"},
        {deadlocks, "test", "every task waits for another"},
        {aims_at_nothing, "test", "never hit one"},
        {misses_a_bus, "test", "never hit a burst"},
        {transfers_with_a_bad_key, "test", "'local protection error', not 'success'"},
        {expects_nothing_in_vain, "test", "should not have"},
        {expects_silence_in_vain, "test", "should have been silent"},
        {sends_the_engine_astray, "scoreboard", "DMA read"},
        {loses_its_pages, "memory", "outside every ring, table and region"},
        {fails_in_a_filter, "test", "packet->length is 64"},
    };
    for (size_t index = 0; index < VB_COUNT(CASES); index++) {
        struct vb_test test = {.name = "wrong", .body = CASES[index].body, .formats = UINT32_MAX};
        struct vb_run_result result = run(&test, "patience=20000");
        assert_false(result.passed);
        assert_holds(result.failure.message, CASES[index].words);
        assert_string_equal(result.failure.checker, CASES[index].checker);
    }
}

static void random_fails_when_most_requests_do(void **state)
{
    (void)state;
    struct vb_run_result result = run(vb_find_test("random"), "drop=1000000");
    assert_false(result.passed);
    assert_holds(result.failure.message, " of 1200 requests succeeded");
}

static void a_second_run_repeats_the_first(void **state)
{
    (void)state;
    struct vb_run_result first = run(vb_find_test("random"), "requests=300");
    struct vb_run_result other = run(vb_find_test("random"), "requests=301");
    struct vb_run_result again = run(vb_find_test("random"), "requests=300");
    assert_true(first.passed && other.passed);
    assert_int_equal(again.digest, first.digest);
    assert_int_not_equal(other.digest, first.digest);
}

static void the_trace_tells_of_each_step_and_changes_nothing(void **state)
{
    (void)state;
    const char *setting = "peer=irdma";
    struct vb_run_options options = options_for(vb_find_test("smoke"), &setting);
    char *text;
    size_t length;
    options.trace = open_memstream(&text, &length);
    struct vb_run_result result;
    struct vb_sim_error error;
    assert_true(vb_run_test(&options, &result, &error));
    fclose(options.trace);

    static const char *const STEPS[] = {
        "B create    QP 0x2: irdma", "A post ", "A doorbell ", "A WQE ",
        "A packet    out SEND_ONLY", "B CQE ",  "B poll "};
    const char *rest = text;
    for (size_t index = 0; index < VB_COUNT(STEPS); index++) {
        assert_holds(rest, STEPS[index]);
        rest = strstr(rest, STEPS[index]);
    }
    free(text);
    assert_int_equal(result.digest, run(options.test, setting).digest);
}

static void bad_settings_are_refused_with_their_cause(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"requests", "KNOB=VALUE"},
        {"request=5", "unknown knob 'request'"},
        {"requests=0", "from 1 to"},
        {"requests=", "not ''"},
        {"requests=-1", "not '-1'"},
        {"requests=5x", "not '5x'"},
        {"requests=99999999999999999999", "from 1 to"},
        {"peer=qib", "same, irdma, mlx5"},
    };
    for (size_t index = 0; index < VB_COUNT(CASES); index++) {
        struct vb_run_options options = options_for(vb_find_test("random"), &CASES[index][0]);
        struct vb_run_result result;
        struct vb_sim_error error;
        assert_false(vb_run_test(&options, &result, &error));
        assert_holds(error.message, CASES[index][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_tests_fail_with_their_cause),
        cmocka_unit_test(random_fails_when_most_requests_do),
        cmocka_unit_test(a_second_run_repeats_the_first),
        cmocka_unit_test(the_trace_tells_of_each_step_and_changes_nothing),
        cmocka_unit_test(bad_settings_are_refused_with_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
