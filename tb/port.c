#include "tb/port.h"

#include "tb/monitor.h"
#include "tb/scheduler.h"
#include "tb/timeline.h"

enum {
    RING_PAGE_LOG = 12,
    READY_POLL_CYCLES = 100,
    MAX_READY_POLLS = 1000,
    INTERRUPT_CYCLES = 8, /* between two looks at an interrupt that stays raised */
};

static uint64_t read_register(void *context, uint32_t address)
{
    return vb_read_register(&((struct vb_machine *)context)->host, address);
}

static void write_register(void *context, uint32_t address, uint64_t value, unsigned bytes)
{
    struct vb_machine *machine = context;
    if (machine->warden && machine->warden->takes_store(machine->warden, address, value, bytes))
        return;
    if (address >= VB_DOORBELL_BASE && machine->host.doorbell_trap) {
        *machine->host.doorbell_trap =
            (struct vb_store){address % VB_DOORBELL_PAGE_BYTES, bytes, value};
        return;
    }
    if (address >= VB_DOORBELL_BASE && machine->diverted_to) {
        address = machine->other_page->address + address % VB_DOORBELL_PAGE_BYTES;
        machine = machine->diverted_to;
    }
    machine->host.doorbell_stores += address >= VB_DOORBELL_BASE;
    if (address == VB_REG_COMMAND_PRODUCER)
        machine->commands_written = value;
    if (address != VB_REG_COMMAND_PRODUCER || machine->command_hold_cycles == 0)
        vb_node_write(machine->host.node, address, value, bytes);
    if (vb_event_register(address) == VB_REG_EVENT_CONSUMER)
        vb_raise(&machine->event_consumed);
}

static struct vb_cq_state *resizing_cq(const struct vb_machine *machine,
                                       const struct vb_block *block)
{
    bool is_of_ring = block->purpose == VB_BLOCK_CQ_RING || block->purpose == VB_BLOCK_CQ_PAGE_LIST;
    return is_of_ring ? machine->objects.cqs[block->object] : NULL;
}

/* A paged ring starts anywhere in its first page that its alignment allows. */
static bool allocate(void *context, struct vb_block *block)
{
    struct vb_machine *machine = context;
    struct vb_address_space *memory = &machine->memory;
    uint32_t places = VB_AXI_PAGE_BYTES / block->alignment;
    uint32_t lead = block->paged ? vb_random_below(&memory->random, places) * block->alignment : 0;
    struct vb_area *area = block->paged ? vb_map_pages(memory, lead + block->bytes, RING_PAGE_LOG)
                                        : vb_map_block(memory, block->bytes, block->alignment);
    area->purpose = block->purpose;
    area->object = block->object;
    block->host = area->bytes + lead;
    block->bus = vb_area_address(area, lead);
    /* The engine is promised no zeros in these. */
    if (block->purpose == VB_BLOCK_LIST_TABLE || block->purpose == VB_BLOCK_READ_TABLE)
        vb_litter(area);
    /* The blocks of a queue or key are declared once it exists. */
    if (block->purpose != VB_BLOCK_DRIVER_STATE && vb_area_is_the_engines(area))
        vb_declare_block(machine, block, VB_SB_OWNER_ENGINE, 0);
    else if (resizing_cq(machine, block))
        vb_adopt_cq_block(resizing_cq(machine, block), block);
    return true;
}

static void release(void *context, const struct vb_block *block)
{
    struct vb_machine *machine = context;
    vb_unmap(&machine->memory, vb_area_of_block(machine, block));
}

static uint64_t locate(void *context, const struct vb_block *block, size_t offset)
{
    return vb_block_address(context, block, offset);
}

/* Tasks and the clock never run at once, so nothing needs ordering. */
static void barrier(void *context)
{
    (void)context;
}

/* A command's answer is noticed through the interrupt alone, so one that is lost shows as a hang.
 */
static bool wait_for_engine(void *context, uint32_t attempt)
{
    struct vb_machine *machine = context;
    if (machine->phase == VB_MACHINE_OPENING) {
        vb_sleep(READY_POLL_CYCLES);
        return attempt < MAX_READY_POLLS;
    }
    if (!machine->fatal_is_raised)
        vb_wait_once(&machine->event_consumed, "the answer to a command",
                     machine->modify_began ?: vb_now());
    return !machine->fatal_is_raised;
}

