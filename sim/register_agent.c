#include "sim/register_agent.h"

#include <stdlib.h>

enum { REGISTER_BYTES = 8, ADDRESS_LIMIT = 1 << 24 };

/* The address or the data of an access. */
struct half {
    uint32_t stall;
    bool accepted;
};

struct vb_access {
    STAILQ_ENTRY(vb_access) next;
    uint32_t address;
    uint64_t value;
    unsigned length;
    struct vb_register_read *read; /* NULL for a write */
    struct half address_half;
    struct half data_half;
};

void vb_register_agent_init(struct vb_register_agent *agent, struct vb_site *site)
{
    *agent = (struct vb_register_agent){
        .site = site,
        .write_response_gate = vb_gate_for(site, VB_CHANNEL_REG_B),
        .read_response_gate = vb_gate_for(site, VB_CHANNEL_REG_R),
    };
    STAILQ_INIT(&agent->queue);
}

static struct vb_access remove_oldest(struct vb_register_agent *agent)
{
    struct vb_access *oldest = STAILQ_FIRST(&agent->queue);
    struct vb_access copy = *oldest;
    STAILQ_REMOVE_HEAD(&agent->queue, next);
    agent->queued--;
    free(oldest);
    return copy;
}

void vb_register_agent_clear(struct vb_register_agent *agent, bool callers_wait)
{
    while (agent->queued != 0) {
        struct vb_access access = remove_oldest(agent);
        if (access.read && callers_wait)
            *access.read = (struct vb_register_read){.done = true, .value = UINT64_MAX};
    }
    agent->writes_unanswered = 0;
}

void vb_register_agent_queue(struct vb_register_agent *agent, uint32_t address, uint64_t value,
                             unsigned length, struct vb_register_read *read)
{
    struct vb_site *site = agent->site;
    if ((length != 4 && length != 8) || address % length != 0 || address >= ADDRESS_LIMIT) {
        vb_site_fail(site, "harness",
                     "a register access of %u bytes at 0x%x: it must be 4 or 8 aligned bytes "
                     "below 0x%x",
                     length, address, ADDRESS_LIMIT);
        return;
    }
    struct vb_access *access = vb_site_allocate(site, sizeof *access);
    if (!access)
        return;

    *access = (struct vb_access){
        .address = address,
        .value = length == REGISTER_BYTES ? value : (uint32_t)value,
        .length = length,
        .read = read,
    };
    struct vb_random channel = vb_random_child(site->random, VB_CHANNEL_REG_AW);
    struct vb_random random = vb_random_child(channel, agent->accesses_made++);
    access->address_half.stall = vb_draw_stall(&random, site->config.timing.stall_percent);
    access->data_half.stall = vb_draw_stall(&random, site->config.timing.stall_percent);
    STAILQ_INSERT_TAIL(&agent->queue, access, next);
    agent->queued++;
}

/* Returns this cycle's valid pin. */
static bool offer(struct half *half)
{
    if (half->stall == 0)
        return !half->accepted;
    half->stall--;
    return false;
}

static void drive_data(struct vb_site *site, const struct vb_access *write)
{
    unsigned lane = write->address % REGISTER_BYTES;
    site->in.reg_wstrb = ((1U << write->length) - 1) << lane;
    site->in.reg_wdata = write->value;
    if (write->length != REGISTER_BYTES) {
        /* The other half holds what must not be taken for the value. */
        uint64_t inverse = (uint32_t)~write->value;
        site->in.reg_wdata =
            lane == 0 ? inverse << 32 | write->value : write->value << 32 | inverse;
    }
}

static void step_write(struct vb_register_agent *agent, struct vb_access *write)
{
    struct vb_site *site = agent->site;
    struct vb_pins_in *in = &site->in;

    if (offer(&write->address_half)) {
        in->reg_awvalid = true;
        in->reg_awaddr = write->address;
        write->address_half.accepted = site->out->reg_awready;
        if (site->out->reg_awready)
            vb_site_digest(site, VB_CHANNEL_REG_AW, write->address, NULL, 0);
    }
    if (offer(&write->data_half)) {
        in->reg_wvalid = true;
        drive_data(site, write);
        write->data_half.accepted = site->out->reg_wready;
        if (site->out->reg_wready)
            vb_site_digest(site, VB_CHANNEL_REG_W, in->reg_wstrb, &in->reg_wdata, REGISTER_BYTES);
    }
    if (!write->address_half.accepted || !write->data_half.accepted)
        return;

    struct vb_access done = remove_oldest(agent);
    agent->writes_unanswered++;
    const struct vb_observer *observer = &site->config.observer;
    if (observer->register_written)
        observer->register_written(observer->context, done.address, done.value, done.length);
}

