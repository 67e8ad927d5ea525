#include "regress/mutation/netlist/cells.h"

#include <string.h>
#include <sys/param.h>

static struct vb_vector extended(struct vb_vector vector, bool is_signed, unsigned width)
{
    struct vb_vector result = vb_bits_of(vector, 0, width);

    for (unsigned i = vector.width; is_signed && i < width; i++)
        result.bits[i] = vector.bits[vector.width - 1];
    return result;
}

static struct vb_vector of_two(enum vb_term_kind kind, unsigned width, struct vb_vector left,
                               struct vb_vector right)
{
    return vb_add_term(kind, width, 0, (struct vb_vector[]){left, right}, 2);
}

static struct vb_vector choose(struct vb_vector flag, struct vb_vector set, struct vb_vector clear)
{
    return vb_select(flag, (struct vb_vector[]){clear, set}, 2);
}

static struct vb_vector part_from(struct vb_vector vector, unsigned from)
{
    return vb_bits_of(vector, from, MIN(vector.width - from, VB_TERM_BITS));
}

struct vb_vector vb_inverted(struct vb_vector vector)
{
    return vb_bitwise(VB_TERM_XOR, vector, extended(vb_constant(1, 1), true, vector.width));
}

/* The kind is EQUAL or UNEQUAL. */
static struct vb_vector compare(enum vb_term_kind kind, struct vb_vector left,
                                struct vb_vector right)
{
    struct vb_vector result = vb_constant(kind == VB_TERM_EQUAL, 1);

    for (unsigned from = 0; from < left.width; from += VB_TERM_BITS)
        result = vb_bitwise(kind == VB_TERM_EQUAL ? VB_TERM_AND : VB_TERM_OR, result,
                            of_two(kind, 1, part_from(left, from), part_from(right, from)));
    return result;
}

/* The enables of a wide RAM are a few bits, each many times over. */
struct vb_vector vb_any_of(struct vb_vector vector)
{
    struct vb_vector distinct = vb_zeros(vector.width);

    distinct.width = 0;
    for (const struct vb_bit *bit = vector.bits; bit < vector.bits + vector.width; bit++) {
        if (bit == vector.bits || memcmp(bit, bit - 1, sizeof *bit) != 0)
            distinct.bits[distinct.width++] = *bit;
    }
    return distinct.width == 1 ? distinct
                               : compare(VB_TERM_UNEQUAL, distinct, vb_zeros(distinct.width));
}

static struct vb_vector parity(struct vb_vector vector)
{
    struct vb_vector result = vb_zeros(1);

    for (unsigned from = 0; from < vector.width; from += VB_TERM_BITS) {
        struct vb_vector part = part_from(vector, from);
        result = vb_bitwise(VB_TERM_XOR, result, vb_add_term(VB_TERM_PARITY, 1, 0, &part, 1));
    }
    return result;
}

static struct vb_vector less(struct vb_vector left, struct vb_vector right, bool is_signed)
{
    struct vb_vector sign = vb_constant((uint64_t)is_signed << (left.width - 1), left.width);

    return of_two(VB_TERM_LESS, 1, vb_bitwise(VB_TERM_XOR, left, sign),
                  vb_bitwise(VB_TERM_XOR, right, sign));
}

/* The direction is 1 for right and -1 for left. */
static struct vb_vector shifted(struct vb_vector vector, struct vb_vector amount, long direction)
{
    for (unsigned i = 0; i < amount.width; i++) {
        long step = direction * (1L << MIN(i, 32));
        vector = choose(vb_bits_of(amount, i, 1), vb_bits_of(vector, step, vector.width), vector);
    }
    return vector;
}

static struct vb_vector shifted_either_way(struct vb_vector vector, struct vb_vector amount)
{
    struct vb_vector sign = vb_bits_of(amount, amount.width - 1, 1);
    unsigned low_zeros = 0;

