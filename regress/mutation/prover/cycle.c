#include "regress/mutation/prover/cycle.h"

#include "regress/text.h"

#include <stdlib.h>
#include <string.h>

void vb_open_cycle(struct vb_cycle *cycle, const struct vb_netlist *netlist)
{
    size_t terms = netlist->count.terms;

    cycle->netlist = netlist;
    cycle->bounds = vb_allocated(calloc(terms + netlist->count.columns, sizeof *cycle->bounds));
    cycle->can_differ = vb_allocated(calloc(terms, sizeof(bool)));
    for (enum vb_side side = 0; side < VB_SIDES; side++) {
        cycle->is_made[side] = vb_allocated(calloc(terms, sizeof(bool)));
        cycle->words[side] = vb_allocated(calloc(terms, sizeof(struct vb_word)));
    }
}

void vb_close_cycle(struct vb_cycle *cycle)
{
    free(cycle->bounds);
    free(cycle->can_differ);
    for (enum vb_side side = 0; side < VB_SIDES; side++) {
        free(cycle->is_made[side]);
        free(cycle->words[side]);
    }
}

void vb_begin_cycle(struct vb_cycle *cycle)
{
    vb_clear_gates();
    for (enum vb_side side = 0; side < VB_SIDES; side++)
        memset(cycle->is_made[side], 0, cycle->netlist->count.terms * sizeof(bool));
}

vb_signal_t vb_words_differ(const struct vb_word *one, const struct vb_word *other)
{
    vb_signal_t differ = VB_FALSE;

    for (unsigned i = 0; i < VB_TERM_BITS; i++)
        differ = vb_or(differ, vb_xor(one->bits[i], other->bits[i]));
    return differ;
}

static struct vb_word word_of_number(uint64_t number)
{
    struct vb_word word;

    for (unsigned i = 0; i < VB_TERM_BITS; i++)
        word.bits[i] = number >> i & 1 ? VB_TRUE : VB_FALSE;
    return word;
}

/* Returns the last carry. */
static vb_signal_t add(struct vb_word *sum, const struct vb_word *a, const struct vb_word *b,
                       unsigned width, bool subtracts)
{
    vb_signal_t carry = subtracts ? VB_TRUE : VB_FALSE;

    for (unsigned i = 0; i < width; i++) {
        vb_signal_t half = vb_xor(a->bits[i], subtracts ? vb_not(b->bits[i]) : b->bits[i]);
        if (sum != NULL)
            sum->bits[i] = vb_xor(half, carry);
        carry = vb_if(half, carry, a->bits[i]);
    }
    return carry;
}

static struct vb_word combine(const struct vb_term *term, struct vb_word a, struct vb_word b)
{
    struct vb_word result = {0};

    if (term->kind == VB_TERM_ADD || term->kind == VB_TERM_SUBTRACT) {
        add(&result, &a, &b, term->width, term->kind == VB_TERM_SUBTRACT);
    } else if (term->kind == VB_TERM_LESS) {
        result.bits[0] = vb_not(add(NULL, &a, &b, VB_TERM_BITS, true));
    } else if (term->kind == VB_TERM_UNEQUAL) {
        result.bits[0] = vb_words_differ(&a, &b);
    } else if (term->kind == VB_TERM_EQUAL) {
        result.bits[0] = vb_not(vb_words_differ(&a, &b));
    } else {
        for (unsigned i = 0; i < term->width; i++)
            result.bits[i] = term->kind == VB_TERM_AND  ? vb_and(a.bits[i], b.bits[i])
                             : term->kind == VB_TERM_OR ? vb_or(a.bits[i], b.bits[i])
                                                        : vb_xor(a.bits[i], b.bits[i]);
    }
    return result;
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than the logic */
static const struct vb_word *word_of(struct vb_cycle *cycle, enum vb_side side, uint32_t index);

struct vb_word vb_operand_in(struct vb_cycle *cycle, enum vb_side side, uint32_t term,
                             unsigned place)
{
    const struct vb_operand *operand =
        &cycle->netlist->operands[cycle->netlist->terms[term].first_operand + place];
    const struct vb_word *whole = word_of(cycle, side, operand->term);
    struct vb_word part = {0};

    for (uint64_t bits = operand->mask; bits != 0; bits &= bits - 1) {
        for (uint64_t moves = operand->factor; moves != 0; moves &= moves - 1)
            part.bits[__builtin_ctzll(bits) + __builtin_ctzll(moves)] =
                whole->bits[__builtin_ctzll(bits) + operand->shift];
    }
    return part;
}

static struct vb_word joined(struct vb_cycle *cycle, enum vb_side side, uint32_t index)
{
    const struct vb_term *term = &cycle->netlist->terms[index];
    struct vb_word result = word_of_number(term->number);

