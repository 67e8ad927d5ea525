/* The agents and the link wake a simulation that skips, each in the very cycle of its work. */
#include "tests/unit/sim_puppet.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

enum { SEEDS = 8, ROUNDS = 30, ROUND_CYCLES = 3000 };

struct outcome {
    uint64_t digest;
    uint64_t skipped_cycles;
    uint64_t dma_cycles; /* a hash; the digest does not tell when memory was touched */
    uint64_t recording;  /* a hash */
};

static uint64_t hash_file(const char *path)
{
    static uint8_t bytes[1 << 20];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t length = fread(bytes, 1, sizeof bytes, file);
    assert_true(feof(file));
    fclose(file);
    return XXH3_64bits(bytes, length);
}

/* On a cycle with no transfer, so that nothing else keeps the simulation awake to see it. */
static void interrupt_after_each_write(struct vb_model *puppet, const struct vb_pins_in *inputs)
{
    if (!inputs->mem_bvalid)
        puppet->out.irq_event = puppet->b.count % 2;
}

static void play_round(struct stage *stage, unsigned round)
{
    unsigned index = round % PUPPETS;
    struct vb_model *puppet = stage->puppets[index];
    puppet_read(puppet, round % 4, 0, 1 + round % 8);
    puppet_write(puppet, round % 4, 4096, 4100 + 20 * round, round);
    puppet_send(puppet, PUPPET_MAC + round / 2 % PUPPETS, SMALLEST_FRAME + 40 * round, round);
    vb_node_write(vb_sim_node(stage->sim, index), 8, round, 8);
    assert_true(vb_sim_run(stage->sim, ROUND_CYCLES));
    if (round % 7 == 0)
        vb_node_reset(vb_sim_node(stage->sim, (index + 2) % PUPPETS));
}

static struct outcome play(uint64_t seed, bool skips, bool keeps_pins)
{
    char path[] = "/tmp/verbatim-idle-XXXXXX";
    close(mkstemp(path));
    struct stage *stage = stage_prepare(seed);
    stage->config.clocks_idle_cycles = !skips;
    stage->config.record_path = path;
    stage->config.link = (struct vb_link_config){.latency = 200,
                                                 .stall_percent = 20,
                                                 .delay_per_million = 300000,
                                                 .duplicate_per_million = 300000,
                                                 .reorder_per_million = 300000};
    for (unsigned index = 0; index < PUPPETS; index++)
        stage->nodes[index].timing = ROUGH_TIMING;
    stage->nodes[1].record = keeps_pins;
    stage_start(stage);
    for (unsigned index = 0; index < PUPPETS; index++) {
        stage->puppets[index]->can_idle = true;
        stage->puppets[index]->tamper = interrupt_after_each_write;
    }

    for (unsigned round = 0; round < ROUNDS; round++)
        play_round(stage, round);
    assert_int_equal(vb_sim_cycle(stage->sim), ROUNDS * ROUND_CYCLES);
    assert_int_equal(stage->puppets[0]->cycle, ROUNDS * ROUND_CYCLES);
    assert_true(vb_sim_is_quiet(stage->sim));
    struct vb_sim_error error;
    assert_true(vb_sim_finish(stage->sim, &error));

    struct outcome outcome = {vb_sim_digest(stage->sim), vb_sim_skipped_cycles(stage->sim),
                              .recording = hash_file(path)};
    for (unsigned event = 0; event < stage->dma.count; event++)
        outcome.dma_cycles = outcome.dma_cycles * 31 + stage->dma.items[event].cycle;
    unlink(path);
    return outcome;
}

static void skipping_changes_no_transfer_and_no_recording(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct outcome clocked = play(seed, false, false);
        struct outcome skipped = play(seed, true, false);
        assert_int_equal(skipped.digest, clocked.digest);
        assert_int_equal(skipped.dma_cycles, clocked.dma_cycles);
        assert_int_equal(skipped.recording, clocked.recording);
        assert_int_equal(clocked.skipped_cycles, 0);
        assert_true(skipped.skipped_cycles > ROUNDS * ROUND_CYCLES * 9 / 10);
    }
}

static void pins_that_are_kept_are_those_of_every_cycle(void **state)
{
    (void)state;
    assert_int_equal(play(1, true, true).skipped_cycles, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skipping_changes_no_transfer_and_no_recording),
        cmocka_unit_test(pins_that_are_kept_are_those_of_every_cycle),
    };
    return cmocka_run_group_tests(tests, NULL, stage_teardown);
}
