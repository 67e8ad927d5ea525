#include "tests/fuzz/pins_bench.h"

#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

enum { MAC = 0x0a, IPV4 = 0x0b, PD = 1, SLVERR = 2, MOST_WAITS = 1000 };

struct world world;
struct vb_model *model;

static struct world first_world;
static const struct vb_pins_out *out;
static void *first_model;

static uint8_t *beat_at(uint64_t address)
{
    return world.memory + address % MEMORY_BYTES / VB_BEAT_BYTES * VB_BEAT_BYTES;
}

static uint8_t next_response(void)
{
    bool fails = world.bus_errors & 1;
    world.bus_errors >>= 1;
    return fails ? SLVERR : 0;
}

static void serve_reads(struct vb_pins_in *in)
{
    struct bursts *reads = &world.reads;
    if (reads->done != reads->taken) {
        struct burst *burst = &reads->list[reads->done % BURSTS];
        in->mem_rvalid = true;
        in->mem_rid = burst->id;
        in->mem_rresp = next_response();
        in->mem_rlast = --burst->beats == 0;
        memcpy(in->mem_rdata, beat_at(burst->address), VB_BEAT_BYTES);
        burst->address += VB_BEAT_BYTES;
        reads->done += in->mem_rlast;
    }
    in->mem_arready = reads->taken - reads->done < BURSTS;
    if (out->mem_arvalid && in->mem_arready)
        reads->list[reads->taken++ % BURSTS] =
            (struct burst){out->mem_araddr, out->mem_arid, out->mem_arlen + 1};
}

static void serve_writes(struct vb_pins_in *in)
{
    struct bursts *writes = &world.writes;
    if (world.writes_answered != writes->done) {
        in->mem_bvalid = true;
        in->mem_bid = writes->list[world.writes_answered++ % BURSTS].id;
        in->mem_bresp = next_response();
    }
    in->mem_wready = writes->done != writes->taken;
    if (out->mem_wvalid && in->mem_wready) {
        struct burst *burst = &writes->list[writes->done % BURSTS];
        for (unsigned lane = 0; lane < VB_BEAT_BYTES; lane++)
            if (out->mem_wstrb >> lane & 1)
                beat_at(burst->address)[lane] = out->mem_wdata[lane];
        burst->address += VB_BEAT_BYTES;
        writes->done += out->mem_wlast;
    }
    in->mem_awready = writes->taken - world.writes_answered < BURSTS;
    if (out->mem_awvalid && in->mem_awready)
        writes->list[writes->taken++ % BURSTS] = (struct burst){out->mem_awaddr, out->mem_awid, 0};
}

/* The link is a wire from the output to the input, unless the caller drives the input. */
static void serve_link(struct vb_pins_in *in)
{
    in->tx_tready = out->rx_tready && !in->rx_tvalid;
    if (!out->tx_tvalid || !in->tx_tready)
        return;
    in->rx_tvalid = true;
    in->rx_tkeep = out->tx_tkeep;
    in->rx_tlast = out->tx_tlast;
    memcpy(in->rx_tdata, out->tx_tdata, VB_BEAT_BYTES);
    memcpy(world.frame + world.frame_position, out->tx_tdata, VB_BEAT_BYTES);
    if (out->tx_tlast)
        world.frame_length = world.frame_position + __builtin_popcount(out->tx_tkeep);
    world.frame_position = out->tx_tlast ? 0 : (world.frame_position + VB_BEAT_BYTES) % FRAME_BYTES;
}

void clock_with(struct vb_pins_in in)
{
    in.rst_n = in.reg_bready = in.reg_rready = true;
    serve_reads(&in);
    serve_writes(&in);
    serve_link(&in);
    vb_model_clock(model, &in);
    world.cycles++;
}

void let_pass(unsigned cycles)
{
    while (cycles-- > 0)
        clock_with((struct vb_pins_in){0});
}

/* ---- The driver's port ---- */

static uint64_t read_register(void *context, uint32_t address)
{
    (void)context;
    return vb_model_read_register(model, address);
}

void write_register(void *context, uint32_t address, uint64_t value, unsigned bytes)
{
    (void)context;
    unsigned lane = address % sizeof value;
    for (unsigned tries = 0; tries < 100 && !(out->reg_awready && out->reg_wready); tries++)
        let_pass(1);
    clock_with((struct vb_pins_in){.reg_awvalid = true,
                                   .reg_awaddr = address & 0xffffff,
                                   .reg_wvalid = true,
                                   .reg_wdata = value << 8 * lane,
                                   .reg_wstrb = (uint8_t)(((1U << bytes) - 1) << lane)});
}

static bool allocate(void *context, struct vb_block *block)
{
    (void)context;
    bool is_private = block->purpose == VB_BLOCK_DRIVER_STATE;
    size_t *used = is_private ? &world.driver_state_used : &world.memory_used;

    block->bus = *used + -*used % block->alignment;
    *used = block->bus + block->bytes;
    REQUIRE(*used <= (is_private ? DRIVER_STATE_BYTES : MEMORY_BYTES));
    REQUIRE(world.block_count < MOST_BLOCKS);
    block->host = (is_private ? world.driver_state : world.memory) + block->bus;
    if (!is_private)
        world.blocks[world.block_count++] = *block;
    return true;
}

static void barrier(void *context)
{
    (void)context;
}

static bool wait_a_little(void *context, uint32_t attempt)
{
    (void)context;
    let_pass(10);
    return attempt < MOST_WAITS;
}

/* ---- The queues ---- */

