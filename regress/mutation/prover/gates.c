#include "regress/mutation/prover/gates.h"

#include "regress/text.h"
#include "sim/random.h"

#include <ccadical.h>
#include <stdlib.h>

enum { BUCKET_BITS = 18, MOST_CONFLICTS = 20000, SATISFIABLE = 10, UNSATISFIABLE = 20 };

struct gate {
    vb_signal_t a, b; /* both are VB_FALSE in an input */
    uint32_t next;    /* in its bucket */
    bool is_needed;
    uint64_t values; /* for 64 choices of the inputs */
};

static struct gate *gates;
static uint32_t gate_count, gate_room;
static uint32_t buckets[1 << BUCKET_BITS];
static struct vb_random stream;

static uint32_t *bucket_of(vb_signal_t a, vb_signal_t b)
{
    return &buckets[(a * 0x9e3779b1 + b * 0x85ebca6b) >> (32 - BUCKET_BITS)];
}

static vb_signal_t add_gate(struct gate gate)
{
    if (gate_count == gate_room)
        gates = vb_allocated(reallocarray(gates, gate_room = 2 * gate_room + 1, sizeof *gates));
    gates[gate_count] = gate;
    return 2 * gate_count++;
}

void vb_clear_gates(void)
{
    for (uint32_t i = 0; i < gate_count; i++)
        *bucket_of(gates[i].a, gates[i].b) = 0;
    gate_count = 0;
    stream = (struct vb_random){0};
    add_gate((struct gate){0});
}

vb_signal_t vb_new_input(void)
{
    return add_gate((struct gate){0});
}

vb_signal_t vb_and(vb_signal_t a, vb_signal_t b)
{
    vb_signal_t low = a < b ? a : b, high = a < b ? b : a;

    if (low == VB_FALSE || low == vb_not(high))
        return VB_FALSE;
    if (low == VB_TRUE || low == high)
        return high;

    uint32_t *bucket = bucket_of(low, high);
    for (uint32_t i = *bucket; i != 0; i = gates[i].next) {
        if (gates[i].a == low && gates[i].b == high)
            return 2 * i;
    }
    vb_signal_t made = add_gate((struct gate){low, high, .next = *bucket});
    *bucket = made / 2;
    return made;
}

vb_signal_t vb_if(vb_signal_t condition, vb_signal_t then, vb_signal_t otherwise)
{
    if (then == otherwise)
        return then;
    if (then == VB_TRUE || otherwise == VB_TRUE)
        return then == VB_TRUE ? vb_or(condition, otherwise) : vb_or(vb_not(condition), then);
    return vb_or(vb_and(condition, then), vb_and(vb_not(condition), otherwise));
}

vb_signal_t vb_xor(vb_signal_t a, vb_signal_t b)
{
    return vb_if(a, vb_not(b), b);
}

static bool is_input(const struct gate *gate)
{
    return gate->a == VB_FALSE;
}

static uint64_t values_of(vb_signal_t signal)
{
    return gates[signal / 2].values ^ -(uint64_t)(signal & 1);
}

/* An input that is not needed takes random values. */
static void simulate(void)
{
    for (struct gate *gate = gates + 1; gate < gates + gate_count; gate++) {
        if (!is_input(gate))
            gate->values = values_of(gate->a) & values_of(gate->b);
        else if (!gate->is_needed)
            gate->values = vb_random_next(&stream);
    }
}

/* The solver numbers only the gates that it is given. */
struct solver {
    CCaDiCaL *cadical;
    int *variables;
    int count;
};

static void add_clause(struct solver *solver, int first, int second, int third)
{
    ccadical_add(solver->cadical, first);
    ccadical_add(solver->cadical, second);
    if (third != 0)
        ccadical_add(solver->cadical, third);
    ccadical_add(solver->cadical, 0);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the logic */
static int literal_of(struct solver *solver, vb_signal_t signal)
{
    const struct gate *gate = &gates[signal / 2];
    int *variable = &solver->variables[signal / 2];

    if (*variable == 0 && is_input(gate)) {
        *variable = ++solver->count;
    } else if (*variable == 0) {
        int a = literal_of(solver, gate->a), b = literal_of(solver, gate->b);
        *variable = ++solver->count;
        add_clause(solver, -*variable, a, 0);
        add_clause(solver, -*variable, b, 0);
        add_clause(solver, *variable, -a, -b);
    }
    return signal & 1 ? -*variable : *variable;
}

static bool is_open(vb_signal_t signal)
{
    return signal > VB_TRUE;
}

static int solve_for_any(struct solver *solver, const vb_signal_t *signals, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (is_open(signals[i]))
            literal_of(solver, signals[i]);
    }
    /* Each such clause is a part of the one before, so that may stay. */
    for (size_t i = 0; i < count; i++) {
        if (is_open(signals[i]))
            ccadical_add(solver->cadical, literal_of(solver, signals[i]));
    }
    ccadical_add(solver->cadical, 0);
    ccadical_limit(solver->cadical, "conflicts", MOST_CONFLICTS);
    return ccadical_solve(solver->cadical);
}

/* Keeps those inputs of the solver's answer that make one signal true, so the rest can vary. */
static void take_answer(struct solver *solver, const vb_signal_t *signals)
{
    for (uint32_t i = 1; i < gate_count; i++) {
        int variable = solver->variables[i];
        gates[i].is_needed = false;
        gates[i].values = variable != 0 && ccadical_val(solver->cadical, variable) > 0 ? -1 : 0;
    }
    while (!is_open(*signals) || values_of(*signals) == 0)
        signals++;
    gates[*signals / 2].is_needed = true;
    for (struct gate *gate = &gates[*signals / 2]; gate > gates; gate--) {
        if (!gate->is_needed || is_input(gate))
            continue;
        bool b_suffices = values_of(gate->b) == 0 && gates[gate->b / 2].is_needed;
        bool takes_a = gate->values != 0 || (values_of(gate->a) == 0 && !b_suffices);
        gates[gate->a / 2].is_needed |= takes_a;
        gates[gate->b / 2].is_needed |= gate->values != 0 || !takes_a;
    }
}

/* Returns whether any is still open. */
static bool settle_by_simulation(vb_signal_t *signals, size_t count)
{
    bool is_any_open = false;

    simulate();
    for (size_t i = 0; i < count; i++) {
        if (values_of(signals[i]) != 0)
            signals[i] = VB_TRUE;
        is_any_open |= is_open(signals[i]);
    }
    return is_any_open;
}

void vb_find_possible(vb_signal_t *signals, size_t count)
{
    if (!settle_by_simulation(signals, count))
        return;

    struct solver solver = {ccadical_init(), vb_allocated(calloc(gate_count, sizeof(int))), 0};
    int answer;

    ccadical_set_option(solver.cadical, "quiet", 1);
    while ((answer = solve_for_any(&solver, signals, count)) == SATISFIABLE) {
        take_answer(&solver, signals);
        if (!settle_by_simulation(signals, count))
            break;
    }
    for (size_t i = 0; i < count; i++) {
        if (is_open(signals[i]))
            signals[i] = answer == UNSATISFIABLE ? VB_FALSE : VB_TRUE;
    }
    ccadical_release(solver.cadical);
    free(solver.variables);
}