struct vb_event_tally *vb_event_tally(struct vb_machine *machine, unsigned type, uint32_t number)
{
    bool is_of_cq = type == VB_EVENT_TYPE_COMPLETION || type == VB_EVENT_TYPE_CQ_ERROR;
    size_t objects = (size_t)1 << (is_of_cq ? machine->options.cq_log : machine->options.qp_log);
    if (type < VB_EVENT_TYPE_COMPLETION || type >= VB_EVENT_TYPES || number >= objects)
        return NULL;
    struct vb_event_tally **tallies = &machine->objects.events[type];
    if (!*tallies)
        *tallies = vb_allocate(objects * sizeof **tallies);
    return *tallies + number;
}

static void on_event(void *context, const struct vb_event_entry *event)
{
    static const enum vb_sb_event JUDGED_AS[VB_EVENT_TYPES] = {
        [VB_EVENT_TYPE_COMPLETION] = VB_SB_EVENT_COMPLETION,
        [VB_EVENT_TYPE_CQ_ERROR] = VB_SB_EVENT_CQ_ERROR,
        [VB_EVENT_TYPE_QP_FAILED] = VB_SB_EVENT_QP_FAILED,
        [VB_EVENT_TYPE_QP_FATAL] = VB_SB_EVENT_QP_FATAL,
        [VB_EVENT_TYPE_QP_REQUEST_ERROR] = VB_SB_EVENT_QP_REQUEST_ERROR,
        [VB_EVENT_TYPE_QP_ACCESS_ERROR] = VB_SB_EVENT_QP_ACCESS_ERROR,
        [VB_EVENT_TYPE_ESTABLISHED] = VB_SB_EVENT_ESTABLISHED,
        [VB_EVENT_TYPE_MIGRATED] = VB_SB_EVENT_MIGRATED,
        [VB_EVENT_TYPE_MIGRATION_ERROR] = VB_SB_EVENT_MIGRATION_ERROR,
        [VB_EVENT_TYPE_SQ_FAILED] = VB_SB_EVENT_SQ_FAILED,
        [VB_EVENT_TYPE_SQ_DRAINED] = VB_SB_EVENT_SQ_DRAINED,
        [VB_EVENT_TYPE_LAST_WQE] = VB_SB_EVENT_LAST_WQE,
        [VB_EVENT_TYPE_SRQ_LIMIT] = VB_SB_EVENT_SRQ_LIMIT,
        [VB_EVENT_TYPE_SRQ_ERROR] = VB_SB_EVENT_SRQ_ERROR,
    };
    struct vb_machine *machine = context;
    VB_TRACE(&machine->host, "event", "%s of %#x", vb_event_type_name(event->event_type),
             event->number);
    if (machine->warden && machine->warden->takes_event(machine->warden, event))
        return;
    struct vb_event_tally *tally = vb_event_tally(machine, event->event_type, event->number);
    if (!tally)
        vb_stop("driver", "engine %s wrote an event of type %u for object %#x, which cannot be",
                machine->host.name, event->event_type, event->number);
    tally->count++;
    if (vb_tb.timeline)
        vb_timeline_event(&machine->host, event);
    vb_sb_event(machine->judge, tally->queue, JUDGED_AS[event->event_type], event->number);
}

struct vb_port vb_port_of(struct vb_machine *machine)
{
    return (struct vb_port){.context = machine,
                            .read_register = read_register,
                            .write_register = write_register,
                            .allocate = allocate,
                            .release = release,
                            .locate = locate,
                            .barrier = barrier,
                            .wait = wait_for_engine,
                            .on_event = on_event};
}

void vb_serve_interrupts(void *context)
{
    struct vb_machine *machine = context;
    for (;;) {
        VB_WAIT(&machine->interrupt, machine->event_is_raised, NULL);
        if (machine->events_held)
            vb_raise(&machine->event_consumed);
        else if (machine->phase == VB_MACHINE_OPEN)
            vb_process_events(&machine->host.device);
        vb_sleep(INTERRUPT_CYCLES);
    }
}

void vb_demand(const struct vb_host *host, int result, const char *action)
{
    if (result != 0)
        vb_stop("driver", "host %s could not %s: %s", host->name, action, vb_result_text(result));
}
