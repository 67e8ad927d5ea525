#include "tb/random/random.h"

#include "tb/state.h"

#include <inttypes.h>

enum {
    MILLION = 1000000,
    MAX_LINK_WAIT_CYCLES = 600,
    REQUESTS_THAT_MUST_EVICT = 1000,
    STEADY_SHARE = 4, /* the steady pair gets one request in so many */
};

static const struct vb_knob KNOBS[] = {
    {"requests", "Requests to post to send queues", 1, 1000000000, .preset = 1200},
    {"qps", "QPs on both hosts together, rounded up to pairs", 1, 1 << VB_MAX_QP_LOG, .preset = 24},
    {"workers", "Pairs that are busy at once", 1, 256, .preset = 8},
    {"max_length", "Bytes of the longest message", 1, 1 << 24, .preset = 40000},
    {"loopback", "Percent of pairs within one engine", 0, 100, .preset = 20},
    {"unreliable", "Percent of pairs that are UC or UD", 0, 100, .preset = 35},
    {"shared_receives", "Percent of the first 24 QPs that are on an SRQ", 0, 100, .preset = 30},
    {"views", "Percent of bursts with windows and registered keys", 0, 100, .preset = 35},
    {"interludes", "Percent of bursts with a drain, resize, migration or the like", 0, 100,
     .preset = 30},
    {"late_receives", "Percent of receives posted after their sends", 0, 100, .preset = 4},
    {"errors", "Percent of bursts with a bad key, WQE, length or limit", 0, 100, .preset = 12},
    {"upsets", "Percent of bursts whose QP is failed, reset or destroyed", 0, 100, .preset = 4},
    {"bus_errors", "Percent of bursts with a bus error", 0, 100, .preset = 3},
    {"drop", "Frames in a million that are lost", 0, MILLION, .preset_up_to = 3000},
    {"corrupt", "Frames in a million with a flipped bit", 0, MILLION, .preset_up_to = 2000},
    {"duplicate", "Frames in a million that come twice", 0, MILLION, .preset_up_to = 5000},
    {"reorder", "Frames in a million that others overtake", 0, MILLION, .preset_up_to = 3000},
    {"delay", "Frames in a million that hold up the link", 0, MILLION, .preset_up_to = 3000},
    {0},
};

static void make_idle(struct vb_world *world, struct vb_couple *couple)
{
    uint32_t places = world->couple_count;
    if (couple->requests_left == 0)
        return;
    if (couple->is_steady) {
        world->first_idle = (world->first_idle + places - 1) % places;
        world->idle[world->first_idle] = couple;
    } else {
        world->idle[(world->first_idle + world->idle_count) % places] = couple;
    }
    world->idle_count++;
}

static struct vb_couple *take_idle(struct vb_world *world)
{
    struct vb_couple *couple = world->idle[world->first_idle];
    world->first_idle = (world->first_idle + 1) % world->couple_count;
    world->idle_count--;
    return couple;
}

static void work(void *argument)
{
    struct vb_world *world = argument;
    while (world->couples_begun < world->couple_count) {
        struct vb_couple *couple = &world->couples[world->couples_begun++];
        if (!vb_take_step("pair", world->couples_begun))
            continue;
        vb_draw_for("pair", world->couples_begun);
        vb_build_couple(world, couple);
        make_idle(world, couple);
    }
    while (world->idle_count > 0) {
        struct vb_couple *couple = take_idle(world);
        vb_run_burst(world, couple);
        make_idle(world, couple);
    }
}