static void connect_to_itself(struct vb_qp *qp)
{
    enum {
        INIT = VB_QP_ATTRIBUTE_PKEY_INDEX | VB_QP_ATTRIBUTE_PORT,
        RC_RTR = VB_QP_ATTRIBUTE_PATH | VB_QP_ATTRIBUTE_MTU | VB_QP_ATTRIBUTE_PEER_QPN |
                 VB_QP_ATTRIBUTE_RECEIVE_PSN | VB_QP_ATTRIBUTE_MAX_READS_IN |
                 VB_QP_ATTRIBUTE_MIN_RNR_TIMER,
        RC_RTS = VB_QP_ATTRIBUTE_SEND_PSN | VB_QP_ATTRIBUTE_TIMEOUT | VB_QP_ATTRIBUTE_RETRY_COUNT |
                 VB_QP_ATTRIBUTE_RNR_RETRY | VB_QP_ATTRIBUTE_MAX_READS_OUT,
    };
    static const uint32_t RC[] = {INIT | VB_QP_ATTRIBUTE_ACCESS, RC_RTR, RC_RTS};
    static const uint32_t UD[] = {INIT | VB_QP_ATTRIBUTE_QKEY, 0, VB_QP_ATTRIBUTE_SEND_PSN};
    struct vb_modify_qp_command change = {
        .port = VB_PORT_NUMBER,
        .qkey = QKEY,
        .access = VB_RIGHT_REMOTE_READ | VB_RIGHT_REMOTE_WRITE | VB_RIGHT_REMOTE_ATOMIC,
        .peer_mac = MAC,
        .peer_ipv4 = IPV4,
        .peer_qpn = qp->number,
        .mtu_log = 8,
        .max_reads_in = 4,
        .max_reads_out = 4,
        .min_rnr_timer = 1,
        .timeout = 8,
        .retry_count = 1,
        .rnr_retry = 1,
    };

    for (unsigned move = 0; move < 3; move++) {
        change.state = VB_QP_STATE_INIT + move;
        change.attributes = VB_QP_ATTRIBUTE_STATE | (qp->type == VB_QP_TYPE_RC ? RC : UD)[move];
        REQUIRE(vb_modify_qp(qp, &change) == 0);
    }
}

static void make_queues(enum vb_format format)
{
    struct vb_doorbell_page *page = &world.pages[format];
    struct vb_cq *cq = &world.cqs[format];
    struct vb_srq *srq = vb_format_has(format, VB_FEATURE_SRQ) ? &world.srqs[format] : NULL;
    struct vb_qp_config config = {.number = VB_ANY_NUMBER,
                                  .pd = PD,
                                  .send_cq = cq,
                                  .receive_cq = cq,
                                  .privileged = true,
                                  .caps = {4, 4, 3, 3, 40}};

    REQUIRE(vb_open_doorbell_page(&world.device, page, format, 0, format) == 0);
    REQUIRE(vb_create_cq(page, cq, &(struct vb_cq_config){VB_ANY_NUMBER, .entries = 7}) == 0);
    REQUIRE(!srq || vb_create_srq(page, srq,
                                  &(struct vb_srq_config){VB_ANY_NUMBER, PD, 3, .sges = 3}) == 0);
    REQUIRE(vb_create_qp(page, &world.qps[format], &config) == 0);
    config.type = VB_QP_TYPE_UD;
    config.srq = srq;
    config.paged = true;
    REQUIRE(vb_create_qp(page, &world.qps[FORMATS + format], &config) == 0);
}

static void make_keys(void)
{
    struct vb_block buffer = {VB_BLOCK_PAGE_TABLE, .bytes = BUFFER_BYTES,
                              .alignment = VB_AXI_PAGE_BYTES};
    allocate(NULL, &buffer);
    const uint64_t pages[] = {buffer.bus + VB_AXI_PAGE_BYTES, buffer.bus};
    struct vb_key_config key = {.index = VB_ANY_NUMBER,
                                .pd = PD,
                                .rights = 2 * VB_RIGHT_BIND - 1,
                                .length = BUFFER_BYTES,
                                .page_log = 12,
                                .page_count = 2,
                                .pages = pages};
    struct vb_address_config address = {VB_ANY_NUMBER, PD, .in_memory = true, .mac = MAC,
                                        .ipv4 = IPV4};

    REQUIRE(vb_create_key(&world.device, &world.key, &key) == 0);
    key.kind = VB_KEY_KIND_WINDOW_2;
    REQUIRE(vb_create_key(&world.device, &world.window, &key) == 0);
    REQUIRE(vb_create_address(&world.device, &world.address, &address) == 0);
}

void build_world(void)
{
    struct vb_port port = {.read_register = read_register,
                           .write_register = write_register,
                           .allocate = allocate,
                           .barrier = barrier,
                           .wait = wait_a_little};
    struct vb_device_config config = {MAC,         IPV4,         .tick_cycles = 2, .qp_log = 5,
                                      .cq_log = 4, .key_log = 4, .command_log = 2, .event_log = 3};

    model = vb_model_create();
    out = vb_model_outputs(model);
    REQUIRE(vb_open_device(&world.device, &port, &config) == 0);
    make_keys();
    for (enum vb_format format = 0; format <= VB_FORMAT_HNS; format++)
        make_queues(format);
    for (unsigned index = 0; index < QPS; index++)
        connect_to_itself(&world.qps[index]);

    world.cycles = 0;
    first_world = world;
    first_model = malloc(vb_model_saved_size());
    vb_model_save(model, first_model);
}

void restore_world(void)
{
    world = first_world;
    REQUIRE(vb_model_restore(model, first_model, vb_model_saved_size()) == NULL);
}
