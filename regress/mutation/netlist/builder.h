/* Makes the terms of a netlist from operations on vectors of any width. It builds one netlist. */
#ifndef VB_REGRESS_MUTATION_NETLIST_BUILDER_H
#define VB_REGRESS_MUTATION_NETLIST_BUILDER_H

#include "regress/mutation/netlist/netlist.h"

#include <stdio.h>

/* A bit of a term. In term 0, which is a constant, each of the first two bits is its own index. */
struct vb_bit {
    uint32_t term;
    uint32_t index;
};

#define VB_BIT(value) ((struct vb_bit){0, (value)})

/* Vectors share their bits, which last until the netlist is written. */
struct vb_vector {
    struct vb_bit *bits;
    unsigned width;
};

void vb_begin_netlist(void);
/* Returns false if it could not be written. */
bool vb_end_netlist(FILE *file);

struct vb_vector vb_zeros(unsigned width);
struct vb_vector vb_constant(uint64_t value, unsigned width);
/* What lies outside the vector is 0. */
struct vb_vector vb_bits_of(struct vb_vector vector, long from, unsigned width);
bool vb_is_constant(struct vb_vector vector, bool level);

/* New terms of inputs or registers. */
struct vb_vector vb_add_source(enum vb_term_kind kind, unsigned width);
/* These return what a term needs to name the new thing. */
uint32_t vb_add_name(const char *name);
uint32_t vb_add_ram(unsigned width, unsigned depth);
void vb_add_pin(const char *name, uint32_t first_term);

/* No vector may be wider than a term. An equal term is used again, unless it is a sink. */
struct vb_vector vb_add_term(enum vb_term_kind kind, unsigned width, uint64_t number,
                             const struct vb_vector *operands, unsigned count);

/* Makes the terms that a sink needs for this operand, since those must come before all sinks. */
struct vb_vector vb_gathered(struct vb_vector vector);

/* AND, OR or XOR, of two vectors of one width. */
struct vb_vector vb_bitwise(enum vb_term_kind kind, struct vb_vector left, struct vb_vector right);
struct vb_vector vb_select(struct vb_vector index, const struct vb_vector *options, unsigned count);

#endif
