/*
 * The Verilator adapter and lockstep. With the argument "stub" the RTL is tests/stub_rtl, as
 * tests/sim_rtl_test.sh builds it; otherwise it is the engine, or none.
 */
#include <string.h>

#include "sim/lag.h"
#include "tests/unit/sim_puppet.h"

/* What a write to each of these addresses makes the stub do. */
enum { STUB_ASSERT = 8, STUB_FINISH = 16, STUB_FOLLOW_INPUT = 24, STUB_OSCILLATE = 32 };

static struct stage *start(enum vb_dut dut, uint64_t seed)
{
    struct stage *stage = stage_prepare(seed);
    stage->config.dut = dut;
    stage->nodes[1].record = true;
    stage_start(stage);
    return stage;
}

static void the_rtl_is_refused_with_the_cause(void **state)
{
    (void)state;
    struct stage *stage = stage_prepare(1);
    stage->config.dut = VB_DUT_LOCKSTEP;
    struct vb_sim_error error;
    assert_null(vb_sim_create(&stage->config, &error));
    assert_contains(error.message, "WITH_RTL=0");
}

static void the_engine_gives_its_version(void **state)
{
    (void)state;
    struct vb_node *node = vb_sim_node(start(VB_DUT_RTL, 1)->sim, 1);
    assert_int_equal(vb_node_read_now(node, VB_REG_VERSION), VB_INTERFACE_VERSION);
}

static void waves_need_a_regular_file(void **state)
{
    (void)state;
    struct stage *stage = stage_prepare(1);
    stage->config.dut = VB_DUT_RTL;
    struct vb_sim_error error;
    stage->config.waves_path = "/dev/null";
    assert_null(vb_sim_create(&stage->config, &error));
    assert_contains(error.message, "not a regular file");
    stage->config.waves_path = "/dev/null/waves.fst";
    assert_null(vb_sim_create(&stage->config, &error));
    assert_contains(error.message, "Not a directory");
}

static uint64_t state_left_by_reset(uint64_t seed, unsigned node)
{
    return vb_node_read_now(vb_sim_node(start(VB_DUT_RTL, seed)->sim, node), 0);
}

static void state_starts_at_values_drawn_from_the_seed(void **state)
{
    (void)state;
    uint64_t value = state_left_by_reset(0, 0);
    assert_int_equal(state_left_by_reset(0, 0), value);
    assert_int_not_equal(state_left_by_reset(0, 1), value);
    assert_int_not_equal(state_left_by_reset(1ULL << 32, 0), value);
}

static struct stage *ask_stub(uint32_t request)
{
    struct stage *stage = start(VB_DUT_RTL, 1);
    assert_true(vb_sim_run(stage->sim, 10));
    vb_node_write(vb_sim_node(stage->sim, 1), request, 0, 8);
    return stage;
}

static void an_assertion_is_an_ordinary_failure(void **state)
{
    (void)state;
    struct stage *stage = ask_stub(STUB_ASSERT);
    stage_expect_failure(stage, "assertion", "engine1.vb_engine.stays_off_eight: asked for 8");
    assert_int_equal(vb_sim_failure(stage->sim)->cycle, 11);
    assert_false(vb_sim_clue(stage->sim, &(struct vb_clue){0}));

    struct vb_node *node = vb_sim_node(stage->sim, 1);
    struct vb_sim_error error;
    assert_true(vb_node_replay(node, VB_REPLAY_RTL_FASTEST, 0, 12, &error) > 0);
    assert_true(vb_node_replay(node, VB_REPLAY_RTL_CHECKED, 0, 11, &error) > 0);
    assert_true(vb_node_replay(node, VB_REPLAY_RTL_CHECKED, 0, 12, &error) < 0);
    assert_contains(error.message, "asked for 8");

    stage_expect_failure(ask_stub(STUB_FINISH), "assertion", "$finish");
    stage_expect_failure(ask_stub(STUB_OSCILLATE), "assertion", "did not converge");
}

static void an_output_may_not_follow_an_input(void **state)
{
    (void)state;
    stage_expect_failure(ask_stub(STUB_FOLLOW_INPUT), "axi", "not registered: irq_event is 0x01");
}

static void lockstep_compares_payload_only_while_it_is_valid(void **state)
{
    (void)state;
    struct stage *stage = start(VB_DUT_LOCKSTEP, 1);
    assert_true(vb_sim_run(stage->sim, 100));

    stage->puppets[2]->registers[0] = 0x1234;
    vb_node_read_now(vb_sim_node(stage->sim, 2), 0);
    stage_expect_failure(stage, "lockstep",
                         "engine 2: reg_rdata is 0x0000000000001234 in the model");
    assert_int_equal(vb_sim_failure(stage->sim)->cycle, 101);
}

