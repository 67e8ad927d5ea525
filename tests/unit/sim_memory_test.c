/* Host memory keeps AXI's ordering rules, and uses all the freedom that they leave. */
#include <string.h>

#include "sim/random.h"
#include "tests/unit/sim_puppet.h"

enum { IDS = 4, BURSTS = 200, SLOT_BYTES = 256, SEEDS = 10, SLVERR = 2, DECERR = 3 };

static struct stage *start_with(struct vb_bus_timing timing, uint64_t seed)
{
    struct stage *stage = stage_prepare(seed);
    stage->nodes[0].timing = timing;
    stage_start(stage);
    return stage;
}

static void fixed_latency_is_exact_at_full_bandwidth(void **state)
{
    (void)state;
    struct stage *stage = start_with((struct vb_bus_timing){.min_latency = 400}, 1);
    struct vb_model *puppet = stage->puppets[0];
    for (unsigned index = 0; index < 2000; index++) {
        puppet_read(puppet, index % IDS, index * VB_BEAT_BYTES, 1);
        puppet_write(puppet, index % IDS, 0, 1, 0);
    }
    stage_run_until_quiet(stage);
    for (unsigned index = 0; index < 2000; index++) {
        assert_int_equal(puppet->ar.items[index].cycle, 1 + index);
        assert_int_equal(puppet->r.items[index].cycle, 401 + index);
        assert_int_equal(puppet->b.items[index].cycle, 401 + index);
    }
}

static void reads_in_flight_are_bounded(void **state)
{
    (void)state;
    struct stage *stage = start_with((struct vb_bus_timing){.min_latency = 5000}, 1);
    for (unsigned index = 0; index < 600; index++)
        puppet_read(stage->puppets[0], 0, 0, 1);
    assert_true(vb_sim_run(stage->sim, 4000));
    assert_int_equal(stage->puppets[0]->ar.taken, 512);
    stage_run_until_quiet(stage);
    assert_int_equal(stage->puppets[0]->r.count, 600);
}

/* Bursts lie in slots of their own, in the order of their issue. */
static void assert_moved_in_order_within_ids(const struct stage *stage)
{
    uint64_t last_burst[IDS] = {0};
    for (unsigned index = 0; index < stage->dma.count; index++) {
        const struct vb_burst *burst = &stage->dma.items[index].dma.burst;
        assert_true(burst->address >= last_burst[burst->id]);
        last_burst[burst->id] = burst->address;
    }
}

enum { LINE_BYTES = 2 * VB_BEAT_BYTES };

static uint64_t cycle_of_move(const struct stage *stage, uint64_t address)
{
    for (unsigned index = 0; index < stage->dma.count; index++) {
        const struct event *event = &stage->dma.items[index];
        if (address - event->dma.address < event->dma.length)
            return event->cycle;
    }
    fail_msg("the byte at %u never moved", (unsigned)address);
    return 0;
}

static void assert_read_answers(const struct stage *stage, unsigned id)
{
    const struct vb_model *puppet = stage->puppets[0];
    const struct transfer *beat = puppet->r.items;
    for (const struct transfer *ar = puppet->ar.items; ar != puppet->ar.items + BURSTS; ar++) {
        for (unsigned number = 0; ar->id == id && number < ar->beats; number++, beat++) {
            while (beat->id != id)
                beat++;
            uint64_t address = ar->address + number * VB_BEAT_BYTES;
            assert_memory_equal(beat->bytes, stage->memory + address, VB_BEAT_BYTES);
            assert_int_equal(beat->last, number + 1 == ar->beats);
            assert_int_equal(beat->response, 0);
            assert_in_range(cycle_of_move(stage, address), ar->cycle, beat->cycle);
            if (number > 0 && address % LINE_BYTES != 0)
                assert_true(cycle_of_move(stage, address - VB_BEAT_BYTES) <=
                            cycle_of_move(stage, address));
        }
    }
}