/* The other pairs get a ringful each in turn, so that all have about as many bursts. */
static void deal_requests(struct vb_world *world, uint32_t requests)
{
    uint32_t per_turn = 0;
    for (uint32_t index = 0; index < world->couple_count; index++) {
        struct vb_couple *couple = &world->couples[index];
        couple->is_steady = index == 0 && world->couple_count > 1;
        couple->is_roomy = index < VB_ROOMY_COUPLES;
        uint32_t deepest = couple->is_roomy ? VB_MAX_BURST : 1;
        couple->depth = couple->is_steady ? VB_MAX_BURST : vb_between(1, deepest);
        per_turn += couple->is_steady ? 0 : couple->depth;
    }
    if (per_turn == 0)
        vb_fail("there is no pair to take the requests");
    uint32_t steady_share = world->couples[0].is_steady ? requests / STEADY_SHARE : 0;
    uint32_t turns = (requests - steady_share) / per_turn;
    uint32_t rest = (requests - steady_share) % per_turn;
    uint32_t next_request = 1;
    for (uint32_t index = 0; index < world->couple_count; index++) {
        struct vb_couple *couple = &world->couples[index];
        uint32_t extra = couple->is_steady ? 0 : vb_at_most(rest, couple->depth);
        rest -= extra;
        couple->requests_left = couple->is_steady ? steady_share : turns * couple->depth + extra;
        couple->next_request = next_request;
        next_request += couple->requests_left;
    }
}

static struct vb_world *plan_world(void)
{
    struct vb_world *world = vb_allocate(sizeof *world);
    world->couple_count = (vb_knob("qps") + 1) / 2;
    world->couples = vb_allocate(world->couple_count * sizeof *world->couples);
    world->idle = vb_allocate(world->couple_count * sizeof(struct vb_couple *));
    world->workers = vb_at_most(vb_knob("workers"), world->couple_count);
    deal_requests(world, vb_knob("requests"));
    world->risk_left = vb_knob("requests") * 2 / 5;
    world->max_length = vb_knob("max_length");
    world->loopback = vb_knob("loopback");
    world->unreliable = vb_knob("unreliable");
    world->shared_receives = vb_knob("shared_receives");
    world->views = vb_knob("views");
    world->interludes = vb_knob("interludes");
    world->late_receives = vb_knob("late_receives");
    world->errors = vb_knob("errors");
    world->upsets = vb_knob("upsets");
    world->bus_errors = vb_knob("bus_errors");
    return world;
}

/* A context that is fetched a second time has been evicted. */
static void check_evictions(const struct vb_world *world, enum vb_cache cache, const char *name)
{
    uint32_t refills = 0;
    for (unsigned index = 0; index < VB_HOSTS; index++) {
        const struct vb_numbers *numbers = &world->hosts[index].numbers[cache];
        if (numbers->given < numbers->colliders)
            return;
        if (numbers->fetches->hits > numbers->colliders)
            refills += numbers->fetches->hits - numbers->colliders;
    }
    vb_note("colliding %s contexts were fetched again %u times", name, refills);
    if (refills == 0)
        vb_fail("the %s caches never evicted a context that was in use", name);
}

static void check_outcome(const struct vb_world *world)
{
    uint64_t requests = vb_knob("requests");
    vb_note("%" PRIu64 " of %" PRIu64 " requests succeeded", vb_tb.sends_succeeded, requests);
    if (2 * vb_tb.sends_succeeded <= requests)
        vb_fail("only %" PRIu64 " of %" PRIu64 " requests succeeded", vb_tb.sends_succeeded,
                requests);
    if (requests < REQUESTS_THAT_MUST_EVICT)
        return;
    check_evictions(world, VB_QP_CACHE, "QP");
    check_evictions(world, VB_CQ_CACHE, "CQ");
    check_evictions(world, VB_KEY_CACHE, "key");
}

VB_TEST(
    random,
    "A constrained-random mix of every transport and operation, with faults, on caches that evict",
    .knobs = KNOBS)
{
    struct vb_world *world = plan_world();
    vb_build_hosts(world);
    vb_set_link_faults(&(struct vb_link_faults){.drop = vb_knob("drop"),
                                                .corrupt = vb_knob("corrupt"),
                                                .duplicate = vb_knob("duplicate"),
                                                .reorder = vb_knob("reorder"),
                                                .delay = vb_knob("delay"),
                                                .max_wait_cycles = MAX_LINK_WAIT_CYCLES});

    struct vb_task **workers = vb_allocate(world->workers * sizeof(struct vb_task *));
    for (uint32_t index = 0; index < world->workers; index++)
        workers[index] = vb_spawn(work, world);
    for (uint32_t index = 0; index < world->workers; index++)
        vb_join(workers[index]);
    vb_settle();
    if (!vb_steps_are_chosen())
        check_outcome(world);
}
