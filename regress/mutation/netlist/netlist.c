#include "regress/mutation/netlist/netlist.h"

#include <stdio.h>
#include <string.h>

bool vb_open_netlist(struct vb_netlist *netlist, const void *block, size_t size)
{
    const struct vb_netlist_header *count = block;

    if (size < sizeof *count || count->version != VB_NETLIST_VERSION ||
        size != sizeof *count + count->terms * sizeof *netlist->terms +
                    count->operands * sizeof *netlist->operands +
                    count->columns * sizeof *netlist->columns +
                    count->pins * sizeof *netlist->pins + count->name_bytes)
        return false;
    netlist->count = *count;
    netlist->terms = (const void *)(count + 1);
    netlist->operands = (const void *)(netlist->terms + count->terms);
    netlist->columns = (const void *)(netlist->operands + count->operands);
    netlist->pins = (const void *)(netlist->columns + count->columns);
    netlist->names = (const void *)(netlist->pins + count->pins);
    return true;
}

uint32_t vb_find_pin(const struct vb_netlist *netlist, const char *name)
{
    for (uint32_t i = 0; i < netlist->count.pins; i++) {
        if (strcmp(netlist->names + netlist->pins[i].name, name) == 0)
            return netlist->pins[i].first_term;
    }
    return 0;
}

uint32_t vb_find_switch(const struct vb_netlist *netlist, unsigned long mutant)
{
    char name[sizeof "mutant_18446744073709551615"];

    snprintf(name, sizeof name, "mutant_%lu", mutant);
    return vb_find_pin(netlist, name);
}
