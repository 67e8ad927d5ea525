/* Registers, interrupts, reset, the digest, failures, and configurations that are refused. */
#include "tests/unit/sim_puppet.h"

static void register_accesses_keep_their_order_under_stalls(void **state)
{
    (void)state;
    struct stage *stage = stage_prepare(1);
    stage->nodes[0].timing = ROUGH_TIMING;
    stage_start(stage);
    struct vb_node *node = vb_sim_node(stage->sim, 0);
    for (uint64_t round = 0; round < 100; round++) {
        struct vb_register_read between;
        vb_node_write(node, 8, UINT64_MAX, 8);
        vb_node_write(node, 12, round, 4);
        vb_node_read(node, 8, &between);
        vb_node_write(node, 8, 0xabcdef00000007, 4);
        assert_int_equal(vb_node_accesses_pending(node), 4);
        assert_int_equal(vb_node_read_now(node, 8), round << 32 | 7);
        assert_true(between.done);
        assert_int_equal(between.value, round << 32 | UINT32_MAX);
        assert_int_equal(vb_node_accesses_pending(node), 0);
    }
    assert_int_equal(stage->written.count, 300);
    assert_int_equal(stage->written.items[298].register_write.address, 12);
    assert_int_equal(stage->written.items[298].register_write.bytes[0], 99);

    vb_node_write(node, 4, 0, 8);
    stage_expect_failure(stage, "harness", "8 bytes at 0x4");
}

static void ignore_reads(struct vb_model *puppet, const struct vb_pins_in *inputs)
{
    (void)inputs;
    puppet->out.reg_arready = false;
}

static void a_read_with_no_answer_fails(void **state)
{
    (void)state;
    struct stage *stage = stage_prepare(1);
    stage->config.node_count = 1;
    stage_start(stage)->tamper = ignore_reads;
    assert_int_equal(vb_node_read_now(vb_sim_node(stage->sim, 0), 16), UINT64_MAX);
    stage_expect_failure(stage, "axi", "register 0x10 got no answer");
}

static void raise_event_after_ten(struct vb_model *puppet, const struct vb_pins_in *inputs)
{
    (void)inputs;
    puppet->out.irq_event = puppet->cycle >= 10;
}

static void pause_on_event(void *context, bool event, bool fatal)
{
    assert_true(event && !fatal);
    vb_sim_pause(((struct stage *)context)->sim);
}

static void an_interrupt_can_pause_the_run(void **state)
{
    (void)state;
    struct stage *stage = stage_prepare(1);
    stage->nodes[0].observer.interrupts_changed = pause_on_event;
    stage_start(stage)->tamper = raise_event_after_ten;
    assert_true(vb_sim_run(stage->sim, 100));
    assert_int_equal(vb_sim_cycle(stage->sim), 12);
    assert_true(vb_node_irq_event(vb_sim_node(stage->sim, 0)));
    assert_true(vb_sim_run(stage->sim, 100));
    assert_int_equal(vb_sim_cycle(stage->sim), 112);
}

static void the_first_failure_stays_and_stops_the_clock(void **state)
{
    (void)state;
    struct stage *stage = stage_prepare(1);
    stage_start(stage);
    assert_true(vb_sim_run(stage->sim, 7));
    assert_null(vb_sim_failure(stage->sim));
    vb_sim_fail(stage->sim, "mine", "wrong by %d", 3);
    vb_sim_fail(stage->sim, "other", "a consequence");
    stage_expect_failure(stage, "mine", "wrong by 3");
    assert_int_equal(vb_sim_failure(stage->sim)->cycle, 7);
    assert_int_equal(vb_sim_cycle(stage->sim), 7);
}

static void queue_traffic(struct stage *stage)
{
    for (unsigned round = 0; round < 20; round++) {
        puppet_read(stage->puppets[0], round % 3, 0, 4);
        puppet_write(stage->puppets[0], round % 3, 4096, 4400, round);
        puppet_send(stage->puppets[0], PUPPET_MAC, 1002, round);
    }
}

static struct stage *start_traffic(uint64_t seed)
{
    struct stage *stage = stage_prepare(seed);
    stage->nodes[0].timing = ROUGH_TIMING;
    stage_start(stage);
    queue_traffic(stage);
    return stage;
}

static void reset_forgets_what_was_under_way(void **state)
{
    (void)state;
    for (uint64_t cycles = 1; cycles < 200; cycles += 7) {
        struct stage *stage = start_traffic(cycles);
        struct vb_node *node = vb_sim_node(stage->sim, 0);
        struct vb_model *puppet = stage->puppets[0];
        assert_true(vb_sim_run(stage->sim, cycles));
        struct vb_register_read read;
        vb_node_read(node, 0, &read);
        unsigned beats = puppet->r.count, responses = puppet->b.count;

        vb_node_reset(node);
        assert_true(read.done);
        stage_run_until_quiet(stage);
        assert_int_equal(puppet->resets, 1);
        queue_traffic(stage);
        stage_run_until_quiet(stage);
        assert_int_equal(puppet->r.count - beats, 80);
        assert_int_equal(puppet->b.count - responses, 20);
    }
}

