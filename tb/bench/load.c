#include "tb/bench/load.h"

#include "tb/state.h"

enum {
    TIMEOUT_NEVER_REACHED = 20,
    SPARE_QP_NUMBERS = 16, /* the special QPs', and those of a second rig */
    BUILDERS = 8,          /* tasks that keep both command rings busy */
};

struct building {
    struct vb_rig *rig;
    struct vb_qp_options options[VB_HOSTS];
    uint32_t started;
};

static void open_hosts(uint32_t qps)
{
    struct vb_host_options options = *VB_HOST(.tick_cycles = VB_TICK_CYCLES_AT_RESET);
    while (qps + SPARE_QP_NUMBERS > 1U << options.qp_log)
        options.qp_log++;
    for (unsigned index = 0; index < VB_HOSTS; index++)
        if (vb_tb.machines[index].phase == VB_MACHINE_OFF)
            vb_open_host(index, &options);
}

static void connect_pairs(void *argument)
{
    struct building *building = argument;
    while (building->started < building->rig->load->qps) {
        struct vb_end **sender = &building->rig->senders[building->started++];
        *sender = vb_make_end(vb_host(0), &building->options[0]);
        vb_connect(*sender, vb_make_end(vb_host(1), &building->options[1]));
    }
}

struct vb_rig vb_build_rig(const struct vb_load *load)
{
    struct vb_rig rig = {load, .senders = vb_allocate(load->qps * sizeof(struct vb_end *))};
    struct building building = {.rig = &rig};
    uint32_t depth = (load->window + load->qps - 1) / load->qps;

    open_hosts(load->qps);
    for (unsigned index = 0; index < VB_HOSTS; index++) {
        struct vb_host *host = vb_host(index);
        bool receives = index == 1 && vb_needs_receive(load->opcode);
        building.options[index] =
            *VB_QP(.send_cq = vb_make_cq(host, VB_CQ(.entries = load->window)), .send_depth = depth,
                   .receive_depth = receives ? depth : 1, .send_sges = 1, .receive_sges = 1,
                   .inline_bytes = load->is_inline ? load->length : 0, .mtu = VB_MAX_PAYLOAD_BYTES,
                   .timeout = TIMEOUT_NEVER_REACHED, .exact_depths = depth == 1);
        uint64_t bytes = (uint64_t)load->window * load->length;
        rig.regions[index] = vb_make_region(host, VB_REGION(.length = bytes, .page_offset = 0));
    }

    struct vb_task *builders[BUILDERS];
    for (unsigned index = 0; index < BUILDERS; index++)
        builders[index] = vb_spawn(connect_pairs, &building);
    for (unsigned index = 0; index < BUILDERS; index++)
        vb_join(builders[index]);
    return rig;
}

void vb_slow_memory_down(void)
{
    for (unsigned index = 0; index < VB_HOSTS; index++)
        vb_node_set_timing(vb_host(index)->node,
                           &(struct vb_bus_timing){.min_latency = VB_MEMORY_LATENCY});
}

static struct vb_sge buffer_of(const struct vb_rig *rig, unsigned host, uint32_t number)
{
    const struct vb_load *load = rig->load;
    uint64_t offset = (uint64_t)(number % load->window) * load->length;
    return vb_slice(rig->regions[host], offset, load->length);
}

void vb_post_request(const struct vb_rig *rig, struct vb_end *sender, uint32_t number)
{
    const struct vb_load *load = rig->load;
    bool has_target = vb_has_trait(load->opcode, VB_HAS_TARGET);
    vb_post(sender, VB_WORK(.opcode = load->opcode, VB_LOCAL(buffer_of(rig, 0, number)),
                            .remote = has_target ? buffer_of(rig, 1, number) : (struct vb_sge){0},
                            .is_inline = load->is_inline));
}

double vb_cycles_each(const struct vb_load *load, const struct vb_findings *findings)
{
    return (double)(findings->last_cqe_cycle - findings->first_doorbell_cycle) / load->requests;
}

const char *vb_requests_of(const struct vb_load *load)
{
    return load->opcode == VB_WR_WRITE ? "writes" : load->opcode == VB_WR_READ ? "reads" : "sends";
}

/* So that the order of the requests has nothing to do with that of the contexts in memory. */
static void shuffle_senders(const struct vb_rig *rig)
{
    for (uint32_t last = rig->load->qps - 1; last > 0; last--) {
        uint32_t other = vb_between(0, last);
        struct vb_end *sender = rig->senders[other];
        rig->senders[other] = rig->senders[last];
        rig->senders[last] = sender;
    }
}

static struct vb_end *sender_of(const struct vb_rig *rig, uint32_t number)
{
    return rig->senders[number % rig->load->qps];
}

static void post_receive(const struct vb_rig *rig, uint32_t number)
{
    if (vb_needs_receive(rig->load->opcode) && number < rig->load->requests)
        vb_receive(sender_of(rig, number)->peer, VB_WORK(VB_LOCAL(buffer_of(rig, 1, number))));
}

static void take_completions(const struct vb_rig *rig, uint32_t number)
{
    vb_expect_send(sender_of(rig, number), VB_WC_SUCCESS);
    if (vb_needs_receive(rig->load->opcode))
        vb_expect_receive(sender_of(rig, number)->peer, VB_WC_SUCCESS);
}

void vb_saturate(const struct vb_load *load, struct vb_findings *findings)
{
    struct vb_rig rig = vb_build_rig(load);
    shuffle_senders(&rig);
    for (uint32_t number = 0; number < load->window; number++)
        post_receive(&rig, number);
    vb_wait_for_doorbells(vb_host(1));
    uint32_t misses_before[VB_HOSTS];
    for (unsigned index = 0; index < VB_HOSTS; index++)
        misses_before[index] = vb_host_counter(vb_host(index), VB_COUNTER_QP_CACHE_MISSES);
    vb_slow_memory_down();

    findings->first_doorbell_cycle = vb_now();
    for (uint32_t number = 0; number < load->requests + load->window; number++) {
        if (number >= load->window) {
            take_completions(&rig, number - load->window);
            post_receive(&rig, number);
        }
        if (number < load->requests)
            vb_post_request(&rig, sender_of(&rig, number), number);
    }
    findings->last_cqe_cycle = vb_now();

    for (unsigned index = 0; index < VB_HOSTS; index++)
        findings->qp_cache_misses[index] =
            vb_host_counter(vb_host(index), VB_COUNTER_QP_CACHE_MISSES) - misses_before[index];
    VB_CHECK_EQUAL(vb_host_counter(vb_host(1), VB_COUNTER_RECEIVES_MISSING), 0);
}
