#include "sim/read_agent.h"

/* A split burst gives up the R channel for up to this many cycles after each beat. */
enum { LONGEST_PAUSE = 3 };

void vb_read_agent_init(struct vb_read_agent *agent, struct vb_site *site)
{
    *agent = (struct vb_read_agent){.address_gate = vb_gate_for(site, VB_CHANNEL_MEM_AR)};
    vb_burst_queue_init(&agent->queue, site, false);
}

void vb_read_agent_clear(struct vb_read_agent *agent)
{
    agent->answering = NULL;
    vb_burst_queue_clear(&agent->queue);
}

static void drive_idle(struct vb_site *site)
{
    struct vb_pins_in *in = &site->in;
    uint64_t noise = vb_random_next(&site->noise);
    in->mem_rvalid = false;
    in->mem_rid = noise % VB_AXI_IDS;
    in->mem_rresp = noise >> 8 & 3;
    in->mem_rlast = noise >> 16 & 1;
    vb_fill_with_noise(in->mem_rdata, noise);
}

static void drive_beat(struct vb_read_agent *agent, struct vb_transaction *read)
{
    struct vb_site *site = agent->queue.site;
    struct vb_pins_in *in = &site->in;
    const uint8_t *bytes = read->bytes + read->beats_on_bus * VB_BEAT_BYTES;
    unsigned id = read->burst.id;
    unsigned response = read->responses[read->beats_on_bus];
    bool last = read->beats_on_bus + 1 == read->beats;

    in->mem_rvalid = true;
    in->mem_rid = id;
    in->mem_rresp = response;
    in->mem_rlast = last;
    memcpy(in->mem_rdata, bytes, VB_BEAT_BYTES);
    if (!site->out->mem_rready)
        return;

    vb_site_digest(site, VB_CHANNEL_MEM_R, id << 3 | response << 1 | last, bytes, VB_BEAT_BYTES);
    read->beats_on_bus++;
    agent->next_beat_cycle =
        site->run->cycle + 1 + vb_draw_stall(&read->random, site->config.timing.stall_percent);
    if (last || read->split)
        agent->answering = NULL;
    if (last)
        vb_burst_queue_close(&agent->queue, read);
    else if (read->split)
        vb_burst_queue_postpone(&agent->queue, read,
                                vb_random_below(&read->random, LONGEST_PAUSE + 1));
}

static void accept_address(struct vb_read_agent *agent, const struct vb_pins_out *out)
{
    struct vb_axi_address pins = {out->mem_arid, out->mem_araddr, out->mem_arlen, out->mem_arsize,
                                  out->mem_arburst};
    struct vb_transaction *read = vb_burst_queue_open(&agent->queue, &pins);
    if (read)
        vb_burst_queue_schedule(&agent->queue, read);
}

void vb_read_agent_step(struct vb_read_agent *agent)
{
    struct vb_burst_queue *queue = &agent->queue;
    struct vb_site *site = queue->site;
    uint64_t now = site->run->cycle;

    if (queue->next_move_cycle <= now)
        vb_burst_queue_move(queue);
    if (!agent->answering)
        agent->answering = vb_burst_queue_due(queue);
    if (agent->answering && agent->next_beat_cycle <= now)
        drive_beat(agent, agent->answering);
    else if (site->in.mem_rvalid)
        drive_idle(site);

    bool valid = site->out->mem_arvalid;
    site->in.mem_arready = vb_gate_ready(&agent->address_gate, valid, queue->open < VB_MAX_BURSTS,
                                         site->config.timing.stall_percent);
    if (valid && site->in.mem_arready)
        accept_address(agent, site->out);
}
