/*
 * `verbatim replay`, on the model. Checksums would stop any change to a file, so the input is the
 * content of one block, which is packed here. One that starts as a recording does is the file.
 */
#include "sim/random.h"
#include "sim/replay.h"
#include "sim/tape.h"
#include "tests/fuzz/fuzz.h"
#include "vb_spec.h"

#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FILE_HEADER_BYTES = 24,
    MOST_BYTES = 1 << 16,
    MOST_CYCLES = 2 * VB_CLEAR_CYCLES, /* any number is right, and takes its time */
    SEED_CYCLES = VB_CLEAR_CYCLES + 150,
};

/* As sim/tape.c stores them. */
struct block_header {
    uint32_t number;
    uint32_t packed_bytes;
    uint32_t checksum;
};

struct entry_header {
    uint16_t kind;
    uint16_t node;
    uint32_t length;
    uint64_t cycle;
    uint64_t subject;
    uint64_t value;
};

static const char *path;
static struct libdeflate_compressor *compressor;
static struct {
    uint8_t header[FILE_HEADER_BYTES];
    struct block_header block;
    uint8_t packed[2 * MOST_BYTES];
} file;

static bool read_zeros(void *context, uint64_t address, void *bytes, size_t length)
{
    (void)context;
    (void)address;
    memset(bytes, 0, length);
    return true;
}

static bool write_nothing(void *context, uint64_t address, const void *bytes, size_t length)
{
    (void)address;
    (void)bytes;
    (void)length;
    return !context;
}

static enum vb_bus_fault choose_no_fault(void *context, const struct vb_burst *burst)
{
    (void)context;
    (void)burst;
    return VB_BUS_OK;
}

/* Two NOP commands and a frame, with most kinds of call. */
static void record(void)
{
    struct vb_node_config config = {.memory = {NULL, read_zeros, write_nothing, choose_no_fault}};
    struct vb_sim_error error;
    struct vb_sim *sim = vb_sim_create(
        &(struct vb_sim_config){
            .dut = VB_DUT_MODEL, .node_count = 1, .nodes = &config, .record_path = path},
        &error);
    REQUIRE(sim != NULL);
    struct vb_node *node = vb_sim_node(sim, 0);
    uint8_t frame[VB_MAX_FRAME_BYTES] = {0};

    vb_node_reset(node);
    vb_sim_run(sim, 2);
    vb_sim_keep_outside_frames(sim);
    vb_sim_set_link(sim, &(struct vb_link_config){.latency = 3, .stall_percent = 5});
    vb_node_set_timing(node, &(struct vb_bus_timing){2, 9, .split_percent = 50});
    vb_node_write(node, VB_REG_EVENT_LOG, 2, sizeof(uint64_t));
    vb_node_write(node, VB_REG_ENABLE, 1, sizeof(uint64_t));
    vb_node_write(node, VB_REG_COMMAND_PRODUCER, 2, sizeof(uint64_t));
    vb_node_inject_frame(node, frame, VB_ROCE_HEADER_BYTES);
    vb_sim_run(sim, SEED_CYCLES);
    vb_node_read_now(node, VB_REG_STATUS);
    vb_sim_take_outside_frame(sim, frame);
    REQUIRE(vb_sim_finish(sim, &error));
    vb_sim_destroy(sim);
}

static size_t list_entries(uint8_t *block)
{
    struct vb_sim_error error;
    struct vb_tape *tape = vb_tape_open(path, &error);
    size_t used = 0;

    for (const struct vb_entry *entry; (entry = vb_tape_look(tape)); vb_tape_skip(tape)) {
        struct entry_header header = {entry->kind,  entry->node,    entry->length,
                                      entry->cycle, entry->subject, entry->value};
        memcpy(block + used, &header, sizeof header);
        memcpy(block + used + sizeof header, entry->bytes, entry->length);
        used += sizeof header + entry->length;
    }
    REQUIRE(vb_tape_close(tape, &error));
    return used;
}

static void shorten(uint8_t *block, size_t size)
{
    struct entry_header header;

    for (size_t at = 0; at + sizeof header <= size; at += sizeof header + header.length) {
        memcpy(&header, block + at, sizeof header);
        if (header.cycle <= VB_MAX_RECORDED_CYCLES)
            header.cycle %= MOST_CYCLES;
        memcpy(block + at, &header, sizeof header);
    }
}

static void pack(const uint8_t *data, size_t size)
{
    static uint8_t block[MOST_BYTES];

    memcpy(block, data, size);
    shorten(block, size);
    file.block.packed_bytes =
        libdeflate_gzip_compress(compressor, block, size, file.packed, sizeof file.packed);
    file.block.checksum = libdeflate_crc32(0, &file.block, offsetof(struct block_header, checksum));
    write_file(path, &file, sizeof file.header + sizeof file.block + file.block.packed_bytes);
}

static bool replay_passes(void)
{
    struct vb_replay_options options = {.path = path, .has_dut = true, .dut = VB_DUT_MODEL};
    struct vb_replay_result result;
    struct vb_sim_error error = {""};

    if (vb_replay(&options, &result, &error))
        return !result.failed && !result.cut_short;
    REQUIRE(error.message[0] != '\0');
    return false;
}

void prepare_target(void)
{
    static uint8_t bytes[MOST_BYTES];

    path = make_scratch_file();
    compressor = libdeflate_alloc_compressor(1);
    record();
    FILE *recorded = fopen(path, "rb");
    offer_seed(bytes, fread(bytes, 1, sizeof bytes, recorded));
    fclose(recorded);
    memcpy(file.header, bytes, sizeof file.header);

    size_t size = list_entries(bytes);
    offer_seed(bytes, size);
    pack(bytes, size);
    REQUIRE(replay_passes());
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > MOST_BYTES)
        return 0;
    if (size > 0 && data[0] == file.header[0])
        write_file(path, data, size);
    else
        pack(data, size);
    replay_passes();
    return 0;
}
