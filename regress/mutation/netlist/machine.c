#include "regress/mutation/netlist/machine.h"

#include "regress/text.h"

#include <stdlib.h>

/* A use is numbered as its operand is, plus one. */
enum { NO_USE = 0, UNLISTED = UINT32_MAX };

struct slot {
    uint64_t value;
    uint32_t first_use; /* of those that were made of this value */
    bool is_known;
};

struct use {
    uint32_t next;
    uint32_t user;
};

/* What a clock edge changes: a register, or the word of a column. */
struct change {
    uint32_t target;
    bool is_to_ram;
    uint64_t address, mask, value;
};

struct vb_netlist_machine {
    struct vb_netlist netlist;
    struct slot *slots;
    struct use *uses;
    uint64_t *words;
    uint32_t *first_read, *next_read; /* the terms that read each column */
    uint64_t *due_sinks;              /* a bit for each that is to be computed at the next edge */
    struct change *changes;
    size_t change_count;
    bool outputs_may_differ;
};

static void make_due(struct vb_netlist_machine *machine, uint32_t sink)
{
    uint32_t index = sink - machine->netlist.count.first_sink;

    if (machine->netlist.terms[sink].kind == VB_TERM_OUTPUT)
        machine->outputs_may_differ = true;
    else
        machine->due_sinks[index / 64] |= UINT64_C(1) << index % 64;
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than the logic */
static void forget_users(struct vb_netlist_machine *machine, struct slot *slot)
{
    uint32_t index = slot->first_use;

    slot->first_use = NO_USE;
    while (index != NO_USE) {
        struct use *use = &machine->uses[index];
        struct slot *user = &machine->slots[use->user];
        index = use->next;
        use->next = UNLISTED;
        if (use->user >= machine->netlist.count.first_sink) {
            make_due(machine, use->user);
        } else if (user->is_known) {
            user->is_known = false;
            forget_users(machine, user);
        }
    }
}

static void compute(struct vb_netlist_machine *machine, uint32_t index);

static inline uint64_t take(struct vb_netlist_machine *machine, uint32_t index)
{
    const struct vb_operand *operand = &machine->netlist.operands[index];
    struct slot *slot = &machine->slots[operand->term];
    struct use *use = &machine->uses[index + 1];

    if (use->next == UNLISTED) {
        use->next = slot->first_use;
        slot->first_use = index + 1;
    }
    if (!slot->is_known)
        compute(machine, operand->term);
    return slot->value >> operand->shift & operand->mask;
}

static inline uint64_t result_of(struct vb_netlist_machine *machine, const struct vb_term *term)
{
    const uint32_t first = term->first_operand;
    uint64_t value = take(machine, first);

    switch (term->kind) {
    case VB_TERM_JOIN:
        value = term->number | value * machine->netlist.operands[first].factor;
        for (uint32_t i = first + 1; i < first + term->operand_count; i++)
            value |= take(machine, i) * machine->netlist.operands[i].factor;
        return value;
    case VB_TERM_SELECT:
        return take(machine, first + 1 + value);
    case VB_TERM_AND:
        return value == 0 ? 0 : value & take(machine, first + 1);
    case VB_TERM_OR:
        return value == vb_low_ones(term->width) ? value : value | take(machine, first + 1);
    case VB_TERM_XOR:
        return value ^ take(machine, first + 1);
    case VB_TERM_ADD:
        return value + take(machine, first + 1);
    case VB_TERM_SUBTRACT:
        return value - take(machine, first + 1);
    case VB_TERM_EQUAL:
        return value == take(machine, first + 1);
    case VB_TERM_UNEQUAL:
        return value != take(machine, first + 1);
    case VB_TERM_LESS:
        return value < take(machine, first + 1);
    case VB_TERM_PARITY:
        return __builtin_parityll(value);
    default: {
        const struct vb_column *column = &machine->netlist.columns[term->number];
        return value < column->depth ? machine->words[column->first_word + value] : 0;
    }
    }
}

/* A value may have bits beyond its width, which no operand takes. */
static void compute(struct vb_netlist_machine *machine, uint32_t index)
{
    uint64_t value = result_of(machine, &machine->netlist.terms[index]);

    machine->slots[index].value = value;
    machine->slots[index].is_known = true;
}
/* NOLINTEND(misc-no-recursion) */

void vb_set_input(struct vb_netlist_machine *machine, uint32_t term, uint64_t value)
{
    struct slot *slot = &machine->slots[term];

    if (slot->value != value) {
        slot->value = value;
        forget_users(machine, slot);
    }
}

uint64_t vb_get_output(struct vb_netlist_machine *machine, uint32_t term)
{
    return take(machine, machine->netlist.terms[term].first_operand);
}

bool vb_outputs_may_differ(struct vb_netlist_machine *machine)
{
    bool may_differ = machine->outputs_may_differ;

    machine->outputs_may_differ = false;
    return may_differ;
}

static void plan_write(struct vb_netlist_machine *machine, const struct vb_term *write)
{
    uint64_t address = take(machine, write->first_operand + VB_WRITE_ADDRESS);

    if (address >= machine->netlist.columns[write->number].depth)
        return;
    for (unsigned i = 0; i < vb_columns_written(write); i++) {
        uint32_t first = write->first_operand + 2 * i;
        uint64_t mask = take(machine, first + VB_WRITE_MASK);
        if (mask != 0)
            machine->changes[machine->change_count++] = (struct change){
                write->number + i, true, address, mask, take(machine, first + VB_WRITE_DATA)};
    }
}

/* A write or a failure stays due, since it happens again although nothing has changed. */
static void plan_change(struct vb_netlist_machine *machine, uint32_t index, const char **failed)
{
    const struct vb_term *sink = &machine->netlist.terms[index];
    uint64_t value = take(machine, sink->first_operand);

    if (sink->kind == VB_TERM_NEXT) {
        if (value != machine->slots[sink->number].value)
            machine->changes[machine->change_count++] =
                (struct change){sink->number, .value = value};
    } else if (value != 0) {
        make_due(machine, index);
        if (sink->kind == VB_TERM_WRITE)
            plan_write(machine, sink);
        else if (*failed == NULL)
            *failed = machine->netlist.names + sink->number;
    }
}

static void change_word(struct vb_netlist_machine *machine, const struct change *change)
{
    const struct vb_netlist *netlist = &machine->netlist;
    uint64_t *word = &machine->words[netlist->columns[change->target].first_word + change->address];
    uint64_t flips = (*word ^ change->value) & change->mask;

    *word ^= flips;
    for (uint32_t read = machine->first_read[change->target]; flips != 0 && read != 0;
         read = machine->next_read[read]) {
        struct slot *slot = &machine->slots[read];
        if (slot->is_known &&
            take(machine, netlist->terms[read].first_operand) == change->address) {
            slot->is_known = false;
            forget_users(machine, slot);
        }
    }
}

const char *vb_clock_machine(struct vb_netlist_machine *machine)
{
    const struct vb_netlist_header *count = &machine->netlist.count;
    const char *failed = NULL;

    machine->change_count = 0;
    for (uint32_t group = 0; count->first_sink + 64 * group < count->terms; group++) {
        uint64_t due = machine->due_sinks[group];
        machine->due_sinks[group] = 0;
        for (; due != 0; due &= due - 1)
            plan_change(machine, count->first_sink + 64 * group + __builtin_ctzll(due), &failed);
    }
    for (size_t i = 0; i < machine->change_count; i++) {
        if (machine->changes[i].is_to_ram)
            change_word(machine, &machine->changes[i]);
        else
            vb_set_input(machine, machine->changes[i].target, machine->changes[i].value);
    }
    return failed;
}

static void power_up(struct vb_netlist_machine *machine, uint32_t index, struct vb_random *random)
{
    const struct vb_term *term = &machine->netlist.terms[index];
    struct slot *slot = &machine->slots[index];

    for (uint32_t i = 1; i <= term->operand_count; i++)
        machine->uses[term->first_operand + i] = (struct use){UNLISTED, index};
    slot->is_known = term->operand_count == 0;
    if (term->kind == VB_TERM_CONSTANT) {
        slot->value = term->number;
    } else if (term->kind == VB_TERM_REGISTER) {
        slot->value = vb_random_next(random) & vb_low_ones(term->width);
    } else if (term->kind == VB_TERM_READ) {
        machine->next_read[index] = machine->first_read[term->number];
        machine->first_read[term->number] = index;
    } else if (index >= machine->netlist.count.first_sink) {
        make_due(machine, index);
    }
}

struct vb_netlist_machine *vb_create_machine(const struct vb_netlist *netlist,
                                             struct vb_random random)
{
    const struct vb_netlist_header *count = &netlist->count;
    struct vb_netlist_machine *machine = vb_allocated(malloc(sizeof *machine));

    *machine = (struct vb_netlist_machine){
        .netlist = *netlist,
        .slots = vb_allocated(calloc(count->terms, sizeof(struct slot))),
        .uses = vb_allocated(calloc(count->operands + 1, sizeof(struct use))),
        .words = vb_allocated(calloc(count->ram_words + 1, sizeof(uint64_t))),
        .first_read = vb_allocated(calloc(count->columns + 1, sizeof(uint32_t))),
        .next_read = vb_allocated(calloc(count->terms, sizeof(uint32_t))),
        .due_sinks = vb_allocated(calloc(count->terms / 64 + 1, sizeof(uint64_t))),
        .changes = vb_allocated(calloc(count->operands, sizeof(struct change))),
    };
    for (uint32_t i = 0; i < count->terms; i++)
        power_up(machine, i, &random);
    vb_random_fill(&random, (uint8_t *)machine->words, count->ram_words * sizeof(uint64_t));
    return machine;
}

void vb_destroy_machine(struct vb_netlist_machine *machine)
{
    free(machine->slots);
    free(machine->uses);
    free(machine->words);
    free(machine->first_read);
    free(machine->next_read);
    free(machine->due_sinks);
    free(machine->changes);
    free(machine);
}
