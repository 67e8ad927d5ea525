#include "regress/mutation/netlist/builder.h"

#include "regress/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free
#include <obstack.h>

enum section { TERMS, OPERANDS, COLUMNS, PINS, NAMES, SECTIONS };

static struct {
    struct vb_netlist_header count;
    struct obstack sections[SECTIONS];
    struct obstack vectors;
    json_t *known; /* terms, by their bytes and those of their operands */
} draft;

static uint32_t append_term(struct vb_term term, const struct vb_operand *operands)
{
    term.first_operand = draft.count.operands;
    obstack_grow(&draft.sections[TERMS], &term, sizeof term);
    if (term.operand_count > 0)
        obstack_grow(&draft.sections[OPERANDS], operands, term.operand_count * sizeof *operands);
    draft.count.operands += term.operand_count;
    if (term.kind < VB_TERM_NEXT)
        draft.count.first_sink++;
    return draft.count.terms++;
}

static uint32_t share_term(struct vb_term term, const struct vb_operand *operands)
{
    size_t operand_bytes = term.operand_count * sizeof *operands;
    char key[sizeof term + operand_bytes];

    memcpy(key, &term, sizeof term);
    if (operand_bytes > 0)
        memcpy(key + sizeof term, operands, operand_bytes);
    if (json_object_getn(draft.known, key, sizeof key) == NULL)
        json_object_setn_new_nocheck(draft.known, key, sizeof key,
                                     json_integer(append_term(term, operands)));
    return (uint32_t)json_integer_value(json_object_getn(draft.known, key, sizeof key));
}

void vb_begin_netlist(void)
{
    draft.count = (struct vb_netlist_header){.version = VB_NETLIST_VERSION};
    for (enum section section = 0; section < SECTIONS; section++)
        obstack_init(&draft.sections[section]);
    obstack_init(&draft.vectors);
    draft.known = vb_allocated(json_object());
    append_term((struct vb_term){VB_TERM_CONSTANT, .width = 2, .number = 2}, NULL);
}

bool vb_end_netlist(FILE *file)
{
    bool is_written = fwrite(&draft.count, sizeof draft.count, 1, file) == 1;

    for (struct obstack *section = draft.sections; section < draft.sections + SECTIONS; section++) {
        size_t size = obstack_object_size(section);
        is_written = is_written && fwrite(obstack_base(section), 1, size, file) == size;
        obstack_free(section, NULL);
    }
    obstack_free(&draft.vectors, NULL);
    json_decref(draft.known);
    return is_written;
}

struct vb_vector vb_zeros(unsigned width)
{
    size_t size = width * sizeof(struct vb_bit);
    struct vb_bit *bits = vb_allocated(obstack_alloc(&draft.vectors, size));

    return (struct vb_vector){memset(bits, 0, size), width};
}

struct vb_vector vb_constant(uint64_t value, unsigned width)
{
    struct vb_vector vector = vb_zeros(width);

    for (unsigned i = 0; i < MIN(width, VB_TERM_BITS); i++)
        vector.bits[i] = VB_BIT(value >> i & 1);
    return vector;
}

struct vb_vector vb_bits_of(struct vb_vector vector, long from, unsigned width)
{
    if (from >= 0 && from + width <= vector.width)
        return (struct vb_vector){vector.bits + from, width};

    struct vb_vector part = vb_zeros(width);
    for (long i = MAX(0, -from); i < width && from + i < vector.width; i++)
        part.bits[i] = vector.bits[from + i];
    return part;
}

static bool is_same(struct vb_bit one, struct vb_bit other)
{
    return one.term == other.term && one.index == other.index;
}

bool vb_is_constant(struct vb_vector vector, bool level)
{
    for (unsigned i = 0; i < vector.width; i++) {
        if (!is_same(vector.bits[i], VB_BIT(level)))
            return false;
    }
    return true;
}

static struct vb_vector vector_of(uint32_t term, unsigned width)
{
    struct vb_vector vector = vb_zeros(width);

    for (unsigned i = 0; i < width; i++)
        vector.bits[i] = (struct vb_bit){term + i / VB_TERM_BITS, i % VB_TERM_BITS};
    return vector;
}

struct vb_vector vb_add_source(enum vb_term_kind kind, unsigned width)
{
    uint32_t first = draft.count.terms;

    for (unsigned from = 0; from < width; from += VB_TERM_BITS)
        append_term((struct vb_term){kind, .width = MIN(width - from, VB_TERM_BITS)}, NULL);
    return vector_of(first, width);
}

uint32_t vb_add_name(const char *name)
{
    uint32_t offset = draft.count.name_bytes;

    obstack_grow0(&draft.sections[NAMES], name, strlen(name));
    draft.count.name_bytes += strlen(name) + 1;
    return offset;
}

uint32_t vb_add_ram(unsigned width, unsigned depth)
{
    uint32_t first = draft.count.columns;

    for (unsigned from = 0; from < width; from += VB_TERM_BITS) {
        struct vb_column column = {first, depth, MIN(width - from, VB_TERM_BITS),
                                   draft.count.ram_words};
        obstack_grow(&draft.sections[COLUMNS], &column, sizeof column);
        draft.count.columns++;
        draft.count.ram_words += depth;
    }
    return first;
}

void vb_add_pin(const char *name, uint32_t first_term)
{
    struct vb_pin pin = {vb_add_name(name), first_term};

    obstack_grow(&draft.sections[PINS], &pin, sizeof pin);
    draft.count.pins++;
}

