/* What Yosys's combinational cells compute. What Yosys leaves undefined is 0. */
#ifndef VB_REGRESS_MUTATION_NETLIST_CELLS_H
#define VB_REGRESS_MUTATION_NETLIST_CELLS_H

#include "regress/mutation/netlist/builder.h"

/* A port that the cell lacks is empty. */
struct vb_cell {
    const char *type;
    struct vb_vector a, b, s;
    bool a_is_signed, b_is_signed;
    unsigned y_width;
};

/* Returns an empty vector for a type that it does not know, or arithmetic on more than 64 bits. */
struct vb_vector vb_lower_cell(const struct vb_cell *cell);

struct vb_vector vb_any_of(struct vb_vector vector);
struct vb_vector vb_inverted(struct vb_vector vector);

#endif
