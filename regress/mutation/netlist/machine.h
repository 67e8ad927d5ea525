/*
 * Runs a netlist. A term is computed only when something needs it, and keeps its value until one of
 * the operands that it used has changed. So a cycle costs what happens in it, whatever the size.
 */
#ifndef VB_REGRESS_MUTATION_NETLIST_MACHINE_H
#define VB_REGRESS_MUTATION_NETLIST_MACHINE_H

#include "regress/mutation/netlist/netlist.h"
#include "sim/random.h"

struct vb_netlist_machine;

/* Its inputs are 0, and its registers and RAMs are drawn from the stream. */
struct vb_netlist_machine *vb_create_machine(const struct vb_netlist *netlist,
                                             struct vb_random random);
void vb_destroy_machine(struct vb_netlist_machine *machine);

void vb_set_input(struct vb_netlist_machine *machine, uint32_t term, uint64_t value);
uint64_t vb_get_output(struct vb_netlist_machine *machine, uint32_t term);
/* False only if all outputs have been got, and none can have changed since. */
bool vb_outputs_may_differ(struct vb_netlist_machine *machine);

/* One rising edge. Returns the name of an assertion that fails at it, or NULL. */
const char *vb_clock_machine(struct vb_netlist_machine *machine);

#endif
