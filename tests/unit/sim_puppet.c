#include "tests/unit/sim_puppet.h"

#include <stdlib.h>
#include <string.h>

#include "sim/wire.h"

enum { PATIENCE_CYCLES = 1 << 20 };

const struct vb_bus_timing ROUGH_TIMING = {.min_latency = 1,
                                           .max_latency = 60,
                                           .slow_percent = 5,
                                           .slow_latency = 300,
                                           .split_percent = 50,
                                           .stall_percent = 30};

static struct stage *current;

/* ---- The engine ---- */

struct vb_model *vb_model_create(void)
{
    struct vb_model *puppet = calloc(1, sizeof *puppet);
    assert_non_null(puppet);
    for (unsigned index = 0; index < PUPPETS; index++) {
        if (!current->puppets[index]) {
            current->puppets[index] = puppet;
            break;
        }
    }
    return puppet;
}

void vb_model_destroy(struct vb_model *model)
{
    free(model);
}

const struct vb_pins_out *vb_model_outputs(const struct vb_model *model)
{
    return &model->out;
}

static struct transfer *add(struct transfers *log, struct transfer transfer)
{
    assert_true(log->count < LOG_ENTRIES - 1);
    log->items[log->count] = transfer;
    return &log->items[log->count++];
}

/* Completes a channel's handshake, sets its valid pin, and returns what it offers next. */
static const struct transfer *offer(struct transfers *script, bool *valid, bool ready,
                                    uint64_t cycle)
{
    if (*valid && ready && script->taken < script->count)
        script->items[script->taken++].cycle = cycle;
    *valid = script->taken < script->count;
    return &script->items[script->taken];
}

static void play_scripts(struct vb_model *puppet, const struct vb_pins_in *in)
{
    struct vb_pins_out *out = &puppet->out;
    const struct transfer *ar =
        offer(&puppet->ar, &out->mem_arvalid, in->mem_arready, puppet->cycle);
    out->mem_arid = ar->id;
    out->mem_araddr = ar->address;
    out->mem_arlen = ar->beats - 1;
    const struct transfer *aw =
        offer(&puppet->aw, &out->mem_awvalid, in->mem_awready, puppet->cycle);
    out->mem_awid = aw->id;
    out->mem_awaddr = aw->address;
    out->mem_awlen = aw->beats - 1;
    out->mem_arsize = out->mem_awsize = 5;
    out->mem_arburst = out->mem_awburst = 1;

    const struct transfer *w = offer(&puppet->w, &out->mem_wvalid, in->mem_wready, puppet->cycle);
    memcpy(out->mem_wdata, w->bytes, VB_BEAT_BYTES);
    out->mem_wstrb = w->mask;
    out->mem_wlast = w->last;
    const struct transfer *tx = offer(&puppet->tx, &out->tx_tvalid, in->tx_tready, puppet->cycle);
    memcpy(out->tx_tdata, tx->bytes, VB_BEAT_BYTES);
    out->tx_tkeep = tx->mask;
    out->tx_tlast = tx->last;
}

static void log_inputs(struct vb_model *puppet, const struct vb_pins_in *in)
{
    struct vb_pins_out *out = &puppet->out;
    uint64_t cycle = puppet->cycle;
    if (in->mem_rvalid && out->mem_rready) {
        struct transfer r = {cycle, in->mem_rid, .response = in->mem_rresp, .last = in->mem_rlast};
        memcpy(add(&puppet->r, r)->bytes, in->mem_rdata, VB_BEAT_BYTES);
    }
    if (in->mem_bvalid && out->mem_bready)
        add(&puppet->b, (struct transfer){cycle, in->mem_bid, .response = in->mem_bresp});
    if (in->rx_tvalid && out->rx_tready) {
        struct transfer rx = {cycle, .mask = in->rx_tkeep, .last = in->rx_tlast};
        memcpy(add(&puppet->rx, rx)->bytes, in->rx_tdata, VB_BEAT_BYTES);
    }
    out->mem_rready = out->mem_bready = true;
    out->rx_tready = !puppet->refuses_frames;
}