static void lockstep_names_the_transfer(void **state)
{
    (void)state;
    struct vb_clue clue;
    struct stage *stage = start(VB_DUT_LOCKSTEP, 1);
    puppet_read(stage->puppets[1], VB_READ_CLIENT_SEND_WQE, 0x40, 1);
    stage_expect_failure(stage, "lockstep",
                         "mem_arvalid is 0x01 in the model and 0x00 in the RTL "
                         "(the SEND_WQE read at 0x40)");
    assert_true(vb_sim_clue(stage->sim, &clue));
    assert_true(clue.node == 1 && clue.has_address && clue.address == 0x40 && !clue.frame);
    assert_int_equal(stage->puppets[1]->r.count + stage->dma.count, 0);

    stage = start(VB_DUT_LOCKSTEP, 1);
    puppet_write(stage->puppets[0], VB_WRITE_CLIENT_CQE, 0x80, 0xc0, 1);
    stage_expect_failure(stage, "lockstep", "(the CQE write at 0x80)");

    stage = start(VB_DUT_LOCKSTEP, 1);
    puppet_send(stage->puppets[0], NOBODYS_MAC, SMALLEST_FRAME, 0);
    stage_expect_failure(stage, "lockstep", "at byte 0 of a frame");
    assert_true(vb_sim_clue(stage->sim, &clue));
    assert_int_equal(clue.frame_length, VB_BEAT_BYTES);
    assert_int_equal(clue.frame[5], NOBODYS_MAC);
}

static struct stage *start_with_lag(void)
{
    struct stage *stage = stage_prepare(1);
    stage->config.dut = VB_DUT_LOCKSTEP;
    stage->config.rtl_may_lag = true;
    stage_start(stage);
    return stage;
}

static void read_what_differs(struct stage *stage, unsigned node)
{
    stage->puppets[node]->registers[0] = 0x1234;
    vb_node_read_now(vb_sim_node(stage->sim, node), 0);
}

static void an_rtl_that_lags_fails_in_the_same_cycle(void **state)
{
    (void)state;
    for (uint64_t before = VB_MAX_LAG_CYCLES - 3; before <= VB_MAX_LAG_CYCLES; before++) {
        struct stage *stage = start_with_lag();
        assert_true(vb_sim_run(stage->sim, before));
        read_what_differs(stage, 1);
        stage_expect_failure(stage, "lockstep", "engine 1: reg_rdata is 0x0000000000001234");
        assert_int_equal(vb_sim_failure(stage->sim)->cycle, before + 1);
        assert_false(vb_sim_catch_up(stage->sim));
    }
}

static void of_failures_during_a_lag_the_earliest_stays(void **state)
{
    (void)state;
    struct stage *stage = start_with_lag();
    assert_true(vb_sim_run(stage->sim, 100));
    read_what_differs(stage, 1);
    read_what_differs(stage, 0);
    read_what_differs(stage, 2);
    assert_null(vb_sim_failure(stage->sim));
    vb_sim_fail(stage->sim, "mine", "a consequence");
    assert_false(vb_sim_catch_up(stage->sim));
    stage_expect_failure(stage, "lockstep", "engine 1");

    stage = start_with_lag();
    assert_true(vb_sim_run(stage->sim, 100));
    vb_sim_fail(stage->sim, "mine", "the only one");
    assert_true(vb_sim_catch_up(stage->sim));
    stage_expect_failure(stage, "mine", "the only one");
}

/* As the stub does. */
static void answer_no_write(struct vb_model *puppet, const struct vb_pins_in *inputs)
{
    (void)inputs;
    puppet->out.reg_bvalid = false;
}

static void an_rtl_that_lags_has_its_assertions(void **state)
{
    (void)state;
    struct stage *stage = start_with_lag();
    stage->puppets[1]->tamper = answer_no_write;
    assert_true(vb_sim_run(stage->sim, 10));
    vb_node_write(vb_sim_node(stage->sim, 1), STUB_ASSERT, 0, 8);
    stage_expect_failure(stage, "assertion", "asked for 8");
    assert_int_equal(vb_sim_failure(stage->sim)->cycle, 11);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest without_rtl[] = {cmocka_unit_test(the_rtl_is_refused_with_the_cause)};
    const struct CMUnitTest on_the_engine[] = {
        cmocka_unit_test(the_engine_gives_its_version),
        cmocka_unit_test(waves_need_a_regular_file),
    };
    const struct CMUnitTest on_the_stub[] = {
        cmocka_unit_test(state_starts_at_values_drawn_from_the_seed),
        cmocka_unit_test(an_assertion_is_an_ordinary_failure),
        cmocka_unit_test(an_output_may_not_follow_an_input),
        cmocka_unit_test(lockstep_compares_payload_only_while_it_is_valid),
        cmocka_unit_test(lockstep_names_the_transfer),
        cmocka_unit_test(an_rtl_that_lags_fails_in_the_same_cycle),
        cmocka_unit_test(of_failures_during_a_lag_the_earliest_stays),
        cmocka_unit_test(an_rtl_that_lags_has_its_assertions),
    };
    if (argc > 1 && strcmp(argv[1], "stub") == 0)
        return cmocka_run_group_tests(on_the_stub, NULL, stage_teardown);
    if (vb_sim_has_rtl())
        return cmocka_run_group_tests(on_the_engine, NULL, stage_teardown);
    return cmocka_run_group_tests(without_rtl, NULL, stage_teardown);
}
