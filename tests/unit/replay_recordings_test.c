/* Recordings of two real engines under random stimulus and faults, whole and damaged. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/random.h"
#include "sim/replay.h"
#include "sim/tape.h"
#include "vb_spec.h"

enum { NODES = 2, MAX_FILE_BYTES = 1 << 20 };

static char path[] = "/tmp/verbatim-replay-XXXXXX";
static struct vb_sim *sim;
static struct vb_random dice;
static unsigned writes_seen;
static unsigned write_that_fails_a_check;

/* Commands that are refused for a random opcode, and answered with it. */
static bool read_memory(void *context, uint64_t address, void *bytes, size_t length)
{
    (void)context;
    (void)address;
    vb_random_fill(&dice, bytes, length);
    for (size_t at = 0; at < length; at += VB_BEAT_BYTES)
        ((uint8_t *)bytes)[at] |= 0x80;
    return vb_random_below(&dice, 100) != 0;
}

/* Writes a register from within a cycle, as a driver's interrupt handler might. */
static bool write_memory(void *node, uint64_t address, const void *bytes, size_t length)
{
    (void)bytes;
    vb_node_write(vb_sim_node(sim, node != NULL), VB_REG_SCRATCH, address + length, 8);
    if (++writes_seen == write_that_fails_a_check)
        vb_sim_fail(sim, "mine", "wrong by %d", 3);
    return vb_random_below(&dice, 100) != 0;
}

static enum vb_bus_fault choose_fault(void *context, const struct vb_burst *burst)
{
    (void)context;
    (void)burst;
    return vb_random_below(&dice, 100) == 0 ? VB_BUS_ERROR : VB_BUS_OK;
}

static void stimulate(struct vb_node *node, uint32_t step)
{
    uint8_t frame[100];

    if (step % 20 == 19) {
        vb_node_reset(node);
        vb_sim_run(sim, 1);
    }
    vb_node_set_timing(node, &(struct vb_bus_timing){.max_latency = vb_random_below(&dice, 40),
                                                     .stall_percent = 20});
    vb_node_write(node, VB_REG_COMMAND_LOG, 8, 8);
    vb_node_write(node, VB_REG_EVENT_LOG, 8, 8);
    vb_node_write(node, VB_REG_ENABLE, 1, 8);
    vb_node_write(node, VB_REG_COMMAND_PRODUCER, step % 20 * 2, 8);
    vb_random_fill(&dice, frame, sizeof frame);
    vb_node_inject_frame(node, frame, sizeof frame);
    vb_node_read_now(node, VB_REG_SCRATCH);
}

/* Returns what a replay must give. */
static struct vb_replay_result record(uint64_t seed, uint32_t steps)
{
    struct vb_node_config nodes[NODES] = {
        {.mac = 1, .memory = {NULL, read_memory, write_memory}},
        {.mac = 2, .memory = {&dice, read_memory, write_memory, choose_fault}},
    };
    struct vb_sim_config config = {VB_DUT_MODEL, seed, NODES, nodes, .record_path = path};
    struct vb_sim_error error;

    dice.state = seed;
    writes_seen = 0;
    sim = vb_sim_create(&config, &error);
    assert_non_null(sim);
    for (uint32_t step = 0; step < steps && !vb_sim_failure(sim); step++) {
        for (unsigned node = 0; node < NODES; node++)
            stimulate(vb_sim_node(sim, node), step);
        vb_sim_set_link(sim, &(struct vb_link_config){.stall_percent = step % 50});
        vb_sim_run(sim, vb_random_below(&dice, 200));
        if (step % 3 == 0)
            vb_sim_flush_recording(sim);
    }
    struct vb_replay_result result = {.cycles = vb_sim_cycle(sim), .digest = vb_sim_digest(sim)};
    if (vb_sim_failure(sim))
        result.failure = *vb_sim_failure(sim);
    assert_true(vb_sim_finish(sim, &error));
    vb_sim_destroy(sim);
    return result;
}

