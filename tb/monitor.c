#include "tb/monitor.h"

#include "tb/rules.h"
#include "tb/trace.h"

#include <inttypes.h>

/* The guard: DMA must lie wholly inside something that is mapped now. */
static struct vb_place locate_dma(struct vb_machine *machine, const char *kind, uint64_t address,
                                  size_t length)
{
    struct vb_place place = vb_locate(&machine->memory, address, length);
    if (!place.area)
        vb_sim_fail(vb_tb.sim, "memory",
                    "engine %s %s %zu bytes at 0x%" PRIx64 ", outside every ring, table and region",
                    machine->host.name, kind, length, address);
    return place;
}

static bool read_for_engine(void *context, uint64_t address, void *bytes, size_t length)
{
    struct vb_place place = locate_dma(context, "reads", address, length);
    if (place.area)
        memcpy(bytes, place.area->bytes + place.offset, length);
    return place.area != NULL;
}

static bool shows_progress(const struct vb_area *area)
{
    return area->is_region || area->purpose == VB_BLOCK_CQ_RING ||
           area->purpose == VB_BLOCK_EVENT_RING;
}

static bool write_for_engine(void *context, uint64_t address, const void *bytes, size_t length)
{
    struct vb_machine *machine = context;
    vb_sb_dma_write(machine->judge, address, bytes, length);
    vb_hear_scoreboard();

    struct vb_place place = locate_dma(machine, "writes", address, length);
    if (!place.area)
        return false;
    memcpy(place.area->bytes + place.offset, bytes, length);
    if (shows_progress(place.area))
        vb_tb.last_progress = vb_now();
    vb_raise(&place.area->written);
    if (vb_tb.trace)
        vb_trace_write(machine, place, bytes, length);
    return true;
}

static enum vb_bus_fault accept_burst(void *context, const struct vb_burst *burst)
{
    struct vb_machine *machine = context;
    vb_tb.last_activity = vb_now();
    if (burst->is_write) {
        machine->host.writes[burst->id]++;
    } else {
        machine->host.reads[burst->id]++;
        vb_sb_dma_read(machine->judge, burst->address, burst->length);
        vb_hear_scoreboard();
    }
    enum vb_bus_fault fault = vb_apply_burst_rules(machine, burst);
    if (vb_tb.trace)
        vb_trace_burst(machine, burst, fault);
    return fault;
}

struct vb_memory vb_memory_of(struct vb_machine *machine)
{
    return (struct vb_memory){.context = machine,
                              .read = read_for_engine,
                              .write = write_for_engine,
                              .choose_fault = accept_burst};
}

static void observe_dma(void *context, const struct vb_dma *dma)
{
    struct vb_machine *machine = context;
    if (dma->kind != VB_DMA_ERROR)
        return;
    vb_sb_dma_failed(machine->judge, dma->burst.is_write, dma->address, dma->length);
    vb_hear_scoreboard();
}

static void observe_sent(void *context, const struct vb_link_frame *frame)
{
    struct vb_machine *machine = context;
    vb_tb.last_activity = vb_now();
    if (vb_tb.trace)
        vb_trace_frame(machine, "out", frame);
    vb_sb_frame_sent(machine->judge, frame->bytes, frame->length);
    if (frame->fate.faults)
        vb_sb_link_fault(vb_tb.board, frame->bytes, frame->length);
    vb_hear_scoreboard();
}

static void observe_delivered(void *context, const struct vb_link_frame *frame)
{
    struct vb_machine *machine = context;
    vb_tb.last_activity = vb_now();
    if (vb_tb.trace)
        vb_trace_frame(machine, "in", frame);
    vb_sb_frame_delivered(machine->judge, frame->bytes, frame->length);
    vb_hear_scoreboard();
}

static void observe_interrupts(void *context, bool event, bool fatal)
{
    struct vb_machine *machine = context;
    machine->host.interrupts += event && !machine->event_is_raised;
    if (fatal && !machine->fatal_is_raised) {
        VB_TRACE(&machine->host, "event", "fatal interrupt");
        vb_sb_event(machine->judge, VB_SB_EVENT_ENGINE_FATAL, 0);
        vb_hear_scoreboard();
        vb_raise(&machine->event_consumed);
    }
    machine->event_is_raised = event;
    machine->fatal_is_raised = fatal;
    if (event)
        vb_raise(&machine->interrupt);
}

struct vb_observer vb_observer_of(struct vb_machine *machine)
{
    return (struct vb_observer){.context = machine,
                                .register_written = vb_tb.trace ? vb_trace_register : NULL,
                                .dma = observe_dma,
                                .frame_sent = observe_sent,
                                .frame_delivered = observe_delivered,
                                .interrupts_changed = observe_interrupts};
}

static void read_for_scoreboard(void *context, uint64_t address, void *bytes, size_t length)
{
    struct vb_machine *machine = context;
    struct vb_place place = vb_locate(&machine->memory, address, length);
    if (place.area)
        memcpy(bytes, place.area->bytes + place.offset, length);
    else
        memset(bytes, 0, length);
}

void vb_start_judging(struct vb_machine *machine)
{
    struct vb_sb_engine_config config = {.name = machine->host.name,
                                         .mac = machine->host.mac,
                                         .ipv4 = machine->host.ipv4,
                                         .read_memory = read_for_scoreboard,
                                         .context = machine};
    machine->judge = vb_sb_add_engine(vb_tb.board, &config);
}

static unsigned directions_of(enum vb_block_purpose purpose)
{
    switch (purpose) {
    case VB_BLOCK_QP_TABLE:
    case VB_BLOCK_CQ_TABLE:
    case VB_BLOCK_KEY_TABLE:
    case VB_BLOCK_LIST_TABLE:
    case VB_BLOCK_READ_TABLE:
        return VB_SB_ENGINE_READS | VB_SB_ENGINE_WRITES;
    case VB_BLOCK_EVENT_RING:
    case VB_BLOCK_CQ_RING:
        return VB_SB_ENGINE_WRITES;
    default:
        return VB_SB_ENGINE_READS;
    }
}

void vb_declare_block(struct vb_machine *machine, const struct vb_block *block,
                      enum vb_sb_owner owner, uint32_t number)
{
    struct vb_sb_range range = {.owner = owner,
                                .number = number,
                                .directions = directions_of(block->purpose),
                                .address = block->bus,
                                .length = block->bytes};
    if (block->bytes > 0)
        vb_sb_declare_range(machine->judge, &range);
}