static uint64_t digest_at_end(struct stage *stage)
{
    stage_run_until_quiet(stage);
    return vb_sim_digest(stage->sim);
}

static void the_digest_follows_seed_bytes_and_cycles(void **state)
{
    (void)state;
    uint64_t digest = digest_at_end(start_traffic(1));
    assert_int_equal(digest_at_end(start_traffic(1)), digest);
    assert_int_not_equal(digest_at_end(start_traffic(2)), digest);
    assert_int_not_equal(digest_at_end(start_traffic(1 + (1ULL << 63))), digest);

    struct stage *stage = start_traffic(1);
    stage->puppets[0]->w.items[0].bytes[5] ^= 1;
    assert_int_not_equal(digest_at_end(stage), digest);

    stage = stage_prepare(1);
    stage->nodes[0].timing = ROUGH_TIMING;
    stage_start(stage);
    assert_true(vb_sim_run(stage->sim, 1));
    queue_traffic(stage);
    assert_int_not_equal(digest_at_end(stage), digest);
}

static void other_traffic_does_not_change_a_requests_draws(void **state)
{
    (void)state;
    uint64_t latencies[2];
    for (unsigned others = 0; others < 2; others++) {
        struct stage *stage = stage_prepare(1);
        stage->nodes[0].timing.max_latency = 100000;
        struct vb_model *puppet = stage_start(stage);
        if (others)
            puppet_read(puppet, 1, 0, 1);
        puppet_read(puppet, 2, 0, 1);
        stage_run_until_quiet(stage);
        const struct transfer *answer = &puppet->r.items[puppet->r.items[0].id != 2];
        latencies[others] = answer->cycle - puppet->ar.items[others].cycle;
    }
    assert_int_equal(latencies[0], latencies[1]);
}

static void a_replay_must_do_what_was_recorded(void **state)
{
    (void)state;
    struct stage *stage = stage_prepare(1);
    stage->nodes[0].record = true;
    stage_start(stage);
    struct vb_node *node = vb_sim_node(stage->sim, 0);
    vb_node_write(node, 0, 1, 8);
    assert_true(vb_sim_run(stage->sim, 5000));
    /* A new puppet answers register writes, but has no script. */
    puppet_read(stage->puppets[0], 0, 0, 1);
    stage_run_until_quiet(stage);

    struct vb_sim_error error;
    assert_true(vb_node_replay(node, VB_REPLAY_MODEL, 10, 5000, &error) > 0);
    assert_true(vb_node_replay(node, VB_REPLAY_MODEL, 10, 5002, &error) < 0);
    assert_contains(error.message, "left the recording at cycle 5001");
    assert_true(vb_node_replay(node, VB_REPLAY_MODEL, 10, 6000, &error) < 0);
    assert_contains(error.message, "cannot replay cycles 10 to 6000");
}

static void assert_refused(const struct stage *stage, const char *words)
{
    struct vb_sim_error error;
    assert_null(vb_sim_create(&stage->config, &error));
    assert_contains(error.message, words);
}

static void bad_configurations_are_refused_with_the_cause(void **state)
{
    (void)state;
    struct stage *stage = stage_prepare(1);
    stage->config.pcap_path = "/dev/null/frames.pcap";
    assert_refused(stage, "/dev/null/frames.pcap: Not a directory");
    stage->nodes[2].mac = stage->nodes[0].mac;
    assert_refused(stage, "engines 0 and 2 share");
    stage->nodes[1].memory.write = NULL;
    assert_refused(stage, "engine 1 has no memory");
    stage->config.waves_path = "waves.fst";
    assert_refused(stage, "the model alone has none");
    stage->config.node_count = 0;
    assert_refused(stage, "1 to 1024 engines");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(register_accesses_keep_their_order_under_stalls),
        cmocka_unit_test(a_read_with_no_answer_fails),
        cmocka_unit_test(an_interrupt_can_pause_the_run),
        cmocka_unit_test(the_first_failure_stays_and_stops_the_clock),
        cmocka_unit_test(reset_forgets_what_was_under_way),
        cmocka_unit_test(the_digest_follows_seed_bytes_and_cycles),
        cmocka_unit_test(other_traffic_does_not_change_a_requests_draws),
        cmocka_unit_test(a_replay_must_do_what_was_recorded),
        cmocka_unit_test(bad_configurations_are_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, stage_teardown);
}
