/* Whole tests on the model, with idle cycles skipped and with them run. */
#include "scoreboard/coverage.h"
#include "tb/run.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { SEEDS = 3 };

/* Between them they wait for memory, the link, a reset and each of the engine's timers. */
static const struct {
    const char *name;
    const char *setting;
    unsigned least_skipped_percent;
} TESTS[] = {
    {"smoke", "latency=400", 30},           {"ack_timeout", "jitter=30", 50},
    {"rnr_wait", "jitter=30", 50},          {"cq_moderation_time", "jitter=30", 10},
    {"link_faults", "link_latency=500", 1}, {"bus_error_fatal", "jitter=30", 1},
    {"random", "requests=150", 1},
};

struct outcome {
    struct vb_run_result result;
    uint64_t *bin_hits;
    char *trace;
};

static struct outcome run(size_t test, uint64_t seed, const char *skipping)
{
    const char *settings[] = {TESTS[test].setting, skipping};
    struct outcome outcome = {.bin_hits = calloc(vb_sb_bin_count(), sizeof(uint64_t))};
    size_t trace_bytes;
    struct vb_run_options options = {.test = vb_find_test(TESTS[test].name),
                                     .seed = seed,
                                     .format = (test + seed) % VB_FORMAT_COUNT,
                                     .dut = VB_DUT_MODEL,
                                     .settings = settings,
                                     .setting_count = skipping ? 2 : 1,
                                     .trace = open_memstream(&outcome.trace, &trace_bytes),
                                     .bin_hits = outcome.bin_hits};
    assert_non_null(options.test);
    while (!(options.test->formats >> options.format & 1))
        options.format = (options.format + 1) % VB_FORMAT_COUNT;
    struct vb_sim_error error;
    if (!vb_run_test(&options, &outcome.result, &error))
        fail_msg("%s", error.message);
    if (!outcome.result.passed)
        fail_msg("%s: %s", TESTS[test].name, outcome.result.failure.message);
    fclose(options.trace);
    return outcome;
}

/* From the end of the line that gives the knob. */
static const char *events_of(const struct outcome *outcome)
{
    return strchr(strstr(outcome->trace, "skip_idle="), '\n');
}

static void compare(size_t test, uint64_t seed)
{
    struct outcome skipped = run(test, seed, NULL);
    struct outcome clocked = run(test, seed, "skip_idle=0");
    assert_int_equal(skipped.result.cycles, clocked.result.cycles);
    assert_int_equal(skipped.result.digest, clocked.result.digest);
    assert_memory_equal(skipped.bin_hits, clocked.bin_hits, vb_sb_bin_count() * sizeof(uint64_t));
    assert_true(strcmp(events_of(&skipped), events_of(&clocked)) == 0);

    assert_int_equal(clocked.result.skipped_cycles, 0);
    unsigned percent = 100 * skipped.result.skipped_cycles / skipped.result.cycles;
    if (percent < TESTS[test].least_skipped_percent)
        fail_msg("%s skips only %u%% of its cycles", TESTS[test].name, percent);
    free(skipped.bin_hits);
    free(skipped.trace);
    free(clocked.bin_hits);
    free(clocked.trace);
}

static void skipping_changes_no_cycle_digest_coverage_or_trace(void **state)
{
    (void)state;
    for (size_t test = 0; test < sizeof TESTS / sizeof TESTS[0]; test++)
        for (uint64_t seed = 1; seed <= SEEDS; seed++)
            compare(test, seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skipping_changes_no_cycle_digest_coverage_or_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
