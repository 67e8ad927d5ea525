#include "sim/recorder.h"

#include <stdio.h>
#include <stdlib.h>

#include "sim/replay.h"

struct tapped_memory {
    struct vb_recorder *recorder;
    uint16_t node;
    struct vb_memory memory;
};

struct vb_recorder {
    struct vb_run *run;
    struct vb_tape *tape;
    uint64_t flushed_cycle;
    struct vb_link_config link;
    struct tapped_memory memories[];
};

const char *vb_recorded_build(void)
{
    static _Thread_local char text[128];
    snprintf(text, sizeof text, "interface %d, caches of %d ways by %d, %d and %d, lists of %d",
             (int)VB_INTERFACE_VERSION, (int)VB_CACHE_WAYS, (int)VB_QP_CACHE_SETS,
             (int)VB_CQ_CACHE_SETS, (int)VB_KEY_CACHE_SETS, (int)VB_LIST_DEPTH);
    return text;
}

static void add(struct vb_recorder *recorder, struct vb_entry entry)
{
    entry.cycle = recorder->run->cycle;
    vb_tape_append(recorder->tape, &entry);
}

struct vb_recorder *vb_recorder_open(struct vb_run *run, const struct vb_sim_config *config,
                                     struct vb_sim_error *error)
{
    struct vb_recorder *recorder =
        calloc(1, sizeof *recorder + config->node_count * sizeof recorder->memories[0]);
    if (!recorder) {
        vb_sim_error_set(error, "there is no memory for the recording");
        return NULL;
    }
    recorder->run = run;
    recorder->flushed_cycle = VB_NEVER;
    recorder->tape = vb_tape_create(config->record_path, error);
    if (!recorder->tape) {
        free(recorder);
        return NULL;
    }
    const char *build = vb_recorded_build();
    add(recorder, (struct vb_entry){.kind = VB_ENTRY_SIM,
                                    .node = config->node_count,
                                    .subject = config->seed,
                                    .value = config->dut,
                                    .bytes = build,
                                    .length = strlen(build)});
    for (unsigned index = 0; index < config->node_count; index++)
        add(recorder, (struct vb_entry){.kind = VB_ENTRY_NODE,
                                        .subject = config->nodes[index].mac,
                                        .value = config->nodes[index].memory.choose_fault != NULL,
                                        .bytes = &config->nodes[index].timing,
                                        .length = sizeof(struct vb_bus_timing)});
    return recorder;
}

void vb_recorder_flush(struct vb_recorder *recorder, bool only_if_full)
{
    const struct vb_run *run = recorder->run;
    if (only_if_full ? !vb_tape_block_is_full(recorder->tape)
                     : recorder->flushed_cycle == run->cycle)
        return;
    /* The digest of a cycle that failed depends on the fault, which a replay may no longer have. */
    if (run->failed)
        return;
    add(recorder, (struct vb_entry){.kind = VB_ENTRY_MARK, .value = vb_digest_value(&run->digest)});
    vb_tape_end_block(recorder->tape);
    recorder->flushed_cycle = run->cycle;
}

bool vb_recorder_close(struct vb_recorder *recorder, struct vb_sim_error *error)
{
    const struct vb_run *run = recorder->run;
    const char *checker = run->failed ? run->failure.checker : "";
    add(recorder, (struct vb_entry){.kind = VB_ENTRY_END,
                                    .value = vb_digest_value(&run->digest),
                                    .bytes = checker,
                                    .length = strlen(checker)});
    vb_tape_end_block(recorder->tape);
    bool written = vb_tape_close(recorder->tape, error);
    free(recorder);
    return written;
}

__attribute__((format(printf, 2, 3))) static void refuse(struct vb_run *run, const char *format,
                                                         ...)
{
    va_list arguments;
    va_start(arguments, format);
    vb_run_fail(run, "harness", "", format, arguments);
    va_end(arguments);
}

void vb_record_call(struct vb_run *run, struct vb_entry entry)
{
    if (!run->recorder || run->failed)
        return;
    if (run->in_cycle && !vb_may_come_from_callback(&entry)) {
        refuse(run, "a recording cannot hold a callback's call, other than to a register");
        return;
    }
    entry.cycle = run->cycle + run->in_cycle;
    vb_tape_append(run->recorder->tape, &entry);
}

void vb_recorder_add_failure(struct vb_recorder *recorder)
{
    const struct vb_run *run = recorder->run;
    char text[VB_CHECKER_BYTES + sizeof run->failure.message];
    int length = snprintf(text, sizeof text, "%.*s%c%s", VB_CHECKER_BYTES - 1, run->failure.checker,
                          '\0', run->failure.message);
    vb_tape_append(recorder->tape, &(struct vb_entry){.kind = VB_ENTRY_FAIL,
                                                      .cycle = run->cycle + run->in_cycle,
                                                      .value = run->in_cycle,
                                                      .bytes = text,
                                                      .length = length});
}

static void add_answer(struct tapped_memory *tap, struct vb_entry entry)
{
    entry.node = tap->node;
    add(tap->recorder, entry);
}

static bool read_memory(void *context, uint64_t address, void *bytes, size_t length)
{
    struct tapped_memory *tap = context;
    bool found = tap->memory.read(tap->memory.context, address, bytes, length);
    add_answer(tap, (struct vb_entry){.kind = VB_ENTRY_MEMORY_READ,
                                      .subject = address,
                                      .value = length,
                                      .bytes = bytes,
                                      .length = found ? length : 0});
    return found;
}

static bool write_memory(void *context, uint64_t address, const void *bytes, size_t length)
{
    struct tapped_memory *tap = context;
    bool found = tap->memory.write(tap->memory.context, address, bytes, length);
    add_answer(
        tap, (struct vb_entry){.kind = VB_ENTRY_MEMORY_WRITE, .subject = address, .value = found});
    return found;
}

static enum vb_bus_fault choose_fault(void *context, const struct vb_burst *burst)
{
    struct tapped_memory *tap = context;
    enum vb_bus_fault fault = tap->memory.choose_fault(tap->memory.context, burst);
    add_answer(tap, (struct vb_entry){
                        .kind = VB_ENTRY_BUS_FAULT, .subject = burst->address, .value = fault});
    return fault;
}

static struct vb_frame_fate choose_fate(void *context, const struct vb_link_frame *frame)
{
    struct vb_recorder *recorder = context;
    struct vb_frame_fate fate = recorder->link.choose_fate(recorder->link.context, frame);
    add(recorder, (struct vb_entry){.kind = VB_ENTRY_FRAME_FATE,
                                    .subject = frame->serial,
                                    .value = (uint64_t)fate.wait_cycles << 32 | fate.faults});
    return fate;
}

void vb_recorder_tap_node(struct vb_recorder *recorder, struct vb_site *site)
{
    struct vb_memory *memory = &site->config.memory;
    struct tapped_memory *tap = &recorder->memories[site->index];
    *tap = (struct tapped_memory){recorder, site->index, *memory};
    *memory = (struct vb_memory){tap, read_memory, write_memory,
                                 memory->choose_fault ? choose_fault : NULL};
}

void vb_recorder_tap_link(struct vb_recorder *recorder, struct vb_link_config *link)
{
    recorder->link = *link;
    vb_record_call(recorder->run, (struct vb_entry){.kind = VB_ENTRY_SET_LINK,
                                                    .value = link->choose_fate != NULL,
                                                    .bytes = link,
                                                    .length = VB_LINK_RATES_BYTES});
    if (link->choose_fate) {
        link->choose_fate = choose_fate;
        link->context = recorder;
    }
}
