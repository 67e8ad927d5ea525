#include "tb/contexts.h"

#include "tb/port.h"
#include "tb/state.h"
#include "tb/test.h"

#include <sys/param.h>

struct layout {
    enum vb_reg base;
    uint64_t entry_bytes;
    uint32_t entries;
    uint32_t cache_sets;
    /* With a body of zeros this command changes nothing, whether or not its object exists. */
    enum vb_command_opcode visit;
};

static struct layout layout_of(struct vb_host *host, enum vb_context_table table)
{
    const struct vb_machine *machine = vb_machine_of(host);
    const struct vb_capabilities_reg *sizes = &host->device.capabilities;
    const struct layout layouts[VB_CONTEXT_TABLES] = {
        [VB_QP_CONTEXTS] = {VB_REG_QP_TABLE, VB_QP_TABLE_BYTES_PER_QP,
                            1U << machine->options.qp_log, sizes->qp_cache_sets,
                            VB_COMMAND_OPCODE_QUERY_QP},
        [VB_CQ_CONTEXTS] = {VB_REG_CQ_TABLE, VB_CQ_CONTEXT_BYTES, 1U << machine->options.cq_log,
                            sizes->cq_cache_sets, VB_COMMAND_OPCODE_CREATE_CQ},
        [VB_KEY_CONTEXTS] = {VB_REG_KEY_TABLE, VB_KEY_CONTEXT_BYTES, 1U << machine->options.key_log,
                             sizes->key_cache_sets, VB_COMMAND_OPCODE_CREATE_KEY},
    };

    return layouts[table];
}

uint8_t *vb_context_in_memory(struct vb_host *host, enum vb_context_table table, uint32_t number)
{
    const struct layout layout = layout_of(host, table);
    const uint64_t address = vb_read_register(host, layout.base) + number * layout.entry_bytes;
    struct vb_place place = vb_locate(&vb_machine_of(host)->memory, address, layout.entry_bytes);

    return place.area->bytes + place.offset;
}

uint32_t vb_context_number_at(struct vb_host *host, enum vb_context_table table, uint64_t address)
{
    const struct layout layout = layout_of(host, table);

    return (address - vb_read_register(host, layout.base)) / layout.entry_bytes;
}

bool vb_can_push_out(struct vb_host *host, enum vb_context_table table)
{
    const struct layout layout = layout_of(host, table);

    return layout.entries > host->device.capabilities.cache_ways * layout.cache_sets;
}

void vb_push_out(struct vb_host *host, enum vb_context_table table, uint32_t number)
{
    const struct layout layout = layout_of(host, table);
    uint8_t command[VB_COMMAND_BYTES] = {0};

    VB_CHECK(vb_can_push_out(host, table));
    for (uint32_t way = 1; way <= host->device.capabilities.cache_ways; way++) {
        const uint32_t rival = (number + way * layout.cache_sets) % layout.entries;
        vb_command_header_pack(&(struct vb_command_header){layout.visit, rival}, command);
        int status = vb_run_command(&host->device, command, NULL);
        vb_demand(host, MIN(status, 0), "push a context out of its cache");
    }
}