    if (vb_is_constant(sign, 0))
        return shifted(vector, amount, 1);
    while (vb_is_constant(vb_bits_of(amount, low_zeros, 1), 0))
        low_zeros++;
    struct vb_vector high = vb_bits_of(amount, low_zeros, amount.width - low_zeros);
    struct vb_vector negated = of_two(VB_TERM_SUBTRACT, high.width, vb_zeros(high.width), high);
    return choose(sign, shifted(vector, vb_bits_of(negated, -(long)low_zeros, amount.width), -1),
                  shifted(vector, amount, 1));
}

static struct vb_vector product(struct vb_vector left, struct vb_vector right)
{
    struct vb_vector sum = vb_zeros(left.width);

    for (long i = 0; i < right.width; i++)
        sum = choose(vb_bits_of(right, i, 1),
                     of_two(VB_TERM_ADD, sum.width, sum, vb_bits_of(left, -i, sum.width)), sum);
    return sum;
}

/* Unsigned, and of fewer than 64 bits. */
static struct vb_vector divided(struct vb_vector left, struct vb_vector right, bool gives_rest)
{
    struct vb_vector quotient = vb_zeros(left.width), rest = vb_zeros(left.width + 1);

    right = vb_bits_of(right, 0, rest.width);
    for (unsigned i = left.width; i-- > 0;) {
        rest = vb_bits_of(rest, -1, rest.width);
        rest.bits[0] = left.bits[i];
        struct vb_vector fits = vb_inverted(less(rest, right, false));
        quotient.bits[i] = fits.bits[0];
        rest = choose(fits, of_two(VB_TERM_SUBTRACT, rest.width, rest, right), rest);
    }
    return gives_rest ? rest : quotient;
}

/* Of several selects that are set, the lowest wins. */
static struct vb_vector first_chosen(const struct vb_cell *cell)
{
    struct vb_vector options[cell->s.width + 1];
    unsigned index_width = 32 - __builtin_clz(cell->s.width);
    struct vb_vector index = vb_zeros(index_width);

    options[0] = cell->a;
    for (unsigned i = cell->s.width; i-- > 0;) {
        options[i + 1] = vb_bits_of(cell->b, (long)i * cell->a.width, cell->a.width);
        index = choose(vb_bits_of(cell->s, i, 1), vb_constant(i + 1, index_width), index);
    }
    return vb_select(index, options, cell->s.width + 1);
}

static struct vb_vector indexed(const struct vb_cell *cell)
{
    unsigned count = 1U << cell->s.width;
    struct vb_vector options[count];

    for (unsigned i = 0; i < count; i++)
        options[i] = vb_bits_of(cell->a, (long)i * cell->y_width, cell->y_width);
    return vb_select(cell->s, options, count);
}

static struct vb_vector distributed(const struct vb_cell *cell)
{
    struct vb_vector result = vb_zeros(cell->y_width);
    size_t width = cell->a.width;

    for (unsigned i = 0; i * width < result.width; i++) {
        struct vb_vector is_chosen = compare(VB_TERM_EQUAL, cell->s, vb_constant(i, cell->s.width));
        memcpy(result.bits + i * width, choose(is_chosen, cell->a, vb_zeros(width)).bits,
               width * sizeof *result.bits);
    }
    return result;
}

/* A gate such as $_XOR_ is the cell $xor of one bit. */
static bool is(const struct vb_cell *cell, const char *name)
{
    size_t length = strlen(name);

    return strcmp(cell->type + 1, name) == 0 ||
           (cell->type[1] == '_' && strncasecmp(cell->type + 2, name, length) == 0 &&
            strcmp(cell->type + 2 + length, "_") == 0);
}

static struct vb_vector lower_selection(const struct vb_cell *cell)
{
    if (is(cell, "mux"))
        return choose(cell->s, cell->b, cell->a);
    if (is(cell, "pmux"))
        return first_chosen(cell);
    if (is(cell, "bmux"))
        return indexed(cell);
    if (is(cell, "demux"))
        return distributed(cell);
    return (struct vb_vector){0};
}

