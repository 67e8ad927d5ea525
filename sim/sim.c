#include "sim/sim.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/lag.h"
#include "sim/lockstep.h"
#include "sim/node.h"
#include "sim/recorder.h"
#include "sim/waves.h"

enum { MAX_NODES = 1024 };

/* The children of the seed's stream. */
enum stream { STREAM_RTL, STREAM_LINK, STREAM_AGENTS, STREAM_NOISE };

struct vb_sim {
    struct vb_run run;
    struct vb_link link;
    struct vb_rtl *rtl;     /* or NULL */
    struct vb_waves *waves; /* or NULL */
    uint64_t waves_from_cycle;
    bool in_lockstep;
    struct vb_lag *lags; /* one for each node, or NULL */
    bool lagging_rtl_failed;
    bool skips_idle_cycles;
    uint64_t skipped_cycles;
    struct vb_clue clue;
    unsigned node_count;
    struct vb_node nodes[];
};

static const char *const DUT_NAMES[] = {
    [VB_DUT_LOCKSTEP] = "lockstep",
    [VB_DUT_MODEL] = "model",
    [VB_DUT_RTL] = "rtl",
};

const char *vb_dut_name(enum vb_dut dut)
{
    return DUT_NAMES[dut];
}

bool vb_dut_from_name(const char *name, enum vb_dut *dut)
{
    for (unsigned index = 0; index < sizeof DUT_NAMES / sizeof DUT_NAMES[0]; index++) {
        if (strcmp(name, DUT_NAMES[index]) == 0) {
            *dut = index;
            return true;
        }
    }
    return false;
}

static bool check_config(const struct vb_sim_config *config, struct vb_sim_error *error)
{
    if (config->node_count == 0 || config->node_count > MAX_NODES)
        return vb_sim_error_set(error, "a simulation has 1 to %d engines, not %u", MAX_NODES,
                                config->node_count);
    if (config->waves_path && config->dut == VB_DUT_MODEL)
        return vb_sim_error_set(error, "waves come from the RTL, so the model alone has none");
    for (unsigned index = 0; index < config->node_count; index++) {
        const struct vb_node_config *node = &config->nodes[index];
        if (!node->memory.read || !node->memory.write)
            return vb_sim_error_set(error, "engine %u has no memory", index);
        for (unsigned other = 0; other < index; other++)
            if (config->nodes[other].mac == node->mac)
                return vb_sim_error_set(error,
                                        "engines %u and %u share the MAC address %012" PRIx64,
                                        other, index, node->mac);
    }
    return true;
}

static struct vb_random stream_of(const struct vb_sim_config *config, enum stream stream)
{
    /* One level down, so that a caller may take its own streams from the children of the same seed.
     */
    struct vb_random root = vb_random_child((struct vb_random){config->seed}, UINT64_MAX);
    return vb_random_child(root, stream);
}

static bool add_node(struct vb_sim *sim, const struct vb_sim_config *config)
{
    unsigned index = sim->node_count++;
    struct vb_node *node = &sim->nodes[index];
    node->sim = sim;
    node->site = (struct vb_site){
        .run = &sim->run,
        .index = index,
        .random = vb_random_child(stream_of(config, STREAM_AGENTS), index),
        .noise = vb_random_child(stream_of(config, STREAM_NOISE), index),
        .config = config->nodes[index],
    };
    vb_node_init_agents(node, &sim->link);
    return vb_engine_init(&node->engine, &node->site, config->dut != VB_DUT_RTL, sim->rtl);
}

static bool lets_rtl_lag(const struct vb_sim_config *config)
{
    for (unsigned index = 0; index < config->node_count; index++)
        if (config->nodes[index].compare_boundaries)
            return false;
    return config->rtl_may_lag && config->dut == VB_DUT_LOCKSTEP && !config->waves_path &&
           !config->pcap_path && !config->record_path;
}

static bool add_parts(struct vb_sim *sim, const struct vb_sim_config *config,
                      struct vb_sim_error *error)
{
    sim->in_lockstep = config->dut == VB_DUT_LOCKSTEP;
    sim->skips_idle_cycles = config->dut == VB_DUT_MODEL && !config->clocks_idle_cycles;
    if (config->dut != VB_DUT_MODEL) {
        uint64_t seed = stream_of(config, STREAM_RTL).state;
        sim->rtl = vb_rtl_create(VB_RTL_CHECKED, config->node_count, seed, error);
        if (!sim->rtl)
            return false;
    }
    bool allocated = vb_link_init(&sim->link, &sim->run, config, stream_of(config, STREAM_LINK));
    while (allocated && sim->node_count < config->node_count)
        allocated = add_node(sim, config);
    if (allocated && lets_rtl_lag(config)) {
        sim->lags = calloc(config->node_count, sizeof *sim->lags);
        allocated = sim->lags != NULL;
    }
    return allocated || vb_sim_error_set(error, "there is no memory for the simulation");
}

