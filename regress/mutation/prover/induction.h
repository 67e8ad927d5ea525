/*
 * Proves a mutant equivalent by induction over cycles. The bounds on the state start as tight as
 * can be, and are widened until no cycle leads out of them. First they tell which bits of the
 * original are ever set, and then which can differ in the mutant. It is equivalent if no pin or
 * assertion can.
 */
#ifndef VB_REGRESS_MUTATION_PROVER_INDUCTION_H
#define VB_REGRESS_MUTATION_PROVER_INDUCTION_H

#include "regress/mutation/prover/cycle.h"

struct vb_induction {
    struct vb_cycle cycle;
    uint32_t *sinks; /* the cheapest first */
    bool *is_due;    /* for each term: it depends on bounds that were widened since it was judged */
    bool *has_widened; /* for each of the bounds */
};

/* Finds the bounds of the original. */
void vb_open_induction(struct vb_induction *induction, const struct vb_netlist *netlist);
void vb_close_induction(struct vb_induction *induction);

bool vb_prove_equivalent(struct vb_induction *induction, uint32_t switch_term);

#endif
