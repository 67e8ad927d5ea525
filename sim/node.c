#include "sim/node.h"

#include <inttypes.h>
#include <sys/param.h>

#include "sim/recorder.h"

/* Far more than the engine takes to clear its tables and drain a stalled doorbell. */
enum { READ_TIMEOUT_CYCLES = 1 << 22 };

void vb_node_init_agents(struct vb_node *node, struct vb_link *link)
{
    vb_register_agent_init(&node->registers, &node->site);
    vb_read_agent_init(&node->reads, &node->site);
    vb_write_agent_init(&node->writes, &node->site);
    vb_frame_agent_init(&node->frames, &node->site, link);
}

static void clear_agents(struct vb_node *node, bool callers_wait)
{
    vb_register_agent_clear(&node->registers, callers_wait);
    vb_read_agent_clear(&node->reads);
    vb_write_agent_clear(&node->writes);
    vb_frame_agent_clear(&node->frames);
}

void vb_node_free(struct vb_node *node)
{
    clear_agents(node, false);
    vb_recording_free(&node->recording);
    vb_engine_free(&node->engine);
}

static void record(struct vb_node *node, struct vb_entry call)
{
    call.node = node->site.index;
    vb_record_call(node->site.run, call);
}

void vb_node_reset(struct vb_node *node)
{
    record(node, (struct vb_entry){.kind = VB_ENTRY_RESET});
    clear_agents(node, true);
    node->reset_is_due = true;
}

static void drive_reset(struct vb_node *node)
{
    node->reset_is_due = false;
    node->stability.stalled = false;
    node->site.in = (struct vb_pins_in){.rst_n = false};
    vb_site_digest(&node->site, VB_CHANNEL_RESET, 0, NULL, 0);
}

static bool interrupts_have_changed(const struct vb_node *node)
{
    const struct vb_pins_out *out = node->site.out;
    return out->irq_event != node->irq_event || out->irq_fatal != node->irq_fatal;
}

static void report_interrupts(struct vb_node *node)
{
    struct vb_site *site = &node->site;
    node->irq_event = site->out->irq_event;
    node->irq_fatal = site->out->irq_fatal;
    vb_site_digest(site, VB_CHANNEL_INTERRUPTS, node->irq_event << 1 | node->irq_fatal, NULL, 0);

    const struct vb_observer *observer = &site->config.observer;
    if (observer->interrupts_changed)
        observer->interrupts_changed(observer->context, node->irq_event, node->irq_fatal);
}

static void step_agents(struct vb_node *node)
{
    struct vb_site *site = &node->site;
    site->in.rst_n = true;
    if (node->stability.stalled)
        vb_stability_check(&node->stability, site);
    if (vb_register_agent_is_busy(&node->registers, site))
        vb_register_agent_step(&node->registers);
    if (vb_write_agent_is_busy(&node->writes, site))
        vb_write_agent_step(&node->writes);
    if (vb_read_agent_is_busy(&node->reads, site))
        vb_read_agent_step(&node->reads);
    if (vb_frame_agent_is_busy(&node->frames, site))
        vb_frame_agent_step(&node->frames);
    if (interrupts_have_changed(node))
        report_interrupts(node);
    if (vb_stability_is_stalled(site))
        vb_stability_hold(&node->stability, site);
}

void vb_node_step(struct vb_node *node)
{
    if (node->reset_is_due)
        drive_reset(node);
    else
        step_agents(node);
    if (node->site.config.record)
        vb_recording_add(&node->recording, &node->site);
}

/* The first cycle in which an agent has something to do, if the engine stays as it is. */
static uint64_t next_active_cycle(const struct vb_node *node)
{
    const struct vb_site *site = &node->site;
    bool is_active = vb_frame_agent_has_beats(&node->frames, site) ||
                     vb_read_agent_is_busy(&node->reads, site) ||
                     vb_write_agent_is_busy(&node->writes, site) ||
                     vb_register_agent_is_busy(&node->registers, site);
    if (is_active || node->reset_is_due || node->stability.stalled || interrupts_have_changed(node))
        return site->run->cycle;
    uint64_t next_read = vb_burst_queue_next_cycle(&node->reads.queue);
    uint64_t next_write = vb_burst_queue_next_cycle(&node->writes.queue);
    uint64_t next_burst = MIN(next_read, next_write);
    uint64_t next_frame = vb_link_next_arrival(node->frames.port);
    return MIN(next_burst, next_frame);
}

