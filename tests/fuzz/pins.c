/*
 * The model's pins. Random pins alone would never get as far as a QP, so each input starts from an
 * engine at work. It is a list of steps: some keep to the buses' rules, some change memory under
 * the engine, its own tables included, and some drive any pins at all.
 */
#include "sim/wire.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/pins_bench.h"

#include <string.h>

enum { MOST_CYCLES = 2000, LAST_CYCLES = 100 };
enum step { WAIT, SEND, RECEIVE, POLL, STORE, POKE, COMMAND, FRAME, BUS_ERROR, PINS, STEPS };

static struct vb_qp *take_qp(struct input *input)
{
    return &world.qps[take_number(input, 1) % QPS];
}

static struct vb_sge take_entry(struct input *input)
{
    struct vb_sge sge = {.address = take_number(input, 1) * 32, .key = world.key.value};
    sge.length = take_number(input, 1) * 8;
    return sge;
}

static void post_send(struct input *input)
{
    struct vb_qp *qp = take_qp(input);
    struct vb_sge sges[] = {take_entry(input), {.key = world.key.value}, {0, 1, world.key.value}};
    struct vb_send_wr wr = {
        .sges = sges,
        .remote_key = world.key.value,
        .invalidate_key = world.window.value,
        .destination = {&world.address, qp->number, QKEY},
        .mapping = {world.window.value, .length = 1, .window_kind = VB_KEY_KIND_WINDOW_2,
                    .parent_key = world.key.value, .page_log = 12},
    };

    wr.opcode = take_number(input, 1) % VB_WR_OPCODE_LIMIT;
    wr.sge_count = take_number(input, 1) % 4;
    wr.flags = take_number(input, 1) & ~VB_WR_INLINE;
    vb_post_send(qp, &wr, NULL);
}

static void post_receive(struct input *input)
{
    struct vb_qp *qp = take_qp(input);
    struct vb_sge sge = take_entry(input);
    struct vb_receive_wr wr = {.sges = &sge, .sge_count = 1};

    if (qp->srq)
        vb_post_srq_receive(qp->srq, &wr, NULL);
    else
        vb_post_receive(qp, &wr, NULL);
}

static void poll(struct input *input)
{
    struct vb_cq *cq = take_qp(input)->send_cq;
    struct vb_wc completions[4];

    vb_process_events(&world.device);
    vb_poll_cq(cq, completions, 4);
    vb_arm_cq(cq, false);
}

/* To a register, or to a page of one of the formats. */
static void store(struct input *input)
{
    unsigned page = take_number(input, 1) % (FORMATS + 1);
    unsigned bytes = take_number(input, 1) % 2 ? 4 : 8;
    uint32_t offset = take_number(input, 2) % VB_DOORBELL_PAGE_BYTES / bytes * bytes;
    uint32_t base = page < FORMATS ? world.pages[page].address : 0;

    write_register(NULL, base + offset, take_number(input, bytes), bytes);
}

static void poke(struct input *input)
{
    const struct vb_block *block = &world.blocks[take_number(input, 1) % world.block_count];
    size_t offset = take_number(input, 2) % block->bytes;
    size_t count = take_number(input, 1) % 65;

    take_bytes(input, block->host + offset, count < block->bytes - offset ? count : 1);
}

static void command(struct input *input)
{
    struct vb_device *device = &world.device;
    uint8_t *slot = device->commands.host +
                    device->commands_written++ % device->command_slots * VB_COMMAND_BYTES;

    memset(slot, 0, VB_COMMAND_BYTES);
    take_bytes(input, slot, take_number(input, 1) % (VB_COMMAND_BYTES + 1));
    write_register(NULL, VB_REG_COMMAND_PRODUCER, device->commands_written, sizeof(uint64_t));
}

/* The last frame that was sent comes again, changed and with good checksums. */
static void frame(struct input *input)
{
    uint8_t bytes[FRAME_BYTES + VB_BEAT_BYTES] = {0};
    size_t length = (world.frame_length + take_number(input, 2)) % FRAME_BYTES;

    memcpy(bytes, world.frame, world.frame_length);
    uint8_t *changed = bytes + take_number(input, 1);
    take_bytes(input, changed, take_number(input, 1) % 16);
    if (length >= VB_ROCE_HEADER_BYTES + VB_ICRC_BYTES)
        vb_wire_seal(bytes, length);
    for (size_t at = 0; at < length; at += VB_BEAT_BYTES) {
        struct vb_pins_in in = {.rx_tvalid = true, .rx_tlast = length - at <= VB_BEAT_BYTES};
        in.rx_tkeep = in.rx_tlast ? UINT32_MAX >> (VB_BEAT_BYTES - (length - at)) : UINT32_MAX;
        memcpy(in.rx_tdata, bytes + at, VB_BEAT_BYTES);
        clock_with(in);
    }
}

