#include "sim/replay.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/recorder.h"

struct played_memory {
    struct player *player;
    uint16_t node;
};

struct player {
    struct vb_tape *tape;
    struct vb_sim *sim;
    struct vb_replay_result *result;
    struct vb_sim_config config;
    struct vb_node_config *nodes;
    struct played_memory *memories;
    struct vb_register_read unwanted_read;
};

static bool is_call(const struct vb_entry *entry)
{
    return entry->kind >= VB_ENTRY_SET_TIMING && entry->kind <= VB_ENTRY_FAIL;
}

static void make_call(struct player *player, const struct vb_entry *entry);

/* Returns the recorded answer to a callback, or NULL if the recorded engine did not ask this. */
static const struct vb_entry *answer(struct player *player, enum vb_entry_kind kind, uint16_t node,
                                     uint64_t subject, const char *deed)
{
    uint64_t cycle = vb_sim_cycle(player->sim);
    const struct vb_entry *entry;
    while ((entry = vb_tape_look(player->tape)) && vb_may_come_from_callback(entry) &&
           entry->cycle == cycle + 1) {
        make_call(player, entry);
        vb_tape_skip(player->tape);
    }
    if (entry && entry->kind == kind && entry->cycle == cycle && entry->node == node &&
        entry->subject == subject) {
        vb_tape_skip(player->tape);
        return entry;
    }
    /* It may ask for more in a last cycle that a failure cut short. */
    if (!entry || entry->kind != VB_ENTRY_END || entry->length == 0 || entry->cycle != cycle + 1)
        vb_sim_fail(player->sim, "replay", "engine %u %s 0x%" PRIx64 ", unlike the recorded one",
                    node, deed, subject);
    return NULL;
}

static bool read_memory(void *context, uint64_t address, void *bytes, size_t length)
{
    struct played_memory *memory = context;
    const struct vb_entry *entry =
        answer(memory->player, VB_ENTRY_MEMORY_READ, memory->node, address, "reads");
    if (!entry || entry->length != length)
        return false;
    memcpy(bytes, entry->bytes, length);
    return true;
}

/* The digest holds the bytes to those that were recorded. */
static bool write_memory(void *context, uint64_t address, const void *bytes, size_t length)
{
    (void)bytes;
    (void)length;
    struct played_memory *memory = context;
    const struct vb_entry *entry =
        answer(memory->player, VB_ENTRY_MEMORY_WRITE, memory->node, address, "writes");
    return entry && entry->value;
}

static enum vb_bus_fault choose_fault(void *context, const struct vb_burst *burst)
{
    struct played_memory *memory = context;
    const struct vb_entry *entry = answer(memory->player, VB_ENTRY_BUS_FAULT, memory->node,
                                          burst->address, "starts a burst at");
    return entry ? (enum vb_bus_fault)entry->value : VB_BUS_OK;
}

static struct vb_frame_fate choose_fate(void *context, const struct vb_link_frame *frame)
{
    const struct vb_entry *entry =
        answer(context, VB_ENTRY_FRAME_FATE, 0, frame->serial, "sends frame");
    if (!entry)
        return frame->fate;
    return (struct vb_frame_fate){(uint32_t)entry->value, entry->value >> 32};
}

/* As much of an entry's bytes as fits. */
static void copy_bytes(void *to, size_t size, const struct vb_entry *entry)
{
    memcpy(to, entry->bytes, entry->length < size ? entry->length : size);
}

static void set_link(struct player *player, const struct vb_entry *entry)
{
    struct vb_link_config link = {.choose_fate = entry->value ? choose_fate : NULL,
                                  .context = player};
    copy_bytes(&link, VB_LINK_RATES_BYTES, entry);
    vb_sim_set_link(player->sim, &link);
}

static void fail_as_recorded(struct player *player, const struct vb_entry *entry)
{
    char *checker = player->result->checker;
    char text[VB_CHECKER_BYTES + sizeof player->result->failure.message + 2] = "";
    copy_bytes(text, sizeof text - 2, entry);
    snprintf(checker, VB_CHECKER_BYTES, "%.*s", VB_CHECKER_BYTES - 1, text);
    vb_sim_fail(player->sim, checker, "%s", text + strlen(text) + 1);
    /* An observer's call is repeated only once its cycle is over. */
    player->result->failure.cycle = entry->cycle - entry->value;
}

static void make_call(struct player *player, const struct vb_entry *entry)
{
    struct vb_node *node = vb_sim_node(player->sim, entry->node);
    struct vb_bus_timing timing = {0};
    uint8_t frame[VB_MAX_FRAME_BYTES];
    uint64_t value = 0;

    if (!node) {
        vb_sim_fail(player->sim, "replay", "the recording names engine %u", entry->node);
        return;
    }
    switch (entry->kind) {
    case VB_ENTRY_SET_TIMING:
        copy_bytes(&timing, sizeof timing, entry);
        vb_node_set_timing(node, &timing);
        break;
    case VB_ENTRY_SET_LINK:
        set_link(player, entry);
        break;
    case VB_ENTRY_REGISTER_WRITE:
        copy_bytes(&value, sizeof value, entry);
        vb_node_write(node, entry->subject, value, entry->value);
        break;
    case VB_ENTRY_REGISTER_READ:
        vb_node_read(node, entry->subject, &player->unwanted_read);
        break;
    case VB_ENTRY_RESET:
        vb_node_reset(node);
        break;
    case VB_ENTRY_INJECT_FRAME:
        vb_node_inject_frame(node, entry->bytes, entry->length);
        break;
    case VB_ENTRY_KEEP_FRAMES:
        vb_sim_keep_outside_frames(player->sim);
        break;
    case VB_ENTRY_TAKE_FRAME:
        vb_sim_take_outside_frame(player->sim, frame);
        break;
    default:
        fail_as_recorded(player, entry);
    }
}

