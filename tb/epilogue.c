#include "tb/epilogue.h"

#include "tb/port.h"
#include "tb/test.h"

#include <sys/param.h>

/* With a body of zeros each command changes nothing, whether or not its object exists. */
static const struct cache {
    enum vb_read_client client;
    enum vb_reg table;
    uint32_t context_bytes;
    enum vb_command_opcode visit;
} CACHES[VB_CONTEXT_CACHES] = {
    {VB_READ_CLIENT_QP_CONTEXT, VB_REG_QP_TABLE, VB_QP_TABLE_BYTES_PER_QP,
     VB_COMMAND_OPCODE_QUERY_QP},
    {VB_READ_CLIENT_CQ_CONTEXT, VB_REG_CQ_TABLE, VB_CQ_CONTEXT_BYTES, VB_COMMAND_OPCODE_CREATE_CQ},
    {VB_READ_CLIENT_KEY_CONTEXT, VB_REG_KEY_TABLE, VB_KEY_CONTEXT_BYTES,
     VB_COMMAND_OPCODE_CREATE_KEY},
};

void vb_note_fetch(struct vb_machine *machine, const struct vb_burst *read)
{
    for (unsigned index = 0; index < VB_CONTEXT_CACHES; index++) {
        struct vb_fetches *fetches = &machine->objects.fetches[index];
        if (read->id == CACHES[index].client)
            fetches->addresses[fetches->count++ % VB_FETCHES_KEPT] = read->address;
    }
}

static void visit(struct vb_host *host, const struct cache *cache, uint32_t number)
{
    uint8_t command[VB_COMMAND_BYTES] = {0};

    vb_command_header_pack(&(struct vb_command_header){cache->visit, number}, command);
    int status = vb_run_command(&host->device, command, NULL);
    vb_demand(host, MIN(status, 0), "push a context out of its cache");
}

static void push_out(struct vb_machine *machine, unsigned index, uint32_t sets, unsigned table_log)
{
    const struct cache *cache = &CACHES[index];
    const struct vb_fetches fetches = machine->objects.fetches[index];
    const uint32_t ways = machine->host.device.capabilities.cache_ways;
    const uint64_t table = vb_read_register(&machine->host, cache->table);

    if ((ways + 1) * sets > 1U << table_log)
        return;
    for (unsigned kept = 0; kept < MIN(fetches.count, VB_FETCHES_KEPT); kept++) {
        uint32_t number = (fetches.addresses[kept] - table) / cache->context_bytes;
        for (uint32_t way = 1; way <= ways; way++)
            visit(&machine->host, cache, (number + way * sets) % (1U << table_log));
    }
}

void vb_show_state(void *argument)
{
    struct vb_machine *machine = argument;
    const struct vb_capabilities_reg *sizes = &machine->host.device.capabilities;

    if (machine->phase != VB_MACHINE_OPEN || machine->fatal_is_raised)
        return;
    LIST_INIT(&machine->burst_watches);
    vb_fix_latency(&machine->host, 1);
    machine->command_hold_cycles = 0;
    for (enum vb_counter counter = 0; counter < VB_COUNTERS; counter++)
        vb_host_counter(&machine->host, counter);
    vb_has_timers(&machine->host);
    push_out(machine, 0, sizes->qp_cache_sets, machine->options.qp_log);
    push_out(machine, 1, sizes->cq_cache_sets, machine->options.cq_log);
    push_out(machine, 2, sizes->key_cache_sets, machine->options.key_log);
}