static bool start_recording(struct vb_sim *sim, const struct vb_sim_config *config,
                            struct vb_sim_error *error)
{
    sim->run.recorder = vb_recorder_open(&sim->run, config, error);
    if (!sim->run.recorder)
        return false;
    for (unsigned index = 0; index < sim->node_count; index++)
        vb_recorder_tap_node(sim->run.recorder, &sim->nodes[index].site);
    vb_recorder_tap_link(sim->run.recorder, &sim->link.config);
    vb_sim_flush_recording(sim);
    return true;
}

void vb_sim_flush_recording(struct vb_sim *sim)
{
    if (sim->run.recorder)
        vb_recorder_flush(sim->run.recorder, false);
}

static bool open_files(struct vb_sim *sim, const struct vb_sim_config *config,
                       struct vb_sim_error *error)
{
    if (config->record_path && !start_recording(sim, config, error))
        return false;
    if (config->pcap_path) {
        sim->link.capture = vb_capture_open(config->pcap_path, error);
        if (!sim->link.capture)
            return false;
    }
    if (!config->waves_path)
        return true;
    sim->waves_from_cycle = config->waves_from_cycle;
    sim->waves = vb_waves_open(sim->rtl, config->waves_path, error);
    return sim->waves != NULL;
}

struct vb_sim *vb_sim_create(const struct vb_sim_config *config, struct vb_sim_error *error)
{
    if (!check_config(config, error))
        return NULL;
    struct vb_sim *sim = calloc(1, sizeof *sim + config->node_count * sizeof sim->nodes[0]);
    if (!sim) {
        vb_sim_error_set(error, "there is no memory for the simulation");
        return NULL;
    }
    if (add_parts(sim, config, error) && open_files(sim, config, error))
        return sim;
    vb_sim_destroy(sim);
    return NULL;
}

bool vb_sim_finish(struct vb_sim *sim, struct vb_sim_error *error)
{
    bool written = true;
    if (sim->run.recorder) {
        written &= vb_recorder_close(sim->run.recorder, error);
        sim->run.recorder = NULL;
    }
    if (sim->link.capture)
        written &= vb_capture_close(sim->link.capture, error);
    if (sim->waves)
        written &= vb_waves_close(
            sim->waves, sim->run.failed ? sim->run.failure.cycle : sim->waves_from_cycle, error);
    sim->link.capture = NULL;
    sim->waves = NULL;
    return written;
}

void vb_sim_destroy(struct vb_sim *sim)
{
    if (!sim)
        return;
    struct vb_sim_error unwanted;
    vb_sim_finish(sim, &unwanted);
    for (unsigned index = 0; index < sim->node_count; index++)
        vb_node_free(&sim->nodes[index]);
    vb_link_free(&sim->link);
    if (sim->rtl)
        sim->rtl->destroy(sim->rtl);
    free(sim->lags);
    free(sim);
}

static void write_waves(struct vb_sim *sim)
{
    for (unsigned index = 0; index < sim->node_count; index++)
        sim->rtl->set_inputs(sim->rtl, index, &sim->nodes[index].site.in);
    vb_waves_write(sim->waves, sim->node_count, sim->run.cycle);
}

bool vb_sim_catch_up(struct vb_sim *sim)
{
    for (unsigned index = 0; sim->lags && index < sim->node_count; index++)
        sim->lagging_rtl_failed |= !vb_lag_catch_up(&sim->lags[index], &sim->nodes[index].engine);
    return !sim->lagging_rtl_failed;
}

static void run_cycle_ahead_of_rtl(struct vb_sim *sim)
{
    sim->run.in_cycle = true;
    for (unsigned index = 0; index < sim->node_count && !sim->run.failed; index++)
        vb_node_step(&sim->nodes[index]);
    for (unsigned index = 0; index < sim->node_count; index++) {
        struct vb_node *node = &sim->nodes[index];
        vb_lag_keep(&sim->lags[index], &node->site);
        vb_model_clock(node->engine.model, &node->site.in);
    }
    sim->run.in_cycle = false;
    sim->run.cycle++;
    if (sim->lags[0].count == VB_MAX_LAG_CYCLES)
        vb_sim_catch_up(sim);
}