static void check_digest(struct player *player, const struct vb_entry *entry)
{
    uint64_t digest = vb_sim_digest(player->sim);
    if (digest != entry->value)
        vb_sim_fail(player->sim, "replay",
                    "the digest is %016" PRIx64 " and was recorded as %016" PRIx64, digest,
                    entry->value);
}

/* For an entry whose cycle has come, and which no callback has taken. */
static void play_entry(struct player *player, const struct vb_entry *entry)
{
    if (is_call(entry))
        make_call(player, entry);
    else if (entry->kind == VB_ENTRY_MARK || (entry->kind == VB_ENTRY_END && entry->length == 0))
        check_digest(player, entry);
    else if (entry->kind != VB_ENTRY_END)
        vb_sim_fail(player->sim, "replay",
                    "engine %u has left out the recorded one's access to 0x%" PRIx64, entry->node,
                    entry->subject);
}

static void play(struct player *player)
{
    struct vb_replay_result *result = player->result;
    const struct vb_entry *entry;

    result->cut_short = true;
    while (!vb_sim_failure(player->sim) && (entry = vb_tape_look(player->tape))) {
        bool is_answer = !is_call(entry) && entry->kind < VB_ENTRY_MARK;
        uint64_t due = entry->cycle + is_answer;
        uint64_t cycle = vb_sim_cycle(player->sim);
        if (cycle < due) {
            vb_sim_run(player->sim, due - cycle);
            continue;
        }
        if (entry->kind == VB_ENTRY_END) {
            result->cut_short = false;
            copy_bytes(result->recorded_checker, VB_CHECKER_BYTES - 1, entry);
        }
        play_entry(player, entry);
        vb_tape_skip(player->tape);
    }
}

static bool read_nodes(struct player *player, struct vb_sim_error *error)
{
    unsigned count = player->config.node_count;
    player->config.nodes = player->nodes = calloc(count + 1, sizeof *player->nodes);
    player->memories = calloc(count + 1, sizeof *player->memories);
    if (!player->nodes || !player->memories)
        return vb_sim_error_set(error, "there is no memory for the replay");

    for (unsigned index = 0; index < count; index++, vb_tape_skip(player->tape)) {
        const struct vb_entry *entry = vb_tape_look(player->tape);
        if (!entry || entry->kind != VB_ENTRY_NODE)
            return vb_sim_error_set(error, "the recording does not describe engine %u", index);
        player->memories[index] = (struct played_memory){player, index};
        player->nodes[index] = (struct vb_node_config){
            .mac = entry->subject,
            .memory = {&player->memories[index], read_memory, write_memory,
                       entry->value ? choose_fault : NULL},
        };
        copy_bytes(&player->nodes[index].timing, sizeof(struct vb_bus_timing), entry);
    }
    return true;
}

static enum vb_dut choose_dut(const struct vb_replay_options *options, enum vb_dut recorded)
{
    if (options->has_dut)
        return options->dut;
    return options->waves_path && recorded == VB_DUT_MODEL ? VB_DUT_LOCKSTEP : recorded;
}

static bool read_config(struct player *player, const struct vb_replay_options *options,
                        struct vb_sim_error *error)
{
    const struct vb_entry *entry = vb_tape_look(player->tape);
    const char *build = vb_recorded_build();

    if (!entry || entry->kind != VB_ENTRY_SIM || entry->value > VB_DUT_RTL)
        return vb_sim_error_set(error, "%s does not describe its simulation", options->path);
    if (entry->length != strlen(build) || memcmp(entry->bytes, build, entry->length) != 0)
        return vb_sim_error_set(error, "%s is of another engine (%.*s) than this build's (%s)",
                                options->path, (int)entry->length, (const char *)entry->bytes,
                                build);
    player->config = (struct vb_sim_config){
        .dut = choose_dut(options, (enum vb_dut)entry->value),
        .seed = entry->subject,
        .node_count = entry->node,
        .waves_path = options->waves_path,
        .waves_from_cycle = options->waves_from_cycle,
        .pcap_path = options->pcap_path,
    };
    vb_tape_skip(player->tape);
    return read_nodes(player, error);
}

static void sum_up(const struct player *player, struct vb_replay_result *result)
{
    const struct vb_failure *failure = vb_sim_failure(player->sim);

    result->dut = player->config.dut;
    result->cycles = vb_sim_cycle(player->sim);
    result->digest = vb_sim_digest(player->sim);
    if (!failure)
        return;
    uint64_t cycle = failure->checker == result->checker ? result->failure.cycle : failure->cycle;
    result->failed = true;
    result->cut_short = false;
    result->failure = *failure;
    result->failure.cycle = cycle;
}

bool vb_replay(const struct vb_replay_options *options, struct vb_replay_result *result,
               struct vb_sim_error *error)
{
    struct player player = {.tape = vb_tape_open(options->path, error), .result = result};
    bool played = false;

    *result = (struct vb_replay_result){0};
    if (!player.tape)
        return false;
    if (read_config(&player, options, error))
        player.sim = vb_sim_create(&player.config, error);
    if (player.sim) {
        play(&player);
        sum_up(&player, result);
        played = vb_sim_finish(player.sim, error);
    }
    vb_sim_destroy(player.sim);
    free(player.nodes);
    free(player.memories);
    return vb_tape_close(player.tape, error) && played;
}