static struct vb_vector lower_reduction(const struct vb_cell *cell)
{
    if (is(cell, "logic_and") || is(cell, "logic_or"))
        return vb_bitwise(is(cell, "logic_or") ? VB_TERM_OR : VB_TERM_AND, vb_any_of(cell->a),
                          vb_any_of(cell->b));
    if (is(cell, "logic_not"))
        return compare(VB_TERM_EQUAL, cell->a, vb_zeros(cell->a.width));
    if (is(cell, "reduce_or") || is(cell, "reduce_bool"))
        return vb_any_of(cell->a);
    if (is(cell, "reduce_and"))
        return compare(VB_TERM_EQUAL, cell->a, vb_inverted(vb_zeros(cell->a.width)));
    if (is(cell, "reduce_xor"))
        return parity(cell->a);
    if (is(cell, "reduce_xnor"))
        return vb_inverted(parity(cell->a));
    return (struct vb_vector){0};
}

static struct vb_vector lower_shift(const struct vb_cell *cell)
{
    struct vb_vector a = extended(cell->a, cell->a_is_signed, MAX(cell->a.width, cell->y_width));

    if (is(cell, "shl") || is(cell, "sshl"))
        return shifted(a, cell->b, -1);
    if (is(cell, "shr") || (is(cell, "sshr") && !cell->a_is_signed))
        return shifted(a, cell->b, 1);
    if (is(cell, "shift") || is(cell, "shiftx"))
        return cell->b_is_signed ? shifted_either_way(a, cell->b) : shifted(a, cell->b, 1);
    return (struct vb_vector){0};
}

static struct vb_vector lower_arithmetic(const struct vb_cell *cell, struct vb_vector a,
                                         struct vb_vector b, bool is_signed)
{
    if (is(cell, "add") || is(cell, "sub"))
        return of_two(is(cell, "add") ? VB_TERM_ADD : VB_TERM_SUBTRACT, a.width, a, b);
    if (is(cell, "neg"))
        return of_two(VB_TERM_SUBTRACT, a.width, b, a);
    if (is(cell, "lt") || is(cell, "gt"))
        return is(cell, "lt") ? less(a, b, is_signed) : less(b, a, is_signed);
    if (is(cell, "le") || is(cell, "ge"))
        return vb_inverted(is(cell, "ge") ? less(a, b, is_signed) : less(b, a, is_signed));
    if (is(cell, "mul"))
        return product(a, b);
    if ((is(cell, "div") || is(cell, "mod")) && !is_signed && a.width < VB_TERM_BITS)
        return divided(a, b, is(cell, "mod"));
    return (struct vb_vector){0};
}

static struct vb_vector lower_on_one_width(const struct vb_cell *cell)
{
    bool is_signed = cell->a_is_signed && (cell->b_is_signed || cell->b.width == 0);
    unsigned width = MAX(cell->y_width, MAX(cell->a.width, cell->b.width));
    struct vb_vector a = extended(cell->a, is_signed, width);
    struct vb_vector b = extended(cell->b, is_signed && cell->b.width > 0, width);

    if (is(cell, "not"))
        return vb_inverted(a);
    if (is(cell, "and") || is(cell, "or"))
        return vb_bitwise(is(cell, "or") ? VB_TERM_OR : VB_TERM_AND, a, b);
    if (is(cell, "xor"))
        return vb_bitwise(VB_TERM_XOR, a, b);
    if (is(cell, "xnor"))
        return vb_inverted(vb_bitwise(VB_TERM_XOR, a, b));
    if (is(cell, "eq") || is(cell, "ne"))
        return compare(is(cell, "eq") ? VB_TERM_EQUAL : VB_TERM_UNEQUAL, a, b);
    return width <= VB_TERM_BITS ? lower_arithmetic(cell, a, b, is_signed) : (struct vb_vector){0};
}

struct vb_vector vb_lower_cell(const struct vb_cell *cell)
{
    static struct vb_vector (*const families[])(const struct vb_cell *) = {
        lower_selection, lower_reduction, lower_shift, lower_on_one_width};

    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        struct vb_vector result = families[i](cell);
        if (result.width > 0)
            return vb_bits_of(result, 0, cell->y_width);
    }
    return (struct vb_vector){0};
}
