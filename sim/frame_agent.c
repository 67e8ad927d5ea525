#include "sim/frame_agent.h"

#include "sim/pins.h"
#include "sim/wire.h"

void vb_frame_agent_init(struct vb_frame_agent *agent, struct vb_site *site, struct vb_link *link)
{
    *agent = (struct vb_frame_agent){
        .site = site,
        .link = link,
        .port = &link->ports[site->index],
        .outbound_gate = vb_gate_for(site, VB_CHANNEL_TX),
    };
}

static void release_inbound(struct vb_frame_agent *agent)
{
    vb_link_release(agent->link, agent->inbound);
    agent->inbound = NULL;
    agent->inbound_offset = 0;
}

void vb_frame_agent_clear(struct vb_frame_agent *agent)
{
    if (agent->inbound)
        release_inbound(agent);
    agent->outbound_length = 0;
}

static void drive_idle(struct vb_site *site)
{
    uint64_t noise = vb_random_next(&site->noise);
    site->in.rx_tvalid = false;
    site->in.rx_tkeep = (uint32_t)noise;
    site->in.rx_tlast = noise >> 32 & 1;
    vb_fill_with_noise(site->in.rx_tdata, noise);
}

static void drive_beat(struct vb_frame_agent *agent, struct vb_packet *packet)
{
    struct vb_site *site = agent->site;
    const uint8_t *bytes = packet->bytes + agent->inbound_offset;
    size_t left = packet->frame.length - agent->inbound_offset;
    bool last = left <= VB_BEAT_BYTES;
    uint32_t keep = last ? UINT32_MAX >> (VB_BEAT_BYTES - left) : UINT32_MAX;

    site->in.rx_tvalid = true;
    site->in.rx_tlast = last;
    site->in.rx_tkeep = keep;
    memcpy(site->in.rx_tdata, bytes, VB_BEAT_BYTES);
    if (!site->out->rx_tready)
        return;

    vb_site_digest(site, VB_CHANNEL_RX, (uint64_t)keep << 1 | last, bytes, VB_BEAT_BYTES);
    agent->inbound_offset += VB_BEAT_BYTES;
    agent->next_beat_cycle =
        site->run->cycle + 1 + vb_draw_stall(&packet->random, agent->link->config.stall_percent);
    if (!last)
        return;
    const struct vb_observer *observer = &site->config.observer;
    if (observer->frame_delivered)
        observer->frame_delivered(observer->context, &packet->frame);
    release_inbound(agent);
}

static bool check_short_beat(struct vb_site *site, const struct vb_pins_out *out)
{
    uint32_t keep = out->tx_tkeep;
    bool is_low_bytes = keep != 0 && (keep & (keep + 1)) == 0;
    if (!out->tx_tlast || !is_low_bytes) {
        vb_site_fail(site, "stream", "tx_tkeep is 0x%08x with tx_tlast %d", keep, out->tx_tlast);
        return false;
    }
    int lane = vb_pins_stray_lane(out->tx_tdata, keep);
    if (lane >= 0)
        vb_site_fail(site, "stream", "byte %d of tx_tdata is 0x%02x, outside tx_tkeep 0x%08x", lane,
                     out->tx_tdata[lane], keep);
    return lane < 0;
}

static void send_frame(struct vb_frame_agent *agent)
{
    size_t length = agent->outbound_length;
    agent->outbound_length = 0;

    char complaint[160];
    if (vb_wire_check(agent->outbound, length, complaint, sizeof complaint)) {
        vb_link_send(agent->link, agent->site, agent->outbound, length);
        return;
    }
    vb_site_fail(agent->site, "wire", "a frame of %zu bytes is malformed: %s", length, complaint);
    if (agent->link->capture)
        vb_capture_write(agent->link->capture, agent->site->run->cycle, agent->outbound, length);
}

static void accept_beat(struct vb_frame_agent *agent, const struct vb_pins_out *out)
{
    struct vb_site *site = agent->site;
    if (agent->outbound_length == VB_MAX_FRAME_BYTES) {
        vb_site_fail(site, "stream", "a frame has gone on for %d bytes with no tx_tlast",
                     VB_MAX_FRAME_BYTES);
        return;
    }
    bool is_whole = out->tx_tkeep == UINT32_MAX;
    if (!is_whole && !check_short_beat(site, out))
        return;

    vb_site_digest(site, VB_CHANNEL_TX, (uint64_t)out->tx_tkeep << 1 | out->tx_tlast, out->tx_tdata,
                   VB_BEAT_BYTES);
    memcpy(agent->outbound + agent->outbound_length, out->tx_tdata, VB_BEAT_BYTES);
    agent->outbound_length += is_whole ? VB_BEAT_BYTES : (size_t)__builtin_ctz(~out->tx_tkeep);
    if (out->tx_tlast)
        send_frame(agent);
}

void vb_frame_agent_step(struct vb_frame_agent *agent)
{
    struct vb_site *site = agent->site;
    struct vb_link *link = agent->link;

    if (!agent->inbound)
        agent->inbound = vb_link_take(link, agent->port);
    if (agent->inbound && agent->next_beat_cycle <= site->run->cycle)
        drive_beat(agent, agent->inbound);
    else if (site->in.rx_tvalid)
        drive_idle(site);

    bool valid = site->out->tx_tvalid;
    bool has_room = agent->outbound_length != 0 || vb_link_has_room(link, agent->port);
    site->in.tx_tready =
        vb_gate_ready(&agent->outbound_gate, valid, has_room, link->config.stall_percent);
    if (valid && site->in.tx_tready)
        accept_beat(agent, site->out);
}
