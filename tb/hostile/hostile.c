/* The tests: a rogue on each host, beside neighbours that must not notice. */
#include "tb/hostile/neighbours.h"

#include <inttypes.h>

enum { ALL_ABUSES = (1 << VB_ABUSES) - 1, INPUTS_THAT_GO_DEEP = 2000 };

static const char *const ABUSE_NAMES[VB_ABUSES + 1] = {
    "sends", "receives", "rewrites", "records", "doorbells", "commands", "frames", "all"};

static const char *abuse_name(unsigned value)
{
    return ABUSE_NAMES[value];
}

static void inhabit(void *cell)
{
    uint64_t abuse = vb_knob("abuse");
    vb_live(cell, abuse == VB_ABUSES ? ALL_ABUSES : 1U << abuse, vb_knob("inputs"));
}

/* Inputs that all met dead QPs would show nothing. */
static void check_depth(const struct vb_rogue *rogue)
{
    uint64_t inputs = 0;
    uint64_t successes = 0;
    uint64_t failures = 0;
    for (const struct vb_cell *cell = rogue->cells; cell < rogue->cells + VB_CELLS; cell++) {
        successes += cell->successes;
        failures += cell->failures;
    }
    for (unsigned abuse = 0; abuse < VB_ABUSES; abuse++) {
        vb_note("%s: %" PRIu64 " hostile %s", rogue->host->name, rogue->inputs[abuse],
                abuse_name(abuse));
        inputs += rogue->inputs[abuse];
    }
    vb_note("%s: %" PRIu64 " inputs in RTS, %" PRIu64 " lives, %" PRIu64 " successes, %" PRIu64
            " failures, %" PRIu64 " bytes sent, %" PRIu64 " landed",
            rogue->host->name, rogue->live_inputs, rogue->lives, successes, failures,
            rogue->payload_sent, rogue->payload_landed);
    if (inputs < INPUTS_THAT_GO_DEEP / VB_HOSTS)
        return;
    VB_CHECK(rogue->live_inputs > inputs / 3);
    VB_CHECK(successes > 0 && failures > 0);
    VB_CHECK(rogue->payload_sent > 0 && rogue->payload_landed > 0);
}

static void run_rogues(void)
{
    struct vb_rogue *rogues[VB_HOSTS];
    struct vb_task *tasks[VB_HOSTS * VB_CELLS];

    for (unsigned host = 0; host < VB_HOSTS; host++)
        rogues[host] = vb_make_rogue(vb_host(host));
    struct vb_neighbours *neighbours = vb_start_neighbours(rogues);
    for (unsigned index = 0; index < VB_COUNT(tasks); index++)
        tasks[index] = vb_spawn(inhabit, &rogues[index % VB_HOSTS]->cells[index / VB_HOSTS]);
    for (unsigned index = 0; index < VB_COUNT(tasks); index++)
        vb_join(tasks[index]);
    vb_finish_neighbours(neighbours);
    for (unsigned host = 0; host < VB_HOSTS; host++)
        check_depth(rogues[host]);
}

#define KNOBS(usual_inputs, usual_abuse)                                                           \
    {                                                                                              \
        {"inputs", "Hostile inputs to make", 1, UINT32_MAX, .preset = (usual_inputs)},             \
            {"abuse", "Their kind", .max = VB_ABUSES, .preset = (usual_abuse),                     \
             .value_name = abuse_name},                                                            \
            {0},                                                                                   \
    }

static const struct vb_knob SHORT_KNOBS[] = KNOBS(3000, VB_ABUSES);
static const struct vb_knob LONG_KNOBS[] = KNOBS(60000, VB_ABUSES);
static const struct vb_knob REWRITING_KNOBS[] = KNOBS(1200, VB_ABUSE_REWRITE);

VB_TEST(hostile, "Wrong WQEs, records, doorbells, commands and frames harm only their own user",
        .knobs = SHORT_KNOBS)
{
    run_rogues();
}

/* Among the other abuses, few WQEs live to be read a second time. */
VB_TEST(hostile_rewrites, "WQEs that change between two fetches harm only their own user",
        .knobs = REWRITING_KNOBS)
{
    run_rogues();
}

VB_TEST(hostile_long, "The same as hostile, with twenty times the inputs", .knobs = LONG_KNOBS,
        .is_long = true)
{
    run_rogues();
}