static void run_cycle(struct vb_sim *sim)
{
    struct vb_node *const end = sim->nodes + sim->node_count;
    sim->run.in_cycle = true;
    if (sim->in_lockstep)
        for (struct vb_node *node = sim->nodes; node != end && !sim->run.failed; node++)
            vb_lockstep_check(node, &sim->clue);
    /* Outputs that are in dispute reach no agent. */
    for (struct vb_node *node = sim->nodes; node != end && !sim->run.failed; node++)
        vb_node_step(node);
    if (sim->waves && sim->run.cycle >= sim->waves_from_cycle)
        write_waves(sim);
    for (struct vb_node *node = sim->nodes; node != end; node++)
        vb_engine_clock(&node->engine);
    sim->run.in_cycle = false;
    sim->run.cycle++;
    if (sim->run.recorder)
        vb_recorder_flush(sim->run.recorder, true);
}

/* Goes on to the next cycle in which an engine or an agent acts. Returns how far that was. */
static uint64_t skip_idle_cycles(struct vb_sim *sim, uint64_t most)
{
    struct vb_node *const end = sim->nodes + sim->node_count;
    uint64_t cycles = most;
    for (const struct vb_node *node = sim->nodes; node != end && cycles != 0; node++)
        cycles = vb_node_idle_cycles(node, cycles);
    if (cycles == 0)
        return 0;
    for (struct vb_node *node = sim->nodes; node != end; node++)
        vb_model_skip(node->engine.model, cycles);
    sim->run.cycle += cycles;
    sim->skipped_cycles += cycles;
    return cycles;
}

/* The first cycle is always run, since a call from outside may have left it something to do. */
bool vb_sim_run(struct vb_sim *sim, uint64_t cycles)
{
    struct vb_run *run = &sim->run;
    for (run->stopping = run->failed; cycles != 0 && !run->stopping;) {
        if (sim->lags)
            run_cycle_ahead_of_rtl(sim);
        else
            run_cycle(sim);
        cycles--;
        if (sim->skips_idle_cycles && !run->stopping)
            cycles -= skip_idle_cycles(sim, cycles);
    }
    return !run->failed;
}

void vb_sim_pause(struct vb_sim *sim)
{
    sim->run.stopping = true;
}

uint64_t vb_sim_cycle(const struct vb_sim *sim)
{
    return sim->run.cycle;
}

uint64_t vb_sim_skipped_cycles(const struct vb_sim *sim)
{
    return sim->skipped_cycles;
}

void vb_sim_fail(struct vb_sim *sim, const char *checker, const char *format, ...)
{
    if (sim->run.failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    vb_run_fail(&sim->run, checker, "", format, arguments);
    va_end(arguments);
    if (sim->run.recorder)
        vb_recorder_add_failure(sim->run.recorder);
}

const struct vb_failure *vb_sim_failure(const struct vb_sim *sim)
{
    return sim->run.failed ? &sim->run.failure : NULL;
}

bool vb_sim_clue(const struct vb_sim *sim, struct vb_clue *clue)
{
    *clue = sim->clue;
    return sim->run.failed && strcmp(sim->run.failure.checker, "lockstep") == 0;
}

uint64_t vb_sim_digest(const struct vb_sim *sim)
{
    return vb_digest_value(&sim->run.digest);
}

bool vb_sim_is_quiet(const struct vb_sim *sim)
{
    for (unsigned index = 0; index < sim->node_count; index++)
        if (!vb_node_is_quiet(&sim->nodes[index]))
            return false;
    return sim->link.packets_held == 0;
}

void vb_sim_set_link(struct vb_sim *sim, const struct vb_link_config *link)
{
    sim->link.config = *link;
    if (sim->run.recorder)
        vb_recorder_tap_link(sim->run.recorder, &sim->link.config);
}

struct vb_node *vb_sim_node(struct vb_sim *sim, unsigned index)
{
    return index < sim->node_count ? &sim->nodes[index] : NULL;
}

void vb_sim_keep_outside_frames(struct vb_sim *sim)
{
    vb_record_call(&sim->run, (struct vb_entry){.kind = VB_ENTRY_KEEP_FRAMES});
    sim->link.keeps_outside_frames = true;
}

size_t vb_sim_take_outside_frame(struct vb_sim *sim, uint8_t bytes[VB_MAX_FRAME_BYTES])
{
    struct vb_packet *packet = vb_link_take(&sim->link, &sim->link.outside);
    if (!packet)
        return 0;
    vb_record_call(&sim->run, (struct vb_entry){.kind = VB_ENTRY_TAKE_FRAME});
    size_t length = packet->frame.length;
    memcpy(bytes, packet->bytes, length);
    vb_link_release(&sim->link, packet);
    return length;
}