uint64_t vb_node_idle_cycles(const struct vb_node *node, uint64_t most)
{
    uint64_t now = node->site.run->cycle;
    uint64_t next = next_active_cycle(node);
    /* A recording of the pins has an entry for every cycle. */
    if (next <= now || node->site.config.record)
        return 0;
    uint64_t of_agents = MIN(most, next - now);
    uint64_t of_engine = vb_model_idle_cycles(node->engine.model);
    return MIN(of_agents, of_engine);
}

bool vb_node_is_quiet(const struct vb_node *node)
{
    const struct vb_pins_out *out = node->site.out;
    bool offers = out->mem_arvalid || out->mem_awvalid || out->mem_wvalid || out->tx_tvalid;
    return !offers && vb_node_accesses_pending(node) == 0 && node->reads.queue.open == 0 &&
           node->writes.queue.open == 0 && node->writes.early_count == 0 &&
           node->frames.outbound_length == 0;
}

void vb_node_set_timing(struct vb_node *node, const struct vb_bus_timing *timing)
{
    record(node, (struct vb_entry){
                     .kind = VB_ENTRY_SET_TIMING, .bytes = timing, .length = sizeof *timing});
    node->site.config.timing = *timing;
}

void vb_node_write(struct vb_node *node, uint32_t address, uint64_t value, unsigned length)
{
    record(node, (struct vb_entry){.kind = VB_ENTRY_REGISTER_WRITE,
                                   .subject = address,
                                   .value = length,
                                   .bytes = &value,
                                   .length = sizeof value});
    vb_register_agent_queue(&node->registers, address, value, length, NULL);
}

void vb_node_read(struct vb_node *node, uint32_t address, struct vb_register_read *read)
{
    record(node, (struct vb_entry){.kind = VB_ENTRY_REGISTER_READ, .subject = address});
    read->done = false;
    vb_register_agent_queue(&node->registers, address, 0, sizeof read->value, read);
}

uint64_t vb_node_read_now(struct vb_node *node, uint32_t address)
{
    const struct vb_run *run = node->site.run;
    uint64_t deadline = run->cycle + READ_TIMEOUT_CYCLES;
    struct vb_register_read read;
    vb_node_read(node, address, &read);
    while (!read.done && run->cycle < deadline && !run->failed)
        vb_sim_run(node->sim, deadline - run->cycle);
    if (read.done)
        return read.value;

    vb_site_fail(&node->site, "axi", "a read of register 0x%" PRIx32 " got no answer in %d cycles",
                 address, READ_TIMEOUT_CYCLES);
    vb_register_agent_clear(&node->registers, false);
    return UINT64_MAX;
}

size_t vb_node_accesses_pending(const struct vb_node *node)
{
    return node->registers.queued + node->registers.writes_unanswered;
}

unsigned vb_node_irq_event(const struct vb_node *node)
{
    return node->irq_event;
}

bool vb_node_irq_fatal(const struct vb_node *node)
{
    return node->irq_fatal;
}

void vb_node_inject_frame(struct vb_node *node, const uint8_t *bytes, size_t length)
{
    vb_link_inject(node->frames.link, &node->site, bytes, length);
    record(node,
           (struct vb_entry){.kind = VB_ENTRY_INJECT_FRAME, .bytes = bytes, .length = length});
}

double vb_node_replay(const struct vb_node *node, enum vb_replay_target target, uint64_t from_cycle,
                      uint64_t to_cycle, struct vb_sim_error *error)
{
    return vb_recording_replay(&node->recording, target, from_cycle, to_cycle, error);
}
