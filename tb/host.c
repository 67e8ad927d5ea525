#include "tb/port.h"
#include "tb/test.h"

static struct vb_machine *machine_at(unsigned index)
{
    if (index >= VB_HOSTS)
        vb_fail("there is no host %u: they are 0 and 1", index);
    return &vb_tb.machines[index];
}

static void forget_objects(struct vb_objects *objects)
{
    vb_free(objects->ends);
    vb_free(objects->regions);
    vb_free(objects->cqs);
    vb_free(objects->pool);
    for (unsigned type = 0; type < VB_EVENT_TYPES; type++)
        vb_free(objects->events[type]);
    *objects = (struct vb_objects){0};
}

static void bring_up(struct vb_machine *machine)
{
    struct vb_host *host = &machine->host;
    const struct vb_host_options *options = &machine->options;
    struct vb_port port = vb_port_of(machine);
    struct vb_device_config config = {.mac = host->mac,
                                      .ipv4 = host->ipv4,
                                      .tick_cycles = options->tick_cycles,
                                      .qp_log = options->qp_log,
                                      .cq_log = options->cq_log,
                                      .key_log = options->key_log,
                                      .command_log = options->command_log,
                                      .event_log = options->event_log,
                                      .extra_event_queues = options->extra_event_queues};
    machine->phase = VB_MACHINE_OPENING;
    vb_demand(host, vb_open_device(&host->device, &port, &config), "bring up its engine");
    machine->objects.ends = vb_allocate(sizeof(struct vb_end_state *) << options->qp_log);
    machine->objects.regions = vb_allocate(sizeof(struct vb_region_state *) << options->key_log);
    machine->objects.cqs = vb_allocate(sizeof(struct vb_cq_state *) << options->cq_log);
    STAILQ_INIT(&machine->objects.late_buffers);

    uint32_t page = vb_between(0, VB_DOORBELL_PAGES - 1);
    uint8_t owner = vb_between(0, UINT8_MAX);
    vb_demand(host, vb_open_doorbell_page(&host->device, &host->page, page, owner, host->format),
              "open a doorbell page");
    host->pd = vb_between(VB_PD_NUMBERS / 2, VB_PD_NUMBERS - 2);
    machine->phase = VB_MACHINE_OPEN;
    vb_raise(&machine->opened);
}

struct vb_host *vb_open_host(unsigned index, const struct vb_host_options *options)
{
    struct vb_machine *machine = machine_at(index);
    if (machine->phase != VB_MACHINE_OFF)
        vb_fail("vb_open_host must be the first use of host %s", machine->host.name);
    machine->options = *options;
    bring_up(machine);
    return &machine->host;
}

struct vb_host *vb_host(unsigned index)
{
    struct vb_machine *machine = machine_at(index);
    if (machine->phase == VB_MACHINE_OFF)
        return vb_open_host(index, VB_HOST());
    VB_WAIT(&machine->opened, machine->phase == VB_MACHINE_OPEN, "a host to come up");
    return &machine->host;
}

void vb_reset_host(struct vb_host *host)
{
    struct vb_machine *machine = vb_machine_of(host);
    VB_TRACE(host, "reset", "the engine");
    machine->phase = VB_MACHINE_OPENING;
    vb_node_reset(host->node);
    vb_sleep(2); /* the cycle of reset, and one in which the interrupts fall */
    vb_sb_reset_engine(machine->judge);
    machine->doorbells_taken = host->doorbell_stores;
    vb_unmap_all(&machine->memory);
    forget_objects(&machine->objects);
    bring_up(machine);
}

uint64_t vb_read_register(struct vb_host *host, uint32_t address)
{
    struct vb_register_read read = {0};
    vb_node_read(host->node, address, &read);
    VB_WAIT(NULL, read.done, "the answer to a register read");
    return read.value;
}

uint32_t vb_host_counter(struct vb_host *host, enum vb_counter counter)
{
    uint32_t count = 0;
    vb_demand(host, vb_read_counter(&host->device, counter, &count), "read a counter");
    return count;
}

void vb_set_host_pkey(struct vb_host *host, unsigned index, uint16_t pkey)
{
    vb_demand(host, vb_set_pkey(&host->device, index, pkey), "set a P_Key");
    vb_read_register(host, VB_REG_PKEY_TABLE);
    vb_sb_set_pkey(vb_judge_of(host), index, pkey);
}

void vb_set_tick(struct vb_host *host, uint32_t cycles)
{
    vb_machine_of(host)->options.tick_cycles = cycles;
    vb_node_write(host->node, VB_REG_TICK_CYCLES, cycles, sizeof(uint64_t));
    vb_read_register(host, VB_REG_TICK_CYCLES);
}

void vb_wait_for_doorbells(struct vb_host *host)
{
    struct vb_machine *machine = vb_machine_of(host);
    VB_WAIT(&machine->doorbells_arrived, machine->doorbells_taken == host->doorbell_stores,
            "the engine to take its doorbells");
}

struct vb_doorbell_page *vb_make_page(struct vb_host *host, uint8_t owner, enum vb_format format)
{
    struct vb_doorbell_page *page = vb_allocate(sizeof *page);
    vb_demand(host, vb_open_doorbell_page(&host->device, page, VB_ANY_NUMBER, owner, format),
              "open a doorbell page");
    return page;
}

static struct vb_event_tally *tally_of(struct vb_host *host, enum vb_event_type type,
                                       uint32_t number)
{
    struct vb_event_tally *tally = vb_event_tally(vb_machine_of(host), type, number);
    if (!tally)
        vb_fail("no object can have the event %s of %#x", vb_event_type_name(type), number);
    return tally;
}

void vb_expect_event(struct vb_host *host, enum vb_event_type type, uint32_t number)
{
    char what[64];
    snprintf(what, sizeof what, "the event %s of %#x on host %s", vb_event_type_name(type), number,
             host->name);
    uint32_t *count = &tally_of(host, type, number)->count;
    VB_WAIT(&vb_machine_of(host)->event_consumed, *count > 0, what);
    --*count;
    vb_tb.checks++;
}

unsigned vb_take_events(struct vb_host *host, enum vb_event_type type, uint32_t number)
{
    uint32_t *count = &tally_of(host, type, number)->count;
    unsigned taken = *count;
    *count = 0;
    return taken;
}

unsigned vb_queue_of_event(struct vb_host *host, enum vb_event_type type, uint32_t number)
{
    return tally_of(host, type, number)->queue;
}

void vb_hold_events(struct vb_host *host, bool held)
{
    vb_machine_of(host)->events_held = held;
}

static void release_commands(void *argument)
{
    struct vb_machine *machine = argument;
    vb_sleep(machine->command_hold_cycles);
    machine->command_hold_cycles = 0;
    vb_node_write(machine->host.node, VB_REG_COMMAND_PRODUCER, machine->commands_written,
                  sizeof machine->commands_written);
}

void vb_hold_commands(struct vb_host *host, uint64_t cycles)
{
    vb_machine_of(host)->command_hold_cycles = cycles;
    vb_spawn(release_commands, vb_machine_of(host));
}

void vb_expect_fatal(struct vb_host *host)
{
    struct vb_machine *machine = vb_machine_of(host);
    VB_WAIT(&machine->event_consumed, machine->fatal_is_raised, "the fatal interrupt");
    vb_tb.checks++;
}
