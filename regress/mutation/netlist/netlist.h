/*
 * The mutated engine as a graph of terms, each of at most 64 bits. A term's operands come before
 * it. lower.c writes it as one block of bytes, which is used where it lies.
 */
#ifndef VB_REGRESS_MUTATION_NETLIST_NETLIST_H
#define VB_REGRESS_MUTATION_NETLIST_NETLIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { VB_NETLIST_VERSION = 1, VB_TERM_BITS = 64 };

enum vb_term_kind {
    VB_TERM_CONSTANT, /* `number` */
    VB_TERM_INPUT,
    VB_TERM_REGISTER,
    VB_TERM_JOIN, /* `number`, or'ed with each operand times its factor */
    VB_TERM_AND,
    VB_TERM_OR,
    VB_TERM_XOR,
    VB_TERM_ADD,
    VB_TERM_SUBTRACT,
    VB_TERM_EQUAL,
    VB_TERM_UNEQUAL,
    VB_TERM_LESS,
    VB_TERM_PARITY,
    VB_TERM_SELECT, /* an index, and an option for each value that it can take */
    VB_TERM_READ,   /* an address in the column `number` */

    /* Sinks. They are the last terms, and nothing uses them. */
    VB_TERM_NEXT,      /* what the register `number` takes at the clock's edge */
    VB_TERM_WRITE,     /* see vb_write_operand; to the columns from `number` on */
    VB_TERM_ASSERTION, /* 1 if it fails; `number` is the offset of its name */
    VB_TERM_OUTPUT,
};

/* The last two repeat for each column. Of two writes to one bit, the later term wins. */
enum vb_write_operand { VB_WRITE_ENABLE, VB_WRITE_ADDRESS, VB_WRITE_MASK, VB_WRITE_DATA };

struct vb_term {
    uint8_t kind;
    uint8_t width;
    uint16_t operand_count;
    uint32_t first_operand;
    uint64_t number;
};

/* The term, shifted right and then masked. */
struct vb_operand {
    uint32_t term;
    uint32_t shift;
    uint64_t mask;
    uint64_t factor;
};

/* Up to 64 bits of each word of a RAM. */
struct vb_column {
    uint32_t first_column; /* of its RAM */
    uint32_t depth;
    uint32_t width;
    uint32_t first_word; /* among those of all columns */
};

/* Its terms are adjacent, with the lowest bits first. The switch of a mutant is an input too. */
struct vb_pin {
    uint32_t name;
    uint32_t first_term;
};

struct vb_netlist_header {
    uint32_t version;
    uint32_t terms, operands, columns, pins, name_bytes;
    uint32_t first_sink;
    uint32_t ram_words;
};

/* The block has the header and then the arrays, in this order. */
struct vb_netlist {
    struct vb_netlist_header count;
    const struct vb_term *terms;
    const struct vb_operand *operands;
    const struct vb_column *columns;
    const struct vb_pin *pins;
    const char *names;
};

/* Returns false unless the block is a whole netlist of this version. */
bool vb_open_netlist(struct vb_netlist *netlist, const void *block, size_t size);

/* Returns its first term, or 0 if there is no such pin. */
uint32_t vb_find_pin(const struct vb_netlist *netlist, const char *name);
uint32_t vb_find_switch(const struct vb_netlist *netlist, unsigned long mutant);

/* From 1 to 64 of them. */
static inline uint64_t vb_low_ones(unsigned count)
{
    return ~(~UINT64_C(1) << (count - 1) % VB_TERM_BITS);
}

static inline unsigned vb_columns_written(const struct vb_term *write)
{
    return (write->operand_count - VB_WRITE_MASK) / 2;
}

#endif
