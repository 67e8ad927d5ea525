#include "tb/epilogue.h"

#include "tb/port.h"
#include "tb/test.h"

#include <sys/param.h>

static const enum vb_read_client FETCHERS[VB_CONTEXT_TABLES] = {
    [VB_QP_CONTEXTS] = VB_READ_CLIENT_QP_CONTEXT,
    [VB_CQ_CONTEXTS] = VB_READ_CLIENT_CQ_CONTEXT,
    [VB_KEY_CONTEXTS] = VB_READ_CLIENT_KEY_CONTEXT,
};

void vb_note_fetch(struct vb_machine *machine, const struct vb_burst *read)
{
    for (enum vb_context_table table = 0; table < VB_CONTEXT_TABLES; table++) {
        struct vb_fetches *fetches = &machine->objects.fetches[table];
        if (read->id == FETCHERS[table])
            fetches->addresses[fetches->count++ % VB_FETCHES_KEPT] = read->address;
    }
}

static void push_out_latest(struct vb_machine *machine, enum vb_context_table table)
{
    struct vb_host *host = &machine->host;
    const struct vb_fetches fetches = machine->objects.fetches[table];

    for (unsigned kept = 0; kept < MIN(fetches.count, VB_FETCHES_KEPT); kept++)
        vb_push_out(host, table, vb_context_number_at(host, table, fetches.addresses[kept]));
}

void vb_show_state(void *argument)
{
    struct vb_machine *machine = argument;

    if (machine->phase != VB_MACHINE_OPEN || machine->fatal_is_raised)
        return;
    LIST_INIT(&machine->burst_watches);
    vb_fix_latency(&machine->host, 1);
    machine->command_hold_cycles = 0;
    for (enum vb_counter counter = 0; counter < VB_COUNTERS; counter++)
        vb_host_counter(&machine->host, counter);
    vb_has_timers(&machine->host);
    for (enum vb_context_table table = 0; table < VB_CONTEXT_TABLES; table++) {
        if (vb_can_push_out(&machine->host, table))
            push_out_latest(machine, table);
    }
}
