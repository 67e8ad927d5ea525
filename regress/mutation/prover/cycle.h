/* One cycle of the engine and of a mutant of it, as gates, from any state that the bounds allow. */
#ifndef VB_REGRESS_MUTATION_PROVER_CYCLE_H
#define VB_REGRESS_MUTATION_PROVER_CYCLE_H

#include "regress/mutation/netlist/netlist.h"
#include "regress/mutation/prover/gates.h"

enum vb_side { VB_ORIGINAL, VB_MUTANT, VB_SIDES };

/* On the bits of an input, a register, or every word of a column. A switch can only differ. */
struct vb_bounds {
    uint64_t can_be_set; /* in the original */
    uint64_t can_differ;
};

struct vb_word {
    vb_signal_t bits[VB_TERM_BITS];
};

struct vb_cycle {
    const struct vb_netlist *netlist;
    struct vb_bounds *bounds; /* see vb_store_of */
    /* For each term. Where the mutant's is as the original's, it need not be made. */
    bool *is_made[VB_SIDES];
    struct vb_word *words[VB_SIDES];
    bool *can_differ;
};

/* The index in `bounds` of a term that takes its value from outside the cycle. */
static inline uint32_t vb_store_of(const struct vb_netlist *netlist, uint32_t term)
{
    const struct vb_term *read = &netlist->terms[term];

    return read->kind == VB_TERM_READ ? netlist->count.terms + (uint32_t)read->number : term;
}

/* All bounds start as 0. */
void vb_open_cycle(struct vb_cycle *cycle, const struct vb_netlist *netlist);
void vb_close_cycle(struct vb_cycle *cycle);

/* Clears the gates. The caller has set `can_differ` of every term that depends on such bounds. */
void vb_begin_cycle(struct vb_cycle *cycle);

/* An operand of a term, by its place among those. */
struct vb_word vb_operand_in(struct vb_cycle *cycle, enum vb_side side, uint32_t term,
                             unsigned place);
vb_signal_t vb_words_differ(const struct vb_word *one, const struct vb_word *other);

#endif