/* Each pin gets any value that fits it, and keeps it for some cycles. */
static void drive_pins(struct input *input)
{
    uint64_t bits = take_number(input, 2);
    struct vb_pins_in in = {
        .rst_n = bits != UINT16_MAX,
        .reg_awvalid = bits & 1,
        .reg_wvalid = bits >> 1 & 1,
        .reg_bready = bits >> 2 & 1,
        .reg_arvalid = bits >> 3 & 1,
        .reg_rready = bits >> 4 & 1,
        .mem_arready = bits >> 5 & 1,
        .mem_rvalid = bits >> 6 & 1,
        .mem_rlast = bits >> 7 & 1,
        .mem_awready = bits >> 8 & 1,
        .mem_wready = bits >> 9 & 1,
        .mem_bvalid = bits >> 10 & 1,
        .tx_tready = bits >> 11 & 1,
        .rx_tvalid = bits >> 12 & 1,
        .rx_tlast = bits >> 13 & 1,
        .mem_rresp = bits >> 14,
        .mem_bresp = bits >> 14,
    };
    unsigned cycles = take_number(input, 1);

    in.mem_rid = in.mem_bid = take_number(input, 1) % 32;
    in.reg_awaddr = in.reg_araddr = take_number(input, 3);
    in.reg_wstrb = take_number(input, 1);
    in.reg_wdata = take_number(input, 8);
    in.rx_tkeep = take_number(input, 4);
    take_bytes(input, in.rx_tdata, VB_BEAT_BYTES);
    memcpy(in.mem_rdata, in.rx_tdata, VB_BEAT_BYTES);
    for (world.cycles += cycles; cycles > 0; cycles--)
        vb_model_clock(model, &in);
}

static void let_time_pass(struct input *input)
{
    let_pass(take_number(input, 1));
}

static void spoil_answers(struct input *input)
{
    world.bus_errors = take_number(input, 4);
}

static void (*const TAKE_STEP[STEPS])(struct input *input) = {
    [WAIT] = let_time_pass, [SEND] = post_send, [RECEIVE] = post_receive,
    [POLL] = poll,          [STORE] = store,    [POKE] = poke,
    [COMMAND] = command,    [FRAME] = frame,    [BUS_ERROR] = spoil_answers,
    [PINS] = drive_pins,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};

    restore_world();
    while (input.left > 0 && world.cycles < MOST_CYCLES)
        TAKE_STEP[take_number(&input, 1) % STEPS](&input);
    let_pass(LAST_CYCLES);
    return 0;
}

static void offer_transfer(uint8_t qp, uint8_t opcode)
{
    const uint8_t seed[] = {RECEIVE,         qp,   0,   99,   SEND, qp,    9, 1, opcode, 1,
                            VB_WR_SIGNALLED, WAIT, 200, POLL, qp,   FRAME, 0, 0, 0,      0};

    offer_seed(seed, sizeof seed);
    if (opcode != VB_WR_SEND)
        return;
    LLVMFuzzerTestOneInput(seed, sizeof seed);
    REQUIRE(world.qps[qp].sq.completed == 1 && world.qps[qp].state == VB_QP_STATE_RTS);
}

void prepare_target(void)
{
    static const uint8_t OPCODES[] = {VB_WR_SEND, VB_WR_WRITE, VB_WR_READ, VB_WR_FETCH_ADD,
                                      VB_WR_BIND};

    build_world();
    for (unsigned qp = 0; qp < QPS; qp++)
        for (unsigned index = 0; index < (qp < FORMATS ? sizeof OPCODES : 1); index++)
            offer_transfer(qp, OPCODES[index]);
    for (unsigned opcode = VB_COMMAND_OPCODE_CREATE_QP; opcode <= VB_COMMAND_OPCODE_DESTROY_KEY;
         opcode++)
        if (opcode % 16 < 6)
            offer_seed((uint8_t[]){COMMAND, 8, opcode, 0, 0, 0, 2, 0, 0, 0}, 10);
}