static void assert_reads_took_liberties(const struct stage *stage)
{
    const struct vb_model *puppet = stage->puppets[0];
    bool interleaved = false, sampled_backwards = false, overtook = false;
    for (const struct transfer *r = puppet->r.items; r + 1 < puppet->r.items + puppet->r.count; r++)
        interleaved |= !r->last && r[1].id != r->id;
    for (unsigned index = 1; index < stage->dma.count; index++) {
        const struct vb_dma *earlier = &stage->dma.items[index - 1].dma;
        const struct vb_dma *later = &stage->dma.items[index].dma;
        overtook |= later->burst.address < earlier->burst.address;
        sampled_backwards |=
            later->burst.address == earlier->burst.address && later->address < earlier->address;
    }
    assert_true(interleaved && sampled_backwards && overtook);
    assert_true(puppet->ar.items[BURSTS - 1].cycle > BURSTS);
}

static void rough_reads_keep_the_rules(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct stage *stage = start_with(ROUGH_TIMING, seed);
        struct vb_random random = {seed};
        for (unsigned slot = 0; slot < BURSTS; slot++) {
            unsigned id = vb_random_below(&random, IDS);
            puppet_read(stage->puppets[0], id, slot * SLOT_BYTES + slot % 2 * VB_BEAT_BYTES,
                        1 + vb_random_below(&random, 7));
        }
        stage_run_until_quiet(stage);
        for (unsigned id = 0; id < IDS; id++)
            assert_read_answers(stage, id);
        assert_moved_in_order_within_ids(stage);
        assert_reads_took_liberties(stage);
    }
}

/* Each write ends at ends[its slot]. */
static void assert_write_answers(const struct stage *stage, const uint64_t *ends)
{
    const struct vb_model *puppet = stage->puppets[0];
    unsigned next_answer[IDS] = {0};
    bool data_came_first = false, committed_late = false;
    const struct transfer *w = puppet->w.items;
    for (unsigned slot = 0; slot < BURSTS; slot++) {
        const struct transfer *aw = &puppet->aw.items[slot];
        while (puppet->b.items[next_answer[aw->id]].id != aw->id)
            next_answer[aw->id]++;
        uint64_t answered = puppet->b.items[next_answer[aw->id]++].cycle;
        uint64_t committed = cycle_of_move(stage, ends[slot] - 1);
        data_came_first |= w->cycle < aw->cycle;
        w += aw->beats;
        assert_in_range(committed, w[-1].cycle, answered);
        assert_true(cycle_of_move(stage, aw->address + __builtin_ctz((w - aw->beats)->mask)) <=
                    committed);
        committed_late |= committed > w[-1].cycle + 20;
    }
    assert_true(data_came_first && committed_late);
}

static void rough_writes_keep_the_rules(void **state)
{
    (void)state;
    static uint8_t expected[MEMORY_BYTES];
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct stage *stage = start_with(ROUGH_TIMING, seed);
        memcpy(expected, stage->memory, MEMORY_BYTES);
        struct vb_random random = {seed};
        uint64_t ends[BURSTS];
        for (unsigned slot = 0; slot < BURSTS; slot++) {
            uint64_t start = slot * SLOT_BYTES + vb_random_below(&random, 100);
            ends[slot] = start + 1 + vb_random_below(&random, 150);
            memset(expected + start, 0xff, ends[slot] - start);
            puppet_write(stage->puppets[0], vb_random_below(&random, IDS), start, ends[slot], 0xff);
        }
        stage_run_until_quiet(stage);
        assert_memory_equal(stage->memory, expected, MEMORY_BYTES);
        assert_int_equal(stage->puppets[0]->b.count, BURSTS);
        assert_moved_in_order_within_ids(stage);
        assert_write_answers(stage, ends);
    }
}