static void step_reads(struct vb_register_agent *agent, struct vb_access *read)
{
    struct vb_site *site = agent->site;
    while (read && read->read && read->address_half.accepted)
        read = STAILQ_NEXT(read, next);
    if (!read || !read->read || agent->writes_unanswered != 0 || !offer(&read->address_half))
        return;
    site->in.reg_arvalid = true;
    site->in.reg_araddr = read->address;
    read->address_half.accepted = site->out->reg_arready;
    if (site->out->reg_arready)
        vb_site_digest(site, VB_CHANNEL_REG_AR, read->address, NULL, 0);
}

static void take_write_response(struct vb_register_agent *agent)
{
    struct vb_site *site = agent->site;
    if (agent->writes_unanswered == 0) {
        vb_site_fail(site, "axi", "reg_bvalid is high with no register write to answer");
    } else if (site->out->reg_bresp != VB_AXI_OKAY) {
        vb_site_fail(site, "axi", "reg_bresp is %u, not OKAY", site->out->reg_bresp);
    } else if (site->in.reg_bready) {
        agent->writes_unanswered--;
        vb_site_digest(site, VB_CHANNEL_REG_B, 0, NULL, 0);
    }
}

static void take_read_response(struct vb_register_agent *agent)
{
    struct vb_site *site = agent->site;
    const struct vb_access *oldest = STAILQ_FIRST(&agent->queue);
    if (!oldest || !oldest->read || !oldest->address_half.accepted) {
        vb_site_fail(site, "axi", "reg_rvalid is high with no register read to answer");
    } else if (site->out->reg_rresp != VB_AXI_OKAY) {
        vb_site_fail(site, "axi", "reg_rresp is %u, not OKAY", site->out->reg_rresp);
    } else if (site->in.reg_rready) {
        *oldest->read = (struct vb_register_read){.done = true, .value = site->out->reg_rdata};
        remove_oldest(agent);
        vb_site_digest(site, VB_CHANNEL_REG_R, 0, &site->out->reg_rdata, REGISTER_BYTES);
        site->run->stopping = true;
    }
}

static void drive_idle(struct vb_site *site)
{
    struct vb_pins_in *in = &site->in;
    in->reg_awvalid = in->reg_wvalid = in->reg_arvalid = false;
    in->reg_wdata = vb_random_next(&site->noise);
    in->reg_awaddr = in->reg_wdata % ADDRESS_LIMIT;
    in->reg_araddr = (in->reg_wdata >> 24) % ADDRESS_LIMIT;
    in->reg_wstrb = in->reg_wdata >> 48;
}

void vb_register_agent_step(struct vb_register_agent *agent)
{
    struct vb_site *site = agent->site;
    struct vb_pins_in *in = &site->in;
    const struct vb_pins_out *out = site->out;
    uint32_t stalls = site->config.timing.stall_percent;

    /* Responses come first: one cannot belong to an access that this very edge accepts. */
    in->reg_bready = vb_gate_ready(&agent->write_response_gate, out->reg_bvalid, true, stalls);
    in->reg_rready = vb_gate_ready(&agent->read_response_gate, out->reg_rvalid, true, stalls);
    if (out->reg_bvalid)
        take_write_response(agent);
    if (out->reg_rvalid)
        take_read_response(agent);

    if (in->reg_awvalid || in->reg_wvalid || in->reg_arvalid)
        drive_idle(site);
    if (agent->queued == 0)
        return;
    struct vb_access *oldest = STAILQ_FIRST(&agent->queue);
    if (oldest->read)
        step_reads(agent, oldest);
    else
        step_write(agent, oldest);
}