/* A bit joins those of its term that move as far. Copies of one bit share an operand too. */
static void join_bit(struct vb_term *join, struct vb_operand *parts, struct vb_bit bit, unsigned at,
                     bool is_copy)
{
    unsigned shift = is_copy ? bit.index : bit.index - MIN(bit.index, at);
    struct vb_operand own = {bit.term, shift, UINT64_C(1) << (bit.index - shift),
                             UINT64_C(1) << (at - (bit.index - shift))};

    for (struct vb_operand *part = parts; part < parts + join->operand_count; part++) {
        if (part->term == own.term && part->shift == own.shift &&
            (part->factor == own.factor || (is_copy && part->mask == own.mask))) {
            part->mask |= own.mask;
            part->factor |= own.factor;
            return;
        }
    }
    parts[join->operand_count++] = own;
}

static struct vb_operand operand_of(struct vb_vector vector)
{
    struct vb_operand parts[VB_TERM_BITS];
    struct vb_term join = {VB_TERM_JOIN, .width = vector.width};

    for (unsigned at = 0; at < vector.width; at++) {
        struct vb_bit bit = vector.bits[at];
        bool is_copy = (at > 0 && is_same(vector.bits[at - 1], bit)) ||
                       (at + 1 < vector.width && is_same(vector.bits[at + 1], bit));
        if (bit.term == 0)
            join.number |= (uint64_t)bit.index << at;
        else
            join_bit(&join, parts, bit, at, is_copy);
    }
    if (join.operand_count == 1 && join.number == 0 && parts[0].factor == 1)
        return parts[0];
    if (join.operand_count == 0)
        join.kind = VB_TERM_CONSTANT;
    return (struct vb_operand){share_term(join, parts), 0, vb_low_ones(vector.width), 1};
}

struct vb_vector vb_gathered(struct vb_vector vector)
{
    operand_of(vector);
    return vector;
}

struct vb_vector vb_add_term(enum vb_term_kind kind, unsigned width, uint64_t number,
                             const struct vb_vector *operands, unsigned count)
{
    struct vb_term term = {kind, width, count, .number = number};
    struct vb_operand parts[count];

    for (unsigned i = 0; i < count; i++)
        parts[i] = operand_of(operands[i]);
    return vector_of(kind < VB_TERM_NEXT ? share_term(term, parts) : append_term(term, parts),
                     width);
}

/* Whether a bit of the result is simply that of one of the operands, and which. */
static bool passes_on(enum vb_term_kind kind, const struct vb_vector *operands, unsigned count,
                      unsigned at, struct vb_bit *bit)
{
    bool are_same = true;

    *bit = operands[0].bits[at];
    for (unsigned i = 1; i < count; i++)
        are_same &= is_same(operands[i].bits[at], *bit);
    if (kind == VB_TERM_SELECT || (are_same && kind != VB_TERM_XOR))
        return are_same;
    for (unsigned i = 0; i < 2; i++) {
        struct vb_bit own = operands[i].bits[at], other = operands[1 - i].bits[at];
        if (own.term != 0 || (kind == VB_TERM_XOR && own.index == 1 && other.term != 0))
            continue;
        if (kind == VB_TERM_XOR && other.term == 0)
            *bit = VB_BIT(own.index ^ other.index);
        else
            *bit = own.index == (kind == VB_TERM_AND) ? other : own;
        return true;
    }
    return false;
}

static bool repeats_last_bit(const struct vb_vector *operands, unsigned count, unsigned at)
{
    for (unsigned i = 0; at > 0 && i < count; i++) {
        if (!is_same(operands[i].bits[at], operands[i].bits[at - 1]))
            return false;
    }
    return at > 0;
}

/* Terms are made only for the bits that need them. The index is that of a selection, or empty. */
static struct vb_vector bit_by_bit(enum vb_term_kind kind, struct vb_vector index,
                                   const struct vb_vector *operands, unsigned count)
{
    struct vb_vector result = vb_zeros(operands[0].width);
    unsigned places[result.width + 1], needed = 0, first = index.width > 0;

    for (unsigned at = 0; at < result.width; at++) {
        if (!passes_on(kind, operands, count, at, &result.bits[at]) &&
            !repeats_last_bit(operands, count, at))
            places[needed++] = at;
    }
    for (unsigned from = 0; from < needed; from += VB_TERM_BITS) {
        unsigned width = MIN(needed - from, VB_TERM_BITS);
        struct vb_vector parts[1 + count];
        parts[0] = index;
        for (unsigned i = 0; i < count; i++) {
            parts[first + i] = vb_zeros(width);
            for (unsigned k = 0; k < width; k++)
                parts[first + i].bits[k] = operands[i].bits[places[from + k]];
        }
        struct vb_vector made = vb_add_term(kind, width, 0, parts, first + count);
        for (unsigned k = 0; k < width; k++)
            result.bits[places[from + k]] = made.bits[k];
    }
    for (unsigned at = 0; at < result.width; at++) {
        if (repeats_last_bit(operands, count, at))
            result.bits[at] = result.bits[at - 1];
    }
    return result;
}

struct vb_vector vb_bitwise(enum vb_term_kind kind, struct vb_vector left, struct vb_vector right)
{
    return bit_by_bit(kind, (struct vb_vector){0}, (struct vb_vector[]){left, right}, 2);
}

struct vb_vector vb_select(struct vb_vector index, const struct vb_vector *options, unsigned count)
{
    if (index.width == 1 && index.bits[0].term == 0)
        return options[index.bits[0].index];
    return bit_by_bit(VB_TERM_SELECT, index, options, count);
}