static void a_hole_in_the_strobes_makes_two_commits(void **state)
{
    (void)state;
    struct stage *stage = start_with((struct vb_bus_timing){0}, 1);
    puppet_write(stage->puppets[0], 7, 3, 70, 0xff);
    stage->puppets[0]->w.items[1].mask &= ~1U;
    stage->puppets[0]->w.items[1].bytes[0] = 0;
    stage_run_until_quiet(stage);

    assert_int_equal(stage->dma.count, 2);
    assert_int_equal(stage->dma.items[0].dma.address, 3);
    assert_int_equal(stage->dma.items[0].dma.length, 29);
    assert_int_equal(stage->dma.items[1].dma.address, 33);
    assert_int_equal(stage->dma.items[1].dma.length, 37);
    assert_int_equal(stage->memory[32], 32);
}

static enum vb_bus_fault fault_by_id(void *context, const struct vb_burst *burst)
{
    (void)context;
    return burst->id;
}

static unsigned bytes_lost(const struct stage *stage, bool injected)
{
    unsigned bytes = 0;
    for (unsigned index = 0; index < stage->dma.count; index++) {
        const struct vb_dma *dma = &stage->dma.items[index].dma;
        bytes += dma->kind == VB_DMA_ERROR && dma->injected == injected ? dma->length : 0;
    }
    return bytes;
}

static void reads_meet_bus_errors(void **state)
{
    (void)state;
    struct stage *stage = stage_prepare(1);
    stage->nodes[0].memory.choose_fault = fault_by_id;
    struct vb_model *puppet = stage_start(stage);
    puppet_read(puppet, VB_BUS_OK, MEMORY_BYTES, 2);
    puppet_read(puppet, VB_BUS_ERROR, 0, 4);
    puppet_read(puppet, VB_BUS_ERROR_IN_PART, 0, 8);
    stage_run_until_quiet(stage);

    unsigned beats[3][4] = {{0}};
    for (const struct transfer *r = puppet->r.items; r < puppet->r.items + puppet->r.count; r++)
        beats[r->id][r->response]++;
    const unsigned expected[3][4] = {{[DECERR] = 2}, {[SLVERR] = 4}, {7, [SLVERR] = 1}};
    assert_memory_equal(beats, expected, sizeof expected);
    assert_int_equal(bytes_lost(stage, false), 2 * VB_BEAT_BYTES);
    assert_int_equal(bytes_lost(stage, true), 5 * VB_BEAT_BYTES);
}

static void writes_meet_bus_errors(void **state)
{
    (void)state;
    struct stage *stage = stage_prepare(1);
    stage->nodes[0].memory.choose_fault = fault_by_id;
    struct vb_model *puppet = stage_start(stage);
    puppet_write(puppet, VB_BUS_OK, MEMORY_BYTES, MEMORY_BYTES + 5, 0xff);
    puppet_write(puppet, VB_BUS_ERROR, 0, 100, 0xff);
    puppet_write(puppet, VB_BUS_ERROR_IN_PART, 4096, 8192, 0xff);
    stage_run_until_quiet(stage);

    assert_int_equal(puppet->b.items[0].response, DECERR);
    assert_int_equal(puppet->b.items[1].response, SLVERR);
    assert_int_equal(puppet->b.items[2].response, SLVERR);
    assert_int_equal(bytes_lost(stage, false), 5);
    uint64_t first_lost = 8192 - (bytes_lost(stage, true) - 100);
    assert_in_range(first_lost, 4097, 8191);
    for (unsigned at = 0; at < 8192; at++)
        assert_int_equal(stage->memory[at] == 0xff, at >= 4096 && at < first_lost);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixed_latency_is_exact_at_full_bandwidth),
        cmocka_unit_test(reads_in_flight_are_bounded),
        cmocka_unit_test(rough_reads_keep_the_rules),
        cmocka_unit_test(rough_writes_keep_the_rules),
        cmocka_unit_test(a_hole_in_the_strobes_makes_two_commits),
        cmocka_unit_test(reads_meet_bus_errors),
        cmocka_unit_test(writes_meet_bus_errors),
    };
    return cmocka_run_group_tests(tests, NULL, stage_teardown);
}
