#include "regress/mutation/prover/induction.h"

#include "regress/text.h"

#include <stdlib.h>
#include <string.h>

/* A difference that has spread so often all but surely reaches a pin. */
enum { MOST_STEPS = 25 };

static size_t count_stores(const struct vb_netlist *netlist)
{
    return netlist->count.terms + netlist->count.columns;
}

static uint32_t count_sinks(const struct vb_netlist *netlist)
{
    return netlist->count.terms - netlist->count.first_sink;
}

/* Carries a widening to the terms that depend on it. A sink stays due until it is judged. */
static void spread(struct vb_induction *induction, enum vb_side side)
{
    const struct vb_netlist *netlist = induction->cycle.netlist;

    for (uint32_t index = 0; index < netlist->count.terms; index++) {
        const struct vb_term *term = &netlist->terms[index];
        bool is_due = index >= netlist->count.first_sink
                          ? induction->is_due[index]
                          : induction->has_widened[vb_store_of(netlist, index)];
        for (unsigned i = 0; !is_due && i < term->operand_count; i++)
            is_due = induction->is_due[netlist->operands[term->first_operand + i].term];
        induction->is_due[index] = is_due;
        induction->cycle.can_differ[index] |= is_due && side == VB_MUTANT;
    }
    memset(induction->has_widened, 0, count_stores(netlist) * sizeof(bool));
}

static uint64_t *bound_of(struct vb_induction *induction, enum vb_side side, uint32_t store)
{
    struct vb_bounds *bounds = &induction->cycle.bounds[store];

    return side == VB_ORIGINAL ? &bounds->can_be_set : &bounds->can_differ;
}

/* For each bit that a sink stores, whether it breaks that side's bound. */
static struct vb_word breaches_of(struct vb_cycle *cycle, enum vb_side side, uint32_t sink,
                                  unsigned column)
{
    struct vb_word masks[VB_SIDES], values[VB_SIDES], addresses[VB_SIDES] = {0}, breaches;

    for (enum vb_side own = 0; own <= side; own++) {
        if (cycle->netlist->terms[sink].kind == VB_TERM_WRITE) {
            addresses[own] = vb_operand_in(cycle, own, sink, VB_WRITE_ADDRESS);
            masks[own] = vb_operand_in(cycle, own, sink, VB_WRITE_MASK + 2 * column);
            values[own] = vb_operand_in(cycle, own, sink, VB_WRITE_DATA + 2 * column);
        } else {
            values[own] = vb_operand_in(cycle, own, sink, 0);
            for (unsigned i = 0; i < VB_TERM_BITS; i++)
                masks[own].bits[i] = VB_TRUE;
        }
    }
    vb_signal_t is_elsewhere = vb_words_differ(&addresses[VB_ORIGINAL], &addresses[side]);
    for (unsigned i = 0; i < VB_TERM_BITS; i++) {
        vb_signal_t mask = masks[VB_ORIGINAL].bits[i], value = values[VB_ORIGINAL].bits[i];
        breaches.bits[i] =
            side == VB_ORIGINAL
                ? vb_and(mask, value)
                : vb_or(vb_xor(mask, masks[side].bits[i]),
                        vb_and(mask, vb_or(is_elsewhere, vb_xor(value, values[side].bits[i]))));
    }
    return breaches;
}

/* Returns whether it has widened any. A pin or an assertion has bounds too, which nothing reads. */
static bool judge(struct vb_induction *induction, enum vb_side side, uint32_t index)
{
    const struct vb_netlist *netlist = induction->cycle.netlist;
    const struct vb_term *sink = &netlist->terms[index];
    unsigned count = sink->kind == VB_TERM_WRITE ? vb_columns_written(sink) : 1;
    uint32_t first = sink->kind == VB_TERM_WRITE  ? netlist->count.terms + (uint32_t)sink->number
                     : sink->kind == VB_TERM_NEXT ? (uint32_t)sink->number
                                                  : index;
    vb_signal_t breaches[count * VB_TERM_BITS];
    bool has_widened = false;

    vb_begin_cycle(&induction->cycle);
    for (unsigned column = 0; column < count; column++) {
        struct vb_word word = breaches_of(&induction->cycle, side, index, column);
        uint64_t allowed = *bound_of(induction, side, first + column);
        for (unsigned i = 0; i < VB_TERM_BITS; i++)
            breaches[column * VB_TERM_BITS + i] = allowed >> i & 1 ? VB_FALSE : word.bits[i];
    }
    vb_find_possible(breaches, sizeof breaches / sizeof *breaches);
    for (unsigned bit = 0; bit < count * VB_TERM_BITS; bit++) {
        if (breaches[bit] == VB_FALSE)
            continue;
        *bound_of(induction, side, first + bit / VB_TERM_BITS) |= UINT64_C(1) << bit % VB_TERM_BITS;
        has_widened = induction->has_widened[first + bit / VB_TERM_BITS] = true;
    }
    return has_widened;
}

