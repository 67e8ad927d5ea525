#include "tb/bench/load.h"

#include "tb/state.h"
#include "tb/test.h"

enum { MEMORY_LATENCY = 400, TIMEOUT_NEVER_REACHED = 20 };

/* Memory is fast while the QPs are made, so that nearly all of a run's cycles are busy ones. */
static const char *const SETTINGS[] = {"latency=1", "jitter=0", "slow=0",
                                       "split=0",   "stall=0",  "link_latency=100"};

static struct vb_end **connect_all(const struct vb_load *load)
{
    struct vb_qp_options options[VB_HOSTS];
    for (unsigned index = 0; index < VB_HOSTS; index++) {
        options[index] = *VB_QP(.send_depth = load->window / load->qps, .receive_depth = 1,
                                .send_sges = 1, .receive_sges = 1, .inline_bytes = 0,
                                .mtu = VB_MAX_PAYLOAD_BYTES, .timeout = TIMEOUT_NEVER_REACHED);
        options[index].send_cq = vb_make_cq(vb_host(index), VB_CQ(.entries = load->window));
    }
    struct vb_end **senders = vb_allocate(load->qps * sizeof(struct vb_end *));
    for (uint32_t index = 0; index < load->qps; index++) {
        senders[index] = vb_make_end(vb_host(0), &options[0]);
        vb_connect(senders[index], vb_make_end(vb_host(1), &options[1]));
    }
    return senders;
}

static void run_load(void)
{
    struct vb_load_run *run = (struct vb_load_run *)vb_tb.options;
    const struct vb_load *load = &run->load;
    struct vb_end **senders = connect_all(load);
    struct vb_region *regions[VB_HOSTS];
    for (unsigned index = 0; index < VB_HOSTS; index++) {
        uint64_t bytes = (uint64_t)load->window * load->length;
        regions[index] =
            vb_make_region(vb_host(index), VB_REGION(.length = bytes, .page_offset = 0));
        vb_node_set_timing(vb_host(index)->node,
                           &(struct vb_bus_timing){.min_latency = MEMORY_LATENCY});
    }

    run->first_doorbell_cycle = vb_now();
    for (uint32_t number = 0; number < load->requests + load->window; number++) {
        struct vb_end *sender = senders[number % load->qps];
        uint64_t offset = (uint64_t)(number % load->window) * load->length;
        if (number >= load->window)
            vb_expect_send(sender, VB_WC_SUCCESS);
        if (number < load->requests)
            vb_post(sender, VB_WORK(.opcode = VB_WR_WRITE,
                                    VB_LOCAL(vb_slice(regions[0], offset, load->length)),
                                    .remote = vb_slice(regions[1], offset, load->length)));
    }
    run->last_cqe_cycle = vb_now();
}

void vb_prepare_load(struct vb_load_run *run, const struct vb_load *load, enum vb_format format,
                     enum vb_dut dut)
{
    static const struct vb_test TEST = {
        .name = "bench", .body = run_load, .formats = VB_FORMATS_BUILT};
    *run = (struct vb_load_run){.options = {.test = &TEST,
                                            .seed = 1,
                                            .format = format,
                                            .dut = dut,
                                            .settings = SETTINGS,
                                            .setting_count = VB_COUNT(SETTINGS)},
                                .load = *load};
}