    for (unsigned place = 0; place < term->operand_count; place++) {
        struct vb_word part = vb_operand_in(cycle, side, index, place);
        for (unsigned i = 0; i < term->width; i++)
            result.bits[i] = vb_or(result.bits[i], part.bits[i]);
    }
    return result;
}

static struct vb_word selected(struct vb_cycle *cycle, enum vb_side side, uint32_t index)
{
    const struct vb_term *term = &cycle->netlist->terms[index];
    struct vb_word choice = vb_operand_in(cycle, side, index, 0);
    struct vb_word result = vb_operand_in(cycle, side, index, 1);

    for (unsigned option = 1; option + 1 < term->operand_count; option++) {
        struct vb_word number = word_of_number(option);
        vb_signal_t is_chosen = vb_not(vb_words_differ(&choice, &number));
        struct vb_word value =
            is_chosen != VB_FALSE ? vb_operand_in(cycle, side, index, option + 1) : result;
        for (unsigned i = 0; i < term->width; i++)
            result.bits[i] = vb_if(is_chosen, value.bits[i], result.bits[i]);
    }
    return result;
}

static struct vb_word parity(struct vb_word word)
{
    struct vb_word result = {0};

    for (unsigned i = 0; i < VB_TERM_BITS; i++)
        result.bits[0] = vb_xor(result.bits[0], word.bits[i]);
    return result;
}

/* Each read of a RAM finds any word that its bounds allow. Both sides find one at one address. */
static struct vb_word stored(struct vb_cycle *cycle, enum vb_side side, uint32_t index)
{
    const struct vb_term *term = &cycle->netlist->terms[index];
    struct vb_bounds bounds = cycle->bounds[vb_store_of(cycle->netlist, index)];
    struct vb_word word = {0};
    vb_signal_t is_elsewhere = VB_FALSE;

    if (side == VB_MUTANT)
        word = *word_of(cycle, VB_ORIGINAL, index);
    if (side == VB_MUTANT && term->kind == VB_TERM_READ) {
        struct vb_word own = vb_operand_in(cycle, VB_MUTANT, index, 0);
        struct vb_word original = vb_operand_in(cycle, VB_ORIGINAL, index, 0);
        is_elsewhere = vb_words_differ(&own, &original);
    }
    for (unsigned i = 0; i < term->width; i++) {
        if (side == VB_MUTANT && bounds.can_differ >> i & 1)
            word.bits[i] = term->kind == VB_TERM_INPUT ? VB_TRUE : vb_new_input();
        else if (bounds.can_be_set >> i & 1)
            word.bits[i] =
                vb_if(side == VB_ORIGINAL ? VB_TRUE : is_elsewhere, vb_new_input(), word.bits[i]);
    }
    return word;
}

static struct vb_word make_word(struct vb_cycle *cycle, enum vb_side side, uint32_t index)
{
    const struct vb_term *term = &cycle->netlist->terms[index];

    switch (term->kind) {
    case VB_TERM_INPUT:
    case VB_TERM_REGISTER:
    case VB_TERM_READ:
        return stored(cycle, side, index);
    case VB_TERM_CONSTANT:
    case VB_TERM_JOIN:
        return joined(cycle, side, index);
    case VB_TERM_SELECT:
        return selected(cycle, side, index);
    case VB_TERM_PARITY:
        return parity(vb_operand_in(cycle, side, index, 0));
    default: {
        struct vb_word a = vb_operand_in(cycle, side, index, 0);
        return combine(term, a, vb_operand_in(cycle, side, index, 1));
    }
    }
}

static const struct vb_word *word_of(struct vb_cycle *cycle, enum vb_side side, uint32_t index)
{
    if (!cycle->can_differ[index])
        side = VB_ORIGINAL;
    if (!cycle->is_made[side][index])
        cycle->words[side][index] = make_word(cycle, side, index);
    cycle->is_made[side][index] = true;
    return &cycle->words[side][index];
}
/* NOLINTEND(misc-no-recursion) */
