/* A circuit of AND gates and inverters, and the search for inputs that make its signals true. */
#ifndef VB_REGRESS_MUTATION_PROVER_GATES_H
#define VB_REGRESS_MUTATION_PROVER_GATES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Twice the number of a gate, plus 1 if it is inverted. */
typedef uint32_t vb_signal_t;
enum { VB_FALSE, VB_TRUE };

/* Starts the one circuit afresh. */
void vb_clear_gates(void);

vb_signal_t vb_new_input(void);
/* Equal gates are one gate. */
vb_signal_t vb_and(vb_signal_t a, vb_signal_t b);
vb_signal_t vb_xor(vb_signal_t a, vb_signal_t b);
vb_signal_t vb_if(vb_signal_t condition, vb_signal_t then, vb_signal_t otherwise);

static inline vb_signal_t vb_not(vb_signal_t a)
{
    return a ^ 1;
}

static inline vb_signal_t vb_or(vb_signal_t a, vb_signal_t b)
{
    return vb_not(vb_and(vb_not(a), vb_not(b)));
}

/*
 * Replaces each signal by VB_FALSE if no inputs make it true. Any other becomes VB_TRUE, and so
 * does one that is too hard to decide.
 */
void vb_find_possible(vb_signal_t *signals, size_t count);

#endif