/* A write takes effect as its response is offered. */
static void serve_registers(struct vb_model *puppet, const struct vb_pins_in *in)
{
    struct vb_pins_out *out = &puppet->out;
    if (in->reg_awvalid && out->reg_awready)
        add(&puppet->reg_aw, (struct transfer){puppet->cycle, .address = in->reg_awaddr});
    if (in->reg_wvalid && out->reg_wready)
        memcpy(add(&puppet->reg_w, (struct transfer){puppet->cycle, .mask = in->reg_wstrb})->bytes,
               &in->reg_wdata, sizeof in->reg_wdata);

    out->reg_rvalid &= !in->reg_rready;
    if (in->reg_arvalid && out->reg_arready) {
        out->reg_rvalid = true;
        out->reg_rdata = puppet->registers[in->reg_araddr / 8];
    }
    out->reg_bvalid &= !in->reg_bready;
    unsigned next = puppet->register_writes_done;
    if (!out->reg_bvalid && next < puppet->reg_aw.count && next < puppet->reg_w.count) {
        uint8_t *target = (uint8_t *)&puppet->registers[puppet->reg_aw.items[next].address / 8];
        for (unsigned lane = 0; lane < 8; lane++)
            if (puppet->reg_w.items[next].mask >> lane & 1)
                target[lane] = puppet->reg_w.items[next].bytes[lane];
        puppet->register_writes_done++;
        out->reg_bvalid = true;
    }
    out->reg_awready = out->reg_wready = out->reg_arready = true;
}

static void forget_scripts(struct vb_model *puppet)
{
    struct transfers *scripts[] = {&puppet->ar, &puppet->aw, &puppet->w, &puppet->tx};
    for (unsigned index = 0; index < 4; index++)
        scripts[index]->count = scripts[index]->taken;
    puppet->out = (struct vb_pins_out){0};
    puppet->resets++;
}

void vb_model_clock(struct vb_model *model, const struct vb_pins_in *inputs)
{
    if (inputs->rst_n) {
        play_scripts(model, inputs);
        log_inputs(model, inputs);
        serve_registers(model, inputs);
    } else {
        forget_scripts(model);
    }
    if (model->tamper)
        model->tamper(model, inputs);
    model->cycle++;
}

/* A puppet may be tampered with on any cycle, so it is idle only where a test says so. */
uint64_t vb_model_idle_cycles(const struct vb_model *model)
{
    bool has_script = model->ar.taken < model->ar.count || model->aw.taken < model->aw.count ||
                      model->w.taken < model->w.count || model->tx.taken < model->tx.count;
    return model->can_idle && !has_script ? UINT64_MAX : 0;
}

void vb_model_skip(struct vb_model *model, uint64_t cycles)
{
    model->cycle += cycles;
}

/* ---- Its scripts ---- */

void puppet_read(struct vb_model *puppet, unsigned id, uint64_t address, unsigned beats)
{
    add(&puppet->ar, (struct transfer){.id = id, .address = address, .beats = beats});
}

void puppet_write(struct vb_model *puppet, unsigned id, uint64_t address, uint64_t end,
                  uint8_t value)
{
    uint64_t start = address - address % VB_BEAT_BYTES;
    struct transfer *aw = add(&puppet->aw, (struct transfer){.id = id, .address = start});
    for (uint64_t at = start; at < end; at += VB_BEAT_BYTES, aw->beats++) {
        struct transfer *w = add(&puppet->w, (struct transfer){.last = at + VB_BEAT_BYTES >= end});
        for (unsigned lane = 0; lane < VB_BEAT_BYTES; lane++) {
            if (at + lane >= address && at + lane < end) {
                w->bytes[lane] = value;
                w->mask |= 1U << lane;
            }
        }
    }
}

void puppet_send_bytes(struct vb_model *puppet, const uint8_t *bytes, size_t length)
{
    for (size_t at = 0; at < length; at += VB_BEAT_BYTES) {
        bool last = length - at <= VB_BEAT_BYTES;
        size_t kept = last ? length - at : VB_BEAT_BYTES;
        struct transfer tx = {.mask = UINT32_MAX >> (VB_BEAT_BYTES - kept), .last = last};
        memcpy(add(&puppet->tx, tx)->bytes, bytes + at, kept);
    }
}

void make_frame(uint8_t *bytes, uint64_t mac, size_t length, unsigned psn)
{
    for (size_t at = 0; at < length; at++)
        bytes[at] = at + psn;
    struct vb_roce_header header = {
        .destination_mac = mac,
        .ethertype = VB_ETHERTYPE_IPV4,
        .ip_version_and_length = VB_IP_VERSION_AND_LENGTH,
        .ip_protocol = VB_IP_PROTOCOL_UDP,
        .destination_port = VB_ROCE_UDP_PORT,
        .psn = psn,
    };
    vb_roce_header_pack(&header, bytes);
    vb_wire_seal(bytes, length);
}

