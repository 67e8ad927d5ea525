#include "tb/monitor.h"

#include "tb/port.h"
#include "tb/rules.h"
#include "tb/timeline.h"
#include "tb/trace.h"

#include <inttypes.h>

/* The guard: DMA must lie wholly inside something that is mapped now. */
static struct vb_place locate_dma(struct vb_machine *machine, const char *kind, uint64_t address,
                                  size_t length)
{
    struct vb_place place = vb_locate(&machine->memory, address, length);
    if (place.area)
        vb_touch(&machine->memory, place);
    else
        vb_sim_fail(vb_tb.sim, "memory",
                    "engine %s %s %zu bytes at 0x%" PRIx64 ", outside every ring, table and region",
                    machine->host.name, kind, length, address);
    return place;
}

static bool read_for_engine(void *context, uint64_t address, void *bytes, size_t length)
{
    struct vb_machine *machine = context;
    struct vb_place place = locate_dma(machine, "reads", address, length);
    if (place.area && machine->warden)
        machine->warden->sees_sample(machine->warden, place, length);
    if (place.area)
        memcpy(bytes, place.area->bytes + place.offset, length);
    return place.area != NULL;
}

static bool shows_progress(const struct vb_machine *machine, const struct vb_area *area)
{
    return area->is_region || area->purpose == VB_BLOCK_CQ_RING ||
           (area->purpose == VB_BLOCK_EVENT_RING && machine->modify_began == 0);
}

static void note_event_queue(struct vb_machine *machine, struct vb_place place)
{
    uint64_t entry = place.offset - place.offset % VB_EVENT_ENTRY_BYTES;
    struct vb_event_entry event = vb_event_entry_unpack(place.area->bytes + entry);
    struct vb_event_tally *tally = vb_event_tally(machine, event.event_type, event.number);
    if (tally)
        tally->queue = place.area->object;
}

static bool write_for_engine(void *context, uint64_t address, const void *bytes, size_t length)
{
    struct vb_machine *machine = context;
    if (machine->warden && machine->warden->takes_write(machine->warden, address, bytes, length))
        return true;
    vb_sb_dma_write(machine->judge, address, bytes, length);
    vb_hear_scoreboard();

    struct vb_place place = locate_dma(machine, "writes", address, length);
    if (!place.area)
        return false;
    memcpy(place.area->bytes + place.offset, bytes, length);
    if (shows_progress(machine, place.area))
        vb_tb.last_progress = vb_now();
    if (place.area->purpose == VB_BLOCK_EVENT_RING)
        note_event_queue(machine, place);
    if (place.area->written)
        vb_raise(place.area->written);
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
        vb_note_fetch(machine, burst);
        if (!machine->warden || !machine->warden->takes_read(machine->warden, burst))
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
    if (vb_tb.timeline)
        vb_timeline_frame(frame, true);
    if (machine->warden && machine->warden->takes_frame(machine->warden, frame))
        return;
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
    if (vb_tb.timeline)
        vb_timeline_frame(frame, false);
    vb_sb_frame_delivered(machine->judge, frame->bytes, frame->length);
    vb_hear_scoreboard();
}

static void observe_interrupts(void *context, bool event, bool fatal)
{
    struct vb_machine *machine = context;
    machine->host.interrupts += event && !machine->event_is_raised;
    if (fatal && !machine->fatal_is_raised) {
        VB_TRACE(&machine->host, "event", "fatal interrupt");
        vb_sb_event(machine->judge, 0, VB_SB_EVENT_ENGINE_FATAL, 0);
        vb_hear_scoreboard();
        vb_raise(&machine->event_consumed);
    }
    machine->event_is_raised = event;
    machine->fatal_is_raised = fatal;
    if (event)
        vb_raise(&machine->interrupt);
}

static void observe_register(void *context, uint32_t address, uint64_t value, unsigned length)
{
    struct vb_machine *machine = context;
    if (vb_tb.trace)
        vb_trace_register(machine, address, value, length);
    if (address >= VB_DOORBELL_BASE &&
        ++machine->doorbells_taken == machine->host.doorbell_stores) {
        vb_sb_doorbells_arrived(machine->judge);
        vb_raise(&machine->doorbells_arrived);
    }
}

struct vb_observer vb_observer_of(struct vb_machine *machine)
{
    return (struct vb_observer){.context = machine,
                                .register_written = observe_register,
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

struct vb_area *vb_area_of_block(const struct vb_machine *machine, const struct vb_block *block)
{
    return vb_locate(&machine->memory, block->bus, 1).area;
}

uint64_t vb_block_address(const struct vb_machine *machine, const struct vb_block *block,
                          size_t offset)
{
    struct vb_place start = vb_locate(&machine->memory, block->bus, 1);
    return vb_area_address(start.area, start.offset + offset);
}

struct vb_ranges *vb_ranges_of_block(const struct vb_machine *machine, const struct vb_block *block,
                                     enum vb_sb_owner owner, uint32_t number)
{
    size_t most = block->paged ? block->bytes / VB_AXI_PAGE_BYTES + 2 : 1;
    struct vb_ranges *ranges = vb_allocate(sizeof *ranges + most * sizeof ranges->list[0]);
    for (size_t offset = 0; offset < block->bytes;) {
        struct vb_sb_range range = {.owner = owner,
                                    .number = number,
                                    .directions = directions_of(block->purpose),
                                    .address = vb_block_address(machine, block, offset),
                                    .length = block->bytes - offset,
                                    .is_page_list = block->purpose == VB_BLOCK_QP_PAGE_LIST ||
                                                    block->purpose == VB_BLOCK_CQ_PAGE_LIST};
        uint64_t rest_of_page = VB_AXI_PAGE_BYTES - range.address % VB_AXI_PAGE_BYTES;
        if (block->paged && range.length > rest_of_page)
            range.length = rest_of_page;
        ranges->list[ranges->count++] = range;
        offset += range.length;
    }
    return ranges;
}

void vb_declare_ranges(struct vb_machine *machine, const struct vb_ranges *ranges)
{
    for (size_t index = 0; index < ranges->count; index++)
        vb_sb_declare_range(machine->judge, &ranges->list[index]);
}

void vb_withdraw_ranges(struct vb_machine *machine, const struct vb_ranges *ranges)
{
    for (size_t index = 0; index < ranges->count; index++)
        vb_sb_withdraw_range(machine->judge, &ranges->list[index]);
}

void vb_declare_block(struct vb_machine *machine, const struct vb_block *block,
                      enum vb_sb_owner owner, uint32_t number)
{
    struct vb_ranges *ranges = vb_ranges_of_block(machine, block, owner, number);
    vb_declare_ranges(machine, ranges);
    vb_free(ranges);
}