/* Returns false as soon as the mutant can show. */
static bool widen(struct vb_induction *induction, enum vb_side side)
{
    const struct vb_netlist *netlist = induction->cycle.netlist;

    spread(induction, side);
    for (uint32_t place = 0, steps = 0; place < count_sinks(netlist);) {
        uint32_t sink = induction->sinks[place++];
        bool is_seen = netlist->terms[sink].kind >= VB_TERM_ASSERTION;
        bool is_due = induction->is_due[sink] && !(is_seen && side == VB_ORIGINAL);
        induction->is_due[sink] = false;
        if (!is_due || !judge(induction, side, sink))
            continue;
        if (is_seen || (side == VB_MUTANT && ++steps > MOST_STEPS))
            return false;
        spread(induction, side);
        place = 0;
    }
    return true;
}

/* The number of terms that a sink depends on within the cycle. */
static uint32_t cost_of(const struct vb_netlist *netlist, uint32_t sink, bool *is_used)
{
    uint32_t cost = 0;

    is_used[sink] = true;
    for (uint32_t index = sink + 1; index-- > 0;) {
        const struct vb_term *term = &netlist->terms[index];
        for (unsigned i = 0; is_used[index] && i < term->operand_count; i++)
            is_used[netlist->operands[term->first_operand + i].term] = true;
        cost += is_used[index];
        is_used[index] = false;
    }
    return cost;
}

static int compare_costs(const void *left, const void *right, void *costs)
{
    uint32_t one = *(const uint32_t *)left, other = *(const uint32_t *)right;
    int by_cost = (int)((uint32_t *)costs)[one] - (int)((uint32_t *)costs)[other];

    return by_cost != 0 ? by_cost : (int)one - (int)other;
}

static void order_sinks(struct vb_induction *induction)
{
    const struct vb_netlist *netlist = induction->cycle.netlist;
    uint32_t *costs = vb_allocated(calloc(netlist->count.terms, sizeof *costs));

    for (uint32_t i = 0; i < count_sinks(netlist); i++) {
        uint32_t sink = induction->sinks[i] = netlist->count.first_sink + i;
        costs[sink] = cost_of(netlist, sink, induction->is_due);
    }
    qsort_r(induction->sinks, count_sinks(netlist), sizeof *induction->sinks, compare_costs, costs);
    free(costs);
}

void vb_open_induction(struct vb_induction *induction, const struct vb_netlist *netlist)
{
    vb_open_cycle(&induction->cycle, netlist);
    induction->sinks = vb_allocated(calloc(count_sinks(netlist), sizeof *induction->sinks));
    induction->is_due = vb_allocated(calloc(netlist->count.terms, sizeof(bool)));
    induction->has_widened = vb_allocated(calloc(count_stores(netlist), sizeof(bool)));
    order_sinks(induction);

    for (uint32_t index = 0; index < netlist->count.terms; index++) {
        induction->is_due[index] = true;
        if (netlist->terms[index].kind == VB_TERM_INPUT)
            induction->cycle.bounds[index].can_be_set = UINT64_MAX;
    }
    for (unsigned long mutant = 1; vb_find_switch(netlist, mutant) != 0; mutant++)
        induction->cycle.bounds[vb_find_switch(netlist, mutant)].can_be_set = 0;
    widen(induction, VB_ORIGINAL);
}

void vb_close_induction(struct vb_induction *induction)
{
    vb_close_cycle(&induction->cycle);
    free(induction->sinks);
    free(induction->is_due);
    free(induction->has_widened);
}

bool vb_prove_equivalent(struct vb_induction *induction, uint32_t switch_term)
{
    const struct vb_netlist *netlist = induction->cycle.netlist;

    for (size_t store = 0; store < count_stores(netlist); store++)
        induction->cycle.bounds[store].can_differ = store == switch_term;
    memset(induction->cycle.can_differ, 0, netlist->count.terms * sizeof(bool));
    memset(induction->is_due, 0, netlist->count.terms * sizeof(bool));
    induction->has_widened[switch_term] = true;
    return widen(induction, VB_MUTANT);
}