static bool replay(struct vb_replay_result *result, struct vb_sim_error *error)
{
    return vb_replay(&(struct vb_replay_options){.path = path}, result, error);
}

static void a_replay_gives_the_same_cycles_and_digest(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 10; seed++) {
        struct vb_replay_result expected = record(seed, 60), result;
        struct vb_sim_error error;
        assert_true(writes_seen > 20);
        assert_true(replay(&result, &error));
        assert_string_equal(result.failure.message, "");
        assert_false(result.cut_short);
        assert_int_equal(result.cycles, expected.cycles);
        assert_int_equal(result.digest, expected.digest);
    }
}

static void the_callers_failure_comes_back(void **state)
{
    (void)state;
    write_that_fails_a_check = 7;
    struct vb_replay_result expected = record(1, 60), result;
    struct vb_sim_error error;
    write_that_fails_a_check = 0;
    assert_true(replay(&result, &error) && result.failed);
    assert_string_equal(result.failure.checker, "mine");
    assert_string_equal(result.failure.message, "wrong by 3");
    assert_int_equal(result.failure.cycle, expected.failure.cycle);
}

/* Copies the recording with one bit changed in the first entry of this kind. */
static void alter_first(enum vb_entry_kind kind, bool in_subject)
{
    struct vb_sim_error error;
    struct vb_tape *from = vb_tape_open(path, &error);
    unlink(path);
    struct vb_tape *to = vb_tape_create(path, &error);
    bool altered = false;

    for (const struct vb_entry *entry; (entry = vb_tape_look(from)); vb_tape_skip(from)) {
        struct vb_entry copy = *entry;
        if (copy.kind == kind && !altered)
            *(in_subject ? &copy.subject : &copy.value) ^= altered = true;
        vb_tape_append(to, &copy);
    }
    vb_tape_end_block(to);
    assert_true(altered && vb_tape_close(from, &error) && vb_tape_close(to, &error));
}

static void an_engine_that_does_something_else_fails(void **state)
{
    (void)state;
    const enum vb_entry_kind kinds[] = {VB_ENTRY_MEMORY_READ, VB_ENTRY_MARK, VB_ENTRY_END};
    for (unsigned i = 0; i < sizeof kinds / sizeof kinds[0]; i++) {
        struct vb_replay_result result;
        struct vb_sim_error error;
        record(1, 10);
        alter_first(kinds[i], kinds[i] == VB_ENTRY_MEMORY_READ);
        assert_true(replay(&result, &error) && result.failed);
        assert_string_equal(result.failure.checker, "replay");
    }
}

static void save(const uint8_t *bytes, size_t length)
{
    FILE *file = fopen(path, "wb");
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    fclose(file);
}

static void no_damage_or_cut_passes(void **state)
{
    (void)state;
    static uint8_t bytes[MAX_FILE_BYTES];
    struct vb_replay_result whole = record(2, 8), result;
    struct vb_sim_error error;
    FILE *file = fopen(path, "rb");
    size_t length = fread(bytes, 1, sizeof bytes, file);
    uint64_t furthest = 0;
    fclose(file);

    for (size_t at = 0; at < length; at += 1 + at / 32) {
        bytes[at] ^= 0x10;
        save(bytes, length);
        bytes[at] ^= 0x10;
        /* A few bytes of a gzip header mean nothing. */
        if (replay(&result, &error))
            assert_true(!result.cut_short && !result.failed && result.digest == whole.digest);
        else
            assert_non_null(strstr(error.message, at < 20   ? "not a rec"
                                                  : at < 24 ? "version"
                                                            : "damaged"));

        save(bytes, at);
        if (replay(&result, &error)) {
            assert_true(result.cut_short && !result.failed && result.cycles >= furthest);
            furthest = result.cycles;
        }
    }
    assert_true(furthest > whole.cycles / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replay_gives_the_same_cycles_and_digest),
        cmocka_unit_test(the_callers_failure_comes_back),
        cmocka_unit_test(an_engine_that_does_something_else_fails),
        cmocka_unit_test(no_damage_or_cut_passes),
    };
    close(mkstemp(path));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return failures;
}
