#include "sim/write_agent.h"

#include <inttypes.h>

#include "sim/pins.h"

void vb_write_agent_init(struct vb_write_agent *agent, struct vb_site *site)
{
    *agent = (struct vb_write_agent){
        .address_gate = vb_gate_for(site, VB_CHANNEL_MEM_AW),
        .data_gate = vb_gate_for(site, VB_CHANNEL_MEM_W),
    };
    STAILQ_INIT(&agent->collecting);
    vb_burst_queue_init(&agent->queue, site, true);
}

void vb_write_agent_clear(struct vb_write_agent *agent)
{
    agent->early_count = 0;
    agent->answering = NULL;
    vb_transaction_list_free(&agent->collecting);
    vb_burst_queue_clear(&agent->queue);
}

static void drive_idle(struct vb_site *site)
{
    uint64_t noise = vb_random_next(&site->noise);
    site->in.mem_bvalid = false;
    site->in.mem_bid = noise % VB_AXI_IDS;
    site->in.mem_bresp = noise >> 8 & 3;
}

static void drive_response(struct vb_write_agent *agent, struct vb_transaction *write)
{
    struct vb_site *site = agent->queue.site;
    site->in.mem_bvalid = true;
    site->in.mem_bid = write->burst.id;
    site->in.mem_bresp = write->responses[0];
    if (!site->out->mem_bready)
        return;
    vb_site_digest(site, VB_CHANNEL_MEM_B, write->burst.id << 2 | write->responses[0], NULL, 0);
    agent->answering = NULL;
    vb_burst_queue_close(&agent->queue, write);
}

/* Adds a beat to the oldest burst that lacks data. */
static void collect(struct vb_write_agent *agent, const uint8_t *bytes, uint32_t strobes, bool last)
{
    struct vb_transaction *write = STAILQ_FIRST(&agent->collecting);
    unsigned beat = write->beats_on_bus++;
    memcpy(write->bytes + beat * VB_BEAT_BYTES, bytes, VB_BEAT_BYTES);
    write->strobes[beat] = strobes;

    bool complete = write->beats_on_bus == write->beats;
    if (last != complete)
        vb_site_fail(agent->queue.site, "axi",
                     "mem_wlast is %d on beat %u of the %u of the %s write at 0x%" PRIx64, last,
                     beat + 1, write->beats, vb_write_client_name(write->burst.id),
                     write->burst.address);
    if (complete) {
        STAILQ_REMOVE_HEAD(&agent->collecting, next);
        vb_burst_queue_schedule(&agent->queue, write);
    }
}

static void collect_early_beats(struct vb_write_agent *agent)
{
    while (agent->early_count != 0 && !STAILQ_EMPTY(&agent->collecting)) {
        const struct vb_early_beat *beat = &agent->early[0];
        collect(agent, beat->bytes, beat->strobes, beat->last);
        agent->early_count--;
        memmove(agent->early, agent->early + 1, agent->early_count * sizeof *beat);
    }
}

static void accept_address(struct vb_write_agent *agent, const struct vb_pins_out *out)
{
    struct vb_axi_address pins = {out->mem_awid, out->mem_awaddr, out->mem_awlen, out->mem_awsize,
                                  out->mem_awburst};
    struct vb_transaction *write = vb_burst_queue_open(&agent->queue, &pins);
    if (!write)
        return;
    agent->address_waits_for_data =
        vb_random_percent(&write->random, agent->queue.site->config.timing.stall_percent);
    STAILQ_INSERT_TAIL(&agent->collecting, write, next);
    collect_early_beats(agent);
}

static void accept_data(struct vb_write_agent *agent, const struct vb_pins_out *out)
{
    struct vb_site *site = agent->queue.site;
    int lane = vb_pins_stray_lane(out->mem_wdata, out->mem_wstrb);
    if (lane >= 0)
        vb_site_fail(site, "axi", "byte %d of mem_wdata is 0x%02x, outside mem_wstrb 0x%08x", lane,
                     out->mem_wdata[lane], out->mem_wstrb);
    vb_site_digest(site, VB_CHANNEL_MEM_W, (uint64_t)out->mem_wstrb << 1 | out->mem_wlast,
                   out->mem_wdata, VB_BEAT_BYTES);

    if (!STAILQ_EMPTY(&agent->collecting)) {
        collect(agent, out->mem_wdata, out->mem_wstrb, out->mem_wlast);
        return;
    }
    struct vb_early_beat *beat = &agent->early[agent->early_count++];
    memcpy(beat->bytes, out->mem_wdata, VB_BEAT_BYTES);
    beat->strobes = out->mem_wstrb;
    beat->last = out->mem_wlast;
}

static bool wants_address(const struct vb_write_agent *agent, const struct vb_pins_out *out)
{
    if (agent->queue.open == VB_MAX_BURSTS)
        return false;
    if (!agent->address_waits_for_data)
        return true;
    return agent->early_count != 0 || (out->mem_wvalid && STAILQ_EMPTY(&agent->collecting));
}

void vb_write_agent_step(struct vb_write_agent *agent)
{
    struct vb_burst_queue *queue = &agent->queue;
    struct vb_site *site = queue->site;
    const struct vb_pins_out *out = site->out;
    uint32_t stalls = site->config.timing.stall_percent;

    if (queue->next_move_cycle <= site->run->cycle)
        vb_burst_queue_move(queue);
    if (!agent->answering)
        agent->answering = vb_burst_queue_due(queue);
    if (agent->answering)
        drive_response(agent, agent->answering);
    else if (site->in.mem_bvalid)
        drive_idle(site);

    site->in.mem_awready =
        vb_gate_ready(&agent->address_gate, out->mem_awvalid, wants_address(agent, out), stalls);
    if (out->mem_awvalid && site->in.mem_awready)
        accept_address(agent, out);

    site->in.mem_wready = vb_gate_ready(&agent->data_gate, out->mem_wvalid,
                                        agent->early_count < VB_EARLY_BEATS, stalls);
    if (out->mem_wvalid && site->in.mem_wready)
        accept_data(agent, out);
}