void puppet_send(struct vb_model *puppet, uint64_t mac, size_t length, unsigned psn)
{
    uint8_t bytes[VB_MAX_FRAME_BYTES];
    make_frame(bytes, mac, length, psn);
    puppet_send_bytes(puppet, bytes, length);
}

size_t puppet_received(const struct vb_model *puppet, unsigned *beat, uint8_t *bytes)
{
    for (size_t length = 0;;) {
        assert_true(*beat < puppet->rx.count);
        const struct transfer *rx = &puppet->rx.items[(*beat)++];
        memcpy(bytes + length, rx->bytes, __builtin_popcount(rx->mask));
        length += __builtin_popcount(rx->mask);
        if (rx->last)
            return length;
        assert_int_equal(rx->mask, UINT32_MAX);
    }
}

/* ---- The stage ---- */

static bool read_memory(void *context, uint64_t address, void *bytes, size_t length)
{
    struct stage *stage = context;
    if (address < MEMORY_BYTES)
        memcpy(bytes, stage->memory + address, length);
    return address < MEMORY_BYTES;
}

static bool write_memory(void *context, uint64_t address, const void *bytes, size_t length)
{
    struct stage *stage = context;
    if (address < MEMORY_BYTES)
        memcpy(stage->memory + address, bytes, length);
    return address < MEMORY_BYTES;
}

static struct event *note(struct stage *stage, struct events *log)
{
    assert_true(log->count < LOG_ENTRIES);
    log->items[log->count].cycle = vb_sim_cycle(stage->sim);
    return &log->items[log->count++];
}

static void on_dma(void *stage, const struct vb_dma *dma)
{
    note(stage, &((struct stage *)stage)->dma)->dma = *dma;
}

static void on_sent(void *stage, const struct vb_link_frame *frame)
{
    note(stage, &((struct stage *)stage)->sent)->frame = *frame;
}

static void on_delivered(void *stage, const struct vb_link_frame *frame)
{
    note(stage, &((struct stage *)stage)->delivered)->frame = *frame;
}

static void on_written(void *stage, uint32_t address, uint64_t value, unsigned length)
{
    struct transfer *write = &note(stage, &((struct stage *)stage)->written)->register_write;
    write->address = address;
    memcpy(write->bytes, &value, length);
}

int stage_teardown(void **state)
{
    (void)state;
    if (current)
        vb_sim_destroy(current->sim);
    free(current);
    current = NULL;
    return 0;
}

struct stage *stage_prepare(uint64_t seed)
{
    stage_teardown(NULL);
    current = calloc(1, sizeof *current);
    assert_non_null(current);
    current->config = (struct vb_sim_config){VB_DUT_MODEL, seed, PUPPETS, .nodes = current->nodes};
    for (unsigned index = 0; index < PUPPETS; index++)
        current->nodes[index] = (struct vb_node_config){
            .mac = PUPPET_MAC + index,
            .memory = {current, read_memory, write_memory},
            .observer = {current, on_written, on_dma, on_sent, on_delivered},
        };
    for (unsigned at = 0; at < MEMORY_BYTES; at++)
        current->memory[at] = at % 251;
    return current;
}

struct vb_model *stage_start(struct stage *stage)
{
    struct vb_sim_error error;
    stage->sim = vb_sim_create(&stage->config, &error);
    if (!stage->sim)
        fail_msg("%s", error.message);
    return stage->puppets[0];
}

void stage_run_until_quiet(struct stage *stage)
{
    do {
        if (!vb_sim_run(stage->sim, 1))
            fail_msg("%s", vb_sim_failure(stage->sim)->message);
        assert_true(vb_sim_cycle(stage->sim) < PATIENCE_CYCLES);
    } while (!vb_sim_is_quiet(stage->sim));
}

void assert_contains(const char *text, const char *words)
{
    if (!strstr(text, words))
        fail_msg("\"%s\" lacks \"%s\"", text, words);
}

void stage_expect_failure(struct stage *stage, const char *checker, const char *words)
{
    while (vb_sim_run(stage->sim, 1))
        if (vb_sim_cycle(stage->sim) > PATIENCE_CYCLES)
            fail_msg("no check failed with \"%s\"", words);
    const struct vb_failure *failure = vb_sim_failure(stage->sim);
    assert_contains(failure->message, words);
    assert_string_equal(failure->checker, checker);
}
